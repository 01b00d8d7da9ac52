//! Finding the states that satisfy a formula: left to right and depth first, as TLC does.

use std::cell::Cell;

use base::Result;
use smallvec::SmallVec;
use value::{CowValue, Form, Kind, State, Value};

use super::binders::Members;
use super::compare::is_unlike;
use super::context::{Context, Side};
use super::env::{Env, Slot};
use super::memo::Question;
use super::node::{NEXT, NOW, Node, Op, Quantified, Shape};
use super::partial::{PartialState, VARIABLES_IN_A_SET};

/// The continuation to run once a formula is satisfied. Returning true stops the enumeration.
pub type Then<'a> = &'a dyn Fn() -> Result<bool>;

/// Assigns the variables of one state of a context.
#[derive(Clone, Copy)]
pub struct SuccessorGenerator<'a> {
    pub context: &'a Context<'a>,
    pub target: &'a PartialState<'a>,
    /// [`NOW`] or [`NEXT`].
    side: u8,
    /// Whether each true alternative of a mere test gives its successors again, as in TLC.
    repeats: bool,
}

impl<'a> SuccessorGenerator<'a> {
    /// Nothing where the context has no open state.
    pub fn of(context: &'a Context<'a>) -> Option<Self> {
        match (context.now, context.next) {
            (_, Side::Open(target)) => Some(Self::new(context, target, NEXT)),
            (Side::Open(target), Side::Absent) => Some(Self::new(context, target, NOW)),
            _ => None,
        }
    }

    pub fn new(context: &'a Context<'a>, target: &'a PartialState<'a>, side: u8) -> Self {
        Self { context, target, side, repeats: context.thread.in_tlc_order && !context.stops_at_first }
    }

    /// The state that `formula` has filled in.
    #[inline]
    pub fn finished(&self, formula: &Node) -> Result<State> {
        let state = self.target.state().ok_or_else(|| self.incomplete(formula))?;
        self.context.model.check_parts(state.as_value(), "a state").map_err(|error| error.at(&formula.span))?;
        Ok(state)
    }

    #[cold]
    fn incomplete(&self, formula: &Node) -> base::Error {
        let names = self.target.unassigned().map(|variable| format!("`{}`", self.context.model.variables()[variable]));
        formula
            .error(format!("this gives no value to {}", names.collect::<Vec<_>>().join(", ")))
            .help("an initial predicate or an action must say what becomes of every variable, if only with UNCHANGED")
    }

    /// Whether all that a formula can do here is to be true or false.
    #[inline(always)]
    pub fn only_tests(&self, node: &Node) -> bool {
        (node.facts.assigns & self.side == 0 && !(self.repeats && node.facts.branches)) || self.target.is_complete()
    }

    /// Runs `then` for each way to satisfy the formula.
    #[inline]
    pub fn act(&self, node: &Node, env: &Env, then: Then) -> Result<bool> {
        match &node.site {
            _ if self.only_tests(node) => self.test_then(node, env, then),
            Some(site) if self.may_record() && self.context.thread.memo.is_awake(site) => {
                self.act_remembered(site, node, env, then)
            }
            _ => self.act_afresh(node, env, then),
        }
    }

    #[inline]
    fn may_record(&self) -> bool {
        self.target.is_blank_and_small() && !self.context.stops_at_first && self.target.is_based_on(self.context.state)
    }

    #[inline(never)]
    fn test_then(&self, node: &Node, env: &Env, then: Then) -> Result<bool> {
        Ok(self.test(node, env)? && then()?)
    }

    /// Only dispatches, so that it needs no frame of its own.
    pub fn act_afresh(&self, node: &Node, env: &Env, then: Then) -> Result<bool> {
        match &node.op {
            Op::And(parts) => self.all(parts, env, then),
            Op::Or(parts) => self.any(parts, env, then),
            Op::Exists(over) => self.for_some(over, env, then),
            Op::Call(..) | Op::Let(..) | Op::If(_) => self.unfolded(node, env, then),
            Op::Kept(variables) => self.keep(variables, node, then),
            _ => self.act_otherwise(node, env, then),
        }
    }

