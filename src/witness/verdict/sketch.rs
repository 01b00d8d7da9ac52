//! What there is to draw of one moment of a story.

use value::Value;

#[derive(Default)]
pub struct Sketch {
    pub rows: Vec<Row>,
    pub arrows: Vec<Arrow>,
    /// Of the step that led here.
    pub arguments: Vec<Value>,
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

/// A message that is on its way.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Arrow {
    /// The message itself, by which it is followed from state to state.
    pub id: Value,
    pub from: Value,
    pub to: Value,
    pub label: Option<Value>,
}
