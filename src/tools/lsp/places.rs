//! Paths and offsets as the protocol has them: URIs, and lines with columns in UTF-16.

use std::path::{Path, PathBuf};

use base::Span;
use lsp_types::{Location, Position, Range, Uri};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use crate::host::files;

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

pub fn path(uri: &Uri) -> PathBuf {
    let path = percent_decode_str(uri.path().as_str()).decode_utf8_lossy();
    // On Windows the drive follows a slash.
    files::real(Path::new(if cfg!(windows) { path.trim_start_matches('/') } else { &path }))
}

/// Nothing for text that is not in a file.
pub fn location(span: &Span) -> Option<Location> {
    let span = span.written();
    Some(Location::new(uri(&span.file.path)?, range(&span)))
}

pub fn uri(path: &Path) -> Option<Uri> {
    let path = path.is_file().then(|| files::real(path))?.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    format!("file:///{}", utf8_percent_encode(path.trim_start_matches(['/', '?']), ESCAPED)).parse().ok()
}

pub fn range(span: &Span) -> Range {
    Range::new(position(&span.file.text, span.range().start), position(&span.file.text, span.range().end))
}

pub fn position(text: &str, offset: usize) -> Position {
    let (line, column) =
        (text[..offset].matches('\n').count(), text[line_start(text, offset)..offset].encode_utf16().count());
    Position::new(line as u32, column as u32)
}

/// A place past the end of its line is that end.
pub fn offset(text: &str, position: Position) -> usize {
    let start: usize = text.split_inclusive('\n').take(position.line as usize).map(str::len).sum();
    let mut units = 0;
    let before = text[start..].lines().next().unwrap_or_default().chars().take_while(|character| {
        units += character.len_utf16();
        units <= position.character as usize
    });
    start + before.map(char::len_utf8).sum::<usize>()
}

pub fn line_start(text: &str, offset: usize) -> usize {
    text[..offset].rfind('\n').map_or(0, |end| end + 1)
}

/// The name around an offset, with the instances before it.
pub fn name_at(text: &str, offset: usize) -> &str {
    let is_letter = |character: char| character.is_alphanumeric() || character == '_';
    let start = text[..offset].trim_end_matches(|character| is_letter(character) || character == '!').len();
    &text[start..text.len() - text[offset..].trim_start_matches(is_letter).len()]
}
