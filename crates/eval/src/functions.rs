//! Building, applying and changing functions.

use std::sync::Arc;

use base::Result;
use smallvec::SmallVec;
use tla::Level;
use value::{CowValue, Form, Function, Kind, Value, ValueBuilder};

use super::context::{Context, shown};
use super::env::{Env, Slot, Thunk};
use super::node::{Binder, Node, Op, Quantified, Shape, Update};
use super::unbuilt::{self, inapplicable};

/// The points that one evaluator remembers of constant functions, and of the functions of one state.
const POINTS_KEPT: usize = 1 << 18;
/// The table of a state's points grows by at least this much, since each state starts with an empty one.
const STATE_POINTS_AT_ONCE: usize = 32;

impl Context<'_> {
    #[inline(never)]
    pub fn function(&self, over: &Quantified, node: &Node, env: &Env) -> Result<CowValue<'static>> {
        let domain = self.constructor_domain(&over.binders, env)?;
        let keys = domain.as_set().ok_or_else(|| match domain.set_size() {
            Some(_) => self.unlistable(&domain).at(&node.span),
            None => unbuilt::error(format!("cannot build a function on {}", shown(&domain)), node),
        })?;
        self.count_work(keys.len() + 1);
        let mut function = ValueBuilder::function(&domain);
        for (slot, key) in function.values().iter_mut().zip(keys) {
            self.poll()?;
            *slot = self.at_key(over, key, env)?;
        }
        Ok(function.finish().into())
    }

    pub fn constructor_domain<'e>(&'e self, binders: &'e [Binder], env: &'e Env<'e>) -> Result<CowValue<'e>> {
        if let [binder] = binders {
            return self.any_set(&binder.set, env);
        }
        let sets = binders.iter().map(|binder| Ok(self.any_set(&binder.set, env)?.into_value()));
        Ok(Value::set_of(Form::Product, &sets.collect::<Result<Vec<_>>>()?, self.model.limits().max_set_size).into())
    }

    #[inline]
    fn at_key(&self, over: &Quantified, key: &Value, env: &Env) -> Result<Value> {
        match &*over.binders {
            [binder] => Self::bind(binder, key, env, |inner| self.value(&over.body, inner)),
            binders => self.at_parts(binders, key.as_tuple().unwrap_or_default(), &over.body, env),
        }
    }

    fn at_parts(&self, binders: &[Binder], parts: &[Value], body: &Node, env: &Env) -> Result<Value> {
        let Some((binder, later)) = binders.split_first() else { return self.value(body, env) };
        Self::bind(binder, &parts[0], env, |inner| self.at_parts(later, &parts[1..], body, inner))
    }

    #[inline(always)]
    pub fn index<'e>(&'e self, operands: &'e [Node; 2], node: &Node, env: &'e Env<'e>) -> Result<CowValue<'e>> {
        self.applied(operands, node, env, true)
    }

    /// Of `f[i][j][k]`, only the whole is applied unbuilt, since `f[i][j]` alone would have to be built.
    #[inline(never)]
    fn applied<'e>(
        &'e self,
        [function, key]: &'e [Node; 2],
        node: &Node,
        env: &'e Env<'e>,
        is_whole: bool,
    ) -> Result<CowValue<'e>> {
        if self.is_recorded_place(node, env) {
            return self.observed_place(node, env);
        }
        if self.is_recording()
            && let Some(value) = self.observed_next_place(node, env)?
        {
            return Ok(value.into());
        }
        if function.may_be_constructor() && self.is_unbuilt(function, env) {
            return self.point(function, env, &*self.eval(key, env)?, node).map(CowValue::from);
        }
        let built = match &function.op {
            Op::Index(inner) => self.applied(inner, function, env, false),
            _ => self.eval(function, env),
        };
        let function = match built {
            Err(error) if is_whole => return self.index_unbuilt(function, key, node, env, error).map(CowValue::from),
            built => built?,
        };
        let key = self.eval(key, env)?;
        function.part(|function| function.applied_to(&key)).ok_or_else(|| inapplicable(&function, &key, node))
    }

    #[inline]
    fn is_unbuilt<'e>(&self, mut function: &'e Node, mut env: &'e Env<'e>) -> bool {
        while let Some((thunk, scope)) = function.thunk(env) {
            if self.cached(thunk).is_some() {
                return false;
            }
            (function, env) = (thunk.node, scope);
        }
        function.facts.shape == Shape::Function
            && !matches!(&function.op, Op::Constant(constant) if constant.value.get().is_some())
    }

    /// Applies a constructor at one key, as TLC does. That is what lets a function be recursive or infinite.
    #[inline(never)]
    fn point(&self, function: &Node, env: &Env, key: &Value, node: &Node) -> Result<Value> {
        if !self.is_unbuilt(function, env) {
            let function = self.eval(function, env)?;
            return function.applied_to(key).cloned().ok_or_else(|| inapplicable(&function, key, node));
        }
        match (&function.op, function.thunk(env)) {
            (Op::Function(over), _) => {
                self.check_key(&over.binders, key, node, env)?;
                self.deeper(node, 1, || self.at_key(over, key, env))
            }
            (Op::Constant(constant), _) => {
                let place = (Arc::as_ptr(constant).addr(), key.clone());
                if let Some(known) = self.thread.points.borrow().get(&place) {
                    return Ok(known.1.clone());
                }
                let value = self.point(&constant.node, env, key, node)?;
                let mut points = self.thread.points.borrow_mut();
                if points.len() >= POINTS_KEPT {
                    points.clear();
                }
                points.insert(place, (Arc::clone(constant), value.clone()));
                Ok(value)
            }
            (Op::Call(procedure, _), _) if self.is_fixed_by_state(function) => {
                let place = (Arc::as_ptr(procedure).addr(), key.clone());
                let points = self.points.get_or_init(Box::default);
                if let Some(known) = points.borrow().get(&place) {
                    return Ok(known.clone());
                }
                let value = self.unfolded_point(function, env, key, node)?;
                let mut points = points.borrow_mut();
                if points.len() < POINTS_KEPT {
                    points.reserve(STATE_POINTS_AT_ONCE);
                    points.insert(place, value.clone());
                }
                Ok(value)
            }
            (_, Some((thunk, scope)))
                if matches!(thunk.node.op, Op::Local(_)) || self.is_fixed_by_state(thunk.node) =>
            {
                self.check_stack(node).and_then(|()| self.point(thunk.node, scope, key, node))
            }
            (_, Some((thunk, scope))) => self.remembered_point(thunk, scope, key, node),
            _ => self.unfolded_point(function, env, key, node),
        }
    }

    /// Whether this names a definition that has one value in the current state.
    fn is_fixed_by_state(&self, function: &Node) -> bool {
        matches!(&function.op, Op::Call(_, arguments) if arguments.is_empty())
            && function.facts.level == Level::State
            && !function.facts.has_effects()
            && !self.state.is_empty()
    }

    #[inline(never)]
    fn unfolded_point(&self, function: &Node, env: &Env, key: &Value, node: &Node) -> Result<Value> {
        self.unfold(function, env, |function, env| self.point(function, env, key, node))
    }

    fn remembered_point(&self, thunk: &Thunk, scope: &Env, key: &Value, node: &Node) -> Result<Value> {
        let points = thunk.points.get_or_init(Box::default);
        if let Some(known) = points.borrow().get(key).filter(|_| self.owns(thunk)) {
            let circular =
                || unbuilt::error(format!("the value at {} is defined in terms of itself", shown(key)), node);
            return known.clone().ok_or_else(circular);
        }
        // In `f[i \in S] == [j \in T |-> … f[i][j - 1] …]`, building `f[i]` needs a point of `f[i]`.
        let is_nested = matches!(&thunk.node.op, Op::Function(over) if over.body.facts.shape == Shape::Function);
        let is_marked = is_nested && self.owns(thunk) && points.borrow_mut().insert(key.clone(), None).is_none();
        let computed = self.lasting(thunk, || self.point(thunk.node, scope, key, node));
        match &computed {
            Ok((value, true)) => drop(points.borrow_mut().insert(key.clone(), Some(value.clone()))),
            _ if is_marked => drop(points.borrow_mut().remove(key)),
            _ => {}
        }
        computed.map(|(value, _)| value)
    }

    pub fn check_key(&self, binders: &[Binder], key: &Value, node: &Node, env: &Env) -> Result<()> {
        if self.is_key(binders, key, env)? {
            return Ok(());
        }
        let error = node.error(format!("{} is not in the domain of the function", shown(key)));
        Err(error.label(&binders[0].set.span, "its domain"))
    }

    fn is_key(&self, binders: &[Binder], key: &Value, env: &Env) -> Result<bool> {
        let parts = if binders.len() == 1 { std::slice::from_ref(key) } else { key.as_tuple().unwrap_or_default() };
        for (binder, part) in binders.iter().zip(parts) {
            if !self.contains(&binder.set, env, part)? {
                return Ok(false);
            }
        }
        Ok(parts.len() == binders.len())
    }

    #[inline(never)]
    pub fn domain<'e>(&'e self, function: &'e Node, env: &'e Env<'e>) -> Result<CowValue<'e>> {
        match &function.op {
            Op::Function(over) => self.constructor_domain(&over.binders, env),
            _ if self.is_recorded_place(function, env) => self.observed_domain(function, env),
            _ if self.is_unbuilt(function, env) => {
                self.unfold(function, env, |function, env| Ok(self.domain(function, env)?.into_value().into()))
            }
            _ => match self.eval(function, env) {
                Ok(value) => Self::domain_of(&value, function),
                Err(error) => self.domain_unbuilt(function, env, error).map(CowValue::from),
            },
        }
    }

    pub fn domain_of<'e>(function: &CowValue<'e>, node: &Node) -> Result<CowValue<'e>> {
        let listed = function.part(|function| function.as_function()?.listed_domain());
        let domain = listed.or_else(|| function.as_function().map(|tuple| Function::domain(tuple).into()));
        domain.ok_or_else(|| node.expected("a function", function))
    }

    #[inline(never)]
    pub fn except<'e>(&'e self, base: &'e Node, updates: &'e [Update], env: &'e Env<'e>) -> Result<CowValue<'e>> {
        let mut function = self.eval(base, env)?;
        for update in updates {
            function = self.updated(function, &update.path, &update.value, env)?;
        }
        Ok(function)
    }

    #[inline(always)]
    pub fn updated<'e>(&self, function: CowValue<'e>, path: &[Node], value: &Node, env: &Env) -> Result<CowValue<'e>> {
        let mut positions = SmallVec::<[usize; 4]>::new();
        let mut old: &Value = &function;
        for node in path {
            let inner = old.as_function().ok_or_else(|| node.expected("a function for EXCEPT to change", old))?;
            let key = self.eval(node, env)?;
            let Some(position) = inner.position(&key) else {
                // Outside the domain nothing changes, but the key must be comparable with it.
                if let Some(domain) = inner.listed_domain().filter(|_| key.kind() == Kind::Model) {
                    self.model.contains(domain, &key).map_err(|error| error.at(&node.span))?;
                }
                return Ok(function);
            };
            positions.push(position);
            old = &inner.values()[position];
        }
        let new = self.value(value, &env.inner(&[Slot::Value(old)]))?;
        if new.is(old) {
            return Ok(function);
        }
        self.count_work(3 * positions.len());
        Ok(replaced(function, &positions, new).into())
    }
}

impl Node {
    #[inline(always)]
    pub fn may_be_constructor(&self) -> bool {
        matches!(self.facts.shape, Shape::Function | Shape::Parameter)
    }
}

fn replaced(function: CowValue, positions: &[usize], new: Value) -> Value {
    let Some((&position, deeper)) = positions.split_first() else { return new };
    let mut builder = ValueBuilder::edit(function);
    let slot = &mut builder.values()[position];
    *slot = replaced(std::mem::replace(slot, Value::FALSE).into(), deeper, new);
    builder.finish()
}
