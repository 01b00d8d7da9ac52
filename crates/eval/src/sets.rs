//! Building sets.

use std::cmp::Ordering;

use base::Result;
use smallvec::SmallVec;
use value::{CowValue, Form, Kind, Value};

use super::binders::Members;
use super::context::Context;
use super::env::Env;
use super::node::{Node, Op, Quantified, Shape};

pub type Values = SmallVec<[Value; 16]>;

impl Context<'_> {
    /// Listed or not.
    #[inline]
    pub fn any_set<'e>(&'e self, node: &'e Node, env: &'e Env<'e>) -> Result<CowValue<'e>> {
        let set = self.eval(node, env)?;
        if matches!(set.kind(), Kind::Set | Kind::Symbolic) { Ok(set) } else { Err(node.expected("a set", &set)) }
    }

    #[inline]
    pub fn listed<'e>(&'e self, node: &'e Node, env: &'e Env<'e>) -> Result<CowValue<'e>> {
        let set = self.eval(node, env)?;
        if set.kind() == Kind::Set { Ok(set) } else { Err(self.unlistable(&set).at(&node.span)) }
    }

    fn gathered(&self, members: &mut [Value], node: &Node) -> Result<CowValue<'static>> {
        self.count_work(members.len() + 1);
        self.model.make_set(members).map(CowValue::from).map_err(|error| error.at(&node.span))
    }

    #[inline(never)]
    pub fn set(&self, members: &[Node], node: &Node, env: &Env) -> Result<CowValue<'static>> {
        if let [member] = members {
            return Ok(Value::sorted_set([self.value(member, env)?].into_iter()).into());
        }
        let mut values = Values::new();
        for member in members {
            values.push(self.value(member, env)?);
        }
        self.gathered(&mut values, node)
    }

    /// Listed if it has at most `max_size` members.
    #[inline(never)]
    pub fn rule(&self, form: Form, operands: &[Node], env: &Env, max_size: usize) -> Result<CowValue<'static>> {
        let mut values = SmallVec::<[Value; 4]>::new();
        for operand in operands {
            values.push(match form {
                Form::Interval => Value::int(self.int(operand, env)?),
                _ => self.any_set(operand, env)?.into_value(),
            });
        }
        let set = Value::set_of(form, &values, max_size);
        self.count_work(set.as_set().map_or(0, <[Value]>::len));
        Ok(set.into())
    }

    #[inline(never)]
    pub fn filter<'e>(&'e self, over: &'e Quantified, env: &'e Env<'e>) -> Result<CowValue<'e>> {
        let binder = &over.binders[0];
        let members = self.tagged_members(over, env)?;
        self.count_work(members.size() as usize + 1);
        let mut kept = Values::new();
        members.any(self, |member| {
            if !over.passes_over(member) && Self::bind(binder, member, env, |inner| self.truth(&over.body, inner))? {
                kept.push(member.clone());
                self.model.check_size(kept.len() as u64).map_err(|error| error.at(&binder.set.span))?;
            }
            Ok(false)
        })?;
        match members {
            Members::Listed(all) if all.set_size() == Some(kept.len() as u64) => Ok(all),
            Members::Counted(..) => self.gathered(&mut kept, &binder.set),
            _ => Ok(Value::sorted_set(kept.drain(..)).into()),
        }
    }

    #[inline(never)]
    pub fn map(&self, over: &Quantified, node: &Node, env: &Env) -> Result<CowValue<'static>> {
        let mut images = Values::new();
        self.any_case(&over.binders, env, |inner| {
            images.push(self.value(&over.body, inner)?);
            self.make_room(&mut images, node).map(|()| false)
        })?;
        self.gathered(&mut images, node)
    }

    /// Drops duplicates once they could hide that the limit is passed.
    #[inline]
    fn make_room(&self, members: &mut Values, node: &Node) -> Result<()> {
        if members.len() / 2 > self.model.limits().max_set_size {
            *members = self.gathered(members, node)?.as_set().unwrap_or_default().iter().cloned().collect();
        }
        Ok(())
    }

    #[inline(never)]
    pub fn union(&self, sets: &Node, node: &Node, env: &Env) -> Result<CowValue<'static>> {
        let (mut members, mut unlisted) = (Values::new(), Vec::new());
        self.members(sets, env)?.any(self, |set| {
            match set.kind() {
                Kind::Set => members.extend(set.as_set().unwrap_or_default().iter().cloned()),
                Kind::Symbolic => unlisted.push(set.clone()),
                _ => return Err(sets.expected("only sets as members", set)),
            }
            self.make_room(&mut members, node).map(|()| false)
        })?;
        let listed = self.gathered(&mut members, node)?.into_value();
        Ok(unlisted.into_iter().fold(listed, |all, set| Value::set_of(Form::Cup, &[all, set], 0)).into())
    }

    #[inline(never)]
    pub fn cup<'e>(&'e self, [left, right]: &'e [Node; 2], node: &Node, env: &'e Env<'e>) -> Result<CowValue<'e>> {
        let left = self.any_set(left, env)?;
        if let (Some(new), Kind::Set) = (right.only_member(), left.kind()) {
            return self.with_member(left, &*self.eval(new, env)?, node);
        }
        let right = self.any_set(right, env)?;
        let (mut first, mut second) = match (left.as_set(), right.as_set()) {
            (_, Some([])) => return Ok(left),
            (Some([]), _) => return Ok(right),
            (Some(first), Some(second)) => (first, second),
            _ => return Ok(Value::set_of(Form::Cup, &[left.into_value(), right.into_value()], 0).into()),
        };
        let (size, place) = (first.len(), |error: base::Error| error.at(&node.span));
        self.count_work(2 + size / 2);
        if let [new] = second {
            return self.with_member(left, new, node);
        }
        let mut merged = SmallVec::<[&Value; 32]>::new();
        while let ([a, ..], [b, ..]) = (first, second) {
            let order = self.model.compare(a, b).map_err(place)?;
            merged.push(if order == Ordering::Greater { b } else { a });
            first = &first[usize::from(order.is_le())..];
            second = &second[usize::from(order.is_ge())..];
        }
        merged.extend(first.iter().chain(second));
        self.model.check_size(merged.len() as u64).map_err(place)?;
        let grown = (merged.len() > size).then(|| Value::sorted_set(merged.iter().copied().cloned()));
        drop(merged);
        Ok(grown.map_or(left, CowValue::from))
    }

    fn with_member<'e>(&self, set: CowValue<'e>, new: &Value, node: &Node) -> Result<CowValue<'e>> {
        let (members, place) = (set.as_set().unwrap_or_default(), |error: base::Error| error.at(&node.span));
        self.count_work(2 + members.len() / 2);
        if members.len() <= 64 && members.iter().any(|member| member.is(new)) {
            return Ok(set);
        }
        let Err(at) = self.model.search(members, new).map_err(place)? else { return Ok(set) };
        self.model.check_size(members.len() as u64 + 1).map_err(place)?;
        let member = |to: usize| if to == at { new.clone() } else { members[to - usize::from(to > at)].clone() };
        Ok(Value::sorted_set((0..members.len() + 1).map(member)).into())
    }

    /// The members of the first set that are in the second, or that are not.
    #[inline(never)]
    pub fn restrict<'e>(
        &'e self,
        [left, right]: &'e [Node; 2],
        inside: bool,
        env: &'e Env<'e>,
    ) -> Result<CowValue<'e>> {
        let swap = inside && left.facts.shape == Shape::Rule && right.facts.shape != Shape::Rule;
        let (left, right) = if swap { (right, left) } else { (left, right) };
        let base = self.any_set(left, env)?;
        let Some(members) = base.as_set() else { return self.restrict_unlisted(base, right, inside, env) };
        if let Some(unwanted) = right.only_member().filter(|_| !inside) {
            self.count_work(2 + members.len() / 2);
            let unwanted = self.eval(unwanted, env)?;
            // A recursion over a set mostly takes out the member that `CHOOSE` gave.
            let found = match members.first() {
                Some(first) if *first == *unwanted => Ok(0),
                _ => self.model.search(members, &unwanted).map_err(|error| error.at(&right.span))?,
            };
            let Ok(at) = found else { return Ok(base) };
            return Ok(
                Value::sorted_set((0..members.len() - 1).map(|to| members[to + usize::from(to >= at)].clone())).into()
            );
        }
        let other = if right.facts.shape == Shape::Rule { None } else { Some(self.any_set(right, env)?) };
        self.count_work(members.len());
        let mut kept = SmallVec::<[&Value; 32]>::new();
        for member in members {
            let found = match &other {
                Some(other) => self.model.contains(other, member).map_err(|error| error.at(&right.span))?,
                None => self.contains(right, env, member)?,
            };
            if found == inside {
                kept.push(member);
            }
        }
        let shrunk = (kept.len() < members.len()).then(|| Value::sorted_set(kept.iter().copied().cloned()));
        drop(kept);
        Ok(shrunk.map_or(base, CowValue::from))
    }

    #[cold]
    fn restrict_unlisted(&self, base: CowValue, right: &Node, inside: bool, env: &Env) -> Result<CowValue<'static>> {
        let other = self.any_set(right, env)?.into_value();
        let Some(members) = other.as_set().filter(|_| inside) else {
            let form = if inside { Form::Cap } else { Form::Minus };
            return Ok(Value::set_of(form, &[base.into_value(), other], 0).into());
        };
        let mut kept = Vec::new();
        for member in members {
            if self.model.contains(&base, member).map_err(|error| error.at(&right.span))? {
                kept.push(member.clone());
            }
        }
        Ok(Value::sorted_set(kept.into_iter()).into())
    }
}

impl Node {
    /// The `e` of `{e}`.
    #[inline]
    pub fn only_member(&self) -> Option<&Node> {
        let Op::Set(members) = &self.op else { return None };
        if let [member] = &**members { Some(member) } else { None }
    }
}
