//! The values that show why a formula came out as it did. One that cannot be evaluated is left out.

use base::Result;
use value::{Form, Value};

use crate::context::Context;
use crate::env::{Env, Slot};
use crate::node::{Binder, Node, Op, Place, Shape};

const MOST_VALUES: usize = 8;
const MOST_VISITS: usize = 200;

pub struct Evidence<'a> {
    context: &'a Context<'a>,
    pub values: Vec<(String, Value)>,
    visits: usize,
}

impl<'a> Evidence<'a> {
    pub fn new(context: &'a Context<'a>) -> Self {
        Self { context, values: Vec::new(), visits: 0 }
    }

    /// For a formula that has this truth value.
    pub fn of(mut self, node: &Node, env: &Env, truth: bool) -> Self {
        self.formula(node, env, truth).ok();
        self
    }

    pub fn arguments(mut self, call: &Node, env: &Env) -> Self {
        self.add_arguments(call, env);
        self
    }

    /// `inner` is the frame of the last binder.
    pub fn bindings(mut self, binders: &[Binder], inner: &Env) -> Self {
        self.add_bindings(binders, inner);
        self
    }

    fn add(&mut self, name: String, value: Value) {
        let says_nothing = name.len() < 200 && value.abridged(200) == name;
        if !says_nothing && self.values.len() < MOST_VALUES && self.values.iter().all(|(known, _)| *known != name) {
            self.values.push((name, value));
        }
    }

    fn add_bindings(&mut self, binders: &[Binder], inner: &Env) {
        for (binder, up) in binders.iter().zip((0..binders.len() as u32).rev()) {
            if let (Slot::Value(value), _) = inner.find(Place { up, index: 0 }) {
                self.add(binder.name.to_string(), Value::clone(value));
            }
        }
    }

    fn add_arguments(&mut self, call: &Node, env: &Env) {
        let (parameters, arguments) = match &call.op {
            Op::Call(procedure, arguments) => (&procedure.parameters, arguments),
            Op::CallLocal(place, arguments) => match Context::operator(*place, env) {
                Some((Node { op: Op::Lambda(parameters, _), .. }, _)) => (parameters, arguments),
                _ => return,
            },
            _ => return,
        };
        for (parameter, argument) in parameters.iter().zip(arguments).filter(|(_, argument)| is_small(argument)) {
            if let Ok(value) = self.context.value(argument, env) {
                self.add(parameter.name.to_string(), value);
            }
        }
    }

    fn formula(&mut self, node: &Node, env: &Env, truth: bool) -> Result<()> {
        let cx = self.context;
        self.visits += 1;
        match &node.op {
            _ if self.visits > MOST_VISITS => {}
            Op::Not(inner) => self.formula(inner, env, !truth)?,
            Op::And(parts) | Op::Or(parts) => {
                let all_count = matches!(node.op, Op::And(_)) == truth;
                for part in parts {
                    if all_count || cx.truth(part, env)? == truth {
                        self.formula(part, env, truth)?;
                        if !all_count {
                            break;
                        }
                    }
                }
            }
            Op::Implies(sides) | Op::Equivalent(sides) => {
                sides.iter().try_for_each(|side| self.formula(side, env, cx.truth(side, env)?))?;
            }
            Op::Exists(over) | Op::Forall(over) if matches!(node.op, Op::Exists(_)) == truth => {
                cx.any_case(&over.binders, env, |inner| {
                    let decides = cx.truth(&over.body, inner)? == truth;
                    if decides {
                        self.add_bindings(&over.binders, inner);
                        self.formula(&over.body, inner, truth)?;
                    }
                    Ok(decides)
                })?;
            }
            Op::Exists(over) | Op::Forall(over) => {
                over.binders.iter().for_each(|binder| self.operand(&binder.set, env))
            }
            Op::In(sides) | Op::Subset(sides) if !truth => {
                let (value, name) = (cx.value(&sides[0], env), written(&sides[0]));
                sides.iter().for_each(|side| self.operand(side, env));
                match node.op {
                    Op::In(_) => self.misfit(&value?, &name, &sides[1], env)?,
                    _ => self.stray(&value?, &name, &sides[1], env)?,
                }
            }
            Op::Equal(sides) | Op::In(sides) | Op::Subset(sides) | Op::Compare(_, sides) => {
                sides.iter().for_each(|side| self.operand(side, env));
            }
            Op::Native(_, arguments) => arguments.iter().for_each(|argument| self.operand(argument, env)),
            Op::Kept(variables) => {
                for &variable in variables {
                    let (before, name) = (cx.read(cx.now, variable, node)?, &cx.model.variables()[variable]);
                    if let Some(after) = cx.read(cx.next, variable, node).ok().filter(|after| **after != *before) {
                        self.add(name.to_string(), before.into_value());
                        self.add(format!("{name}'"), after.into_value());
                    }
                }
            }
            Op::Unchanged(inner) => {
                self.operand(inner, env);
                self.add(format!("({})'", written(inner)), cx.primed(inner, env)?.into_value());
            }
            Op::Literal(_) | Op::Enabled(_) | Op::Compose(_) => {}
            _ if node.unfolds(env) => {
                self.add_arguments(node, env);
                cx.enter(node, env, |inner, env| self.formula(inner, env, truth))?;
            }
            _ => self.operand(node, env),
        }
        Ok(())
    }

