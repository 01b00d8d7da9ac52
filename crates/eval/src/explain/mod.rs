//! Why a formula is false, or an action disabled: the responsible parts, down to a single conjunct.

mod evidence;

use std::cell::{Cell, RefCell};
use std::cmp::Reverse;

use base::Result;
use value::Value;

use self::evidence::Evidence;
use super::act::{SuccessorGenerator, Then};
use super::context::{Context, Side};
use super::env::Env;
use super::node::{Node, Op, Quantified};
use crate::{Blame, Reason};

const ALTERNATIVES_SHOWN: usize = 3;
/// Below this many calls, as in a recursion, a call itself takes the blame.
const DEEPEST_CALL: usize = 24;
/// After this many parts have been looked at, each choice is judged by its first alternative alone.
const MOST_VISITS: usize = 20_000;

/// Explains formulas that are known to be unsatisfiable.
#[derive(Clone, Copy)]
struct Explainer<'a> {
    context: &'a Context<'a>,
    visits: &'a Cell<usize>,
    calls: usize,
}

struct Miss {
    reason: Reason,
    /// How many conjuncts were true before the false one, which measures how close the formula came.
    passed: usize,
    /// The same for each conjunction on the way, from the outermost in.
    path: Vec<usize>,
}

pub fn why_false(context: &Context, node: &Node, env: &Env) -> Option<Reason> {
    let explainer = Explainer { context, visits: &Cell::new(0), calls: 0 };
    let is_false = !explainer.satisfy(node, env, &|| Ok(true)).ok()?;
    is_false.then(|| explainer.blame(node, env).ok()).flatten().map(|miss| miss.reason)
}

pub fn why_disabled(context: &Context, node: &Node, env: &Env) -> Option<Reason> {
    towards_any_state(context, |context| why_false(context, node, env))
}

fn towards_any_state<T>(context: &Context, then: impl FnOnce(&Context) -> T) -> T {
    let target = context.blank_state();
    then(&Context { stops_at_first: true, ..context.between(context.now, Side::Open(&target)) })
}

