//! The steps that are enabled in a state, each by the name and arguments that a script would give it.

use std::sync::Arc;

use base::Result;
use eval::{At, Formula};
use value::{State, Value};

use super::VariantEngine;
use crate::witness::plan::NamedAction;

#[derive(Clone, Debug)]
pub struct Move {
    pub action: String,
    pub arguments: Vec<Value>,
    /// Sorted, without duplicates, and not empty.
    pub successors: Vec<State>,
    /// Whether the action has other successors too, which moves of its cases list.
    pub is_partial: bool,
}

pub(super) struct Compiled {
    action: NamedAction,
    arguments: Formula,
    step: Formula,
    children: Vec<usize>,
}

impl Move {
    /// `Action(a, b)`
    pub fn text(&self) -> String {
        call_text(&self.action, &self.arguments)
    }
}

pub fn call_text(action: &str, arguments: &[Value]) -> String {
    let list = arguments.iter().map(Value::to_string).collect::<Vec<_>>().join(", ");
    if arguments.is_empty() { action.to_owned() } else { format!("{action}({list})") }
}

impl VariantEngine {
    /// In the order of `next`. A step goes by the innermost action that is all of it.
    pub fn moves(&mut self, state: &State) -> Result<Vec<Move>> {
        let actions = self.compiled_actions()?;
        let mut moves = Vec::new();
        for root in (0..actions.len()).filter(|&action| actions[action].action.parent.is_none()) {
            self.add_moves(&actions, root, state, &mut moves)?;
        }
        let mut seen = rustc_hash::FxHashSet::default();
        moves.retain(|each: &Move| seen.insert((each.action.clone(), each.arguments.clone())));
        Ok(moves)
    }

    fn add_moves(&mut self, actions: &[Compiled], position: usize, state: &State, moves: &mut Vec<Move>) -> Result<()> {
        let (compiled, first_case) = (&actions[position], moves.len());
        for &child in &compiled.children {
            self.add_moves(actions, child, state, moves)?;
        }
        let covered: rustc_hash::FxHashSet<State> =
            moves[first_case..].iter().flat_map(|case| case.successors.iter().cloned()).collect();
        let tuples = self.evaluator.value(&compiled.arguments, At::state(state))?;
        for arguments in tuples.as_set().unwrap_or_default().iter().filter_map(Value::as_tuple) {
            let mut successors = self.evaluator.successors(&compiled.step, At::state(state).with(arguments))?;
            successors.sort_unstable();
            successors.dedup();
            let all = successors.len();
            successors.retain(|successor| !covered.contains(successor));
            if !successors.is_empty() {
                let (action, is_partial) = (compiled.action.name.clone(), successors.len() < all);
                moves.push(Move { action, arguments: arguments.to_vec(), successors, is_partial });
            }
        }
        Ok(())
    }

    fn compiled_actions(&mut self) -> Result<Arc<[Compiled]>> {
        if let Some(actions) = &self.actions {
            return Ok(actions.clone());
        }
        let mut all: Vec<Compiled> = Vec::new();
        for (position, action) in self.variant.named_actions().into_iter().enumerate() {
            if let Some(parent) = action.parent {
                all[parent].children.push(position);
            }
            let arguments = self.model.compile(&action.arguments.expr)?;
            let step = self.model.compile_with(&action.step, &action.parameters)?;
            all.push(Compiled { action, arguments, step, children: Vec::new() });
        }
        Ok(self.actions.insert(all.into()).clone())
    }
}
