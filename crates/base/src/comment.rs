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
