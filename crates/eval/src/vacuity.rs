//! Which implications and `\A`s of an invariant have only been vacuously true.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use base::{Result, Span};
use rustc_hash::FxHashMap;
use tla::Expr;
use value::Value;

use super::context::Context;
use super::env::{Env, Slot};
use super::node::{Binder, Node, Op};
use super::{At, Evaluator, Formula, Model};
use crate::{Unmet, UnmetKind};

/// Unfolding definitions can take exponential time. What lies past this many subformulas is not watched.
const MOST_VISITS: usize = 50_000;

pub struct Vacuity {
    model: Arc<Model>,
    invariant: Expr,
    formula: Formula,
    conditions: Conditions,
}

#[derive(Default)]
struct Conditions {
    parts: Vec<Part>,
    /// By the address of a node: the parts at or below it, its own first.
    below: FxHashMap<usize, Vec<usize>>,
    /// The nodes being surveyed.
    entered: Vec<usize>,
    visits: usize,
}

struct Part {
    span: Span,
    kind: UnmetKind,
    /// The nearest part around this one.
    within: Option<usize>,
    met: AtomicBool,
}

impl Vacuity {
    pub fn new(model: &Arc<Model>, invariant: &Expr) -> Result<Self> {
        let (formula, mut conditions) = (model.compile(invariant)?, Conditions::default());
        Evaluator::new(model).run(At::default(), |context, env| conditions.visit(context, &formula.0, env, None))?;
        Ok(Self { model: Arc::clone(model), invariant: invariant.clone(), formula, conditions })
    }

    /// Errors are left to the check of the invariant itself.
    pub fn observe(&self, evaluator: &mut Evaluator, at: At) {
        if self.conditions.parts.iter().any(|part| !part.met.load(Relaxed)) {
            evaluator.run(at, |context, env| self.conditions.watch(context, &self.formula.0, env, true).ok());
        }
    }

    /// All that it has learnt from the states so far.
    pub fn flags(&self) -> impl Iterator<Item = &AtomicBool> {
        self.conditions.parts.iter().map(|part| &part.met)
    }

    /// Without those that lie inside another.
    pub fn unmet(&self) -> Vec<Unmet> {
        let parts = &self.conditions.parts;
        let is_met = |part: &Part| part.met.load(Relaxed);
        let outermost =
            parts.iter().filter(|part| !is_met(part) && part.within.is_none_or(|outer| is_met(&parts[outer])));
        let reaches = |span| self.model.spec().premise(&self.invariant, self.model.bindings(), span);
        outermost.map(|part| Unmet { span: part.span.clone(), kind: part.kind, reaches: reaches(&part.span) }).collect()
    }
}

impl Conditions {
    /// Evaluates nothing. Gives the parts at or below the node.
    fn visit(&mut self, context: &Context, node: &Node, env: &Env, mut within: Option<usize>) -> Result<Vec<usize>> {
        self.visits += 1;
        if self.visits > MOST_VISITS || self.entered.contains(&address(node)) {
            return Ok(Vec::new());
        }
        let mut found = Vec::new();
        if let Op::Implies(_) | Op::Forall(_) = node.op {
            let kind = if let Op::Implies(_) = node.op { UnmetKind::Condition } else { UnmetKind::EmptySet };
            let part = self.parts.iter().position(|part| part.span == node.span).unwrap_or_else(|| {
                self.parts.push(Part { span: node.span.clone(), kind, within, met: AtomicBool::new(false) });
                self.parts.len() - 1
            });
            found.push(part);
            within = Some(part);
        }
        self.entered.push(address(node));
        let mut visit =
            |node: &Node, env: &Env| self.visit(context, node, env, within).map(|parts| found.extend(parts));
        match &node.op {
            Op::And(parts) | Op::Or(parts) => parts.iter().try_for_each(|part| visit(part, env)),
            Op::Implies(sides) => visit(&sides[1], env),
            Op::Exists(over) | Op::Forall(over) => {
                with_any_members(&over.binders, env, &mut |env| visit(&over.body, env))
            }
            Op::If(parts) => parts[1..].iter().try_for_each(|branch| visit(branch, env)),
            Op::Case(arms, other) => {
                arms.iter().map(|[_, value]| value).chain(other.as_deref()).try_for_each(|arm| visit(arm, env))
            }
            _ if node.unfolds(env) => context.enter(node, env, visit),
            _ => Ok(()),
        }?;
        self.entered.pop();
        if !found.is_empty() {
            let known = self.below.entry(address(node)).or_default();
            for part in &found {
                if !known.contains(part) {
                    known.push(*part);
                }
            }
            found.clone_from(known);
        }
        Ok(found)
    }

    fn is_pending(&self, node: &Node) -> bool {
        self.below
            .get(&address(node))
            .is_some_and(|parts| parts.iter().any(|&part| !self.parts[part].met.load(Relaxed)))
    }

    /// Follows the evaluation of a node. `holds`: it is known to be true, so its conjuncts need no test.
    fn watch(&self, context: &Context, node: &Node, env: &Env, holds: bool) -> Result<()> {
        if !self.is_pending(node) {
            return Ok(());
        }
        let meet = || self.parts[self.below[&address(node)][0]].met.store(true, Relaxed);
        match &node.op {
            Op::And(parts) | Op::Or(parts) => {
                let is_and = matches!(node.op, Op::And(_));
                for part in parts {
                    self.watch(context, part, env, holds && is_and)?;
                    if !(holds && is_and) && context.truth(part, env)? != is_and {
                        break;
                    }
                }
            }
            Op::Implies(sides) if context.truth(&sides[0], env)? => {
                meet();
                self.watch(context, &sides[1], env, holds)?;
            }
            Op::Exists(over) | Op::Forall(over) => {
                let is_forall = matches!(node.op, Op::Forall(_));
                context.any_case(&over.binders, env, |inner| {
                    if is_forall {
                        meet();
                    }
                    self.watch(context, &over.body, inner, holds && is_forall)?;
                    Ok(!self.is_pending(&over.body))
                })?;
            }
            _ if node.unfolds(env) => context.enter(node, env, |inner, env| self.watch(context, inner, env, holds))?,
            _ => {}
        }
        Ok(())
    }
}

fn address(node: &Node) -> usize {
    std::ptr::from_ref(node).addr()
}

/// The frames of the binders, with values that nothing reads.
fn with_any_members(binders: &[Binder], env: &Env, then: &mut dyn FnMut(&Env) -> Result<()>) -> Result<()> {
    match binders {
        [] => then(env),
        [_, rest @ ..] => with_any_members(rest, &env.inner(&[Slot::Value(&Value::FALSE)]), then),
    }
}
