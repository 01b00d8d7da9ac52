//! Tokens to a syntax tree, by recursive descent with SANY's rules for precedence and bulleted lists.

mod brackets;
mod expression;
mod proof;
mod unit;

use std::ops::Range;
use std::sync::Arc;

use base::{Error, Limits, Result, SourceFile, Span};

use super::operators::Operator;
use super::tokens::{self, END, NAME, Token};

pub struct Node {
    pub kind: Kind,
    pub range: Range<usize>,
    pub children: Vec<Node>,
    height: usize,
}

/// Each with its children, where they are not simply its parts in the order written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Name,
    Symbol(&'static Operator),
    /// A name or symbol, then its arguments. Also `a + b`, and `F(_, _)` in a declaration.
    Call,
    /// `I(a)!Op(b)`
    Path,
    /// The `_` of a declaration.
    Blank,
    /// A part of a path that picks out a subexpression. `!(a, b)` has its arguments.
    Selector,
    Number,
    String,
    /// `TRUE`, `FALSE`, `BOOLEAN`, `STRING` or `@`.
    Constant(&'static str),
    /// Round brackets.
    Group,
    /// A `Name` or `Call`, then the expression after `::`.
    Label,
    Conjunction,
    Disjunction,
    Set,
    Tuple,
    /// Names and values in turn.
    Record,
    RecordSet,
    FunctionSet,
    /// The function, then a `Keys` or the `Name` of a field.
    Index,
    Keys,
    Except,
    /// Keys and fields, then the value.
    Update,
    Square,
    Angle,
    Fairness(&'static str),
    If,
    /// Guards and values in turn, then perhaps the value for `OTHER`.
    Case,
    Let,
    Lambda,
    /// `x, y \in S`: patterns, then the set.
    Bound,
    /// With its keyword or sign. Bounds or bare patterns, then the body.
    Binding(&'static str),
    /// Its name, then its units.
    Module,
    Extends,
    Constants,
    Variables,
    Recursive,
    Local,
    /// A `Name` or `Call`, then the body, which may be an `Instance`.
    Definition,
    /// The name, bounds, then the body.
    FunctionDefinition,
    /// The module, then targets and values in turn.
    Instance,
    /// Perhaps a name, then the fact.
    Assumption,
    Axiom,
    /// Its name if it has one, and then its statement if that is a plain formula.
    Theorem,
}

/// The first module of a file.
pub struct ModuleSyntax {
    pub file: Arc<SourceFile>,
    pub tree: Node,
    /// The names after `EXTENDS` and `INSTANCE`, but for those of inner modules.
    pub imports: Vec<Span>,
}

pub fn module(file: &Arc<SourceFile>, limits: &Limits) -> Result<ModuleSyntax> {
    let Some((start, _)) = tokens::headers(&file.text).next() else {
        let error = Error::input("this file holds no TLA+ module").at(&file.span(0..0));
        return Err(error.help("a module starts with a line such as `---- MODULE Name ----`"));
    };
    let mut parser = Parser::new(&file.span(start..file.text.len()), limits)?;
    Ok(ModuleSyntax { file: file.clone(), tree: parser.module()?, imports: parser.imports })
}

pub fn expression(text: &Span, limits: &Limits) -> Result<Node> {
    let mut parser = Parser::new(text, limits)?;
    let tree = parser.expression()?;
    if parser.tag() == END { Ok(tree) } else { Err(parser.expected("an operator or the end of the expression")) }
}

struct Parser {
    file: Arc<SourceFile>,
    limits: Limits,
    tokens: Vec<Token>,
    at: usize,
    /// The column of the innermost open list's bullets. Tokens that are not to its right end the item.
    fence: u32,
    depth: usize,
    imports: Vec<Span>,
    inner_modules: Vec<Span>,
}

impl Parser {
    fn new(text: &Span, limits: &Limits) -> Result<Self> {
        let (file, tokens, limits) = (text.file.clone(), tokens::read(text)?, *limits);
        Ok(Self { file, limits, tokens, at: 0, fence: 0, depth: 0, imports: Vec::new(), inner_modules: Vec::new() })
    }

    fn token(&self, at: usize) -> &Token {
        &self.tokens[at.min(self.tokens.len() - 1)]
    }

    fn tag_at(&self, at: usize) -> &'static str {
        let token = self.token(at);
        if token.column > self.fence { token.tag } else { END }
    }

    fn tag(&self) -> &'static str {
        self.tag_at(self.at)
    }

    fn operator(&self) -> Option<&'static Operator> {
        let token = self.token(self.at);
        token.operator.filter(|_| token.column > self.fence)
    }

    fn span(&self, at: usize) -> Span {
        self.file.span(self.token(at).range())
    }

    fn eat(&mut self, tag: &str) -> bool {
        let found = self.tag() == tag;
        self.at += usize::from(found);
        found
    }

    fn expect(&mut self, tag: &str) -> Result<()> {
        if self.eat(tag) { Ok(()) } else { Err(self.expected(&format!("`{tag}`"))) }
    }

    /// Takes the word or bracket that belongs to the token at `opening`.
    fn close(&mut self, tag: &str, opening: usize) -> Result<()> {
        self.expect(tag).map_err(|error| error.label(&self.span(opening), "for this"))
    }

    /// Takes one token.
    fn leaf(&mut self, kind: Kind) -> Node {
        self.at += 1;
        Node { kind, range: self.token(self.at - 1).range(), children: Vec::new(), height: 0 }
    }

    fn name(&mut self) -> Result<Node> {
        if self.tag() == NAME { Ok(self.leaf(Kind::Name)) } else { Err(self.expected(NAME)) }
    }

    /// A node from the token at `first` to the last one taken.
    fn node(&self, kind: Kind, first: usize, children: Vec<Node>) -> Node {
        let height = children.iter().map(|child| child.height + 1).max().unwrap_or(0);
        Node { kind, range: self.token(first).range().start..self.token(self.at - 1).range().end, children, height }
    }

    /// Adds one or more items, with commas between.
    fn list(&mut self, mut items: Vec<Node>, item: impl Fn(&mut Self) -> Result<Node>) -> Result<Vec<Node>> {
        loop {
            items.push(item(self)?);
            if !self.eat(",") {
                return Ok(items);
            }
        }
    }

    fn nested(&mut self, inside: impl FnOnce(&mut Self) -> Result<Node>) -> Result<Node> {
        if self.depth > self.limits.max_nesting {
            let what = format!("expressions are nested more than {} deep", self.limits.max_nesting);
            return Err(Error::limit(what, "--max-nesting").at(&self.span(self.at)));
        }
        self.depth += 1;
        let node = inside(self);
        self.depth -= 1;
        node
    }

    fn expected(&self, what: &str) -> Error {
        let (token, span) = (self.token(self.at), self.span(self.at));
        let found = if token.tag == END { END.to_owned() } else { format!("`{:.20}`", span.text()) };
        let is_keyword = token.tag.bytes().all(|byte| byte.is_ascii_uppercase());
        let help = match token.tag {
            END | "====" | "----" => "something before this is unfinished",
            _ if token.column <= self.fence => "all of a list's item must stand to the right of its `/\\` or `\\/`",
            "==" => "`==` defines and `=` compares; if a definition starts here, the one before it is unfinished",
            "=" | ":=" => "a definition is written `Name == …`, a field `name |-> …` and a substitution `name <- …`",
            _ if is_keyword && what == NAME => "TLA+ keeps this word for itself: choose another name",
            _ => "look here and just before for a missing or extra operator, comma or bracket",
        };
        Error::input(format!("expected {what}, found {found}")).at(&span).help(help)
    }
}
