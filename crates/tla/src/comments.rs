//! Comments and strings, which must be stepped over before anything else in TLA+ text can be found.

use base::comment::block_end;
use base::{Error, Result, Span};

/// The text with a blank for each byte of a comment, so that offsets are kept.
pub fn blank(text: &Span) -> Result<String> {
    let source = text.text();
    let mut blanked = String::with_capacity(source.len());
    let (mut copied, mut at) = (0, 0);
    while let Some(&byte) = source.as_bytes().get(at) {
        if let Some(end) = comment_end(text, at)? {
            blanked.push_str(&source[copied..at]);
            blanked.extend(source[at..end].bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }));
            (copied, at) = (end, end);
        } else {
            at = if byte == b'"' { string_end(source.as_bytes(), at) } else { at + 1 };
        }
    }
    Ok(blanked + &source[copied..])
}

/// Where the comment ends that starts at this offset of the text, if one does.
pub fn comment_end(text: &Span, start: usize) -> Result<Option<usize>> {
    let source = text.text();
    match source.as_bytes()[start..] {
        [b'\\', b'*', ..] => Ok(Some(source[start..].find('\n').map_or(source.len(), |length| start + length))),
        [b'(', b'*', ..] => block_end(source.as_bytes(), start).map(Some).ok_or_else(|| {
            let start = text.range().start + start;
            let error = Error::input("this comment is never closed").at(&text.file.span(start..start + 2));
            error.help("each `(*` needs its `*)`, inside a comment too")
        }),
        _ => Ok(None),
    }
}

/// Just past the closing quote, or the end of the line if there is none.
pub fn string_end(text: &[u8], start: usize) -> usize {
    let mut at = start + 1;
    loop {
        match text[at..] {
            [b'"', ..] => return at + 1,
            [] | [b'\n', ..] => return at,
            [b'\\', b'"' | b'\\', ..] => at += 2,
            _ => at += 1,
        }
    }
}
