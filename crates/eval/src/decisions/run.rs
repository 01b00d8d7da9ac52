//! Taking the cases of a formula in order: each from its tree, or else by an evaluation that may be recorded.

use std::cell::{Cell, RefCell};

use base::Result;
use smallvec::SmallVec;
use value::{CowValue, State, Value};

use super::Subject;
use super::cases::{Case, Cases, Gate};
use super::edits::Edits;
use super::probes::{ProbeId, Query};
use super::recorder::{Changes, Record};
use super::routes::{Descent, Goal};
use super::tree::{Leaf, Link, Outcome, Trees};
use crate::act::{SuccessorGenerator, Then};
use crate::binders::Members;
use crate::context::{Context, Side};
use crate::env::{Env, Slot};
use crate::node::{Binder, NEXT, Node, Op};

/// What a record costs besides its evaluation, in units of [`crate::context::EvaluatorState::work`].
const RECORD_COST: u64 = 40;
const DESCENT_COST: u64 = 3;
const MOST_RECORDED_MEMBERS: u64 = 1 << 12;

/// One formula in one state.
pub struct Run<'a> {
    pub cx: &'a Context<'a>,
    pub subject: Subject<'a>,
    pub goal: Goal,
    pub trees: &'a mut Trees,
    pub edits: &'a mut Edits,
    /// The arguments, then the members that the quantifiers around the current case have taken.
    pub bound: &'a mut Vec<Value>,
    /// Those for the values that are bound, and perhaps more.
    pub bound_probes: &'a mut Vec<ProbeId>,
    pub resets: u32,
    pub most: usize,
    pub successors: &'a mut Vec<State>,
}

