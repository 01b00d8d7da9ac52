//! A run's states and pictures as trees, each written as its difference from the one before.
//!
//! A tree is a string or a list of trees. A patch is a tree, which replaces the old one, or `{"e": edits}`. An edit is
//! `[position, patch]` for one item, or `[position, count, items]`, which puts those in place of so many. Positions are
//! the old list's, and descend. `templates/report/frames.js` reads this.

use base::{Cancellation, Result};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use serde_json::{Value as Json, json};
use similar::{Algorithm, DiffTag, capture_diff_slices};
use value::{State, Value};

use super::words;
use crate::witness::verdict::{Cell, Row, Sketch};

/// A browser's stack is small, so what lies deeper in a value is shown as text, and cut short.
const DEEPEST: usize = 64;
const LONGEST_DEEP_VALUE: usize = 200;

/// Equal trees have one number.
#[derive(Default)]
pub struct Forest {
    trees: IndexSet<Tree, FxBuildHasher>,
    /// By the value and its depth.
    of_values: FxHashMap<(Value, usize), usize>,
    of_cells: FxHashMap<Cell, usize>,
}

#[derive(PartialEq, Eq, Hash)]
enum Tree {
    Text(String),
    List(Vec<usize>),
}

impl Forest {
    /// The variables' values in this order, and the picture's rows.
    pub fn frame(
        &mut self,
        order: &[usize],
        state: &State,
        sketch: &Sketch,
        colours: &FxHashMap<Value, usize>,
    ) -> usize {
        let values = order.iter().map(|&position| self.value(&state.values()[position], 0)).collect();
        let rows = sketch.rows.iter().map(|row| self.row(row, colours)).collect();
        let halves = [values, rows].map(|half| self.list(half));
        self.list(halves.to_vec())
    }

    fn row(&mut self, row: &Row, colours: &FxHashMap<Value, usize>) -> usize {
        let cell = |cell: &Cell| {
            self.of_cells.get(cell).copied().unwrap_or_else(|| {
                let tree = self.text(format!("{}{}", colours[&cell.value], words::cell(cell)));
                *self.of_cells.entry(cell.clone()).or_insert(tree)
            })
        };
        let cells = row.cells.iter().map(cell).collect();
        let (mark, highlight) = (row.mark.to_string(), u8::from(row.highlight).to_string());
        let texts = [words::plain(&row.name), words::label(row.label.as_ref()), mark, highlight];
        let mut parts = texts.map(|text| self.text(text)).to_vec();
        parts.push(self.list(cells));
        self.list(parts)
    }

    fn text(&mut self, text: impl ToString) -> usize {
        self.trees.insert_full(Tree::Text(text.to_string())).0
    }

    fn list(&mut self, items: Vec<usize>) -> usize {
        self.trees.insert_full(Tree::List(items)).0
    }

    /// A collection is its opening bracket and then its items, which for a record or a function are pairs.
    fn value(&mut self, value: &Value, depth: usize) -> usize {
        if depth > DEEPEST {
            return self.text(value.abridged(LONGEST_DEEP_VALUE));
        }
        if let Some(&known) = self.of_values.get(&(value.clone(), depth)) {
            return known;
        }
        let tree = if let Some(items) = value.as_tuple().or(value.as_set()) {
            let bracket = self.text(if value.as_set().is_some() { "{" } else { "<<" });
            let items = std::iter::once(bracket).chain(items.iter().map(|item| self.value(item, depth + 1))).collect();
            self.list(items)
        } else if let Some(function) = value.as_function() {
            let is_record = value.abridged(1).starts_with('[');
            let mut items = vec![self.text(if is_record { "[" } else { "(" })];
            for (key, item) in function.entries() {
                let key = key.as_str().filter(|_| is_record).map_or_else(|| key.to_string(), str::to_owned);
                let pair = vec![self.text(key), self.value(item, depth + 1)];
                items.push(self.list(pair));
            }
            self.list(items)
        } else {
            self.text(value)
        };
        self.of_values.insert((value.clone(), depth), tree);
        tree
    }

    /// The first tree whole, then a patch for each other.
    pub fn patches(&self, trees: &[usize], cancellation: &Cancellation) -> Result<Json> {
        let first = trees.first().map(|&tree| Ok(self.whole(tree)));
        let rest = trees.windows(2).map(|pair| cancellation.check().map(|()| self.patch(pair[0], pair[1])));
        first.into_iter().chain(rest).collect()
    }

    pub fn whole(&self, tree: usize) -> Json {
        match &self.trees[tree] {
            Tree::Text(text) => json!(text),
            Tree::List(items) => items.iter().map(|&item| self.whole(item)).collect(),
        }
    }

    fn patch(&self, before: usize, after: usize) -> Json {
        let (Tree::List(old), Tree::List(new)) = (&self.trees[before], &self.trees[after]) else {
            return self.whole(after);
        };
        let mut edits = Vec::new();
        for (gone, come) in hunks(old, new).into_iter().rev() {
            // Items at the same position are likely to be one item with a small change.
            let paired = gone.len().min(come.len());
            if gone.len() != come.len() {
                let items: Json = new[come.start + paired..come.end].iter().map(|&item| self.whole(item)).collect();
                edits.push(json!([gone.start + paired, gone.len() - paired, items]));
            }
            let pairs = gone.zip(come).rev().filter(|&(from, to)| old[from] != new[to]);
            edits.extend(pairs.map(|(from, to)| json!([from, self.patch(old[from], new[to])])));
        }
        json!({"e": edits})
    }
}

type Hunk = (std::ops::Range<usize>, std::ops::Range<usize>);

/// The ranges that differ, ascending.
fn hunks(old: &[usize], new: &[usize]) -> Vec<Hunk> {
    const FEW: usize = 4;
    let same = old.iter().zip(new).take_while(|(old, new)| old == new).count();
    let is_appended = same == old.len();
    let is_edited_in_place =
        old.len() == new.len() && old.iter().zip(new).filter(|(old, new)| old != new).count() <= FEW;
    if is_appended || is_edited_in_place {
        return vec![(same..old.len(), same..new.len())];
    }
    let (mut hunks, mut from, mut to) = (Vec::new(), 0, 0);
    for operation in capture_diff_slices(Algorithm::Myers, old, new) {
        let (tag, gone, come) = operation.as_tag_tuple();
        let hunk = (from..from + gone.len(), to..to + come.len());
        (from, to) = (hunk.0.end, hunk.1.end);
        hunks.extend((tag != DiffTag::Equal).then_some(hunk));
    }
    hunks
}
