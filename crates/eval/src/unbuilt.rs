//! Applying a function that cannot be built, because its domain is infinite or it is defined by its own points.
//!
//! Evaluation first tries to build. Where that fails for such a reason, the keys are carried down through the
//! function's expression to the one part that they select.

use base::{Error, Result};
use value::Value;

use super::context::{Context, shown};
use super::env::{Env, Slot};
use super::node::{Binder, Facts, Node, Op, Update};

const HINT: &str = "such a function can be applied, but not compared, printed or kept in a variable";
/// Each enclosing application tries again, so in a recursion the attempts would double at every level.
const MOST_FAILURES: u32 = 1000;

#[cold]
pub fn error(message: String, node: &Node) -> Error {
    Error::unsupported(message).at(&node.span).help(HINT)
}

impl Context<'_> {
    /// `function[key]`, after `function` failed with `error`.
    #[cold]
    pub fn index_unbuilt(&self, function: &Node, key: &Node, node: &Node, env: &Env, error: Error) -> Result<Value> {
        let failures = &self.thread.failed_applications;
        if error.hint() != Some(HINT) || failures.get() > MOST_FAILURES {
            return Err(error);
        }
        let value = self.at_keys(function, env, &[self.value(key, env)?], node);
        failures.set(if value.is_ok() { 0 } else { failures.get() + 1 });
        value
    }

    /// `DOMAIN function`, after `function` failed with `error`.
    #[cold]
    pub fn domain_unbuilt(&self, function: &Node, env: &Env, error: Error) -> Result<Value> {
        match &function.op {
            _ if error.hint() != Some(HINT) => Err(error),
            Op::Function(over) => Ok(self.constructor_domain(&over.binders, env)?.into_value()),
            Op::Except(base, _) => Ok(self.domain(base, env)?.into_value()),
            _ if function.unfolds(env) => {
                self.unfold(function, env, |inner, env| self.domain_unbuilt(inner, env, error))
            }
            _ => Err(error),
        }
    }

    /// `function[keys[0]][keys[1]]…`
    fn at_keys(&self, function: &Node, env: &Env, keys: &[Value], node: &Node) -> Result<Value> {
        let Some((key, later)) = keys.split_first() else { return self.value(function, env) };
        let part = match &function.op {
            Op::Function(over) => {
                self.check_key(&over.binders, key, node, env)?;
                let parts = if over.binders.len() == 1 { &keys[..1] } else { key.as_tuple().unwrap_or_default() };
                let body = |inner: &Env| self.at_keys(&over.body, inner, later, node);
                return self.deeper(node, 1, || bind_all(&over.binders, parts, env, &body));
            }
            Op::Index(operands) => {
                return self.at_keys(&operands[0], env, &[&[self.value(&operands[1], env)?], keys].concat(), node);
            }
            Op::Except(base, updates) => return self.updated_at_keys(base, updates, env, keys, node),
            Op::Native(builtin, sides) if &*builtin.name == "@@" && sides.len() == 2 => {
                let is_left = self.model.contains(&*self.domain(&sides[0], env)?, key)?;
                return self.at_keys(&sides[usize::from(!is_left)], env, keys, node);
            }
            _ if function.unfolds(env) => {
                return self.unfold(function, env, |inner, env| self.at_keys(inner, env, keys, node));
            }
            Op::Record(names, fields) => {
                let position = names.as_set().and_then(|names| names.iter().position(|name| name.is(key)));
                fields.iter().find(|(at, _)| Some(*at) == position).map(|(_, field)| field)
            }
            Op::Tuple(items) => key.as_int().and_then(|at| items.get((at as usize).wrapping_sub(1))),
            _ => None,
        };
        match part {
            Some(part) => self.at_keys(part, env, later, node),
            None => keys.iter().try_fold(self.value(function, env)?, |function, key| {
                function.applied_to(key).cloned().ok_or_else(|| inapplicable(&function, key, node))
            }),
        }
    }

    fn updated_at_keys(
        &self,
        base: &Node,
        updates: &[Update],
        env: &Env,
        keys: &[Value],
        node: &Node,
    ) -> Result<Value> {
        let Some((last, earlier)) = updates.split_last() else { return self.at_keys(base, env, keys, node) };
        let before = |keys| self.updated_at_keys(base, earlier, env, keys, node);
        for (step, key) in last.path.iter().zip(keys) {
            if *self.eval(step, env)? != *key {
                return before(keys);
            }
        }
        match keys.split_at_checked(last.path.len()) {
            Some((path, later)) => match before(path) {
                Ok(old) => self.at_keys(&last.value, &env.inner(&[Slot::Value(&old)]), later, node),
                // An old value that cannot be built matters only if `@` is read.
                Err(error) if error.hint() == Some(HINT) => {
                    let old = Node::new(Op::Fail(error), Facts::CONSTANT, node.span.clone());
                    self.at_keys(&last.value, &env.inner(&[self.thunk(&old, None)]), later, node)
                }
                Err(error) => Err(error),
            },
            None => Ok(self.updated(before(keys)?.into(), &last.path[keys.len()..], &last.value, env)?.into_value()),
        }
    }
}

fn bind_all(binders: &[Binder], parts: &[Value], env: &Env, then: &dyn Fn(&Env) -> Result<Value>) -> Result<Value> {
    let Some((binder, later)) = binders.split_first() else { return then(env) };
    Context::bind(binder, &parts[0], env, |inner| bind_all(later, &parts[1..], inner, then))
}

#[cold]
pub fn inapplicable(function: &Value, key: &Value, node: &Node) -> Error {
    let (whole, part) = (shown(function), shown(key));
    node.error(match function.as_function() {
        None => format!("{whole} is not a function, so it cannot be applied to {part}"),
        Some(record) if record.is_record() && key.as_str().is_some() => format!("{whole} has no field {part}"),
        Some(_) => format!("{part} is not in the domain of {whole}"),
    })
}
