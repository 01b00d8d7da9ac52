//! TLA+ text made ready for tree-sitter, which is slow on comments and strings and takes a tab for one column.

use std::ops::Range;
use std::sync::Arc;

use super::comments;
use crate::base::{Error, Result, SourceFile, Span};

/// The grammar's scanner keeps its open lists and proofs in a buffer of fixed size, and does not check it.
const MOST_LISTS: usize = 120;
const MOST_PROOF_LEVELS: usize = 60;

/// The tokens of a text, each in its column, without comments, blank lines or the contents of strings.
pub struct Bare {
    pub file: Arc<SourceFile>,
    pub text: String,
    /// The names after `EXTENDS` and `INSTANCE`, but for those of inner modules.
    pub imports: Vec<Span>,
    /// Offsets here and in the file, wherever the difference between the two changes.
    jumps: Vec<(usize, usize)>,
}

impl Bare {
    /// From the file's first module header to the line that closes that module.
    pub fn module(file: &Arc<SourceFile>) -> Result<Self> {
        let Some((start, _)) = headers(&file.text).next() else {
            let error = Error::input("this file holds no TLA+ module").at(&file.span(0..0));
            return Err(error.help("a module starts with a line such as `---- MODULE Name ----`"));
        };
        let text = file.span(start..file.text.len());
        let scanner = Scanner::run(&text, "")?;
        if scanner.open_modules > 0 {
            let end = file.text.trim_end().len();
            let error = Error::input("the module is never closed").at(&file.span(end..end));
            return Err(error.help("end it with a line `====`"));
        }
        Ok(scanner.bare)
    }

    /// An expression, as the body of a definition, since the grammar has no other way in.
    pub fn expression(text: &Span) -> Result<Self> {
        Ok(Scanner::run(text, "E==")?.bare)
    }

    /// The range in the file of a range here, less the blanks around it.
    pub fn original(&self, mut range: Range<usize>) -> Range<usize> {
        let bytes = self.text.as_bytes();
        range.start += bytes[range.clone()].iter().take_while(|byte| byte.is_ascii_whitespace()).count();
        range.end -= bytes[range.clone()].iter().rev().take_while(|byte| byte.is_ascii_whitespace()).count();
        let start = self.offset(range.start);
        start..if range.is_empty() { start } else { (self.offset(range.end - 1) + 1).max(start) }
    }

    fn offset(&self, at: usize) -> usize {
        let (here, there) = self.jumps[self.jumps.partition_point(|&(here, _)| here <= at).saturating_sub(1)];
        (there + at.saturating_sub(here)).min(self.file.text.len())
    }

    fn push(&mut self, token: &str, original: usize) {
        if self.jumps.last().is_none_or(|&(here, there)| self.text.len() - here != original - there) {
            self.jumps.push((self.text.len(), original));
        }
        self.text.push_str(token);
    }
}

/// Where each module header starts, and the name in it.
pub fn headers(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let rules = text.match_indices("----").map(|(at, _)| at).filter(|&at| !text[..at].ends_with('-'));
    rules.filter_map(|at| {
        let rest = text[at..].trim_start_matches('-').trim_start().strip_prefix("MODULE")?.trim_start();
        Some((at, &rest[..token_length(rest)]))
    })
}

/// Whether SANY keeps this word for itself.
#[rustfmt::skip]
pub fn is_reserved(word: &str) -> bool {
    matches!(word,
        "ACTION" | "ASSUME" | "ASSUMPTION" | "AXIOM" | "BOOLEAN" | "BY" | "CASE" | "CHOOSE" | "CONSTANT" | "CONSTANTS"
        | "COROLLARY" | "DEF" | "DEFINE" | "DEFS" | "DOMAIN" | "ELSE" | "ENABLED" | "EXCEPT" | "EXTENDS" | "FALSE"
        | "HAVE" | "HIDE" | "IF" | "IN" | "INSTANCE" | "LAMBDA" | "LEMMA" | "LET" | "LOCAL" | "MODULE" | "NEW"
        | "OBVIOUS" | "OMITTED" | "ONLY" | "OTHER" | "PICK" | "PROOF" | "PROPOSITION" | "PROVE" | "QED" | "RECURSIVE"
        | "STATE" | "STRING" | "SUBSET" | "SUFFICES" | "TAKE" | "TEMPORAL" | "THEN" | "THEOREM" | "TRUE" | "UNCHANGED"
        | "UNION" | "USE" | "VARIABLE" | "VARIABLES" | "WITH" | "WITNESS")
}