    #[inline(never)]
    fn any(&self, parts: &[Node], env: &Env, then: Then) -> Result<bool> {
        self.context.poll()?;
        for part in parts {
            if !self.is_plainly_disabled(part, env) && self.act(part, env, then)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Most actions fail at a first conjunct such as `pc[self] = "a"`, which this reads without a call or a lookup.
    #[inline]
    fn is_plainly_disabled(&self, node: &Node, env: &Env) -> bool {
        let Op::Call(procedure, arguments) = &node.op else { return self.fails_at_once(node, env) };
        let [Node { op: Op::Local(place), .. }] = &**arguments else { return false };
        let Slot::Value(argument) = env.find(*place).0 else { return false };
        let slots = std::mem::ManuallyDrop::new([Slot::Value(argument)]);
        self.fails_at_once(procedure.body(), &Env { slots: &*slots, parent: None })
    }

    #[inline]
    fn fails_at_once(&self, action: &Node, env: &Env) -> bool {
        let Op::And(parts) = &action.op else { return false };
        let (comparison, wanted) = match parts.first().map(|first| &first.op) {
            Some(Op::Not(inner)) => (Some(&inner.op), false),
            other => (other, true),
        };
        let Some(Op::Equal(sides)) = comparison else { return false };
        let values = self.context.peek(&sides[0], env).zip(self.context.peek(&sides[1], env));
        values.is_some_and(|(left, right)| self.context.model.equal(left, right).is_ok_and(|found| found != wanted))
    }

    #[inline(never)]
    fn for_some(&self, over: &Quantified, env: &Env, then: Then) -> Result<bool> {
        if self.repeats {
            return self.context.any_case_in_tlc_order(&over.binders, env, &|inner| self.act(&over.body, inner, then));
        }
        self.context.any_tagged_case(over, env, |inner| self.act(&over.body, inner, then))
    }

    #[inline(never)]
    fn act_otherwise(&self, node: &Node, env: &Env, then: Then) -> Result<bool> {
        let cx = self.context;
        match &node.op {
            Op::Forall(over) => self.for_all(over, env, then),
            Op::Implies(sides) if cx.truth(&sides[0], env)? => self.act(&sides[1], env, then),
            Op::Implies(_) => then(),
            Op::Equal(sides) | Op::In(sides) | Op::Subset(sides) => match self.open_variable(&sides[0], env) {
                Some(variable) => self.give(variable, node, &sides[1], env, then),
                None => Ok(cx.truth(node, env)? && then()?),
            },
            Op::Unchanged(inner) => {
                let (mut variables, mut of_instance) = (Vec::new(), Vec::new());
                cx.variables_in(inner, env, &mut variables, &mut of_instance)?;
                self.assign_each(&of_instance, node, &|| {
                    self.keep(&variables, node, &|| Ok(cx.truth(node, env)? && then()?))
                })
            }
            Op::Compose(actions) => cx.compose(actions, env, |later| {
                SuccessorGenerator::new(later, self.target, self.side).act(&actions[1], env, then)
            }),
            _ if node.unfolds(env) => self.unfolded(node, env, then),
            _ => Ok(cx.truth(node, env)? && then()?),
        }
    }

    /// While a variable is unassigned, TLC evaluates every alternative, even of a test, and so raises their errors.
    #[inline]
    pub fn test(&self, node: &Node, env: &Env) -> Result<bool> {
        let cx = self.context;
        if cx.stops_at_first || self.target.is_complete() { cx.truth(node, env) } else { cx.thorough_truth(node, env) }
    }

    #[inline(never)]
    fn unfolded(&self, node: &Node, env: &Env, then: Then) -> Result<bool> {
        // What comes after a call is not on its stack.
        let failed_later = Cell::new(false);
        let then = || then().inspect_err(|_| failed_later.set(true));
        let result = self.context.enter(node, env, |inner, env| self.act(inner, env, &then));
        result.map_err(|error| if failed_later.get() { error } else { node.on_stack(error) })
    }

    #[inline(never)]
    pub fn all(&self, parts: &[Node], env: &Env, then: Then) -> Result<bool> {
        let (count, assigned) = (self.context.thread.assigned.get(), self.target.assigned_set());
        let mut changed = 0;
        let result = self.all_leaving_assigned(parts, env, &mut changed, then);
        self.target.retract_set(self.target.assigned_set() & !assigned, changed);
        self.context.thread.assigned.set(count);
        result
    }

    /// Takes in a loop the conjuncts that can be satisfied in only one way, which most are.
    #[inline(always)]
    fn all_leaving_assigned(&self, mut parts: &[Node], env: &Env, changed: &mut u64, then: Then) -> Result<bool> {
        let (cx, target) = (self.context, self.target);
        while let [first, rest @ ..] = parts {
            parts = rest;
            if self.only_tests(first) {
                if self.test(first, env)? {
                    continue;
                }
                return Ok(false);
            }
            if let Op::Equal(sides) = &first.op
                && let Op::Primed(variable @ ..VARIABLES_IN_A_SET) = sides[0].op
                && self.side == NEXT
                && !target.has(variable)
                && !target.is_recorded
            {
                target.assign(variable, Some(self.storable(cx.value(&sides[1], env)?, &sides[1])?));
                *changed |= 1 << variable;
            } else if let Op::Kept(variables) = &first.op
                && !variables.is_empty()
                && first.facts.keeps.count_ones() as usize == variables.len()
                && first.facts.keeps & target.assigned_set() == 0
                && target.is_based_on(cx.whole_state())
            {
                target.assign_set(first.facts.keeps, 0, &[]);
            } else {
                cx.check_stack(first)?;
                return match rest {
                    [] => self.act(first, env, then),
                    _ => self.act(first, env, &|| self.all(rest, env, then)),
                };
            }
            cx.thread.assigned.set(cx.thread.assigned.get() + 1);
        }
        then()
    }

    #[inline(never)]
    fn for_all(&self, over: &Quantified, env: &Env, then: Then) -> Result<bool> {
        let sets = over.binders.iter().map(|binder| self.context.members(&binder.set, env));
        self.for_rest(over, &sets.collect::<Result<Vec<_>>>()?, 0, 0, env, then)
    }

    /// The cases of a `\A` from one member of one binder on, as a conjunction.
    fn for_rest(
        &self,
        over: &Quantified,
        sets: &[Members],
        binder: usize,
        from: u64,
        env: &Env,
        then: Then,
    ) -> Result<bool> {
        let Some(set) = sets.get(binder) else { return self.act(&over.body, env, then) };
        self.context.check_stack(&over.body)?;
        let assigned = &self.context.thread.assigned;
        for position in from..set.size() {
            self.context.poll()?;
            // A case that assigns nothing is only noted, so that a long run of those needs no stack.
            let (before, passed) = (assigned.get(), Cell::new(false));
            let rest = || match assigned.get() == before {
                true => {
                    passed.set(true);
                    Ok(false)
                }
                false => self.for_rest(over, sets, binder, position + 1, env, then),
            };
            let case = |inner: &Env| self.for_rest(over, sets, binder + 1, 0, inner, &rest);
            let stopped = Context::bind(&over.binders[binder], &set.get(position), env, case)?;
            if stopped || !passed.get() {
                return Ok(stopped);
            }
        }
        then()
    }

    /// The variable that this is, if it has no value yet.
    #[inline]
    pub fn open_variable(&self, node: &Node, env: &Env) -> Option<usize> {
        self.context.variable_named(node, env, self.side == NEXT).filter(|&variable| !self.target.has(variable))
    }

    /// Gives a variable each value that `=`, `\in` or `\subseteq` allows.
    #[inline(never)]
    pub fn give(&self, variable: usize, node: &Node, source: &Node, env: &Env, then: Then) -> Result<bool> {
        let cx = self.context;
        let members = match node.op {
            Op::Equal(_) if cx.is_recording() => return self.assign_recorded(variable, source, env, then),
            Op::Equal(_) => return self.assign(variable, cx.value(source, env)?, source, then),
            Op::In(_) => cx.members(source, env)?,
            _ => cx.counted(cx.rule(Form::Subsets, std::slice::from_ref(source), env, 0)?, source)?,
        };
        let members = if self.repeats { members.in_tlc_order(cx) } else { members };
        members.any(cx, |member| self.assign(variable, member.clone(), source, then))
    }

    /// Those that have no value yet.
    fn assign_each(&self, values: &[(usize, Value)], source: &Node, then: Then) -> Result<bool> {
        match values {
            [] => then(),
            [(variable, _), rest @ ..] if self.target.has(*variable) => self.assign_each(rest, source, then),
            [(variable, value), rest @ ..] => {
                self.assign(*variable, value.clone(), source, &|| self.assign_each(rest, source, then))
            }
        }
    }

    #[inline]
    pub fn assign(&self, variable: usize, value: Value, source: &Node, then: Then) -> Result<bool> {
        match self.target.is_recorded {
            true => self.replace_recorded(variable, value, source, then),
            false => self.assign_unrecorded(variable, value, source, then),
        }
    }

    #[inline]
    pub fn assign_unrecorded(&self, variable: usize, value: Value, source: &Node, then: Then) -> Result<bool> {
        self.target.assign(variable, Some(self.storable(value, source)?));
        let result = self.counting_assignment(then);
        self.target.retract(variable);
        result
    }

    #[inline]
    fn storable(&self, value: Value, source: &Node) -> Result<Value> {
        if value.kind() == Kind::Symbolic {
            return Err(self.context.unlistable(&value).at(&source.span));
        }
        Ok(if self.context.stops_at_first { value } else { value.shared() })
    }

    #[inline]
    pub fn counting_assignment(&self, then: Then) -> Result<bool> {
        let assigned = &self.context.thread.assigned;
        assigned.set(assigned.get() + 1);
        let result = then();
        assigned.set(assigned.get() - 1);
        result
    }

    #[inline(never)]
    pub fn keep(&self, variables: &[usize], node: &Node, then: Then) -> Result<bool> {
        let cx = self.context;
        let shared = self.target.is_based_on(cx.whole_state());
        let mut given = SmallVec::<[usize; 32]>::new();
        let mut attempt = || {
            for &variable in variables {
                if !self.target.has(variable) {
                    let value = if shared { None } else { Some(cx.read(cx.now, variable, node)?.into_value()) };
                    self.target.assign(variable, value);
                    given.push(variable);
                } else if !cx.are_kept(&[variable], node)? {
                    return Ok(false);
                }
            }
            if given.is_empty() { then() } else { self.counting_assignment(then) }
        };
        let result = attempt();
        given.iter().for_each(|&variable| self.target.retract(variable));
        result
    }
}

impl Context<'_> {
    #[inline]
    fn thorough_truth(&self, node: &Node, env: &Env) -> Result<bool> {
        if node.facts.branches { self.branching_truth(node, env) } else { self.truth(node, env) }
    }

    fn branching_truth(&self, node: &Node, env: &Env) -> Result<bool> {
        let Some(site) = self.awake_site(node) else { return self.try_all_branches(node, env) };
        let compute = || Ok(Value::bool(self.try_all_branches(node, env)?).into());
        Ok(self.remembered(site, Question::ThoroughTruth, env, compute)?.is(&Value::TRUE))
    }

    fn try_all_branches(&self, node: &Node, env: &Env) -> Result<bool> {
        let mut found = false;
        match &node.op {
            Op::And(parts) => {
                for part in parts {
                    if !self.thorough_truth(part, env)? {
                        return Ok(false);
                    }
                }
                return Ok(true);
            }
            Op::Or(parts) => {
                for part in parts {
                    found |= self.thorough_truth(part, env)?;
                }
            }
            Op::Exists(over) => {
                self.any_tagged_case(over, env, |inner| {
                    found |= self.thorough_truth(&over.body, inner)?;
                    Ok(false)
                })?;
            }
            Op::Forall(over) => {
                found = !self.any_case(&over.binders, env, |inner| Ok(!self.thorough_truth(&over.body, inner)?))?;
            }
            Op::Implies(sides) => found = !self.truth(&sides[0], env)? || self.thorough_truth(&sides[1], env)?,
            Op::Call(..) | Op::CallLocal(..) | Op::Let(..) | Op::If(_) | Op::Case(..) => {
                return self.thorough_unfolded(node, env);
            }
            _ => return self.truth(node, env),
        }
        Ok(found)
    }

    #[inline(never)]
    fn thorough_unfolded(&self, node: &Node, env: &Env) -> Result<bool> {
        self.unfold(node, env, |inner, env| self.thorough_truth(inner, env))
    }

    /// The variable that an expression stands for, with a prime or without.
    #[inline]
    fn variable_named(&self, node: &Node, env: &Env, primed: bool) -> Option<usize> {
        match node.op {
            Op::Variable(variable) => (!primed).then_some(variable),
            Op::Primed(variable) => primed.then_some(variable),
            _ if matches!(node.facts.shape, Shape::Variable | Shape::Primed | Shape::Parameter) => {
                self.variable_behind(node, env, primed)
            }
            _ => None,
        }
    }

    fn variable_behind(&self, node: &Node, env: &Env, primed: bool) -> Option<usize> {
        match (&node.op, node.thunk(env)) {
            (Op::Prime(inner), _) if primed => self.variable_named(inner, env, false),
            (Op::Substituted(_, _, inner), _) => {
                Self::own_place(node, self.next).filter(|_| !primed).or_else(|| self.variable_named(inner, env, primed))
            }
            (Op::Call(..) | Op::CallLocal(..) | Op::Let(..), _) => {
                self.enter_by_name(node, env, |inner, env| Ok(self.variable_named(inner, env, primed))).ok()?
            }
            (_, Some((thunk, scope))) => self.variable_named(thunk.node, scope, primed),
            _ => None,
        }
    }

    /// The variables that `UNCHANGED` of this expression assigns. Those of an instance come with their values.
    pub fn variables_in(
        &self,
        node: &Node,
        env: &Env,
        found: &mut Vec<usize>,
        of_instance: &mut Vec<(usize, Value)>,
    ) -> Result<()> {
        match &node.op {
            Op::Variable(variable) => found.push(*variable),
            Op::Substituted(_, _, inner) => match Self::own_place(node, self.next) {
                Some(place) => of_instance.push((place, self.value(inner, env)?)),
                None => self.variables_in(inner, env, found, of_instance)?,
            },
            Op::Tuple(items) => items.iter().try_for_each(|item| self.variables_in(item, env, found, of_instance))?,
            Op::If(_) | Op::Case(..) | Op::Constant(_) => {}
            _ if node.unfolds(env) => {
                self.enter_by_name(node, env, |inner, env| self.variables_in(inner, env, found, of_instance))?;
            }
            _ => {}
        }
        Ok(())
    }

    #[inline(never)]
    pub fn is_unchanged(&self, node: &Node, env: &Env) -> Result<bool> {
        let (before, after) = (self.eval(node, env)?, self.primed(node, env)?);
        self.is_same(&before, &after, node)
    }

    #[inline(never)]
    pub fn are_kept(&self, variables: &[usize], node: &Node) -> Result<bool> {
        for &variable in variables {
            let observed = match (self.now, self.next) {
                (Side::Recorded(_), Side::Open(target)) => self.observed_change(variable, target)?,
                _ => None,
            };
            let [before, after] = match observed {
                Some(values) => values.map(CowValue::from),
                None => [self.read(self.now, variable, node)?, self.read(self.next, variable, node)?],
            };
            if !self.is_same(&before, &after, node)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    #[inline]
    fn is_same(&self, before: &Value, after: &Value, node: &Node) -> Result<bool> {
        let unlike = |error| if self.thread.matches_by_value && is_unlike(&error) { Ok(false) } else { Err(error) };
        self.model.equal(before, after).or_else(unlike).map_err(|error| error.at(&node.span))
    }

    /// What comes of `v' = e` or `v' \in S` when it fails with this error.
    #[cold]
    pub fn mismatch(&self, error: base::Error, left: &Node, env: &Env) -> Result<bool> {
        let is_other_step =
            self.thread.matches_by_value && is_unlike(&error) && self.variable_named(left, env, true).is_some();
        if is_other_step { Ok(false) } else { Err(error) }
    }

    /// Runs `then` from each state that the first action leads to, towards this context's next state.
    #[inline(never)]
    pub fn compose(&self, actions: &[Node; 2], env: &Env, then: impl Fn(&Context) -> Result<bool>) -> Result<bool> {
        if self.is_recording() {
            return Err(self.abandon_record());
        }
        let middle = self.blank_state();
        let earlier = self.between(self.now, Side::Open(&middle));
        SuccessorGenerator::new(&earlier, &middle, NEXT).act(&actions[0], env, &|| match middle.state() {
            Some(state) => then(&self.between(Side::Whole(state.values()), self.next)),
            None => then(&self.between(Side::Open(&middle), self.next)),
        })
    }
}
