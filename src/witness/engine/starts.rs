//! The initial states of a model that has very many. They go straight to its search, which checks them on all workers.

use std::ops::ControlFlow;

use ::search::store::FingerprintSet;
use eval::At;
use value::State;

use super::VariantEngine;
use crate::witness::plan::Plan;
use crate::witness::record::{RunGraph, RunPosition};
use crate::witness::script::SearchKind;

/// Up to so many get a node each.
const FEW: usize = 1000;

impl VariantEngine {
    /// In place of [`Self::replay`]. Nothing if that is the way, which is so for every error too.
    pub fn many_starts(&mut self, plan: &Plan) -> Option<RunGraph> {
        let is_exhaustive = plan.search()?.0.kind == SearchKind::BreadthFirst;
        let only_searches = plan.variant.is_model_check && plan.last() == 0 && plan.points[0].marks.is_empty();
        let seeks_a_check = plan.declared.as_ref().is_some_and(|declared| !declared.violated.is_empty());
        if !is_exhaustive || !only_searches || seeks_a_check || plan.checks_deadlock || self.has_few_starts(plan)? {
            return None;
        }
        let (mut states, mut met, init) =
            (Vec::new(), FingerprintSet::default(), self.formula(&plan.variant.init).ok()?);
        let is_listed = self.evaluator.quickly_list_initial_states(&init, &mut |state| {
            if met.insert(state.fingerprint()) {
                states.push(state);
            }
            ControlFlow::Continue(())
        });
        if !is_listed || !self.meet_what_no_search_checks(plan, &states)? {
            return None;
        }
        let mut graph = RunGraph::default();
        graph.add_start(RunPosition::start(states.iter().min()?.clone(), plan.loop_depth));
        graph.many_starts = states;
        Some(graph)
    }

    fn has_few_starts(&mut self, plan: &Plan) -> Option<bool> {
        let (init, mut count) = (self.formula(&plan.variant.init).ok()?, 0);
        // A predicate that has effects must be evaluated only once.
        if init.has_effects() {
            return Some(true);
        }
        let listed = self.evaluator.each_initial_state(&init, &mut |_| {
            count += 1;
            if count > FEW { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        listed.ok().map(|()| count <= FEW)
    }

    /// A search checks the `[]P` of a property that has a `[][A]_v` too only after a step.
    fn meet_what_no_search_checks(&mut self, plan: &Plan, states: &[State]) -> Option<bool> {
        self.set_steps(0);
        for check in &plan.variant.checks {
            for term in check.initial.iter().chain(check.always.iter().filter(|_| check.step.is_some())) {
                let formula = self.formula(term).ok()?;
                for state in states {
                    if !self.evaluator.poll().and_then(|()| self.evaluator.truth(&formula, At::state(state))).ok()? {
                        return Some(false);
                    }
                }
            }
        }
        Some(true)
    }
}
