//! The table of actions, compiled: which steps are enabled in a state, and the name by which a step goes.

use std::sync::Arc;

use base::Result;
use eval::{At, Formula};
use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};
use value::{State, Value};

use super::VariantEngine;
use crate::witness::plan::Code;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ActionCall {
    pub action: String,
    pub arguments: Vec<Value>,
}

/// An enabled call, with where it leads.
#[derive(Clone, Debug)]
pub struct Move {
    pub call: ActionCall,
    /// Sorted, without duplicates, and not empty.
    pub successors: Vec<State>,
    /// Whether the action has other successors too, which moves of its cases list.
    pub is_partial: bool,
}

pub struct Action {
    arguments: Option<Formula>,
    has_all_arguments: bool,
    /// With `next` and the ghosts, as a script's step. It takes the arguments through [`At::with`].
    pub step: Formula,
}

/// Filled as it is asked.
#[derive(Default)]
pub(super) struct ActionTable {
    by_name: FxHashMap<String, Option<Arc<Action>>>,
    /// The names by which steps go, each after the actions that it groups.
    step_names: Option<Arc<[StepName]>>,
    any_step: Option<Formula>,
}

struct StepName {
    name: String,
    is_group: bool,
}

impl ActionCall {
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
    /// Any action of the spec or of a `define`.
    pub fn action(&mut self, name: &str) -> Option<Arc<Action>> {
        if !self.actions.by_name.contains_key(name) {
            let compiled = self.variant.action_definition(name).and_then(|action| {
                Some(Arc::new(Action {
                    arguments: action.arguments.and_then(|tuples| self.model.compile(&tuples.expr).ok()),
                    step: self.model.compile_with(&action.step, &action.parameters).ok()?,
                    has_all_arguments: action.has_all_arguments,
                }))
            });
            self.actions.by_name.insert(name.to_owned(), compiled);
        }
        self.actions.by_name[name].clone()
    }

    /// The tuples that `next` gives the action in this state. Nothing where not all of them can be read off.
    pub fn action_arguments(&mut self, action: &Action, state: &State) -> Result<Option<Vec<Vec<Value>>>> {
        action.has_all_arguments.then(|| self.known_arguments(action, state)).transpose()
    }

    /// Sorted, without duplicates. Without a call, those of `next`.
    pub fn call_successors(&mut self, call: Option<&ActionCall>, state: &State) -> Result<Vec<State>> {
        let mut states = match call.and_then(|call| Some((self.action(&call.action)?, call))) {
            Some((action, call)) => self.distinct_successors(&action.step, At::state(state).with(&call.arguments)),
            None => self.any_step().and_then(|step| self.distinct_successors(&step, At::state(state))),
        }?;
        states.sort_unstable();
        Ok(states)
    }

    /// A step of `next`, with the ghosts.
    pub fn any_step(&mut self) -> Result<Formula> {
        if let Some(step) = &self.actions.any_step {
            return Ok(step.clone());
        }
        let step = self.compile(Code::all(self.variant.every_step()))?;
        Ok(self.actions.any_step.insert(step).clone())
    }

    /// Every enabled step, in the order of `next`, by the name that `next` uses for it.
    pub fn moves(&mut self, state: &State) -> Result<Vec<Move>> {
        let mut moves: Vec<Move> = Vec::new();
        for StepName { name, is_group } in &*self.step_names() {
            let own = self.moves_of(name, state)?;
            let named = moves.iter().filter(|_| *is_group).flat_map(|each| each.successors.iter().cloned());
            let named: FxHashSet<State> = named.collect();
            for mut each in own {
                let all = each.successors.len();
                each.successors.retain(|successor| !named.contains(successor));
                each.is_partial = each.successors.len() < all;
                moves.extend((!each.successors.is_empty()).then_some(each));
            }
        }
        Ok(moves)
    }

    /// The enabled calls of one action, which may be an inner one.
    pub fn moves_of(&mut self, name: &str, state: &State) -> Result<Vec<Move>> {
        let Some(action) = self.action(name) else { return Ok(Vec::new()) };
        let mut moves = Vec::new();
        for arguments in self.known_arguments(&action, state)? {
            let call = ActionCall { action: name.to_owned(), arguments };
            let successors = self.call_successors(Some(&call), state)?;
            moves.extend((!successors.is_empty()).then_some(Move { call, successors, is_partial: false }));
        }
        Ok(moves)
    }

    /// The calls of which a pair of states is a step, the best name first. `preferred` is tried before the others,
    /// unless it only groups actions. Empty where no action that can be named is this step.
    pub fn name_step(&mut self, from: &State, to: &State, preferred: Option<&str>) -> Result<Vec<ActionCall>> {
        let names = self.step_names();
        let is_group = |name: &str| names.iter().any(|each| each.name == name && each.is_group);
        let leads_there = |moves: Vec<Move>| {
            Vec::from_iter(moves.into_iter().filter(|each| each.successors.binary_search(to).is_ok()))
        };
        let mut moves = match preferred.filter(|name| !is_group(name)) {
            Some(name) => leads_there(self.moves_of(name, from)?),
            None => Vec::new(),
        };
        if moves.is_empty() {
            moves = leads_there(self.moves(from)?);
        }
        moves.sort_by_key(|each| (is_group(&each.call.action), each.successors.len()));
        Ok(moves.into_iter().map(|each| each.call).collect())
    }

    fn known_arguments(&mut self, action: &Action, state: &State) -> Result<Vec<Vec<Value>>> {
        let Some(tuples) = &action.arguments else { return Ok(Vec::new()) };
        let tuples = self.evaluator.value(tuples, At::state(state))?;
        Ok(tuples.as_set().unwrap_or_default().iter().filter_map(Value::as_tuple).map(Vec::from).collect())
    }

    fn step_names(&mut self) -> Arc<[StepName]> {
        let variant = &self.variant;
        let list = || {
            let cases = variant.action_cases();
            let is_group = |at: usize| cases.iter().any(|case| case.names_steps && case.parent == Some(at));
            let (groups, actions): (Vec<usize>, _) =
                (0..cases.len()).filter(|&at| cases[at].names_steps).partition(|&at| is_group(at));
            let ordered = actions.into_iter().chain(groups.into_iter().rev());
            let names: IndexSet<_> = ordered.map(|at| (cases[at].name.clone(), is_group(at))).collect();
            names.into_iter().map(|(name, is_group)| StepName { name, is_group }).collect()
        };
        self.actions.step_names.get_or_insert_with(list).clone()
    }
}
