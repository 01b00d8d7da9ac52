//! The value of an expression.

use std::sync::Arc;

use base::Result;
use tla::Level;
use value::{CowValue, Kind, Value, ValueBuilder};

use super::Call;
use super::context::{Context, EvaluatorState, Side};
use super::env::{Env, Slot, Thunk};
use super::memo::{Question, Site};
use super::node::{Arithmetic, Constant, Node, Op, Procedure, Quantified, Relation, Shape};

impl Context<'_> {
    /// The leaves are read in line, since most operands are leaves.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn eval<'e>(&'e self, node: &'e Node, env: &'e Env<'e>) -> Result<CowValue<'e>> {
        match &node.op {
            Op::Literal(value) => Ok(CowValue::borrow(value)),
            Op::Variable(variable) if *variable < self.state.len() => Ok(CowValue::borrow(&self.state[*variable])),
            Op::Local(place) => match env.find(*place) {
                (Slot::Value(value), _) => Ok(CowValue::borrow(value)),
                (Slot::Lazy(thunk), frame) => self.force(thunk, frame),
            },
            Op::Index(operands) => match if node.facts.is_path { self.peek_inside(operands, env) } else { None } {
                Some(value) => Ok(CowValue::borrow(value)),
                None => self.index(operands, node, env),
            },
            _ => match self.awake_site(node) {
                Some(site) => self.remembered_value(site, node, env),
                None => self.compute(node, env),
            },
        }
    }

    /// The value of a path, if it lies ready in memory.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn peek<'e>(&'e self, node: &'e Node, env: &'e Env<'e>) -> Option<&'e Value> {
        match &node.op {
            Op::Literal(value) => Some(value),
            Op::Variable(variable) => self.state.get(*variable),
            Op::Local(place) => match env.find(*place).0 {
                Slot::Value(value) => Some(value),
                Slot::Lazy(thunk) => self.cached(thunk),
            },
            Op::Index(operands) => self.peek_inside(operands, env),
            Op::Constant(constant) => constant.value.get(),
            _ => self.peek_inlined(node.inlined.as_deref()?, env),
        }
    }

    #[inline(never)]
    fn peek_inlined<'e>(&'e self, body: &'e Node, env: &'e Env<'e>) -> Option<&'e Value> {
        self.peek(body, env)
    }

    #[inline(never)]
    fn peek_inside<'e>(&'e self, [function, key]: &'e [Node; 2], env: &'e Env<'e>) -> Option<&'e Value> {
        // Most paths are a variable and a literal, which two tests find sooner than a jump does.
        let key = if let Op::Literal(key) = &key.op { key } else { self.peek_operand(key, env)? };
        match function.op {
            Op::Variable(variable) => self.state.get(variable)?.applied_to(key),
            _ => self.peek_operand(function, env)?.applied_to(key),
        }
    }

    #[inline(always)]
    fn peek_operand<'e>(&'e self, node: &'e Node, env: &'e Env<'e>) -> Option<&'e Value> {
        if let Op::Index(operands) = &node.op { self.peek_inside(operands, env) } else { self.peek(node, env) }
    }

    /// That of a node whose value needs no next state.
    #[inline(always)]
    pub fn awake_site<'e>(&self, node: &'e Node) -> Option<&'e Site> {
        node.site.as_deref().filter(|site| node.facts.level < Level::Action && self.thread.memo.is_awake(site))
    }

    #[inline(never)]
    fn remembered_value<'e>(&'e self, site: &Site, node: &'e Node, env: &'e Env<'e>) -> Result<CowValue<'e>> {
        self.remembered(site, Question::Value, env, || self.compute(node, env))
    }

    pub fn value(&self, node: &Node, env: &Env) -> Result<Value> {
        self.eval(node, env).map(CowValue::into_value)
    }

    #[inline]
    pub fn int(&self, node: &Node, env: &Env) -> Result<i32> {
        let value = self.eval(node, env)?;
        value.as_int().ok_or_else(|| node.expected("an integer", &value))
    }

    /// Only dispatches, so that it needs no frame of its own.
    fn compute<'e>(&'e self, node: &'e Node, env: &'e Env<'e>) -> Result<CowValue<'e>> {
        match &node.op {
            Op::Literal(_) | Op::Local(_) => self.leaf(node, env),
            Op::Constant(constant) => match constant.value.get() {
                Some(value) => Ok(CowValue::borrow(value)),
                None => self.first_evaluation(constant, env),
            },
            Op::Variable(_) | Op::Primed(_) | Op::Probe(_) => self.variable(node),
            Op::Call(procedure, arguments) if arguments.is_empty() && node.facts.level == Level::State => {
                self.once_a_state(procedure, node, env)
            }
            Op::Call(..) | Op::CallLocal(..) | Op::Let(..) => match &node.inlined {
                Some(body) => self.inlined(body, node, env),
                None => self.called(node, env),
            },
            Op::If(_) | Op::Case(..) => self.selected(node, env),
            Op::Native(..) if self.is_recorded_place(node, env) => self.observed_place(node, env),
            Op::Native(builtin, arguments) => Call::run(self, builtin, arguments, node, env),
            Op::Arithmetic(operation, operands) => self.arithmetic(*operation, operands, node, env),
            Op::Choose(over) => self.choose(over, node, env),
            Op::Filter(over) => self.filter(over, env),
            Op::Map(over) => self.map(over, node, env),
            Op::Function(over) => self.function(over, node, env),
            Op::Set(members) => self.set(members, node, env),
            Op::Rule(form, operands) => self.rule(*form, operands, env, self.model.limits().max_set_size),
            Op::Cup(sets) => self.cup(sets, node, env),
            Op::Cap(sets) => self.restrict(sets, true, env),
            Op::Minus(sets) => self.restrict(sets, false, env),
            Op::Union(sets) => self.union(sets, node, env),
            Op::Tuple(items) => self.tuple(items, env),
            Op::Record(names, fields) => self.record(names, fields, env),
            Op::Index(operands) => self.index(operands, node, env),
            Op::Pointwise(first, function) => self.pointwise_value(*first, function, env),
            Op::Domain(function) => self.domain(function, env),
            Op::Except(base, updates) => self.except(base, updates, env),
            Op::Prime(inner) => self.primed(inner, env),
            Op::Substituted(..) => self.substituted(node, env),
            Op::Lambda(..) => Err(node.not_an_operator()),
            Op::Fail(error) => Err(error.clone()),
            Op::Not(_)
            | Op::And(_)
            | Op::Or(_)
            | Op::Implies(_)
            | Op::Equivalent(_)
            | Op::Equal(_)
            | Op::In(_)
            | Op::Subset(_)
            | Op::Compare(..)
            | Op::Exists(_)
            | Op::Forall(_)
            | Op::Unchanged(_)
            | Op::Kept(_)
            | Op::Enabled(_)
            | Op::EnabledIn(..)
            | Op::Compose(_) => self.truth_as_value(node, env),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn truth(&self, node: &Node, env: &Env) -> Result<bool> {
        if let Op::Equal(sides) = &node.op {
            return self.equality(sides, node, env);
        }
        match self.awake_site(node) {
            Some(site) => self.remembered_truth(site, node, env),
            None => self.decide(node, env),
        }
    }

    #[inline(never)]
    fn remembered_truth(&self, site: &Site, node: &Node, env: &Env) -> Result<bool> {
        let value = self.remembered(site, Question::Value, env, || self.truth_as_value(node, env))?;
        value.as_bool().ok_or_else(|| node.expected("TRUE or FALSE", &value))
    }

    /// Only dispatches, so that it needs no frame of its own.
    fn decide(&self, node: &Node, env: &Env) -> Result<bool> {
        match &node.op {
            // An action is false of a step that changes what it leaves unchanged.
            _ if node.facts.keeps & self.changed != 0 => Ok(false),
            Op::Or(parts) if node.facts.level == Level::Action && self.only_stutters(parts, node) => Ok(true),
            Op::Not(inner) => self.negation(inner, env),
            Op::And(parts) => self.junction(false, parts, env),
            Op::Or(parts) => self.junction(true, parts, env),
            Op::Implies(sides) => self.implication(sides, env),
            Op::Equivalent(sides) => self.equivalence(sides, env),
            Op::Equal(sides) => self.equality(sides, node, env),
            Op::In(sides) => self.membership(sides, env),
            Op::Subset(sides) => self.inclusion(sides, env),
            Op::Compare(relation, sides) => self.relate(*relation, sides, env),
            Op::Exists(over) => self.quantify(true, over, env),
            Op::Forall(over) => self.quantify(false, over, env),
            Op::Call(..) | Op::CallLocal(..) | Op::Let(..) | Op::If(_) | Op::Case(..) => match &node.inlined {
                Some(body) => self.inlined_truth(body, node, env),
                None => self.unfolded_truth(node, env),
            },
            Op::Unchanged(inner) => self.is_unchanged(inner, env),
            Op::Kept(variables) => self.are_kept(variables, node),
            Op::Enabled(action) => self.is_enabled(action, env),
            Op::EnabledIn(instance, action) => self.is_enabled_in(*instance, action, env),
            Op::Compose(actions) => self.compose(actions, env, |later| later.truth(&actions[1], env)),
            _ => self.value_as_truth(node, env),
        }
    }

    /// Whether this is `[A]_v`, on a step that leaves `v` unchanged.
    fn only_stutters(&self, parts: &[Node], node: &Node) -> bool {
        matches!(parts, [_, Node { op: Op::Kept(_), facts, .. }] if facts.keeps & self.changed == 0)
            && matches!((self.now, self.next), (Side::Whole(state), Side::Whole(_)) if state.len() <= 64)
            && !node.facts.has_effects()
    }

    #[inline(never)]
    fn inlined<'e>(&'e self, body: &'e Node, node: &Node, env: &'e Env<'e>) -> Result<CowValue<'e>> {
        self.count_work(1);
        self.eval(body, env).map_err(|error| node.on_stack(error))
    }

    #[inline(never)]
    fn inlined_truth(&self, body: &Node, node: &Node, env: &Env) -> Result<bool> {
        self.count_work(1);
        self.truth(body, env).map_err(|error| node.on_stack(error))
    }

    #[inline(never)]
    fn negation(&self, inner: &Node, env: &Env) -> Result<bool> {
        Ok(!self.truth(inner, env)?)
    }

    /// Stops at a part that has the deciding truth value.
    #[inline(never)]
    pub fn junction(&self, deciding: bool, parts: &[Node], env: &Env) -> Result<bool> {
        self.count_work(parts.len() / 2);
        for part in parts {
            if self.truth(part, env)? == deciding {
                return Ok(deciding);
            }
        }
        Ok(!deciding)
    }

    #[inline(never)]
    fn quantify(&self, deciding: bool, over: &Quantified, env: &Env) -> Result<bool> {
        Ok(self.any_tagged_case(over, env, |inner| Ok(self.truth(&over.body, inner)? == deciding))? == deciding)
    }

    #[inline(never)]
    fn implication(&self, [condition, claim]: &[Node; 2], env: &Env) -> Result<bool> {
        Ok(!self.truth(condition, env)? || self.truth(claim, env)?)
    }

    #[inline(never)]
    fn equivalence(&self, [left, right]: &[Node; 2], env: &Env) -> Result<bool> {
        Ok(self.truth(left, env)? == self.truth(right, env)?)
    }

    #[inline(never)]
    fn unfolded_truth(&self, node: &Node, env: &Env) -> Result<bool> {
        self.unfold(node, env, |inner, env| self.truth(inner, env))
    }

    #[inline(never)]
    fn value_as_truth(&self, node: &Node, env: &Env) -> Result<bool> {
        let value = self.compute(node, env)?;
        value.as_bool().ok_or_else(|| node.expected("TRUE or FALSE", &value))
    }

    #[inline(never)]
    fn truth_as_value(&self, node: &Node, env: &Env) -> Result<CowValue<'static>> {
        Ok(Value::bool(self.decide(node, env)?).into())
    }

    #[inline(never)]
    fn leaf<'e>(&'e self, node: &'e Node, env: &'e Env<'e>) -> Result<CowValue<'e>> {
        self.eval(node, env)
    }

    #[inline(never)]
    fn variable(&self, node: &Node) -> Result<CowValue<'_>> {
        match node.op {
            Op::Primed(variable) => self.read(self.next, variable, node),
            Op::Variable(variable) => self.read(self.now, variable, node),
            Op::Probe(probe) => self.observe(probe).map(CowValue::from),
            _ => Err(node.not_an_operator()),
        }
    }

    #[inline(never)]
    fn called(&self, node: &Node, env: &Env) -> Result<CowValue<'static>> {
        self.unfold(node, env, |inner, env| self.value(inner, env)).map(CowValue::from)
    }

    #[inline(never)]
    fn selected<'e>(&'e self, node: &'e Node, env: &'e Env<'e>) -> Result<CowValue<'e>> {
        let (branch, env) = self.select(node, env)?;
        self.eval(branch, env)
    }

    #[inline(never)]
    pub fn force<'e>(&'e self, thunk: &'e Thunk<'e>, frame: &'e Env<'e>) -> Result<CowValue<'e>> {
        if let Some(value) = self.cached(thunk) {
            return Ok(CowValue::borrow(value));
        }
        match self.lasting(thunk, || self.eval(thunk.node, thunk.env.unwrap_or(frame)))? {
            (value, true) => Ok(CowValue::borrow(thunk.value.get_or_init(|| value.into_value()))),
            (value, false) => Ok(value),
        }
    }

    /// Two threads may both get here. They agree, because a constant's random numbers depend on its place alone.
    #[cold]
    fn first_evaluation<'e>(&'e self, constant: &'e Constant, env: &Env) -> Result<CowValue<'e>> {
        let value = if constant.node.facts.random {
            let (seed, cancellation) = (constant.node.span.range().start as u64, self.thread.cancellation.clone());
            let thread = Box::new(EvaluatorState { seed, ..EvaluatorState::new(cancellation) });
            thread.stack_floor.set(self.thread.stack_floor.get());
            Context::new(self.model, &thread, Side::Absent, Side::Absent).value(&constant.node, env)?
        } else {
            self.value(&constant.node, env)?
        };
        // The copy keeps the members of a large set from being shared one by one.
        Ok(CowValue::borrow(constant.value.get_or_init(|| value.clone().shared())))
    }

    #[inline(never)]
    fn once_a_state(&self, procedure: &Arc<Procedure>, node: &Node, env: &Env) -> Result<CowValue<'static>> {
        if self.state.is_empty() || node.facts.random || node.facts.shape == Shape::Variable {
            return self.called(node, env);
        }
        let address = Arc::as_ptr(procedure).addr();
        if let Some((_, value)) = self.definitions.borrow().iter().find(|(known, _)| *known == address) {
            return Ok(value.clone().into());
        }
        let value = self.called(node, env)?;
        self.definitions.borrow_mut().push((address, Value::clone(&value)));
        Ok(value)
    }

    #[inline(never)]
    pub fn primed(&self, node: &Node, env: &Env) -> Result<CowValue<'static>> {
        let next = Context { is_primed: true, ..self.between(self.next, Side::Absent) };
        next.definitions.swap(&self.next_definitions);
        let value = next.value(node, env);
        next.definitions.swap(&self.next_definitions);
        value.map(CowValue::from)
    }

    #[inline(never)]
    fn equality(&self, sides @ [left, right]: &[Node; 2], node: &Node, env: &Env) -> Result<bool> {
        if left.facts.is_path
            && right.facts.is_path
            && let Some(left) = self.peek(left, env)
            && let Some(right) = self.peek(right, env)
        {
            return self.model.equal(left, right).map_err(|error| error.at(&node.span));
        }
        if self.is_recording()
            && let Some(is_equal) = self.observed_equality(sides, env)?
        {
            return Ok(is_equal);
        }
        let (left, right) = (self.eval(left, env)?, self.eval(right, env)?);
        self.model.equal(&left, &right).or_else(|error| self.mismatch(error.at(&node.span), &sides[0], env))
    }

    #[inline(never)]
    fn relate(&self, relation: Relation, [left, right]: &[Node; 2], env: &Env) -> Result<bool> {
        let (left, right) = (self.int(left, env)?, self.int(right, env)?);
        Ok(match relation {
            Relation::Less => left < right,
            Relation::AtMost => left <= right,
            Relation::Greater => left > right,
            Relation::AtLeast => left >= right,
        })
    }

    #[inline(never)]
    fn arithmetic(
        &self,
        operation: Arithmetic,
        sides: &[Node; 2],
        node: &Node,
        env: &Env,
    ) -> Result<CowValue<'static>> {
        let (left, right) = (self.int(&sides[0], env)?, self.int(&sides[1], env)?);
        let result = match operation {
            Arithmetic::Add => left.checked_add(right),
            Arithmetic::Subtract => left.checked_sub(right),
            Arithmetic::Multiply => left.checked_mul(right),
            Arithmetic::Divide => {
                left.checked_div(right).map(|cut| cut - i32::from(left % right != 0 && (left < 0) != (right < 0)))
            }
            Arithmetic::Remainder => (right > 0).then(|| left.rem_euclid(right)),
            Arithmetic::Power if (left, right) == (0, 0) => None,
            Arithmetic::Power => u32::try_from(right).ok().and_then(|exponent| left.checked_pow(exponent)),
        };
        result.map(|number| Value::int(number).into()).ok_or_else(|| node.error(undefined(operation, left, right)))
    }

    #[inline(never)]
    fn tuple(&self, items: &[Node], env: &Env) -> Result<CowValue<'static>> {
        self.count_work(1);
        let mut tuple = ValueBuilder::new(Kind::Tuple, items.len());
        for (slot, item) in tuple.values().iter_mut().zip(items) {
            *slot = self.eval(item, env)?.into_value();
        }
        Ok(tuple.finish().into())
    }

    #[inline(never)]
    fn record(&self, names: &Value, fields: &[(usize, Node)], env: &Env) -> Result<CowValue<'static>> {
        self.count_work(2);
        let mut record = ValueBuilder::function(names);
        let slots = record.values();
        for (position, field) in fields {
            slots[*position] = self.eval(field, env)?.into_value();
        }
        Ok(record.finish().into())
    }
}

#[cold]
fn undefined(operation: Arithmetic, left: i32, right: i32) -> String {
    let (sign, cause) = match operation {
        Arithmetic::Add => ("+", None),
        Arithmetic::Subtract => ("-", None),
        Arithmetic::Multiply => ("*", None),
        Arithmetic::Divide => ("\\div", (right == 0).then_some("divides by zero")),
        Arithmetic::Remainder => ("%", Some("needs a positive divisor")),
        Arithmetic::Power => ("^", (right <= 0).then_some("is not defined")),
    };
    format!("{left} {sign} {right} {}", cause.unwrap_or("overflows 32-bit integers"))
}
