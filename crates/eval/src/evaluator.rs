//! The ways to run a formula.

use std::cell::RefCell;
use std::ops::ControlFlow;
use std::sync::Arc;

use base::Cancellation;
use base::{Error, Result};
use value::{State, Value};

use super::act::SuccessorGenerator;
use super::context::{Context, EvaluatorState, Side};
use super::decisions::{Decisions, Subject};
use super::env::{Env, Slot};
use super::node::Node;
use super::{Formula, Model, Statistics, explain};
use crate::Reason;

/// One for each thread.
pub struct Evaluator {
    model: Arc<Model>,
    pub(super) thread: EvaluatorState,
    pub(super) decisions: RefCell<Decisions>,
}

/// Where a formula is read.
#[derive(Clone, Copy, Default)]
pub struct At<'a> {
    pub state: Option<&'a State>,
    pub next: Option<&'a State>,
    pub arguments: &'a [Value],
}

type StateVisitor<'a> = &'a mut dyn FnMut(State) -> ControlFlow<()>;

impl<'a> At<'a> {
    pub fn state(state: &'a State) -> Self {
        Self { state: Some(state), ..Self::default() }
    }

    pub fn step(state: &'a State, next: &'a State) -> Self {
        Self { next: Some(next), ..Self::state(state) }
    }

    pub fn with(self, arguments: &'a [Value]) -> Self {
        Self { arguments, ..self }
    }

    /// Only a specialised formula that is read in one state has decision trees.
    #[inline]
    fn subject(self, node: &'a Node, number: Option<usize>) -> Option<Subject<'a>> {
        let state = self.state.filter(|state| self.next.is_none() && !state.values().is_empty())?;
        Some(Subject { number: number?, node, state, arguments: self.arguments })
    }
}

impl Evaluator {
    pub fn new(model: &Arc<Model>) -> Self {
        Self {
            model: Arc::clone(model),
            thread: EvaluatorState::new(model.cancellation()),
            decisions: RefCell::default(),
        }
    }

    /// What `TLCGet("level")` gives from now on: 1 in an initial state. In an initial predicate it is always 0.
    pub fn set_level(&mut self, level: usize) {
        self.thread.run.level.set(level);
    }

    /// What `TLCGet("stats")` gives from now on. Without any, it describes a single behaviour.
    pub fn set_statistics(&mut self, statistics: Option<Statistics>) {
        self.thread.run.statistics.set(statistics);
    }

