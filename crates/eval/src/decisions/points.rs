//! `v' = [p \in S |-> e]`, where the whole reads too much of the state to be recorded, and each point reads little.

use base::Result;
use value::{CowValue, State, ValueBuilder};

use super::routes::Goal;
use super::{Decisions, Recorder, Subject};
use crate::context::Context;
use crate::env::Env;
use crate::node::{Node, Op};

/// They are asked in the middle of a run of the other trees, and so share nothing with those.
#[derive(Default)]
pub struct PointDecisions {
    decisions: Decisions,
    recorder: Recorder,
}

impl Context<'_> {
    /// The points of `function` name nothing that is bound outside them. Their trees are numbered from `first`.
    #[inline(never)]
    pub fn pointwise_value<'e>(&'e self, first: usize, function: &'e Node, env: &'e Env<'e>) -> Result<CowValue<'e>> {
        let idle = self.thread.points_decided.try_borrow_mut().ok().filter(|_| !self.state.is_empty());
        let (Op::Record(domain, points), Some(mut own)) = (&function.op, idle) else { return self.eval(function, env) };
        let PointDecisions { decisions, recorder } = &mut *own;
        std::mem::swap(recorder, &mut self.thread.recorder.borrow_mut());
        let (state, mut result) = (&State::from_values(self.state.iter().cloned()), ValueBuilder::function(domain));
        decisions.begin(self);
        let filled = points.iter().try_for_each(|(position, node)| {
            let point = Subject { number: first + position, node, state, arguments: &[] };
            decisions
                .with_run(self, point, Goal::Value, (0, &mut Vec::new()), |run, cases| run.value(cases))
                .map(|value| result.values()[*position] = value)
        });
        std::mem::swap(recorder, &mut self.thread.recorder.borrow_mut());
        filled.map(|()| result.finish().into())
    }
}
