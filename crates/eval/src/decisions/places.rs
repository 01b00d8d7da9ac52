//! Reading a state through probes, so that a record depends on `f[i].x` or on `m \in S`, and not on all of `f` or `S`.
//!
//! Whatever is not read in one of these ways is read as a whole variable, which is always right.

use base::Result;
use value::{CowValue, Value};

use super::derive::Draft;
use super::probes::{ProbeId, Query};
use crate::binders::Members;
use crate::context::{Context, Side};
use crate::env::Env;
use crate::node::{Builtin, Node, Op, Quantified};
use crate::partial::PartialState;

impl Context<'_> {
    #[inline(always)]
    pub fn is_recording(&self) -> bool {
        matches!(self.now, Side::Recorded(_))
    }

    /// Whether this is being recorded, and names a part of the state.
    #[inline(always)]
    pub fn is_recorded_place(&self, node: &Node, env: &Env) -> bool {
        self.is_recording() && is_place(node, env)
    }

    #[cold]
    pub fn observed_place(&self, node: &Node, env: &Env) -> Result<CowValue<'static>> {
        self.observe(self.place(node, env)?).map(CowValue::from)
    }

    /// Of `v'[i].x`, which depends on no more of `v` than its assignment leaves there. Nothing for any other path.
    #[cold]
    pub fn observed_next_place(&self, mut node: &Node, env: &Env) -> Result<Option<Value>> {
        let mut keys = Vec::new();
        while let Op::Index(parts) = &node.op {
            keys.push(&parts[1]);
            node = &parts[0];
        }
        let (Op::Primed(variable), Side::Open(target)) = (&node.op, self.next) else { return Ok(None) };
        let Some(mut value) = target.get(*variable).map(CowValue::into_value) else { return Ok(None) };
        self.note_tentative_read();
        let assigned = target.own_value(*variable).map(|_| self.draft_in_force(*variable)).transpose()?;
        let (mut draft, mut place) = (assigned.as_ref().unwrap_or(&Draft::Keep), *variable as ProbeId);
        for key in keys.into_iter().rev() {
            let key = self.value(key, env)?.shared();
            value = value.applied_to(&key).cloned().ok_or_else(|| self.abandon_record())?;
            draft = match draft {
                Draft::Replace(_) | Draft::Operation(..) => continue,
                Draft::Keep => draft,
                Draft::Parts(parts) => {
                    parts.iter().find(|(known, _)| *known == key).map_or(&Draft::Keep, |(_, part)| part)
                }
            };
            place = self.probe(place, Query::At(key));
        }
        if !matches!(draft, Draft::Replace(_)) {
            self.observe(place)?;
        }
        Ok(Some(value))
    }

    /// The value of a variable that has been assigned, and its old one. Whether they are equal depends on the edited places alone.
    #[cold]
    pub fn observed_change(&self, variable: usize, target: &PartialState) -> Result<Option<[Value; 2]>> {
        fn observe_edited(context: &Context, draft: &Draft, place: ProbeId) -> Result<()> {
            match draft {
                Draft::Keep => Ok(()),
                Draft::Parts(parts) => parts.iter().try_for_each(|(key, part)| {
                    observe_edited(context, part, context.probe(place, Query::At(key.clone())))
                }),
                Draft::Replace(_) | Draft::Operation(..) => context.observe(place).map(drop),
            }
        }
        let Some(new) = target.get(variable).map(CowValue::into_value) else { return Ok(None) };
        self.note_tentative_read();
        if target.own_value(variable).is_some() {
            observe_edited(self, &self.draft_in_force(variable)?, variable as ProbeId)?;
        }
        Ok(Some([self.whole_state()[variable].clone(), new]))
    }

    #[cold]
    pub fn observed_domain(&self, function: &Node, env: &Env) -> Result<CowValue<'static>> {
        self.observe(self.inner_place(function, env, Query::Domain)?).map(CowValue::from)
    }

    #[cold]
    pub fn observed_membership(&self, set: &Node, env: &Env, member: &Value) -> Result<bool> {
        let query = Query::Has(member.clone().shared());
        Ok(self.observe(self.inner_place(set, env, query)?)?.is(&Value::TRUE))
    }

    /// Of a comparison with a constant collection, such as `queue = <<>>`. Nothing for any other.
    #[cold]
    pub fn observed_equality(&self, [left, right]: &[Node; 2], env: &Env) -> Result<Option<bool>> {
        if !matches!(right.op, Op::Literal(_) | Op::Constant(_)) || !is_place(left, env) {
            return Ok(None);
        }
        let constant = self.value(right, env)?;
        if constant.is_scalar() {
            return Ok(None);
        }
        Ok(Some(self.observe(self.inner_place(left, env, Query::Equals(constant))?)?.is(&Value::TRUE)))
    }

    /// The members that a loop with one binder runs through. It may have those that its tag rules out.
    #[inline]
    pub fn tagged_members<'e>(&'e self, over: &'e Quantified, env: &'e Env<'e>) -> Result<Members<'e>> {
        let set = &over.binders[0].set;
        match &over.tag {
            Some(tag) if self.is_recorded_place(set, env) => {
                Ok(Members::Listed(self.observe(self.inner_place(set, env, Query::Tagged(tag.clone()))?)?.into()))
            }
            _ => self.members(set, env),
        }
    }

    /// The probe for a node that [`is_place`]. Only its keys are evaluated.
    pub(super) fn place(&self, node: &Node, env: &Env) -> Result<ProbeId> {
        self.check_stack(node)?;
        self.count_recorded_step()?;
        match (&node.op, &node.inlined) {
            (Op::Variable(variable), _) => Ok(*variable as ProbeId),
            (Op::Probe(probe), _) => Ok(*probe),
            (Op::Index(parts), _) => {
                let key = self.value(&parts[1], env)?.shared();
                self.inner_place(&parts[0], env, Query::At(key))
            }
            (Op::Domain(function), _) => self.inner_place(function, env, Query::Domain),
            (Op::Native(builtin, arguments), _) => {
                self.inner_place(&arguments[0], env, query_of(builtin).ok_or_else(|| self.abandon_record())?)
            }
            (_, Some(body)) => self.place(body, env),
            _ => self.enter_by_name(node, env, |inner, env| self.place(inner, env)),
        }
    }

    fn inner_place(&self, whole: &Node, env: &Env, query: Query) -> Result<ProbeId> {
        let whole = self.place(whole, env)?;
        Ok(self.probe(whole, query))
    }

    pub(super) fn probe(&self, whole: ProbeId, query: Query) -> ProbeId {
        self.thread.recorder.borrow_mut().probes.id(whole, query)
    }
}

/// Whether this is a variable or a part of one, under whatever names.
pub fn is_place<'e>(mut node: &'e Node, mut env: &'e Env<'e>) -> bool {
    loop {
        (node, env) = match (&node.op, &node.inlined, node.thunk(env)) {
            (Op::Variable(_) | Op::Probe(_), ..) => return true,
            (Op::Index(parts), ..) => (&parts[0], env),
            (Op::Domain(function), ..) => (&**function, env),
            (Op::Native(builtin, arguments), ..) if arguments.len() == 1 && query_of(builtin).is_some() => {
                (&arguments[0], env)
            }
            (Op::Call(procedure, arguments), ..) if arguments.is_empty() && !node.facts.unsettled => {
                return is_place(procedure.body(), &Env { slots: &[], parent: None });
            }
            (_, Some(body), _) => (&**body, env),
            (_, _, Some((thunk, scope))) if !thunk.node.facts.unsettled => (thunk.node, scope),
            _ => return false,
        };
    }
}

fn query_of(builtin: &Builtin) -> Option<Query> {
    match &*builtin.name {
        "Head" => Some(Query::Head),
        "Len" => Some(Query::Length),
        _ => None,
    }
}
