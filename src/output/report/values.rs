//! Long values in few columns, without losing what matters of them.

use value::{Change, ChangeKind, Value, diff};

use super::table::cut;
use crate::witness::verdict::Arrow;

/// `s2 -> s1 AppendEntriesResponse`, for a record that names its sender and its receiver.
pub fn message_text(value: &Value) -> Option<String> {
    let Arrow { from, to, label, .. } = Arrow::of_message(value)?;
    let label = label.map_or(String::new(), |label| format!(" {}", bare(&label)));
    Some(format!("{} -> {}{label}", bare(&from), bare(&to)))
}

/// At most about `length` characters. With `usize::MAX`, a message is given both in short and whole.
pub fn value_text(value: &Value, length: usize) -> String {
    match message_text(value) {
        Some(short) if length == usize::MAX => format!("{short} {value}"),
        Some(short) => short,
        None => bag_text(value)
            .filter(|_| length < usize::MAX)
            .map_or_else(|| value.abridged(length), |bag| cut(&bag, length)),
    }
}

/// Both values, cut to about `length` characters around the first place at which their texts differ.
pub fn around_difference(values: [&Value; 2], length: usize) -> [String; 2] {
    let texts = values.map(|value| value.to_string().chars().collect::<Vec<char>>());
    let same = texts[0].iter().zip(&texts[1]).take_while(|(left, right)| left == right).count();
    let start = if texts.iter().all(|text| text.len() <= length) { 0 } else { same.saturating_sub(length / 2) };
    texts.map(|text| {
        format!("{}{}", if start > 0 { "..." } else { "" }, cut(&String::from_iter(&text[start..]), length))
    })
}

/// As in `[5].term: 3, not 2`. Nothing unless both are sets, or both are functions, and they differ.
pub fn first_difference(left: &Value, right: &Value, length: usize) -> Option<String> {
    let are_alike = left.as_function().is_some() && right.as_function().is_some()
        || left.as_set().is_some() && right.as_set().is_some();
    let change: Change = diff(left, right).into_iter().next().filter(|_| are_alike)?;
    let short = |value: &Value| value_text(value, length);
    let how = match &change.kind {
        ChangeKind::Replaced { before, after } => around_difference([before, after], length).join(", not "),
        ChangeKind::Added(value) => format!("nothing, not {}", short(value)),
        ChangeKind::Removed(value) => format!("{}, not nothing", short(value)),
        ChangeKind::Members { added, removed } => match removed.first() {
            Some(member) => format!("only the first has {}", short(member)),
            None => format!("only the second has {}", short(added.first()?)),
        },
    };
    Some(if change.path.is_empty() { format!("where {how}") } else { format!("at {}: {how}", change.path_text()) })
}

/// A string without its quotes.
pub fn bare(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

/// A set or a bag of messages, each in short.
fn bag_text(value: &Value) -> Option<String> {
    let counted = |(message, count): (Value, &Value)| match count.as_int()? {
        1 => message_text(&message),
        count => Some(format!("{} x{count}", message_text(&message)?)),
    };
    let each: Option<Vec<String>> = match value.as_set() {
        Some(members) => members.iter().map(message_text).collect(),
        None => value.as_function()?.entries().map(counted).collect(),
    };
    Some(format!("{{{}}}", each.filter(|each| !each.is_empty())?.join(", ")))
}
