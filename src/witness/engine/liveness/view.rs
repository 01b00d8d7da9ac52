//! Loops that close only under a `VIEW`, such as those of a log that grows for ever.

use ::search::liveness::ROUNDS_UNDER_A_VIEW;
use base::Result;
use eval::{At, Formula};
use value::{State, Value};

use crate::witness::engine::VariantEngine;
use crate::witness::plan::{Code, Plan};

impl VariantEngine {
    pub(super) fn viewed(&mut self, view: Option<&Formula>, state: &State) -> Result<Value> {
        view.map_or_else(|| Ok(state.as_value().clone()), |view| self.evaluator.value(view, At::state(state)))
    }

    /// Takes further rounds on the spec itself, through states that the view, the fairness and the properties cannot
    /// tell from those of the first. Gives the first round that the spec cannot take, if there is one.
    pub fn failing_round(&mut self, plan: &Plan, states: &[State], loop_start: usize) -> Result<Option<usize>> {
        let view = plan.view().map(|view| self.compile(view)).transpose()?;
        let next = self.compile(Code::all(plan.variant.every_step()))?;
        let formulas = self.temporal_formulas(&plan.variant.liveness_checks(), None)?;
        let letters = formulas.letters(&mut self.evaluator, states, loop_start)?;
        let mut steps = states.len() - 1;
        let mut state = states[steps].clone();
        for round in 2..=ROUNDS_UNDER_A_VIEW {
            for (model, letter) in states[loop_start + 1..].iter().zip(&letters[loop_start..]) {
                let (wanted, mut alike) = (self.viewed(view.as_ref(), model)?, None);
                self.set_steps(steps);
                for successor in self.distinct_successors(&next, At::state(&state))? {
                    if self.viewed(view.as_ref(), &successor)? == wanted
                        && formulas.letter(&mut self.evaluator, steps, &state, Some(&successor))? == *letter
                    {
                        alike = Some(successor);
                        break;
                    }
                }
                let Some(alike) = alike else { return Ok(Some(round)) };
                (state, steps) = (alike, steps + 1);
            }
        }
        Ok(None)
    }

    /// The successor of `from` that has the view of `like`. TLC does not print the state that closes a loop.
    pub fn successor_like(&mut self, plan: &Plan, from: &State, like: &State) -> Option<State> {
        let (view, next) = (self.compile(plan.view()?).ok()?, self.compile(Code::all(plan.variant.every_step())).ok()?);
        let (wanted, successors) =
            (self.viewed(Some(&view), like).ok()?, self.distinct_successors(&next, At::state(from)).ok()?);
        if successors.contains(like) {
            return Some(like.clone());
        }
        successors.into_iter().find(|successor| self.viewed(Some(&view), successor).is_ok_and(|own| own == wanted))
    }
}