    /// What `TLCGet("stats")` gives in each of these states, where [`Self::set_statistics`] has set none.
    pub fn recall_statistics<'a>(&mut self, states: impl Iterator<Item = (&'a State, Statistics)>) {
        self.thread.run.statistics_by_state =
            states.map(|(state, statistics)| (state.fingerprint(), statistics)).collect();
    }

    /// What this evaluator's `TLCSet` last stored under that name.
    pub fn register(&self, name: &str) -> Option<Value> {
        self.thread.run.registers.borrow().get(&Value::string(name)).cloned()
    }

    /// For asking which action a given step is. There `v' = e` is false, and no error, if `v'` is of another kind than
    /// `e`: that action would have given another state.
    pub fn match_steps_by_value(&mut self) {
        self.thread.matches_by_value = true;
    }

    /// A formula is specialised before its first evaluation, and not only once it has cost much work.
    pub fn specialise_at_once(&mut self) {
        self.thread.work_before_specialising = 0;
    }

    /// No result is remembered from one state to the next, and no formula is specialised. That changes nothing but the speed.
    pub fn turn_memo_off(&mut self) {
        self.thread.memo.is_off = true;
    }

    /// With the state, this decides the numbers behind `RandomElement` and its like.
    pub fn set_seed(&mut self, seed: u64) {
        self.thread.seed = seed;
    }

    pub fn set_cancellation(&mut self, cancellation: Cancellation) {
        self.thread.cancellation = cancellation;
    }

    /// Fails after Ctrl-C, past the budget, or when memory is short.
    pub fn poll(&self) -> Result<()> {
        self.thread.cancellation.poll()
    }

    pub fn value(&mut self, formula: &Formula, at: At) -> Result<Value> {
        self.run(at, |context, env| formula.quickly(context, |node| context.value(node, env)))
    }

    pub fn truth(&mut self, formula: &Formula, at: At) -> Result<bool> {
        self.run(at, |context, env| {
            formula.in_quickest_form(context, |node, number| match at.subject(node, number) {
                Some(predicate) => self.decisions.borrow_mut().is_true(context, predicate),
                None => context.truth(node, env),
            })
        })
    }

    /// As `ENABLED`, which may leave variables without a value.
    pub fn enabled(&mut self, formula: &Formula, at: At) -> Result<bool> {
        self.run(at, |context, env| {
            formula.in_quickest_form(context, |node, number| match at.subject(node, number) {
                Some(action) => self.decisions.borrow_mut().is_enabled(context, action),
                None => context.is_enabled(node, env),
            })
        })
    }

    pub fn initial_states(&mut self, formula: &Formula) -> Result<Vec<State>> {
        self.gather(formula, |evaluator, visit| evaluator.each_initial_state(formula, visit))
    }

    /// A state may occur more than once.
    pub fn successors(&mut self, formula: &Formula, at: At) -> Result<Vec<State>> {
        self.gather(formula, |evaluator, visit| evaluator.each_successor(formula, at, visit))
    }

    pub fn each_initial_state(&mut self, formula: &Formula, visit: StateVisitor) -> Result<()> {
        self.thread.run.is_initialising.set(true);
        let result = self.run(At::default(), |context, env| {
            let target = context.blank_state();
            each_state(&context.between(Side::Open(&target), Side::Absent), &formula.0, env, visit)
        });
        self.thread.run.is_initialising.set(false);
        result
    }

    pub fn each_successor(&mut self, formula: &Formula, at: At, visit: StateVisitor) -> Result<()> {
        self.run(at, |context, env| {
            let target = context.blank_state();
            each_state(&context.between(context.now, Side::Open(&target)), &formula.0, env, visit)
        })
    }

    /// Replaces what `into` holds with the states of [`Self::each_successor`], and stops once there are more than `most`.
    ///
    /// It is quicker, and first meets them in the same order. But how often one is repeated may vary from call to call.
    pub fn list_successors(&mut self, formula: &Formula, at: At, most: usize, into: &mut Vec<State>) -> Result<()> {
        self.run(at, |context, env| {
            formula.in_quickest_form(context, |node, number| {
                into.clear();
                if let Some(action) = at.subject(node, number).filter(|_| !self.thread.in_tlc_order) {
                    return self.decisions.borrow_mut().successors(context, action, most, into);
                }
                let target = context.blank_state();
                each_state(&context.between(context.now, Side::Open(&target)), node, env, &mut |state| {
                    into.push(state);
                    if into.len() > most { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
                })
            })
        })
    }

    /// Nothing if the action is enabled, or cannot be evaluated.
    pub fn why_disabled(&mut self, formula: &Formula, at: At) -> Option<Reason> {
        self.run(at, |context, env| explain::why_disabled(context, &formula.0, env))
    }

    /// Nothing if the formula is true, or cannot be evaluated.
    pub fn why_false(&mut self, formula: &Formula, at: At) -> Option<Reason> {
        self.run(at, |context, env| explain::why_false(context, &formula.0, env))
    }

    pub(super) fn run<T>(&self, at: At, task: impl FnOnce(&Context, &Env) -> T) -> T {
        fn side(state: Option<&State>) -> Side<'_> {
            state.map_or(Side::Absent, |state| Side::Whole(state.values()))
        }
        self.thread.stack_floor.set(self.model.stack_floor());
        self.thread.begin_evaluation();
        let slots: Vec<Slot> = at.arguments.iter().map(Slot::Value).collect();
        task(
            &Context::new(&self.model, &self.thread, side(at.state), side(at.next)),
            &Env { slots: &slots, parent: None },
        )
    }

    fn gather(
        &mut self,
        formula: &Formula,
        generate: impl FnOnce(&mut Self, StateVisitor) -> Result<()>,
    ) -> Result<Vec<State>> {
        let (mut states, most) = (Vec::new(), self.model.limits().max_runs);
        generate(self, &mut |state| {
            states.push(state);
            if states.len() > most { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })?;
        if states.len() > most {
            return Err(Error::limit(format!("this allows more than {most} states"), "--max-runs").at(&formula.0.span));
        }
        Ok(states)
    }
}

pub(super) fn each_state(context: &Context, node: &Node, env: &Env, visit: StateVisitor) -> Result<()> {
    let Some(generator) = SuccessorGenerator::of(context) else { return Ok(()) };
    let visit = RefCell::new(visit);
    let found = || Ok(visit.borrow_mut()(generator.finished(node)?).is_break());
    generator.act(node, env, &found).map(drop)
}
