//! The [`Facts`] of an expression, from those of its parts.

use tla::{Expr, ExprKind, Level};
use value::{Form, Kind};

use crate::node::{Facts, NEXT, NOW, Node, Op, Shape};

/// Says nothing of callees and local names, which the caller adds.
pub fn of(op: &Op) -> Facts {
    let mut facts = Facts::CONSTANT;
    op.each_operand(&mut |operand| facts = facts.with(operand.facts));
    facts.level = match op {
        Op::Variable(_) => Level::State,
        Op::Substituted(..) => facts.level.max(Level::State),
        Op::Enabled(_) | Op::EnabledIn(..) if facts.level < Level::Temporal => Level::State,
        Op::Primed(_) | Op::Prime(_) | Op::Unchanged(_) | Op::Kept(_) | Op::Compose(_) => {
            facts.level.max(Level::Action)
        }
        _ => facts.level,
    };
    if let Op::Variable(variable) | Op::Primed(variable) = op {
        facts.reads |= Facts::bit(*variable);
    }
    if let Op::Substituted(..) = op {
        // Even a constant has another value in the next state, where no result may be looked up.
        facts.reads |= u64::from(facts.reads == 0);
    }
    facts.costly |= super::sites::is_loop(op);
    facts.shifts |= matches!(op, Op::Prime(_) | Op::Unchanged(_) | Op::Enabled(_) | Op::EnabledIn(..) | Op::Compose(_));
    (facts.assigns, facts.branches) = (own_assigns(op), matches!(op, Op::Or(_) | Op::Exists(_)));
    each_subformula(op, &mut |part| {
        facts.assigns |= part.facts.assigns;
        facts.branches |= part.facts.branches;
    });
    facts.asserts |= matches!(op, Op::Native(builtin, _) if &*builtin.name == "Assert");
    Facts { shape: shape(op), keeps: keeps(op), ..facts }
}

/// Of a call, given the facts of the callee's body.
pub fn of_call(callee: Facts, arguments: &[Node]) -> Facts {
    let passes_rule = arguments.iter().any(|argument| argument.facts.shape == Shape::Rule);
    let shape = if passes_rule && callee.shape != Shape::Function { Shape::Rule } else { callee.shape };
    arguments.iter().fold(Facts { shape, ..callee }, |facts, argument| facts.with(argument.facts))
}

/// For a definition that is named before its body is compiled.
pub fn shape_before_compiling(body: &Expr) -> Shape {
    if matches!(*body.kind, ExprKind::Function(..)) { Shape::Function } else { Shape::Plain }
}

fn shape(op: &Op) -> Shape {
    let widest = |least: Shape, nodes: &mut dyn Iterator<Item = &Node>| {
        nodes.map(|node| node.facts.shape).filter(|&shape| shape >= least).max().unwrap_or(Shape::Plain)
    };
    let rule_if = |node: &Node| if node.facts.shape == Shape::Rule { Shape::Rule } else { Shape::Plain };
    match op {
        Op::Literal(value) if value.kind() == Kind::Symbolic => Shape::Rule,
        Op::Variable(_) | Op::Substituted(..) => Shape::Variable,
        Op::Primed(_) => Shape::Primed,
        Op::Prime(inner) if matches!(inner.facts.shape, Shape::Variable | Shape::Parameter) => Shape::Primed,
        Op::Let(_, body) | Op::Lambda(_, body) => body.facts.shape,
        Op::If(parts) => widest(Shape::Range, &mut parts[1..].iter()),
        Op::Case(arms, other) => widest(Shape::Range, &mut arms.iter().map(|[_, value]| value).chain(other.as_deref())),
        Op::Rule(Form::Interval, _) => Shape::Range,
        Op::Rule(..) => Shape::Rule,
        Op::Cup(sets) | Op::Cap(sets) | Op::Minus(sets) => widest(Shape::Range, &mut sets.iter()).min(Shape::Rule),
        Op::Set(sets) => widest(Shape::Rule, &mut sets.iter()).min(Shape::Rule),
        Op::Filter(over) => rule_if(&over.binders[0].set),
        Op::Map(over) => rule_if(&over.body),
        Op::Union(sets) => rule_if(sets),
        Op::Function(_) => Shape::Function,
        _ => Shape::Plain,
    }
}

fn keeps(op: &Op) -> u64 {
    let in_all = |parts: &[Node]| parts.iter().map(|part| part.facts.keeps).reduce(|all, part| all & part).unwrap_or(0);
    match op {
        Op::Kept(variables) => {
            variables.iter().filter(|&&variable| variable < 64).fold(0, |all, variable| all | 1 << variable)
        }
        Op::And(parts) => parts.iter().fold(0, |all, part| all | part.facts.keeps),
        Op::Or(parts) => in_all(parts),
        Op::If(parts) => in_all(&parts[1..]),
        Op::Exists(over) => over.body.facts.keeps,
        Op::Let(_, body) | Op::Lambda(_, body) => body.facts.keeps,
        _ => 0,
    }
}

fn own_assigns(op: &Op) -> u8 {
    match op {
        Op::Equal(sides) | Op::In(sides) | Op::Subset(sides) => match sides[0].facts.shape {
            Shape::Variable => NOW,
            Shape::Primed => NEXT,
            Shape::Parameter => NOW | NEXT,
            _ => 0,
        },
        Op::Unchanged(_) | Op::Kept(_) | Op::Compose(_) => NEXT,
        _ => 0,
    }
}

/// The operands that are run as actions when the whole is.
fn each_subformula(op: &Op, visit: &mut dyn FnMut(&Node)) {
    match op {
        Op::And(parts) | Op::Or(parts) => parts.iter().for_each(visit),
        Op::Exists(over) | Op::Forall(over) => visit(&over.body),
        Op::Implies(sides) => visit(&sides[1]),
        Op::Let(_, body) | Op::Lambda(_, body) => visit(body),
        Op::If(parts) => parts[1..].iter().for_each(visit),
        Op::Case(arms, other) => arms.iter().map(|[_, value]| value).chain(other.as_deref()).for_each(visit),
        _ => {}
    }
}
