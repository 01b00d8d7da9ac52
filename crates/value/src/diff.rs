//! Where two values differ.

use super::Value;
use super::print::field_name;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    /// The keys that lead to it.
    pub path: Vec<Value>,
    pub kind: ChangeKind,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ChangeKind {
    Replaced {
        before: Value,
        after: Value,
    },
    /// The last key of the path is new, and has this value.
    Added(Value),
    Removed(Value),
    Members {
        added: Vec<Value>,
        removed: Vec<Value>,
    },
}

/// The smallest parts that differ, in the order of their keys.
pub fn diff(before: &Value, after: &Value) -> Vec<Change> {
    let mut changes = Vec::new();
    collect(before, after, &mut Vec::new(), &mut changes);
    changes
}

impl Change {
    /// As it would follow a variable: `[n1].term`.
    pub fn path_text(&self) -> String {
        let step = |key| field_name(key).map_or_else(|| format!("[{key}]"), |name| format!(".{name}"));
        self.path.iter().map(step).collect()
    }
}

fn collect(before: &Value, after: &Value, path: &mut Vec<Value>, changes: &mut Vec<Change>) {
    if before == after {
        return;
    }
    if let (Some(old), Some(new)) = (before.as_set(), after.as_set()) {
        let only = |own: &[Value], other: &[Value]| {
            own.iter().filter(|member| other.binary_search(member).is_err()).cloned().collect()
        };
        let kind = ChangeKind::Members { added: only(new, old), removed: only(old, new) };
        return changes.push(Change { path: path.clone(), kind });
    }
    let Some((old, new)) = before.as_function().zip(after.as_function()) else {
        let kind = ChangeKind::Replaced { before: before.clone(), after: after.clone() };
        return changes.push(Change { path: path.clone(), kind });
    };
    for key in Value::set(old.entries().chain(new.entries()).map(|(key, _)| key)).slots() {
        path.push(key.clone());
        let mut note = |kind| changes.push(Change { path: path.clone(), kind });
        match (old.get(key), new.get(key)) {
            (Some(before), Some(after)) => collect(before, after, path, changes),
            (Some(before), None) => note(ChangeKind::Removed(before.clone())),
            (None, Some(after)) => note(ChangeKind::Added(after.clone())),
            (None, None) => {}
        }
        path.pop();
    }
}
