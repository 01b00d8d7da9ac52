//! Finding in `v' = e` how the next value comes from the current one, without reading what it only copies.

use std::sync::Arc;

use base::Result;
use value::{Kind, Value};

use super::places::is_place;
use super::probes::{ProbeId, Query};
use crate::act::{SuccessorGenerator, Then};
use crate::context::Context;
use crate::env::{Env, Slot};
use crate::node::{Builtin, Facts, Node, Op, Place, Shape, Update};

/// A function with more points is not edited point by point.
const MOST_POINTS: usize = 32;

/// A change to the value of one place.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Draft {
    Keep,
    Replace(Value),
    /// Of a function that has all these keys.
    Parts(Vec<(Value, Draft)>),
    Operation(Box<Draft>, Operation),
}

/// An operator with values for all its operands but one, as in `@ \cup {3}` or `Tail(@)`.
#[derive(Clone)]
pub struct Operation {
    /// The open operand is the one name of its frame.
    node: Arc<Node>,
    /// The address of the node that it was made from, and the values of the other operands.
    identity: (usize, Vec<Option<Value>>),
}

impl PartialEq for Operation {
    fn eq(&self, other: &Self) -> bool {
        self.identity == other.identity
    }
}

impl Eq for Operation {}

impl std::hash::Hash for Operation {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.identity.hash(state);
    }
}

impl Operation {
    #[inline]
    pub fn applied_to(&self, context: &Context, operand: &Value) -> Option<Value> {
        let value = context.value(&self.node, &Env { slots: &[Slot::Value(operand)], parent: None });
        value.ok().filter(|value| value.kind() != Kind::Symbolic)
    }

    pub fn values(&self) -> impl Iterator<Item = &Value> {
        self.identity.1.iter().flatten()
    }
}

impl Draft {
    /// Nothing where the expression that it stands for would fail, or would find no such key.
    pub fn applied_to(&self, context: &Context, old: &Value) -> Option<Value> {
        match self {
            Self::Keep => Some(old.clone()),
            Self::Replace(new) => Some(new.clone()),
            Self::Parts(parts) => super::edits::with_parts(old, parts, |part, old| part.applied_to(context, old)),
            Self::Operation(first, operation) => operation.applied_to(context, &first.applied_to(context, old)?),
        }
    }

    /// Nothing if this has changed that part already, or something around or inside it.
    fn with_part(mut self, keys: &[Value], part: Self) -> Option<Self> {
        let Some((key, deeper)) = keys.split_first() else { return (self == Self::Keep).then_some(part) };
        if self == Self::Keep {
            self = Self::Parts(Vec::new());
        }
        let Self::Parts(parts) = &mut self else { return None };
        let known = parts.iter().position(|(known, _)| known == key).map_or(Self::Keep, |at| parts.remove(at).1);
        parts.push((key.clone(), known.with_part(deeper, part)?));
        Some(self)
    }
}

impl SuccessorGenerator<'_> {
    /// `v' = source` in an evaluation that is being recorded.
    #[cold]
    pub fn assign_recorded(&self, variable: usize, source: &Node, env: &Env, then: Then) -> Result<bool> {
        let cx = self.context;
        let old = cx.whole_state().get(variable);
        let draft = old.map(|_| cx.relative_draft(source, env, variable as ProbeId)).transpose()?.flatten();
        let Some((old, draft)) = old.zip(draft) else {
            return self.assign(variable, cx.value(source, env)?, source, then);
        };
        let new = draft.applied_to(cx, old).ok_or_else(|| cx.abandon_record())?;
        cx.with_change(variable, draft, || self.assign_unrecorded(variable, new, source, then))
    }

    #[cold]
    pub fn replace_recorded(&self, variable: usize, value: Value, source: &Node, then: Then) -> Result<bool> {
        let draft = Draft::Replace(value.clone());
        self.context.with_change(variable, draft, || self.assign_unrecorded(variable, value, source, then))
    }
}

