//! Where the statements of one file stand in its text, and edits to that text.

use std::ops::Range;
use std::sync::Arc;

use base::{Limits, Result, SourceFile, Span};

use crate::witness::script::layout::{self, Chunk};
use crate::witness::script::tokens::{Class, Token, advance, tokens};

pub struct Outline {
    pub file: Arc<SourceFile>,
    pub chunks: Vec<Chunk>,
}

/// Text to put in the place of a range. Ranges do not overlap.
pub type Edit = (Range<usize>, String);

impl Outline {
    pub fn of(file: &Arc<SourceFile>, limits: &Limits) -> Result<Self> {
        Ok(Self { file: file.clone(), chunks: layout::chunks(file, limits)? })
    }

    /// The `end` of the block with this header. Any other statement is its own last.
    pub fn last_of(&self, first: &Span) -> Span {
        let start = self.chunks.partition_point(|chunk| chunk.span.range().start < first.range().start);
        let mut depth = 0;
        let last = self.chunks[start..].iter().find(|chunk| {
            depth += i32::from(chunk.opens_block()) - i32::from(chunk.span.text() == "end");
            depth <= 0
        });
        last.map_or(first, |chunk| &chunk.span).clone()
    }

    /// The lines of a statement or a whole block, with the comments that trail it and its line end.
    pub fn lines_of(&self, first: &Span) -> Range<usize> {
        let before = self.file.text[..first.range().start].trim_end_matches([' ', '\t']);
        before.len()..self.line_end(&self.last_of(first))
    }

    /// Past the comments that trail a statement, and its line end.
    pub fn line_end(&self, statement: &Span) -> usize {
        let rest = &self.file.text[statement.range().end..];
        let comments = tokens(rest, 0).take_while(|token| token.class == Class::Comment && token.line == 0);
        let after = rest[comments.last().map_or(0, |last| last.end())..].trim_start_matches([' ', '\t']);
        self.file.text.len() - after.strip_prefix('\n').unwrap_or(after).len()
    }

    /// The last statement that starts before an offset, and the first that does not.
    pub fn around(&self, offset: usize) -> (Option<&Span>, Option<&Span>) {
        let (before, after) =
            self.chunks.split_at(self.chunks.partition_point(|chunk| chunk.span.range().start < offset));
        (before.last().map(|chunk| &chunk.span), after.first().map(|chunk| &chunk.span))
    }

    /// A column in which a new statement neither continues the one above nor takes in the one below.
    pub fn column_at(&self, offset: usize) -> usize {
        let (above, below) = self.around(offset);
        let least = below.map_or(0, column_of);
        let opens_block = |span: &Span| self.chunks.iter().any(|chunk| chunk.span == *span && chunk.opens_block());
        above.map_or(least, |above| least.max(column_of(above) + if opens_block(above) { 2 } else { 0 }))
    }

    /// The text with lines put in at an offset, and the offset after them.
    pub fn inserted(&self, offset: usize, lines: &str) -> (String, usize) {
        let (before, after) = self.file.text.split_at(offset);
        let gap = if before.is_empty() || before.ends_with('\n') { "" } else { "\n" };
        let head = format!("{before}{gap}{}", indented(lines, self.column_at(offset)));
        (head.clone() + after, head.len())
    }

    pub fn edited(&self, mut edits: Vec<Edit>) -> Arc<SourceFile> {
        edits.sort_by_key(|(range, _)| (range.start, range.end));
        let (mut text, mut copied) = (String::new(), 0);
        for (range, replacement) in edits {
            text += &self.file.text[copied..range.start];
            // A comment may have stood before the statement on its line.
            let starts_line = replacement.ends_with('\n') && !text.is_empty() && !text.ends_with('\n');
            text += if starts_line { "\n" } else { "" };
            text += &replacement;
            copied = range.end;
        }
        SourceFile::new(&self.file.path, &(text + &self.file.text[copied..]))
    }
}

pub fn column_of(statement: &Span) -> usize {
    advance(statement.file.text[..statement.range().start].rsplit('\n').next().unwrap_or_default(), 0, 0).1
}

/// Each line ends with a line end.
pub fn indented(lines: &str, column: usize) -> String {
    let indent = |line: &str| format!("{}{line}\n", " ".repeat(if line.is_empty() { 0 } else { column }));
    lines.lines().map(indent).collect()
}

/// A statement's tokens without its comments. Their offsets count from its start.
pub fn words(statement: &Span) -> Vec<Token<'_>> {
    tokens(statement.text(), 0).filter(|token| token.class != Class::Comment).collect()
}