/// The column after this text, from 0, with tab stops as SANY has them.
pub fn column_after(column: usize, text: &str) -> usize {
    let (column, line) = text.rfind('\n').map_or((column, text), |at| (0, &text[at + 1..]));
    line.chars().fold(column, |column, character| if character == '\t' { column / 8 * 8 + 8 } else { column + 1 })
}

/// The length of the word, rule, bullet or other character that starts this text.
pub fn token_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let run = |from: usize, test: fn(&u8) -> bool| from + bytes[from..].iter().take_while(|byte| test(byte)).count();
    match bytes {
        [b'/', b'\\', ..] | [b'\\', b'/', ..] | [b'<', b'<', ..] | [b'>', b'>', ..] => 2,
        [b'\\', ..] => run(1, u8::is_ascii_alphabetic),
        [b'-', ..] => run(1, |&byte| byte == b'-'),
        [b'=', ..] => run(1, |&byte| byte == b'='),
        [b'"', ..] => comments::string_end(bytes, 0),
        [first, ..] if in_word(first) => run(1, in_word),
        _ => text.chars().next().map_or(0, char::len_utf8),
    }
}

fn in_word(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || *byte == b'_'
}

struct Scanner<'a> {
    bare: Bare,
    previous: &'a str,
    open_modules: usize,
    modules: Vec<&'a str>,
    extending: bool,
    brackets: usize,
    /// The column and bracket depth of each bulleted list that may be open.
    lists: Vec<(usize, usize)>,
    proof_levels: Vec<&'a str>,
}

impl<'a> Scanner<'a> {
    fn run(span: &'a Span, opening: &str) -> Result<Self> {
        let (source, base) = (span.text(), span.range().start);
        let jumps = vec![(opening.len(), base)];
        let bare = Bare { file: span.file.clone(), text: opening.to_owned(), imports: Vec::new(), jumps };
        let (modules, lists, proof_levels) = Default::default();
        let mut scanner =
            Self { bare, previous: "", open_modules: 0, modules, extending: false, brackets: 0, lists, proof_levels };
        let (mut at, mut column) = (0, column_after(0, &span.file.text[..base]));
        let mut written = None;
        while let Some(&byte) = source.as_bytes().get(at) {
            if byte == b' ' {
                (at, column) = (at + 1, column + 1);
                continue;
            }
            let blank = if byte.is_ascii_whitespace() { Some(at + 1) } else { comments::comment_end(span, at)? };
            if let Some(end) = blank {
                written = written.filter(|_| !source[at..end].contains('\n'));
                let ends_line = source[end..].starts_with('\n');
                (at, column) = (end, if ends_line { 0 } else { column_after(column, &source[at..end]) });
                continue;
            }
            let token = &source[at..at + token_length(&source[at..])];
            let text = &mut scanner.bare.text;
            text.extend(written.is_none().then_some('\n'));
            text.extend(std::iter::repeat_n(' ', column - written.unwrap_or(0)));
            scanner.take(token, base + at, column)?;
            let next = if byte.is_ascii() && byte != b'"' { column + token.len() } else { column_after(column, token) };
            written = Some(if byte == b'"' { column + 2 } else { next });
            (at, column) = (at + token.len(), next);
            if token.starts_with("====") && scanner.open_modules == 0 {
                break;
            }
        }
        Ok(scanner)
    }

