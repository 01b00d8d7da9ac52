//! TLA+ text put together from blocks. Each block keeps its columns, and remembers where a user wrote it.

use std::sync::Arc;

use base::{Origin, SourceFile, Span};

#[derive(Clone, Debug, Default)]
pub struct Code {
    text: String,
    origins: Vec<Origin>,
}

/// Joins strings and blocks, each where the one before it ends.
macro_rules! code {
    ($($piece:expr),* $(,)?) => {{
        let mut code = $crate::witness::plan::Code::default();
        $($crate::witness::plan::Piece::add_to(&$piece, &mut code);)*
        code
    }};
}
pub(crate) use code;

pub trait Piece {
    fn add_to(&self, code: &mut Code);
}

impl<T: AsRef<str>> Piece for T {
    fn add_to(&self, code: &mut Code) {
        code.nest_text(self.as_ref(), &[]);
    }
}

impl Piece for Code {
    fn add_to(&self, code: &mut Code) {
        code.nest_text(&self.text, &self.origins);
    }
}

impl Piece for &Code {
    fn add_to(&self, code: &mut Code) {
        (*self).add_to(code);
    }
}

impl Code {
    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn is_empty(&self) -> bool {
        self.text.is_empty()
    }

    /// For a message or a label: the lines joined by blanks.
    pub fn one_line(&self) -> String {
        self.text.lines().map(str::trim).collect::<Vec<_>>().join(" ")
    }

    /// Appends text as it is, so that a line break in it goes back to the margin.
    pub fn push(&mut self, text: &str) {
        self.text.push_str(text);
    }

    pub fn column(&self) -> usize {
        self.text.chars().rev().take_while(|&character| character != '\n').count()
    }

    /// One below the other.
    pub fn lines(blocks: impl IntoIterator<Item = Code>) -> Self {
        Self::joined(blocks, "\n")
    }

    pub fn joined(blocks: impl IntoIterator<Item = Code>, separator: &str) -> Self {
        let mut all = Self::default();
        for (position, block) in blocks.into_iter().enumerate() {
            all.push(if position == 0 { "" } else { separator });
            block.add_to(&mut all);
        }
        all
    }

    /// A `/\` or `\/` list, or its only item.
    pub fn list(bullet: &str, items: impl IntoIterator<Item = Code>) -> Self {
        let mut items: Vec<Code> = items.into_iter().collect();
        match items.len() {
            0 => code![if bullet == r"/\" { "TRUE" } else { "FALSE" }],
            1 => items.remove(0),
            _ => Self::lines(items.iter().map(|item| code![bullet, " ", item])),
        }
    }

    pub fn all(conjuncts: impl IntoIterator<Item = Code>) -> Self {
        Self::list(r"/\", conjuncts)
    }

    pub fn any(disjuncts: impl IntoIterator<Item = Code>) -> Self {
        Self::list(r"\/", disjuncts)
    }

    pub fn tuple(items: impl IntoIterator<Item = Code>) -> Self {
        let items = Self::joined(items, ", ");
        let gap = if items.text.starts_with('<') { " " } else { "" };
        code!["<<", gap, items, gap, ">>"]
    }

    /// `head` and then `body`, which goes below it unless it is short.
    pub fn hang(head: Code, body: Code) -> Self {
        if body.text.contains('\n') || head.text.len() + body.text.len() > 100 {
            Self::lines([head, code!["  ", body]])
        } else {
            code![head, " ", body]
        }
    }

    pub fn definition(name: &str, body: Code) -> Self {
        Self::hang(code![name, " =="], body)
    }

    /// Blames this place for whatever in the text has no closer origin.
    pub fn written_at(mut self, span: &Span) -> Self {
        self.mark_from(0, span.clone());
        self
    }

    pub(super) fn mark_from(&mut self, start: usize, span: Span) {
        self.origins.push(Origin { range: start..self.text.len(), span });
    }

    pub fn into_file(self, name: &str) -> Arc<SourceFile> {
        SourceFile::generated(name, self.text, self.origins)
    }

    pub fn into_span(self) -> Span {
        self.into_file("generated text").whole()
    }

    fn nest_text(&mut self, text: &str, origins: &[Origin]) {
        let start = self.text.len();
        let breaks: Vec<usize> = text.match_indices('\n').map(|(at, _)| at).collect();
        let indent = if breaks.is_empty() { 0 } else { self.column() };
        let moved = |offset: usize| start + offset + indent * breaks.partition_point(|&at| at < offset);
        let moved = |origin: &Origin| Origin {
            range: moved(origin.range.start)..moved(origin.range.end),
            span: origin.span.clone(),
        };
        self.origins.extend(origins.iter().map(moved));
        if indent == 0 {
            self.text.push_str(text);
        } else {
            self.text.push_str(&text.replace('\n', &format!("\n{:indent$}", "")));
        }
    }
}

/// A TLA+ string with this text.
pub fn quoted(text: &str) -> String {
    value::Value::string(text).to_string()
}
