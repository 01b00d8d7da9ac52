//! The nested comment, which scripts, modules and cfgs share.

/// Just past the `*)` that closes the `(*` at `start`, if any does.
pub fn block_end(text: &[u8], start: usize) -> Option<usize> {
    let (mut depth, mut at) = (1, start + 2);
    while depth > 0 {
        match text[at..] {
            [] => return None,
            [b'(', b'*', ..] => (depth, at) = (depth + 1, at + 2),
            [b'*', b')', ..] => (depth, at) = (depth - 1, at + 2),
            _ => at += 1 + text[at + 1..].iter().take_while(|byte| !matches!(byte, b'(' | b'*')).count(),
        }
    }
    Some(at)
}

/// The offset of the first such character that is in no comment.
pub fn find_outside(text: &str, wanted: char) -> Option<usize> {
    let (mut at, mut in_string) = (0, false);
    while let Some(character) = text[at..].chars().next() {
        at = match text.as_bytes()[at..] {
            _ if character == wanted => return Some(at),
            [b'\\', b'"' | b'\\', ..] if in_string => at + 2,
            [b'\\', b'*', ..] if !in_string => at + text[at..].find('\n')?,
            [b'(', b'*', ..] if !in_string => block_end(text.as_bytes(), at).unwrap_or(at + 2),
            _ => at + character.len_utf8(),
        };
        in_string = character != '\n' && in_string != (character == '"');
    }
    None
}