impl Run<'_> {
    /// Whether the goal is met.
    pub fn cases(&mut self, cases: &mut Cases) -> Result<bool> {
        cases.runs += 1;
        let mut from = 0;
        while let Some((at, link)) = self.next_case(&cases.roots, from) {
            let value = match self.play(link) {
                Some(value) => value,
                None if cases.miss(at, self.subject.node, self.goal) => {
                    from = at;
                    continue;
                }
                None => self.missed(cases, at)?,
            };
            let is_met = match value.as_tuple() {
                Some(sets) => cases.all[at].gate.as_mut().map_or(Ok(false), |gate| self.each_member(sets, gate))?,
                None => value.is(&Value::TRUE) || self.successors.len() > self.most,
            };
            if is_met {
                return Ok(true);
            }
            from = at + 1;
        }
        Ok(false)
    }

    /// For [`Goal::Value`].
    pub fn value(&mut self, cases: &mut Cases) -> Result<Value> {
        cases.runs += 1;
        let Some((at, link)) = self.next_case(&cases.roots, 0) else { return Ok(Value::FALSE) };
        self.play(link).map_or_else(
            || {
                cases.miss(at, self.subject.node, self.goal);
                self.missed(cases, at)
            },
            Ok,
        )
    }

    /// The first from this position on whose walk does not end in nothing.
    #[inline(always)]
    fn next_case(&self, roots: &[Link], from: usize) -> Option<(usize, Link)> {
        let probes = &mut self.cx.thread.recorder.borrow_mut().probes;
        for (at, &root) in roots.iter().enumerate().skip(from) {
            let link = self.trees.walk(self.cx, probes, root);
            if link != Link::NOTHING {
                return Some((at, link));
            }
        }
        None
    }

    #[inline]
    pub fn bind(&mut self, value: &Value) {
        let depth = self.bound.len();
        if self.bound_probes.len() == depth {
            self.bound_probes.push(self.cx.probe(0, Query::Bound(depth)));
        }
        self.cx.thread.recorder.borrow_mut().probes.give(self.bound_probes[depth], value);
        self.bound.push(value.clone());
    }

    fn each_member(&mut self, sets: &[Value], gate: &mut Gate) -> Result<bool> {
        let Some((set, later)) = sets.split_first() else { return self.cases(&mut gate.cases) };
        for member in set.as_set().unwrap_or_default() {
            if gate.tag.as_ref().is_some_and(|tag| tag.rules_out(member)) {
                continue;
            }
            self.cx.poll()?;
            self.bind(member);
            let is_met = self.each_member(later, gate)?;
            self.bound.pop();
            if is_met {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The value of a leaf, whose successors are added. Nothing if there is no leaf, or one of its edits fails.
    #[inline(always)]
    fn play(&mut self, link: Link) -> Option<Value> {
        let (Leaf { value, outcomes, fruitless }, state) = (self.trees.leaf(link)?, self.subject.state);
        for &(variable, edit) in fruitless {
            self.edits.apply(self.cx, edit, &state.values()[variable as usize])?;
        }
        let before = self.successors.len();
        for outcome in outcomes {
            let Some(next) = self.edits.successor(self.cx, state, outcome) else {
                self.successors.truncate(before);
                return None;
            };
            self.successors.push(next);
        }
        Some(value.clone())
    }

    #[inline(never)]
    fn missed(&mut self, cases: &mut Cases, at: usize) -> Result<Value> {
        let (work, may_record) = (&self.cx.thread.work, cases.may_record(at, self.resets));
        let (case, mut before, mut value) = (&mut cases.all[at], work.get(), None);
        if may_record {
            value = self
                .record(case)
                .and_then(|link| if link == Link::NOTHING { Some(Value::FALSE) } else { self.play(link) });
            case.costs.count_record(RECORD_COST + work.get() - before);
            before = work.get();
        }
        let value = value.map_or_else(|| self.evaluate_as_usual(case, before), Ok);
        cases.update_root(at);
        value
    }

    #[inline]
    fn evaluate_as_usual(&mut self, case: &mut Case, work_before: u64) -> Result<Value> {
        let (most, successors) = (self.most, RefCell::new(std::mem::take(self.successors)));
        let value = self.evaluate(self.cx, case, &|generator| {
            successors.borrow_mut().push(generator.finished(self.subject.node)?);
            Ok(successors.borrow().len() > most)
        });
        *self.successors = successors.into_inner();
        case.costs.evaluation_work += DESCENT_COST + self.cx.thread.work.get() - work_before;
        value
    }

    #[cold]
    fn record(&mut self, case: &mut Case) -> Option<Link> {
        let (cx, recorder) = (self.cx, &self.cx.thread.recorder);
        recorder.borrow_mut().record = Record::new(self.subject.state, &self.bound_probes[..self.bound.len()]);
        let recording = cx.between(Side::Recorded(cx.state), Side::Absent);
        let value = self.evaluate(&recording, case, &|generator| {
            generator.finished(self.subject.node)?;
            cx.note_outcome().map(|()| false)
        });
        let value = value.ok().filter(|_| !recorder.borrow().record.is_abandoned)?.shared();
        let (outcomes, fruitless) = {
            let record = &mut recorder.borrow_mut().record;
            (std::mem::take(&mut record.outcomes), std::mem::take(&mut record.fruitless))
        };
        let mut outcome = |changes: &Changes| -> Outcome {
            let edit = |(variable, draft): &(usize, _)| {
                Some((*variable as u32, self.edits.of_variable(cx, *variable, draft)?))
            };
            let mut edits: Vec<_> = changes.iter().filter_map(edit).collect();
            edits.sort_unstable();
            edits.dedup();
            edits.into()
        };
        let (fruitless, mut distinct) = (outcome(&fruitless), Vec::new());
        for outcome in outcomes.iter().map(outcome) {
            if !distinct.contains(&outcome) {
                distinct.push(outcome);
            }
        }
        let recorder = &mut *recorder.borrow_mut();
        let leaf = Leaf { value, outcomes: distinct.into(), fruitless };
        self.trees.add(cx, &mut recorder.probes, &mut case.root, &recorder.record.observed, leaf)
    }

    /// `found` is called for each successor.
    fn evaluate(
        &self,
        cx: &Context,
        case: &Case,
        found: &dyn Fn(&SuccessorGenerator) -> Result<bool>,
    ) -> Result<Value> {
        let slots: Vec<Slot> = self.subject.arguments.iter().map(Slot::Value).collect();
        let (env, members) = (&Env { slots: &slots, parent: None }, &self.bound[slots.len()..]);
        if self.goal == Goal::Value {
            return cx.value(self.subject.node, env);
        }
        let sets = Cell::new(None);
        let follow = |context: &Context, generator: Option<SuccessorGenerator>| {
            let end = |node: &Node, env: &Env, then: Then| match &generator {
                _ if case.gate.is_some() => {
                    sets.set(Some(context.bound_sets(node, env)?));
                    Ok(false)
                }
                Some(generator) => generator.act(node, env, then),
                None => Ok(!context.truth(node, env)?),
            };
            let then = || generator.as_ref().filter(|_| self.goal == Goal::Successors).map_or(Ok(true), found);
            let descent = Descent { context, generator, unguarded: case.unguarded, end: &end };
            descent.follow(self.subject.node, env, (&case.route, members), &then)
        };
        let is_met = if self.goal == Goal::False {
            follow(cx, None)?
        } else {
            let target = cx.blank_state();
            let context =
                Context { stops_at_first: self.goal == Goal::Enabled, ..cx.between(cx.now, Side::Open(&target)) };
            follow(&context, Some(SuccessorGenerator::new(&context, &target, NEXT)))?
        };
        Ok(sets.into_inner().unwrap_or(Value::bool(is_met)))
    }
}

impl Context<'_> {
    /// The tuple of the sets that a node binds names to. False if it is a quantifier without a case.
    fn bound_sets(&self, node: &Node, env: &Env) -> Result<Value> {
        let (Op::Exists(over) | Op::Forall(over)) = &node.op else { return Ok(Value::tuple([])) };
        let set = |binder: &Binder| {
            if !self.is_recording() {
                return self.listed(&binder.set, env).map(CowValue::into_value);
            }
            let members =
                if over.tag.is_some() { self.tagged_members(over, env) } else { self.members(&binder.set, env) }?;
            if members.size() > MOST_RECORDED_MEMBERS || matches!(members, Members::Counted(..)) {
                return Err(self.abandon_record());
            }
            // Each is the answer to a probe, again and again.
            let members = (0..members.size()).map(|at| members.get(at)).filter(|member| !over.passes_over(member));
            Ok(Value::sorted_set(Vec::from_iter(members.map(Value::shared)).into_iter()))
        };
        let sets = over.binders.iter().map(set).collect::<Result<SmallVec<[Value; 4]>>>()?;
        Ok(if sets.iter().any(|set| set.set_size() == Some(0)) { Value::FALSE } else { Value::tuple(sets) })
    }
}
