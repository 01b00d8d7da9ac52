//! How the other variants differ from the first: in what they declare, and in the definitions that they use.

use base::Span;
use similar::{ChangeTag, TextDiff};
use tla::comments;

use crate::witness::plan::{Variant, Witness};

#[derive(serde::Serialize)]
pub struct Difference {
    pub before: String,
    pub after: String,
    /// Each starts with `-`, `+` or a blank.
    pub lines: Vec<String>,
}

pub fn differences(witness: &Witness) -> Vec<Difference> {
    let [first, others @ ..] = &witness.variants[..] else { return Vec::new() };
    others.iter().map(|other| between(first, other)).collect()
}

fn between(before: &Variant, after: &Variant) -> Difference {
    let only = |sign: char, own: &Variant, other: &Variant| -> Vec<String> {
        own.settings.iter().filter(|line| !other.settings.contains(line)).map(|line| format!("{sign} {line}")).collect()
    };
    let mut lines = [only('-', before, after), only('+', after, before)].concat();
    let (old, new) = rayon::join(|| before.definitions(), || after.definitions());
    // What replaces a definition is shown against the one it replaces, and not a second time by its own name.
    let is_shown_already = |text: &Span| old.keys().any(|name| new.get(name) == Some(text));
    let added = new
        .iter()
        .filter(|(name, text)| !old.contains_key(*name) && !is_shown_already(text))
        .map(|(_, text)| (None, Some(text)));
    for (old, new) in
        old.iter().map(|(name, text)| (Some(text), new.get(name))).chain(added).filter(|(old, new)| old != new)
    {
        let (old, new) = (plain(old), plain(new));
        let diff = TextDiff::from_lines(&old, &new);
        lines.extend(diff.iter_all_changes().filter(|_| old != new).map(|change| {
            let sign = match change.tag() {
                ChangeTag::Delete => '-',
                ChangeTag::Insert => '+',
                ChangeTag::Equal => ' ',
            };
            format!("{sign} {}", change.value().trim_end())
        }));
    }
    Difference { before: before.name.to_string(), after: after.name.to_string(), lines }
}

/// Without comments or blank lines.
fn plain(text: Option<&Span>) -> String {
    let text = text.and_then(|text| comments::blank(text).ok()).unwrap_or_default();
    text.lines().map(str::trim_end).filter(|line| !line.is_empty()).flat_map(|line| [line, "\n"]).collect()
}
