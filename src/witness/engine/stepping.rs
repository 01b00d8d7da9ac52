//! Taking one step and checking where it leads. Replay, the stepper and the readers of logs all do it here.
//!
//! `steps` is always the number of steps taken to the first state named, which sets `TLCGet("level")`.

use std::ops::ControlFlow;

use base::{Error, Result};
use eval::{At, Evaluator, Formula};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use value::State;

use super::VariantEngine;
use crate::witness::plan::{Check, Step, Term};

impl VariantEngine {
    /// Each once, and at most `most`.
    pub fn initial_states(&mut self, most: usize) -> Result<Vec<State>> {
        let init = self.formula(&self.variant.clone().init)?;
        // In TLC the level is 0 until there is a state.
        self.evaluator.set_level(0);
        self.gather(most, |evaluator, visit| evaluator.each_initial_state(&init, visit))
    }

    /// Each once, in the order in which TLC finds them.
    pub fn step_successors(&mut self, step: &Step, from: &State, steps: usize) -> Result<Vec<State>> {
        let formula = self.formula(step.evaluated())?;
        self.set_steps(steps);
        self.distinct_successors(&formula, At::state(from))
    }

    /// At the level that was last set.
    pub fn distinct_successors(&mut self, action: &Formula, at: At) -> Result<Vec<State>> {
        self.gather(self.variant.limits.max_runs, |evaluator, visit| evaluator.each_successor(action, at, visit))
    }

    /// The properties that an initial state breaks, as positions in the variant's checks.
    pub fn broken_by_start(&mut self, state: &State) -> Result<Vec<usize>> {
        self.set_steps(0);
        self.broken(|check| &check.initial, At::state(state))
    }

    /// The action properties that a step breaks.
    pub fn broken_by_step(&mut self, from: &State, to: &State, steps: usize) -> Result<Vec<usize>> {
        self.set_steps(steps);
        self.broken(|check| &check.step, At::step(from, to))
    }

    /// The checks that are false in a state, together with those that were broken on the way into it. Ascending.
    pub fn broken_in(&mut self, state: &State, steps: usize, on_entry: &[usize]) -> Result<Vec<usize>> {
        self.set_steps(steps);
        let mut broken = self.broken(|check| &check.always, At::state(state))?;
        broken.extend(on_entry);
        broken.sort_unstable();
        broken.dedup();
        Ok(broken)
    }

    pub fn set_steps(&mut self, steps: usize) {
        self.evaluator.set_level(steps + 1);
    }

    fn broken(&mut self, part: fn(&Check) -> &Option<Term>, at: At) -> Result<Vec<usize>> {
        let mut broken = Vec::new();
        for (position, check) in self.variant.clone().checks.iter().enumerate() {
            if let Some(term) = part(check)
                && !self.truth(term, at).map_err(|error| error.label(&check.span, "while checking this"))?
            {
                broken.push(position);
            }
        }
        Ok(broken)
    }

    fn gather(
        &mut self,
        most: usize,
        generate: impl FnOnce(&mut Evaluator, &mut dyn FnMut(State) -> ControlFlow<()>) -> Result<()>,
    ) -> Result<Vec<State>> {
        let mut states = IndexSet::<State, FxBuildHasher>::default();
        self.evaluator.poll()?;
        generate(&mut self.evaluator, &mut |state| {
            states.insert(state);
            if states.len() > most { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })?;
        if states.len() > most {
            return Err(Error::limit(format!("the script's runs have more than {most} states"), "--max-runs"));
        }
        Ok(states.into_iter().collect())
    }
}
