//! How near a formula is to being false. This steers a hunt, and has no part in any verdict.

use std::cell::Cell;

use smallvec::SmallVec;
use value::{Value, mix};

use crate::context::Context;
use crate::env::Env;
use crate::node::{Node, Op, Quantified, Relation};
use crate::{At, Evaluator, Formula};

/// What lies past this many subformulas is only tested, and not looked into.
const MOST_VISITS: u32 = 1000;
/// The distance of a quantifier that has no member to be decided by.
const EMPTY: f64 = 4.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Nearness {
    /// About how many comparisons would have to change. A gap between two numbers counts as a fraction.
    pub distance: f64,
    /// A hash of which parts are true together, and whether for one member or for several.
    pub pattern: u64,
}

struct Gauge<'a> {
    context: &'a Context<'a>,
    visits: Cell<u32>,
}

impl Formula {
    /// Whether it may read the variable at this position.
    pub fn reads(&self, variable: usize) -> bool {
        self.0.facts.reads & crate::node::Facts::bit(variable) != 0
    }
}

impl Evaluator {
    /// Looks at parts that evaluation would skip, and so takes a part that has no value as one that is far off.
    pub fn nearness_to_false(&mut self, formula: &Formula, at: At) -> Nearness {
        self.run(at, |context, env| {
            // A skipped part must not print or set a register.
            if context.model.has_effects() && formula.0.facts.level == tla::Level::Temporal {
                return Nearness::UNKNOWN;
            }
            Gauge { context, visits: Cell::new(0) }.measure(&formula.0, env, false)
        })
    }
}

impl Nearness {
    const UNKNOWN: Self = Self { distance: 1.0, pattern: 2 };

    /// Of two parts that must both have their wanted values.
    fn both(self, other: Self) -> Self {
        Self { distance: self.distance + other.distance, pattern: mix(self.pattern.rotate_left(7) ^ other.pattern) }
    }

    fn either(self, other: Self) -> Self {
        Self { distance: self.distance.min(other.distance), ..self.both(other) }
    }

    fn joined(self, other: Self, needs_both: bool) -> Self {
        if needs_both { self.both(other) } else { self.either(other) }
    }
}

impl Gauge<'_> {
    /// How near the node is to having the truth value `wanted`.
    fn measure(&self, node: &Node, env: &Env, wanted: bool) -> Nearness {
        self.visits.set(self.visits.get() + 1);
        match &node.op {
            _ if self.visits.get() > MOST_VISITS => self.test(node, env, wanted),
            Op::Not(inner) => self.measure(inner, env, !wanted),
            Op::And(parts) | Op::Or(parts) => {
                let needs_all = matches!(node.op, Op::And(_)) == wanted;
                let parts = parts.iter().map(|part| self.measure(part, env, wanted));
                parts.reduce(|all, part| all.joined(part, needs_all)).unwrap_or(Nearness::UNKNOWN)
            }
            Op::Implies(sides) => {
                self.measure(&sides[0], env, !wanted).joined(self.measure(&sides[1], env, wanted), !wanted)
            }
            Op::If(parts) => {
                let arm = |holds, arm| self.measure(&parts[0], env, holds).both(self.measure(arm, env, wanted));
                arm(true, &parts[1]).either(arm(false, &parts[2]))
            }
            Op::Exists(over) => self.quantified(over, env, wanted, !wanted),
            Op::Forall(over) => self.quantified(over, env, wanted, wanted),
            Op::Literal(truth) if *truth != Value::bool(wanted) => Nearness { distance: f64::INFINITY, pattern: 0 },
            Op::Compare(..) | Op::Equal(_) => self.comparison(node, env, wanted),
            // Only its condition keeps a recursion from going on for ever.
            Op::Call(..) | Op::CallLocal(..) if node.facts.unsettled => self.test(node, env, wanted),
            Op::Constant(_) => self.test(node, env, wanted),
            _ if node.unfolds(env) => {
                let inner = self.context.enter(node, env, |inner, env| Ok(self.measure(inner, env, wanted)));
                inner.unwrap_or(Nearness::UNKNOWN)
            }
            _ => self.test(node, env, wanted),
        }
    }

    fn test(&self, node: &Node, env: &Env, wanted: bool) -> Nearness {
        let measured = |truth| Nearness { distance: f64::from(u8::from(truth != wanted)), pattern: u64::from(truth) };
        self.context.truth(node, env).map_or(Nearness::UNKNOWN, measured)
    }

    fn comparison(&self, node: &Node, env: &Env, wanted: bool) -> Nearness {
        let tested = self.test(node, env, wanted);
        let (sides, is_strict) = match &node.op {
            _ if tested.distance == 0.0 || tested == Nearness::UNKNOWN => return tested,
            Op::Compare(relation, sides) => (sides, matches!(relation, Relation::Less | Relation::Greater) == wanted),
            Op::Equal(sides) if wanted => (sides, false),
            _ => return tested,
        };
        let number = |side| self.context.eval(side, env).ok()?.as_int();
        let Some((left, right)) = number(&sides[0]).and_then(|left| Some((left, number(&sides[1])?))) else {
            return tested;
        };
        let gap = f64::from(left.abs_diff(right)) + f64::from(u8::from(is_strict));
        Nearness { distance: gap / (gap + 1.0), ..tested }
    }

    fn quantified(&self, over: &Quantified, env: &Env, wanted: bool, needs_all: bool) -> Nearness {
        let (mut distance, mut patterns) = (None, SmallVec::<[u64; 16]>::new());
        let visited = self.context.any_case(&over.binders, env, |inner| {
            let case = self.measure(&over.body, inner, wanted);
            let joined = |known: f64| if needs_all { known + case.distance } else { known.min(case.distance) };
            distance = Some(distance.map_or(case.distance, joined));
            if patterns.iter().filter(|&&known| known == case.pattern).count() < 2 {
                patterns.push(case.pattern);
            }
            Ok(self.visits.get() > 2 * MOST_VISITS)
        });
        let pattern = patterns.iter().fold(3, |sum: u64, &pattern| sum.wrapping_add(mix(pattern.wrapping_add(5))));
        let distance = distance.unwrap_or(if needs_all { 0.0 } else { EMPTY });
        visited.map_or(Nearness::UNKNOWN, |_| Nearness { distance, pattern })
    }
}
