//! The guards below an `\E` that read none of the names that it binds. If one is false, no member needs to be tried.
//!
//! This skips conjuncts that TLC would evaluate, and so their errors. Only walks, which prove nothing, may use it.

use tla::Level;
use value::Value;

use crate::context::Context;
use crate::env::{Env, Slot};
use crate::node::{Node, Op, Quantified};

const MOST_VISITS: usize = 200;

/// Mirrors the way from a node down to the guards.
pub enum Guards {
    Here,
    /// In the body of a call, a `LET` or an `\E`.
    Inside(Box<Guards>),
    /// In the conjuncts at these positions.
    Conjuncts(Vec<(usize, Guards)>),
}

/// Which slots of the innermost frames depend on a name that is not bound yet.
#[derive(Clone, Default)]
struct Unbound(Vec<Vec<bool>>);

impl Guards {
    /// Those that can be tested once so many of the names are bound.
    pub fn before_binder(over: &Quantified, bound: usize) -> Option<Self> {
        Self::find(&over.body, &Unbound::default().with_binders(over.binders.len() - bound), &mut 0)
    }

    fn find(node: &Node, unbound: &Unbound, visits: &mut usize) -> Option<Self> {
        *visits += 1;
        if *visits > MOST_VISITS {
            return None;
        }
        let mut inside = |body, unbound| Some(Self::Inside(Box::new(Self::find(body, &unbound, visits)?)));
        let frame = |nodes: &[Node]| nodes.iter().map(|node| unbound.are_read_by(node, 0)).collect();
        match &node.op {
            _ if node.facts.has_effects() && node.facts.level != Level::Action => None,
            _ if node.facts.level <= Level::State && !unbound.are_read_by(node, 0) => Some(Self::Here),
            Op::Call(procedure, arguments) => inside(procedure.body(), Unbound(vec![frame(arguments)])),
            Op::Let(definitions, body) => inside(body, unbound.with(vec![true; definitions.len()])),
            Op::Exists(over) => inside(&over.body, unbound.with_binders(over.binders.len())),
            Op::And(parts) => {
                let found = |(at, part)| Some((at, Self::find(part, unbound, visits)?));
                let found: Vec<_> = parts.iter().enumerate().filter_map(found).collect();
                (!found.is_empty()).then_some(Self::Conjuncts(found))
            }
            _ => None,
        }
    }

    /// Whether one is false in `body`, around which so many names are still to be bound.
    pub fn rule_out(&self, context: &Context, unbound: usize, body: &Node, env: &Env) -> bool {
        if unbound > 0 {
            return self.rule_out(context, unbound - 1, body, &env.inner(&[Slot::Value(&Value::FALSE)]));
        }
        match (self, &body.op) {
            (Self::Inside(guards), Op::Exists(over)) => guards.rule_out(context, over.binders.len(), &over.body, env),
            (Self::Inside(guards), _) => {
                context.enter(body, env, |body, env| Ok(guards.rule_out(context, 0, body, env))).unwrap_or(false)
            }
            (Self::Conjuncts(found), Op::And(parts)) => {
                found.iter().any(|(at, guards)| guards.rule_out(context, 0, &parts[*at], env))
            }
            // An earlier conjunct may be what gives it a value.
            _ => matches!(context.truth(body, env), Ok(false)),
        }
    }
}

impl Unbound {
    fn with(&self, frame: Vec<bool>) -> Self {
        Self(self.0.iter().cloned().chain([frame]).collect())
    }

    fn with_binders(&self, count: usize) -> Self {
        (0..count).fold(self.clone(), |unbound, _| unbound.with(vec![true]))
    }

    /// `own` counts the frames that the expression has added around this node.
    fn are_read_by(&self, node: &Node, own: usize) -> bool {
        if let Op::Local(place) | Op::CallLocal(place, _) = &node.op
            && let Some(frame) = (place.up as usize).checked_sub(own).and_then(|up| self.0.iter().rev().nth(up))
            && frame.get(place.index as usize) == Some(&true)
        {
            return true;
        }
        let mut is_read = false;
        node.op
            .each_operand(&mut |operand| is_read |= self.are_read_by(operand, own + frames_around(&node.op, operand)));
        is_read
    }
}

fn frames_around(op: &Op, operand: &Node) -> usize {
    use Op::*;
    match op {
        Let(..) | Lambda(..) => 1,
        Exists(over) | Forall(over) | Choose(over) | Filter(over) | Map(over) | Function(over) => {
            usize::from(std::ptr::eq(operand, &over.body)) * over.binders.len()
        }
        Except(_, updates) => usize::from(updates.iter().any(|update| std::ptr::eq(operand, &update.value))),
        _ => 0,
    }
}
