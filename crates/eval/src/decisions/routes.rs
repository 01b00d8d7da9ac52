//! A case of a formula as the way down to it: which disjunct of an action, or which conjunct of a predicate.

use std::ops::Range;

use base::Result;
use value::Value;

use crate::act::{SuccessorGenerator, Then};
use crate::context::Context;
use crate::env::Env;
use crate::node::{Binder, NEXT, Node, Op, Quantified};

/// It ends the descent into a recursive definition.
const LONGEST_ROUTE: usize = 48;

/// What is looked for in the cases of a formula. The first case that has it ends the evaluation.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Goal {
    /// More of them than are wanted.
    Successors,
    Enabled,
    False,
    /// Of an expression, which is never split.
    Value,
}

/// At each node, the position of the operand to go on with.
pub type Route = Vec<u32>;

/// Where a formula falls into cases.
pub struct Split {
    /// To the disjunction, conjunction, `IF` or quantifier.
    pub route: Route,
    /// How many operands it has. A quantifier has its body.
    pub turns: Range<u32>,
    /// Whether the cases are taken only under a condition, or once for each member of a set.
    pub has_gate: bool,
}

/// The first split at or below the end of a route.
pub fn split(root: &Node, route: &[u32], goal: Goal) -> Option<Split> {
    let mut node = end(root, route).filter(|_| goal != Goal::Value)?;
    let is_in_branch =
        route.split_last().and_then(|(_, above)| end(root, above)).is_some_and(|above| matches!(above.op, Op::If(_)));
    let (mut route, is_action, mut has_gate) = (route.to_vec(), goal != Goal::False, is_in_branch);
    let assigns = |node: &Node| node.facts.assigns & NEXT != 0;
    while route.len() < LONGEST_ROUTE && (assigns(node) || !is_action) {
        let turn = match (&node.op, is_action) {
            (Op::Or(parts), true) | (Op::And(parts), false) if parts.len() > 1 => {
                return Some(Split { route, turns: 0..parts.len() as u32, has_gate });
            }
            (Op::Exists(_), true) | (Op::Forall(_), false) => {
                return Some(Split { route, turns: 0..1, has_gate: true });
            }
            (Op::If(_), _) => return Some(Split { route, turns: 1..3, has_gate }),
            (Op::And(parts), true) => parts.iter().position(assigns)?,
            (Op::And(parts) | Op::Or(parts), _) => parts.len().checked_sub(1)?,
            (Op::Implies(_), false) => 1,
            // Each case would evaluate these again.
            (Op::Call(_, names) | Op::Let(names, _), _) if names.iter().all(|name| !name.facts.costly) => 0,
            _ => return None,
        };
        has_gate |= turn > 0;
        node = operand(node, turn as u32)?;
        route.push(turn as u32);
    }
    None
}

fn end<'a>(root: &'a Node, route: &[u32]) -> Option<&'a Node> {
    route.iter().try_fold(root, |node, &turn| operand(node, turn))
}

pub fn quantifier<'a>(root: &'a Node, route: &[u32]) -> Option<&'a Quantified> {
    match &end(root, route)?.op {
        Op::Exists(over) | Op::Forall(over) => Some(over),
        _ => None,
    }
}

fn operand(node: &Node, turn: u32) -> Option<&Node> {
    match &node.op {
        Op::And(parts) | Op::Or(parts) => parts.get(turn as usize),
        Op::If(parts) => parts.get(turn as usize),
        Op::Implies(sides) => Some(&sides[1]),
        Op::Exists(over) | Op::Forall(over) => Some(&over.body),
        Op::Call(procedure, _) => Some(procedure.body()),
        Op::Let(_, body) => Some(body),
        _ => None,
    }
}

/// Evaluates what stands on the way to a case.
pub struct Descent<'a> {
    pub context: &'a Context<'a>,
    /// Absent in a predicate.
    pub generator: Option<SuccessorGenerator<'a>>,
    /// Only so many last turns have their conditions tested. A gate has passed the others.
    pub unguarded: usize,
    /// Is given the node at the end of the route.
    pub end: &'a dyn Fn(&Node, &Env, Then) -> Result<bool>,
}

impl Descent<'_> {
    /// False if a condition on the way keeps evaluation from the end. `bound` has a value for each binder on the way.
    pub fn follow(&self, node: &Node, env: &Env, (route, bound): (&[u32], &[Value]), then: Then) -> Result<bool> {
        let Some((&turn, further)) = route.split_first() else { return (self.end)(node, env, then) };
        let (cx, turn, rest) = (self.context, turn as usize, (further, bound));
        let is_passed = route.len() > self.unguarded;
        match (&node.op, &self.generator) {
            (Op::Or(_) | Op::Implies(_) | Op::If(_), _) if is_passed => {
                self.follow(operand(node, turn as u32).unwrap_or(node), env, rest, then)
            }
            (Op::Or(parts), Some(_)) | (Op::And(parts), None) => self.follow(&parts[turn], env, rest, then),
            (Op::And(parts), Some(generator)) => {
                for guard in &parts[..if is_passed { 0 } else { turn }] {
                    if !generator.test(guard, env)? {
                        return Ok(false);
                    }
                }
                match &parts[turn + 1..] {
                    [] => self.follow(&parts[turn], env, rest, then),
                    later => self.follow(&parts[turn], env, rest, &|| generator.all(later, env, then)),
                }
            }
            (Op::Or(parts), None) => {
                Ok(!cx.junction(true, &parts[..turn], env)? && self.follow(&parts[turn], env, rest, then)?)
            }
            (Op::Implies(sides), _) => Ok(cx.truth(&sides[0], env)? && self.follow(&sides[1], env, rest, then)?),
            (Op::If(parts), _) => {
                Ok(cx.truth(&parts[0], env)? == (turn == 1) && self.follow(&parts[turn], env, rest, then)?)
            }
            (Op::Exists(over) | Op::Forall(over), _) => self.bind(&over.binders, &over.body, env, rest, then),
            _ => cx.enter(node, env, |inner, env| self.follow(inner, env, rest, then)),
        }
    }

    fn bind(&self, binders: &[Binder], body: &Node, env: &Env, way: (&[u32], &[Value]), then: Then) -> Result<bool> {
        let ([binder, later @ ..], (route, [member, bound @ ..])) = (binders, way) else {
            return self.follow(body, env, way, then);
        };
        Context::bind(binder, member, env, |inner| self.bind(later, body, inner, (route, bound), then))
    }
}