    /// With the parts of a sum, a size or a tuple, from which a reader can follow it.
    fn operand(&mut self, node: &Node, env: &Env) {
        let name = written(node);
        let is_spelled_out =
            matches!(&node.uncached().op, Op::Literal(_)) && name.starts_with(|c: char| c == '"' || c.is_ascii_digit());
        if let Some(value) = (is_small(node) && !is_spelled_out).then(|| self.context.value(node, env).ok()).flatten() {
            self.add(name, value);
        }
        match &node.op {
            Op::Arithmetic(_, sides) => sides.iter().for_each(|side| self.operand(side, env)),
            Op::Native(_, arguments) if arguments.len() == 1 => self.operand(&arguments[0], env),
            _ => {}
        }
    }

    /// The innermost part of a value that keeps it out of a set.
    fn misfit(&mut self, value: &Value, name: &str, set: &Node, env: &Env) -> Result<()> {
        let cx = self.context;
        match (&set.op, value.as_function()) {
            (Op::Rule(Form::Subsets, base), _) => self.stray(value, name, &base[0], env)?,
            (
                Op::Rule(form @ (Form::Functions | Form::Sequences | Form::Records | Form::Product), sets),
                Some(function),
            ) => {
                let domain = match form {
                    Form::Functions | Form::Records => cx.value(&sets[0], env)?,
                    Form::Product => Value::set((1..=sets.len() as i32).map(Value::int)),
                    _ => Value::set((1..=function.len() as i32).map(Value::int)),
                };
                if function.domain() != domain {
                    self.add(format!("DOMAIN {name}"), function.domain());
                    return Ok(());
                }
                for (position, (key, part)) in function.entries().enumerate() {
                    let (set, name) = match form {
                        Form::Records => (&sets[position + 1], format!("{name}.{}", key.as_str().unwrap_or_default())),
                        Form::Product => (&sets[position], format!("{name}[{key}]")),
                        _ => (&sets[sets.len() - 1], format!("{name}[{key}]")),
                    };
                    if !cx.contains(set, env, part)? {
                        self.add(name.clone(), part.clone());
                        return self.misfit(part, &name, set, env);
                    }
                }
            }
            _ if set.unfolds(env) => cx.enter(set, env, |set, env| self.misfit(value, name, set, env))?,
            _ => {}
        }
        Ok(())
    }

    /// A member of one set that is not in another.
    fn stray(&mut self, part: &Value, name: &str, whole: &Node, env: &Env) -> Result<()> {
        for member in part.as_set().unwrap_or_default() {
            if !self.context.contains(whole, env, member)? {
                self.add(format!("a member of {name}"), member.clone());
                return self.misfit(member, "that member", whole, env);
            }
        }
        Ok(())
    }
}

/// Whether a value would say more than the expression does.
fn is_small(node: &Node) -> bool {
    !matches!(node.op, Op::Lambda(..)) && node.facts.shape != Shape::Rule
}

fn written(node: &Node) -> String {
    node.span.text().split_whitespace().collect::<Vec<_>>().join(" ")
}