impl Context<'_> {
    fn draft(&self, node: &Node, env: &Env, place: ProbeId) -> Result<Draft> {
        self.relative_draft(node, env, place)?.map_or_else(|| self.value(node, env).map(Draft::Replace), Ok)
    }

    /// Nothing unless the value is made from that of the place.
    fn relative_draft(&self, node: &Node, env: &Env, place: ProbeId) -> Result<Option<Draft>> {
        self.count_recorded_step()?;
        if is_place(node, env) {
            return Ok((self.place(node, env)? == place).then_some(Draft::Keep));
        }
        match &node.op {
            Op::Except(base, updates) => {
                let mut draft = self.relative_draft(base, env, place)?;
                for update in updates {
                    let Some(so_far) = draft else { break };
                    draft = self.updated_draft(so_far, update, env, place)?;
                }
                Ok(draft)
            }
            Op::Record(domain, fields) => {
                let keys = domain.as_set().unwrap_or_default();
                self.pointwise(domain, place, |at| Ok((keys[fields[at].0].clone(), &fields[at].1, false)), env)
            }
            Op::Function(over) if matches!(&*over.binders, [binder] if binder.width.is_none()) => {
                let domain = self.value(&over.binders[0].set, env)?;
                let keys = domain.as_set().unwrap_or_default();
                self.pointwise(&domain, place, |at| Ok((keys[at].clone(), &over.body, true)), env)
            }
            Op::Cup(sides) => self.operation(node, &**sides, env, place, |sides| sides.try_into().ok().map(Op::Cup)),
            Op::Minus(sides) if sides[1].facts.shape != Shape::Rule => {
                self.operation(node, &**sides, env, place, |sides| sides.try_into().ok().map(Op::Minus))
            }
            Op::Arithmetic(arithmetic, sides) => self.operation(node, &**sides, env, place, |sides| {
                Some(Op::Arithmetic(*arithmetic, sides.try_into().ok()?))
            }),
            Op::Native(Builtin { name, run }, arguments) if !arguments.iter().any(|one| is_operator(one, env)) => self
                .operation(node, arguments, env, place, |all| {
                    Some(Op::Native(Builtin { name: name.clone(), run: *run }, all))
                }),
            Op::Pointwise(_, function) => self.relative_draft(function, env, place),
            Op::Constant(_) => Ok(None),
            _ if node.unfolds(env) && !node.facts.unsettled => {
                self.enter_by_name(node, env, |inner, env| self.relative_draft(inner, env, place))
            }
            _ => Ok(None),
        }
    }

    fn updated_draft(&self, so_far: Draft, update: &Update, env: &Env, mut place: ProbeId) -> Result<Option<Draft>> {
        let mut keys = Vec::new();
        for node in &update.path {
            let key = self.value(node, env)?.shared();
            place = self.probe(place, Query::At(key.clone()));
            keys.push(key);
            // The draft fails in every state in which the key is missing.
            if self.unobserved(place).is_none() {
                return Ok(None);
            }
        }
        if so_far.clone().with_part(&keys, Draft::Keep).is_none() {
            return Ok(None);
        }
        let old = Node::new(Op::Probe(place), Facts::CONSTANT, update.value.span.clone());
        let part = self.draft(&update.value, &env.inner(&[self.thunk(&old, Some(env))]), place)?;
        Ok(so_far.with_part(&keys, part))
    }

    /// A new function on the domain of the old one. `point` gives a key, its expression, and whether that sees the key.
    fn pointwise<'n>(
        &self,
        domain: &Value,
        place: ProbeId,
        point: impl Fn(usize) -> Result<(Value, &'n Node, bool)>,
        env: &Env,
    ) -> Result<Option<Draft>> {
        let (size, old_domain) = (domain.as_set().map_or(0, <[Value]>::len), self.probe(place, Query::Domain));
        if size > MOST_POINTS || self.unobserved(old_domain).as_ref() != Some(domain) {
            return Ok(None);
        }
        let mut parts = Vec::new();
        for at in 0..size {
            let (key, body, is_bound) = point(at)?;
            let slots = [Slot::Value(&key)];
            let (inner, part) = (env.inner(&slots), self.probe(place, Query::At(key.clone())));
            parts.push((key.clone(), self.draft(body, if is_bound { &inner } else { env }, part)?));
        }
        if parts.iter().all(|(_, part)| matches!(part, Draft::Replace(_))) {
            return Ok(None);
        }
        self.observe(old_domain)?;
        parts.retain(|(_, part)| *part != Draft::Keep);
        Ok(Some(Draft::Parts(parts)))
    }

    /// For an operator of which an operand is made from the place.
    fn operation(
        &self,
        node: &Node,
        operands: &[Node],
        env: &Env,
        place: ProbeId,
        rebuilt: impl FnOnce(Box<[Node]>) -> Option<Op>,
    ) -> Result<Option<Draft>> {
        let mut drafts = operands.iter().map(|operand| self.relative_draft(operand, env, place)).enumerate();
        let found = drafts.find_map(|(at, draft)| Some(draft.transpose()?.map(|draft| (at, draft))));
        let Some((open, first)) = found.transpose()? else { return Ok(None) };
        let value = |(at, operand)| (at != open).then(|| Ok(self.value(operand, env)?.shared())).transpose();
        let values = operands.iter().enumerate().map(value).collect::<Result<Vec<_>>>()?;
        let new = |op| Node::new(op, Facts::CONSTANT, node.span.clone());
        // `S \cup {e}` and `S \ {e}` have their own way to evaluate.
        let operand = |(value, written): (&Option<Value>, &Node)| match (value, value.as_ref().and_then(Value::as_set))
        {
            (_, Some([member])) if written.only_member().is_some() => {
                new(Op::Set([new(Op::Literal(member.clone()))].into()))
            }
            (Some(value), _) => new(Op::Literal(value.clone())),
            (None, _) => new(Op::Local(Place { up: 0, index: 0 })),
        };
        let op = rebuilt(values.iter().zip(operands).map(operand).collect());
        let identity = (std::ptr::from_ref(node).addr(), values);
        Ok(op.map(|op| Draft::Operation(Box::new(first), Operation { node: Arc::new(new(op)), identity })))
    }
}

fn is_operator(node: &Node, env: &Env) -> bool {
    match node.op {
        Op::Local(place) => Context::operator(place, env).is_some(),
        _ => matches!(node.op, Op::Lambda(..)),
    }
}
