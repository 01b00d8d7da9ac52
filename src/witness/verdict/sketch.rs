//! What is drawn for one state of a run.

use eval::Reason;
use value::Value;

#[derive(Default)]
pub struct Sketch {
    pub rows: Vec<Row>,
    pub arrows: Vec<Arrow>,
    /// Of the step that led here.
    pub arguments: Vec<Value>,
    /// Why no step is enabled, where the run ends in a deadlock.
    pub deadlock: Option<Reason>,
}

pub struct Row {
    pub name: Value,
    pub label: Option<Value>,
    pub cells: Vec<Cell>,
    /// So many cells are drawn as committed.
    pub mark: usize,
    pub highlight: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Cell {
    /// Absent for an item of a sequence or a member of a set.
    pub key: Option<Value>,
    pub value: Value,
}

/// A message in transit.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Arrow {
    /// The message itself, by which it is followed from state to state.
    pub id: Value,
    pub from: Value,
    pub to: Value,
    pub label: Option<Value>,
}

/// A record with such a pair of fields is taken for a message.
const ENDS: [(&str, &str); 8] = [
    ("from", "to"),
    ("src", "dst"),
    ("src", "dest"),
    ("source", "dest"),
    ("source", "destination"),
    ("source", "target"),
    ("msource", "mdest"),
    ("sender", "receiver"),
];
const LABELS: [&str; 4] = ["type", "mtype", "kind", "tag"];

impl Arrow {
    /// Nothing unless the value is a record that names its sender and its receiver.
    pub fn of_message(value: &Value) -> Option<Arrow> {
        let record = value.as_function()?;
        let names = record.keys()?;
        let field =
            |name: &str| Some(record.values()[names.iter().position(|key| key.as_str() == Some(name))?].clone());
        let (from, to) = ENDS.into_iter().find_map(|(from, to)| field(from).zip(field(to)))?;
        (from.is_scalar() && to.is_scalar()).then(|| Arrow {
            id: value.clone(),
            from,
            to,
            label: LABELS.into_iter().find_map(field),
        })
    }
}