    fn take(&mut self, token: &'a str, at: usize, column: usize) -> Result<()> {
        let span = |bare: &Bare| bare.file.span(at..at + token.len());
        if let Some(rest) = token.strip_prefix('"') {
            let escapes = |content: &str| content.len() - content.trim_end_matches('\\').len();
            if rest.strip_suffix('"').is_none_or(|content| escapes(content) % 2 == 1) {
                let error = Error::input("this string is never closed").at(&span(&self.bare));
                return Err(error.help("a string ends with `\"` on its own line"));
            }
            self.bare.push("\"", at);
            self.bare.push("\"", at + rest.len());
        } else {
            self.bare.push(token, at);
        }
        self.note_modules(token, at);
        self.note_nesting(token, column);
        if self.lists.len() > MOST_LISTS || self.proof_levels.len() > MOST_PROOF_LEVELS {
            let (most, what) = if self.lists.len() > MOST_LISTS {
                (MOST_LISTS, "bulleted lists")
            } else {
                (MOST_PROOF_LEVELS, "proofs")
            };
            let error = Error::no_verdict(format!("limit reached: {what} are nested more than {most} deep"));
            return Err(error.at(&span(&self.bare)).help("move the inner part into a definition of its own"));
        }
        self.previous = token;
        Ok(())
    }

    fn note_modules(&mut self, token: &'a str, at: usize) {
        let listed = self.previous == "EXTENDS" || (self.extending && self.previous == ",");
        self.extending = listed || (self.extending && token == ",");
        if (listed || self.previous == "INSTANCE") && !self.modules.contains(&token) {
            self.bare.imports.push(self.bare.file.span(at..at + token.len()));
        } else if self.previous == "MODULE" && self.open_modules > 1 {
            self.modules.push(token);
        } else if token == "MODULE" && self.previous.starts_with("----") {
            self.open_modules += 1;
        } else if token.starts_with("====") {
            self.open_modules = self.open_modules.saturating_sub(1);
        }
    }

    /// Keeps upper bounds on what the grammar's scanner will have open here.
    fn note_nesting(&mut self, token: &'a str, column: usize) {
        let after_operand = match self.previous.as_bytes() {
            [b')' | b']' | b'}' | b'\'' | b'"' | b'@', ..] | b">>" | b"TRUE" | b"FALSE" | b"BOOLEAN" | b"STRING" => {
                true
            }
            [first, ..] if in_word(first) => !is_reserved(self.previous),
            _ => matches!(self.previous, "⟩" | "〉" | "ℕ" | "ℤ" | "ℝ"),
        };
        match token {
            "(" | "[" | "{" | "<<" | "⟨" | "〈" => self.brackets += 1,
            ")" | "]" | "}" | ">>" | "⟩" | "〉" => self.brackets = self.brackets.saturating_sub(1),
            "THEOREM" | "LEMMA" | "PROPOSITION" | "COROLLARY" => self.proof_levels.clear(),
            "QED" if self.proof_levels.last() == Some(&"+") => drop(self.proof_levels.pop()),
            _ if self.previous == "<" && self.bare.text.ends_with("<+") => self.proof_levels.push(token),
            ">" if self.bare.text[..self.bare.text.len() - 1].trim_end_matches(char::is_numeric).ends_with('<')
                && !self.proof_levels.contains(&self.previous) =>
            {
                self.proof_levels.push(self.previous)
            }
            _ => {}
        }
        let mut next_item = false;
        while let Some((start, _)) = self.lists.pop_if(|&mut (start, brackets)| {
            brackets > self.brackets || (after_operand && brackets == self.brackets && start >= column)
        }) {
            next_item = start == column;
        }
        if matches!(token, r"/\" | r"\/" | "∧" | "∨") && (next_item || !after_operand) {
            self.lists.push((column, self.brackets));
        }
    }
}
