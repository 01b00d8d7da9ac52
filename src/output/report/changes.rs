//! What a step changed.

use value::{ChangeKind, State, Value, diff};

use super::values::{around_difference, message_text, value_text};
use crate::witness::plan::Variant;

pub struct Changed {
    /// Such as `log[n1][5]`.
    pub path: String,
    /// The same, with the messages among its keys in short.
    short_path: String,
    pub kind: ChangeKind,
}

/// The positions of the variables: those of `show` first, then the rest as declared.
pub fn variable_order(variant: &Variant) -> Vec<usize> {
    let all: indexmap::IndexSet<usize> =
        variant.show.iter().copied().chain(0..variant.spec.variables().len()).collect();
    all.into_iter().collect()
}

pub fn changes(variant: &Variant, before: &State, after: &State) -> Vec<Changed> {
    let of_variable = |position: usize| {
        let name = &variant.spec.variables()[position].name;
        let changes = diff(&before.values()[position], &after.values()[position]).into_iter();
        changes.map(move |change| {
            let path = format!("{name}{}", change.path_text());
            let shortened = |path: String, key| {
                message_text(key).map_or(path.clone(), |short| path.replace(&key.to_string(), &short))
            };
            Changed { short_path: change.path.iter().fold(path.clone(), shortened), path, kind: change.kind }
        })
    };
    variable_order(variant).into_iter().flat_map(of_variable).collect()
}

impl Changed {
    /// No value in it is longer than `length`. With `usize::MAX`, nothing is shortened.
    pub fn text(&self, length: usize) -> String {
        let path = if length == usize::MAX { &self.path } else { &self.short_path };
        let short = |value: &Value| value_text(value, length);
        let list = |members: &[Value]| members.iter().map(short).collect::<Vec<_>>().join(", ");
        match &self.kind {
            ChangeKind::Replaced { before, after } => {
                let [before, after] = around_difference([before, after], length);
                format!("{path}: {before} -> {after}")
            }
            ChangeKind::Added(value) => format!("{path} = {}", short(value)),
            ChangeKind::Removed(_) => format!("{path} is gone"),
            ChangeKind::Members { added, removed } if removed.is_empty() => format!("{path} gains {}", list(added)),
            ChangeKind::Members { added, removed } if added.is_empty() => format!("{path} loses {}", list(removed)),
            ChangeKind::Members { added, removed } => {
                format!("{path} gains {} and loses {}", list(added), list(removed))
            }
        }
    }
}