impl Explainer<'_> {
    fn satisfy(&self, node: &Node, env: &Env, then: Then) -> Result<bool> {
        match SuccessorGenerator::of(self.context) {
            Some(generator) => generator.act(node, env, then),
            None => Ok(self.context.truth(node, env)? && then()?),
        }
    }

    fn within<'b>(&'b self, context: &'b Context<'b>) -> Explainer<'b> {
        Explainer { context, ..*self }
    }

    fn is_spent(&self) -> bool {
        self.visits.get() > MOST_VISITS
    }

    fn blame(&self, node: &Node, env: &Env) -> Result<Miss> {
        self.visits.set(self.visits.get() + 1);
        let cx = self.context;
        match &node.op {
            Op::And(parts) => self.conjunction(parts, env)?.map_or_else(|| Ok(self.leaf(node, env)), Ok),
            Op::Or(parts) => {
                let misses = parts.iter().map(|part| self.blame(part, env)).collect::<Result<_>>()?;
                Ok(closest(node, misses, parts.len()))
            }
            Op::Exists(over) => self.no_member(node, over, env),
            Op::Forall(over) => self.failing_member(node, over, env),
            Op::Implies(sides) => self.conditional(node, &sides[0], &sides[1], env),
            Op::If(parts) => self.conditional(node, &parts[0], cx.select(node, env)?.0, env),
            Op::Case(arms, _) => {
                let taken = cx.select(node, env)?.0;
                match arms.iter().find(|[_, value]| std::ptr::eq(value, taken)) {
                    Some([condition, _]) => self.conditional(node, condition, taken, env),
                    None => self.blame(taken, env),
                }
            }
            Op::Enabled(action) => towards_any_state(cx, |context| self.within(context).blame(action, env)),
            Op::Compose(actions) => {
                let best = RefCell::new(None);
                cx.compose(actions, env, |later| {
                    self.keep_closer(&best, Some(self.within(later).blame(&actions[1], env)?))
                })?;
                best.into_inner()
                    .map_or_else(|| towards_any_state(cx, |context| self.within(context).blame(&actions[0], env)), Ok)
            }
            _ if node.unfolds(env) && self.calls < DEEPEST_CALL => cx.enter(node, env, |inner, frame| {
                if matches!(node.op, Op::Let(..)) || inner.span == node.span {
                    return self.blame(inner, frame);
                }
                let miss = Explainer { calls: self.calls + 1, ..*self }.blame(inner, frame)?;
                Ok(miss.inside(node, Blame::Call, Evidence::new(cx).arguments(node, env).values))
            }),
            _ => Ok(self.leaf(node, env)),
        }
    }

    fn leaf(&self, node: &Node, env: &Env) -> Miss {
        let values = Evidence::new(self.context).of(node, env, false).values;
        Miss {
            reason: Reason { span: node.span.clone(), blame: Blame::False, values, because: Vec::new() },
            passed: 0,
            path: Vec::new(),
        }
    }

    /// Of all the ways to evaluate the conjuncts, picks the one that satisfies the most.
    fn conjunction(&self, parts: &[Node], env: &Env) -> Result<Option<Miss>> {
        let [first, rest @ ..] = parts else { return Ok(None) };
        self.context.check_stack(first)?;
        let (best, satisfied) = (RefCell::new(None), Cell::new(false));
        self.satisfy(first, env, &|| {
            satisfied.set(true);
            self.keep_closer(&best, self.conjunction(rest, env)?)
        })?;
        if satisfied.get() {
            Ok(best.into_inner())
        } else {
            self.blame(first, env).map(|miss| Some(Miss { path: [vec![0], miss.path].concat(), ..miss }))
        }
    }

    /// Takes a miss that came after one more true conjunct, and says whether to look no further.
    fn keep_closer(&self, best: &RefCell<Option<Miss>>, miss: Option<Miss>) -> Result<bool> {
        let mut best = best.borrow_mut();
        let mut miss = miss.map(|miss| Miss { passed: miss.passed + 1, ..miss });
        miss.iter_mut().filter_map(|miss| miss.path.first_mut()).for_each(|outermost| *outermost += 1);
        if miss.as_ref().map(|miss| miss.passed) > best.as_ref().map(|best| best.passed) {
            *best = miss;
        }
        Ok(self.is_spent())
    }

    fn conditional(&self, node: &Node, condition: &Node, taken: &Node, env: &Env) -> Result<Miss> {
        let values = Evidence::new(self.context).of(condition, env, self.context.truth(condition, env)?).values;
        let miss = self.blame(taken, env)?;
        Ok(match taken.op {
            Op::Literal(_) => Miss { reason: Reason { span: node.span.clone(), values, ..miss.reason }, ..miss },
            _ if values.is_empty() => miss,
            _ => miss.inside(node, Blame::False, values),
        })
    }

    fn case(&self, node: &Node, over: &Quantified, inner: &Env) -> Result<Miss> {
        let values = Evidence::new(self.context).bindings(&over.binders, inner).values;
        Ok(self.blame(&over.body, inner)?.inside(node, Blame::Case, values))
    }

    fn no_member(&self, node: &Node, over: &Quantified, env: &Env) -> Result<Miss> {
        let (mut misses, mut total) = (Vec::new(), 0);
        self.context.any_case(&over.binders, env, |inner| {
            total += 1;
            if misses.is_empty() || !self.is_spent() {
                misses.push(self.case(node, over, inner)?);
            }
            Ok(false)
        })?;
        // The cases share one body, in which a whole conjunct that is true counts for more than any part of it.
        let most = misses.iter().map(|miss| miss.passed).max().unwrap_or(0);
        misses.sort_by(|left, right| right.path.cmp(&left.path));
        misses.iter_mut().take(1).for_each(|furthest| furthest.passed = most);
        Ok(if total == 0 { self.leaf(node, env) } else { closest(node, misses, total) })
    }

    /// Cases that fail only together, as by giving one variable two values, leave the blame with the whole.
    fn failing_member(&self, node: &Node, over: &Quantified, env: &Env) -> Result<Miss> {
        let mut miss = None;
        self.context.any_case(&over.binders, env, |inner| {
            if !self.satisfy(&over.body, inner, &|| Ok(true)).unwrap_or(true) {
                miss = Some(self.case(node, over, inner)?);
            }
            Ok(miss.is_some())
        })?;
        Ok(miss.unwrap_or_else(|| self.leaf(node, env)))
    }
}

impl Miss {
    fn inside(self, node: &Node, blame: Blame, values: Vec<(String, Value)>) -> Self {
        Self { reason: Reason { span: node.span.clone(), blame, values, because: vec![self.reason] }, ..self }
    }
}

fn closest(node: &Node, mut misses: Vec<Miss>, total: usize) -> Miss {
    if total == 1 {
        return misses.remove(0);
    }
    misses.sort_by_key(|miss| Reverse(miss.passed));
    let passed = misses.first().map_or(0, |miss| miss.passed);
    // If one alternative satisfied some conjuncts, those that failed at once are left out.
    let near = misses.into_iter().filter(|miss| miss.passed > 0 || passed == 0);
    let mut because: Vec<Reason> = Vec::new();
    for Miss { reason, .. } in near {
        if because.len() < ALTERNATIVES_SHOWN && because.iter().all(|shown| cause(shown) != cause(&reason)) {
            because.push(reason);
        }
    }
    let blame = Blame::Alternatives { omitted: total - because.len() };
    Miss { reason: Reason { span: node.span.clone(), blame, values: Vec::new(), because }, passed, path: vec![passed] }
}

/// The first false conjunct, with its values. Alternatives that share it say the same.
fn cause(reason: &Reason) -> (&str, &[(String, Value)]) {
    reason.because.first().map_or((reason.span.text(), &reason.values), cause)
}
