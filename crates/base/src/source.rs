//! Source text and places in it. Generated text remembers where each piece came from.

use std::fmt;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

pub struct SourceFile {
    /// As messages show it. Generated text and jar entries have a path that is not on disk.
    pub path: PathBuf,
    /// Without a BOM, and with `\n` line ends.
    pub text: String,
    origins: Vec<Origin>,
    /// Bytes that are not text became U+FFFD.
    pub(crate) has_bad_bytes: bool,
    line_starts: OnceLock<Vec<usize>>,
}

/// A range of generated text and the place that a user wrote for it.
#[derive(Clone, Debug)]
pub struct Origin {
    pub range: Range<usize>,
    pub span: Span,
}

#[derive(Clone)]
pub struct Span {
    pub file: Arc<SourceFile>,
    start: u32,
    end: u32,
}

impl SourceFile {
    pub fn new(path: impl Into<PathBuf>, text: &str) -> Arc<Self> {
        Self::decoded(path.into(), text, false)
    }

    pub(crate) fn decoded(path: PathBuf, text: &str, has_bad_bytes: bool) -> Arc<Self> {
        Arc::new(Self {
            path,
            text: normalised(text),
            origins: Vec::new(),
            has_bad_bytes,
            line_starts: OnceLock::new(),
        })
    }

    pub fn generated(path: impl Into<PathBuf>, text: String, origins: Vec<Origin>) -> Arc<Self> {
        Arc::new(Self { path: path.into(), text, origins, has_bad_bytes: false, line_starts: OnceLock::new() })
    }

    pub fn is_generated(&self) -> bool {
        !self.origins.is_empty()
    }

    /// Widened to whole characters, so that `at..at + 1` marks any one.
    pub fn span(self: &Arc<Self>, range: Range<usize>) -> Span {
        let (start, end) = (self.text.floor_char_boundary(range.start), self.text.ceil_char_boundary(range.end));
        Span { file: Arc::clone(self), start: start as u32, end: end as u32 }
    }

    pub fn whole(self: &Arc<Self>) -> Span {
        self.span(0..self.text.len())
    }

    /// The line and column of an offset, both from 1. Columns count characters.
    pub fn position(&self, offset: usize) -> (usize, usize) {
        let starts = self.line_starts();
        let line = starts.partition_point(|&start| start <= offset);
        (line, self.text[starts[line - 1]..offset].chars().count() + 1)
    }

    /// The inverse of [`Self::position`]. A place past the end of its line is that end.
    pub fn offset(&self, line: usize, column: usize) -> usize {
        let Some(&start) = self.line_starts().get(line.saturating_sub(1)) else { return self.text.len() };
        let text = self.text[start..].split('\n').next().unwrap_or_default();
        start + text.char_indices().nth(column.saturating_sub(1)).map_or(text.len(), |(at, _)| at)
    }

    fn line_starts(&self) -> &[usize] {
        self.line_starts
            .get_or_init(|| std::iter::once(0).chain(self.text.match_indices('\n').map(|(at, _)| at + 1)).collect())
    }
}

/// As for SANY, a lone CR ends a line too.
fn normalised(text: &str) -> String {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    // Looking for one byte is much quicker than replacing two.
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text.to_owned() }
}

impl Span {
    pub fn range(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn text(&self) -> &str {
        &self.file.text[self.range()]
    }

    pub fn line(&self) -> usize {
        self.file.position(self.start as usize).0
    }

    pub fn column(&self) -> usize {
        self.file.position(self.start as usize).1
    }

    /// From the start of this span to the end of a later one in the same file.
    pub fn to(&self, last: &Span) -> Span {
        Span { file: Arc::clone(&self.file), start: self.start, end: last.end.max(self.end) }
    }

    /// The place that a user wrote for this text: the span itself, unless it lies in generated text.
    pub fn written(&self) -> Span {
        let wanted = self.range();
        let origins = self.file.origins.iter();
        let around = origins.clone().filter(|origin| origin.range.contains(&wanted.start));
        let inside = || origins.clone().find(|origin| wanted.contains(&origin.range.start));
        let Some(origin) = around.min_by_key(|origin| origin.range.len()).or_else(inside) else { return self.clone() };
        let copied = self.file.text.get(origin.range.clone()) == Some(origin.span.text());
        if !copied || !origin.range.contains(&wanted.start) {
            return origin.span.written();
        }
        let shift = |offset: usize| origin.span.range().start + offset.min(origin.range.end) - origin.range.start;
        origin.span.file.span(shift(wanted.start)..shift(wanted.end)).written()
    }
}

impl PartialEq for Span {
    fn eq(&self, other: &Self) -> bool {
        self.range() == other.range() && (Arc::ptr_eq(&self.file, &other.file) || self.file.path == other.file.path)
    }
}

impl Eq for Span {}

impl std::hash::Hash for Span {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        (self.start, self.end).hash(state);
    }
}

/// `path:line`.
impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file.path.display(), self.line())
    }
}

impl fmt::Debug for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self}:{}", self.column())
    }
}

impl fmt::Debug for SourceFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.path.fmt(f)
    }
}
