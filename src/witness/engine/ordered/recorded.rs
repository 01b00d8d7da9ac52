//! The graph that a search in order has kept, as a transition system that evaluates nothing.

use std::sync::Arc;

use ::search::liveness::Labels;
use ::search::{Check, Extent, Search, Strategy, TransitionSystem, WorkerPool};
use base::{Cancellation, Error, Host, Limits, Result};
use eval::temporal::Mark;
use rustc_hash::FxHashMap;
use value::{State, Value};

use super::{Expansion, Node, OrderedSearch};

#[derive(Clone, Copy)]
struct Recorded<'a> {
    nodes: &'a [Node],
    numbers: &'a FxHashMap<(u64, usize), usize>,
    by_state: &'a FxHashMap<u64, usize>,
}

impl OrderedSearch<'_> {
    /// The strategy keeps the lassos that it finds.
    pub(super) fn look_for_loops(
        &self,
        strategy: &dyn Strategy,
        pool: &WorkerPool,
        environment: (&Arc<dyn Host>, Limits),
    ) -> Result<Extent> {
        let by_state = self.numbers.iter().map(|(&(fingerprint, _), &number)| (fingerprint, number)).collect();
        let mut systems =
            vec![Recorded { nodes: &self.nodes, numbers: &self.numbers, by_state: &by_state }; pool.size()];
        let systems = systems.iter_mut().map(|system| system as &mut dyn TransitionSystem).collect();
        let search = Search { deadlock: false, ..self.search.clone() };
        Ok(search.run(strategy, pool, systems, environment, &|_| {})?.extent)
    }
}

impl Recorded<'_> {
    /// A view may read the level, so the depth counts where the state was met at it.
    fn number(&self, state: &State, depth: usize) -> Option<usize> {
        self.numbers.get(&(state.fingerprint(), depth)).or_else(|| self.by_state.get(&state.fingerprint())).copied()
    }

    fn expansion(&self, state: &State, depth: usize) -> Result<&Expansion> {
        let expansion = self.number(state, depth).and_then(|number| self.nodes[number].expansion.as_deref());
        expansion.ok_or_else(|| Error::unsupported("a loop leaves the states that the search has kept"))
    }
}

impl TransitionSystem for Recorded<'_> {
    fn set_cancellation(&mut self, _: Cancellation) {}

    fn successors(&mut self, state: &State, depth: usize, _: u64, into: &mut Vec<State>) -> Result<()> {
        into.extend(self.expansion(state, depth)?.successors.iter().map(|(successor, _)| successor.clone()));
        Ok(())
    }

    fn label(&mut self, state: &State, depth: usize, successors: &[State], labels: &mut Labels) -> Result<()> {
        let expansion = self.expansion(state, depth)?;
        for &(atom, mark) in &expansion.marks {
            match mark {
                Mark::TrueInState => labels.true_in_state(atom),
                Mark::Undefined => labels.undefined(atom),
                Mark::TrueOfStep(at) => {
                    let position = successors.iter().position(|successor| *successor == expansion.successors[at].0);
                    position.into_iter().for_each(|position| labels.true_of_step(atom, position));
                }
            }
        }
        Ok(())
    }

    fn has_view(&self) -> bool {
        true
    }

    /// A state outside the constraints is its own view.
    fn view(&mut self, state: &State, depth: usize) -> Result<Value> {
        Ok(self.number(state, depth).map_or_else(|| state.as_value().clone(), |number| Value::int(number as i32)))
    }

    fn admits(&mut self, state: &State, depth: usize, parent: Option<&State>) -> Result<bool> {
        let Some(parent) = parent else { return Ok(self.numbers.contains_key(&(state.fingerprint(), 0))) };
        let successors = &self.expansion(parent, depth - 1)?.successors;
        Ok(successors.iter().any(|(successor, is_admitted)| *is_admitted && successor == state))
    }

    // The search in order has made these checks.
    fn check_state(&mut self, _: &State, _: usize, _: &[Check], _: &mut dyn FnMut(Check)) -> Result<()> {
        Ok(())
    }

    fn check_step(&mut self, _: [&State; 2], _: usize, _: &[Check], _: &mut dyn FnMut(Check)) -> Result<()> {
        Ok(())
    }
}
