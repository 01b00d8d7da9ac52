//! Decision trees that stand in for the evaluation of an action or a state predicate.
//!
//! One case of a formula reads little of a state, such as `pc[2]` and the head of one channel, and changes little. An
//! evaluation is recorded as the [`probes`] that it read and the [`edits`] that it made. The records of a case form a
//! [`tree`], and any state that answers the probes of a record alike gets its result without evaluation. A case whose
//! tree keeps growing is split into smaller [`cases`], or else is evaluated as usual.
//!
//! No error is ever recorded. Whatever fails here is left to the usual evaluation.

mod cases;
mod derive;
mod edits;
mod places;
mod points;
mod probes;
mod recorder;
mod routes;
mod run;
mod statistics;
mod tree;

use base::Result;
use value::{State, Value};

use self::cases::Cases;
use self::edits::Edits;
pub use self::points::PointDecisions;
pub use self::probes::ProbeId;
pub use self::recorder::Recorder;
use self::routes::Goal;
use self::run::Run;
use self::tree::Trees;
use crate::context::Context;
use crate::node::Node;

/// With so many bytes for each MiB of the memory limit, an evaluator forgets all its trees.
const BYTES_PER_MIB: usize = 1 << 14;
const MOST_BYTES: usize = 32 << 20;

/// What one evaluator has learnt.
#[derive(Default)]
pub struct Decisions {
    /// By the number of the formula, for each [`Goal`].
    formulas: Vec<[Option<Box<Cases>>; 4]>,
    trees: Trees,
    edits: Edits,
    bound: Vec<Value>,
    bound_probes: Vec<ProbeId>,
    /// How often it has forgotten everything.
    resets: u32,
}

/// A specialised formula, in a state.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub number: usize,
    pub node: &'a Node,
    pub state: &'a State,
    pub arguments: &'a [Value],
}

impl Decisions {
    /// Appends the successors, and stops once there are more than `most`.
    pub fn successors(&mut self, context: &Context, action: Subject, most: usize, into: &mut Vec<State>) -> Result<()> {
        self.run(context, action, Goal::Successors, most, into)?;
        into.iter().try_for_each(|state| context.model.check_parts(state.as_value(), "a state"))
    }

    pub fn is_enabled(&mut self, context: &Context, action: Subject) -> Result<bool> {
        self.run(context, action, Goal::Enabled, 0, &mut Vec::new())
    }

    pub fn is_true(&mut self, context: &Context, predicate: Subject) -> Result<bool> {
        Ok(!self.run(context, predicate, Goal::False, 0, &mut Vec::new())?)
    }

    /// How many walks have found no leaf, in the cases that have not been split since.
    #[cfg(test)]
    pub fn misses(&self) -> u64 {
        self.formulas.iter().flatten().flatten().map(|cases| cases.misses()).sum()
    }

    #[cfg(test)]
    pub fn tree_bytes(&self) -> usize {
        self.trees.bytes
    }

    #[inline]
    fn run(&mut self, cx: &Context, subject: Subject, goal: Goal, most: usize, into: &mut Vec<State>) -> Result<bool> {
        self.begin(cx);
        self.with_run(cx, subject, goal, (most, into), |run, cases| run.cases(cases))
    }

    /// For the current state of this context.
    #[inline]
    fn begin(&mut self, context: &Context) {
        let recorder = &mut *context.thread.recorder.borrow_mut();
        let bytes = self.trees.bytes + self.edits.bytes + recorder.probes.bytes;
        if bytes > BYTES_PER_MIB.saturating_mul(context.model.limits().max_memory).min(MOST_BYTES) {
            (*self, *recorder) = (Self { resets: self.resets + 1, ..Self::default() }, Recorder::default());
        }
        recorder.probes.enter(context.state.len());
    }

    #[inline]
    fn with_run<T>(
        &mut self,
        cx: &Context,
        subject: Subject,
        goal: Goal,
        (most, successors): (usize, &mut Vec<State>),
        task: impl FnOnce(&mut Run, &mut Cases) -> T,
    ) -> T {
        if self.formulas.len() <= subject.number {
            self.formulas.resize_with(subject.number + 1, Default::default);
        }
        let Self { formulas, trees, edits, bound, bound_probes, resets } = self;
        let cases =
            formulas[subject.number][goal as usize].get_or_insert_with(|| Box::new(Cases::whole(subject.node, goal)));
        bound.clear();
        let mut run = Run { cx, subject, goal, trees, edits, bound, bound_probes, resets: *resets, most, successors };
        subject.arguments.iter().for_each(|argument| run.bind(argument));
        task(&mut run, cases)
    }
}

/// About. A shared value is kept anyway.
fn bytes_kept_alive(value: &Value) -> usize {
    if value.lasting_word().is_some() { 0 } else { 16 * usize::from(value.weight()) }
}
