//! Where each statement starts and ends, by lines, brackets and indentation.

use std::sync::Arc;

use base::{Error, Limits, Result, SourceFile, Span};

use super::forms::{self, Block, Extent, Form};
use super::tokens::{Class, Token, tokens};

/// What may follow the name of an action.
const STEP_GOES_ON_WITH: [&str; 5] = ["with", "where", "giving", "(", "!"];

/// The text of one statement, or of a block's header.
pub struct Chunk {
    pub span: Span,
    pub form: &'static Form,
    /// The comment that trails it.
    pub caption: Option<String>,
}

pub fn chunks(file: &Arc<SourceFile>, limits: &Limits) -> Result<Vec<Chunk>> {
    let mut reader = Reader { file, limits, tokens: tokens(&file.text, 0).collect(), at: 0, block: Block::default() };
    let mut chunks = Vec::new();
    while let Some(&token) = reader.tokens.get(reader.at) {
        if token.class == Class::Comment {
            reader.at += 1;
        } else {
            chunks.push(reader.chunk(token)?);
        }
    }
    // Without an `end` for it, `forever` is the step of an action with that name.
    let count = |test: &dyn Fn(&Chunk) -> bool| chunks.iter().filter(|chunk| test(chunk)).count();
    let is_forever = |chunk: &Chunk| chunk.form.keyword == forms::FOREVER.keyword;
    if count(&|chunk| chunk.opens_block() && !is_forever(chunk)) == count(&|chunk| chunk.form.keyword == "end") {
        chunks.iter_mut().filter(|chunk| is_forever(chunk)).for_each(|chunk| chunk.form = &forms::STEP);
    }
    Ok(chunks)
}

impl Chunk {
    pub fn opens_block(&self) -> bool {
        self.form.extent == Extent::Line && self.form.keyword != "end"
    }
}

struct Reader<'a> {
    file: &'a Arc<SourceFile>,
    limits: &'a Limits,
    tokens: Vec<Token<'a>>,
    at: usize,
    block: Block,
}

impl<'a> Reader<'a> {
    fn chunk(&mut self, first: Token<'a>) -> Result<Chunk> {
        let form = self.form(first);
        let extent = form.extent;
        let mut open: Vec<Token> = Vec::new();
        let mut comments = Vec::new();
        let mut last = first;
        while let Some(&token) = self.tokens.get(self.at) {
            if token.class == Class::Comment {
                if token.line == last.end_line() {
                    comments.push(comment_text(token.text));
                }
            } else {
                if token.start > first.start && token.line > last.end_line() {
                    if open.is_empty() && (extent == Extent::Line || token.column <= first.column) {
                        break;
                    }
                    self.check_continuation(first, open.last())?;
                }
                self.check_token(token, extent, &mut open)?;
                last = token;
            }
            self.at += 1;
        }
        if let Some(bracket) = open.last() {
            return Err(self.never_closed(bracket));
        }
        self.block = match form.keyword {
            "picture" => Block::Picture,
            "log" => Block::Log,
            "end" => Block::Statements,
            _ => self.block,
        };
        let caption = Some(comments.join(" ").trim().to_owned()).filter(|caption| !caption.is_empty());
        Ok(Chunk { span: self.file.span(first.start..last.end()), form, caption })
    }

    fn form(&self, first: Token) -> &'static Form {
        let second = self.tokens[self.at + 1..].iter().find(|token| token.class != Class::Comment);
        let continues = |token: &Token| {
            token.line == first.line || token.column > first.column && STEP_GOES_ON_WITH.contains(&token.text)
        };
        // In a step, only a clause's word can follow the action's name.
        let is_named = second.is_some_and(|token| {
            token.line == first.line && token.class == Class::Word && !["with", "where", "giving"].contains(&token.text)
        });
        match first.text {
            "forever" if !second.is_some_and(continues) => &forms::FOREVER,
            "fairness"
                if second.is_some_and(|token| token.line == first.line && !STEP_GOES_ON_WITH.contains(&token.text)) =>
            {
                &forms::FAIRNESS
            }
            "log" if second.is_some_and(|token| token.text == "as" && token.line == first.line) => &forms::LOG,
            "goal" if is_named => &forms::GOAL,
            "question" if is_named => &forms::QUESTION,
            word => forms::named_in(word, self.block).unwrap_or(&forms::STEP),
        }
    }

    fn check_continuation(&self, first: Token, open: Option<&Token>) -> Result<()> {
        let token = &self.tokens[self.at];
        // No statement continues like this, so `source |-> a` in a record cannot hide one.
        let is_operand = self.tokens.get(self.at + 1).is_some_and(|next| {
            next.class == Class::Close || ["|->", "↦", ":", "=", "==", r"\in", "∈", ",", "'", "."].contains(&next.text)
        });
        let continues_when = first.text == "when" && token.text == "do" && self.block == Block::Log;
        if is_operand || continues_when || forms::named_in(token.text, self.block).is_none() {
            return Ok(());
        }
        if let Some(bracket) = open {
            return Err(self.never_closed(bracket).label(&self.span(token), "a statement's keyword starts this line"));
        }
        let error =
            Error::input(format!("this `{}` is indented as if it were part of the statement above", token.text));
        let error = error.at(&self.span(token)).label(&self.span(&first), "that statement starts here");
        Err(error.help("line the two up; if the word is a name of the spec, put it in brackets"))
    }

    fn check_token(&self, token: Token<'a>, extent: Extent, open: &mut Vec<Token<'a>>) -> Result<()> {
        let at_start = |message: &str| Error::input(message).at(&self.file.span(token.start..token.start + 1));
        match token.class {
            Class::Unclosed if token.text.starts_with('(') => {
                Err(at_start("this comment is never closed").help("each `(*` needs its `*)`, inside a comment too"))
            }
            Class::Unclosed => Err(at_start("this string is never closed").help(r#"inside one, write \" and \\"#)),
            Class::Text if extent != Extent::Prose && token.text.contains('\n') => {
                Err(at_start("this string is not closed on its line").help("only text for reports may span lines"))
            }
            Class::Open if open.len() >= self.limits.max_nesting => {
                let what = format!("brackets nest more than {} deep", self.limits.max_nesting);
                Err(Error::limit(what, "--max-nesting").at(&self.span(&token)))
            }
            Class::Open => {
                open.push(token);
                Ok(())
            }
            Class::Close => match open.pop() {
                Some(bracket) if bracket.closer() == Some(token.text) => Ok(()),
                Some(bracket) => Err(self.never_closed(&bracket).label(&self.span(&token), "this does not match it")),
                None => Err(at_start(&format!("this `{}` closes nothing", token.text)).help("remove it, or open it")),
            },
            Class::Symbol if matches!(token.text, "====" | "----") => {
                Err(at_start("a script is not a module, and has no ruled lines").help(r"start a comment with \*"))
            }
            _ => Ok(()),
        }
    }

    fn never_closed(&self, bracket: &Token) -> Error {
        let error = Error::input(format!("this `{}` is never closed", bracket.text)).at(&self.span(bracket));
        error.help(format!("add its `{}`", bracket.closer().unwrap_or_default()))
    }

    fn span(&self, token: &Token) -> Span {
        self.file.span(token.start..token.end())
    }
}

pub fn comment_text(comment: &str) -> String {
    let inside = comment.strip_prefix(r"\*").unwrap_or_else(|| &comment[2..comment.len() - 2]);
    inside.split_whitespace().collect::<Vec<_>>().join(" ")
}
