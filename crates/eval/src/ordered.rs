//! An evaluator for specs that depend on the order of the search. As in TLC, each successor can be checked before the
//! next is generated.

use std::cell::RefMut;
use std::ops::ControlFlow;
use std::sync::Arc;

use base::Result;
use value::{State, Value};

use super::context::{Context, Side};
use super::env::Env;
use super::evaluator::each_state;
use super::{At, Evaluator, Formula, Model, Statistics};

pub struct OrderedEvaluator {
    pub evaluator: Evaluator,
}

impl OrderedEvaluator {
    pub fn new(model: &Arc<Model>) -> Self {
        let mut evaluator = Evaluator::new(model);
        evaluator.thread.in_tlc_order = true;
        Self { evaluator }
    }

    /// With its registers as they are.
    pub fn into_evaluator(mut self) -> Evaluator {
        self.evaluator.thread.in_tlc_order = false;
        self.evaluator
    }

    pub fn set_statistics(&self, statistics: Statistics) {
        self.evaluator.thread.run.statistics.set(Some(statistics));
    }

    pub fn set_register(&self, name: &str, value: Value) {
        self.evaluator.thread.run.registers.borrow_mut().insert(Value::string(name), value);
    }

    /// The states from an initial one to that being expanded, for `Trace`.
    pub fn path(&self) -> RefMut<'_, Vec<State>> {
        self.evaluator.thread.run.path.borrow_mut()
    }

    /// Whether the spec has evaluated `TLCSet("exit", TRUE)`.
    pub fn wants_exit(&self) -> bool {
        self.evaluator.thread.run.wants_exit.get()
    }

    pub fn value(&self, formula: &Formula, at: At, level: usize) -> Result<Value> {
        self.nested(at, level, |context, env| context.value(&formula.0, env))
    }

    pub fn truth(&self, formula: &Formula, at: At, level: usize) -> Result<bool> {
        self.nested(at, level, |context, env| context.truth(&formula.0, env))
    }

    /// In TLC's order, and as often as TLC generates each. `visit` may use this evaluator.
    pub fn each_successor(
        &self,
        next: &Formula,
        (state, level): (&State, usize),
        visit: &mut dyn FnMut(State) -> ControlFlow<()>,
    ) -> Result<()> {
        self.nested(At::state(state), level, |context, env| {
            let target = context.blank_state();
            each_state(&context.between(context.now, Side::Open(&target)), &next.0, env, visit)
        })
    }

    /// Leaves an evaluation that is under way as it was.
    fn nested<T>(&self, at: At, level: usize, task: impl FnOnce(&Context, &Env) -> T) -> T {
        let thread = &self.evaluator.thread;
        let outer = (thread.run.level.replace(level), thread.draws.get(), thread.stack_floor.get());
        let result = self.evaluator.run(at, task);
        thread.run.level.set(outer.0);
        thread.draws.set(outer.1);
        thread.stack_floor.set(outer.2);
        result
    }
}
