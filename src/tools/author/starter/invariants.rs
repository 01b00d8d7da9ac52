//! Which of a spec's state predicates are meant as invariants, where no cfg says so.

use eval::At;
use rustc_hash::FxHashSet;
use tla::{Expr, ExprKind, Level, Spec, Unary};
use value::State;

use super::definitions;
use crate::tools::author::cursor::Reached;
use crate::witness::plan::{Term, code};

const MOST_STATES_TRIED: usize = 64;
/// Parts of the names that invariants have by custom.
const USUAL_WORDS: [&str; 7] = ["Inv", "TypeOK", "TypeOk", "Safe", "Correct", "Consisten", "Agreement"];

/// An `invariant` line, and a comment with the predicates that were passed over.
pub fn lines(spec: &Spec, reached: &mut Reached) -> String {
    let variant = reached.stepper.variant();
    if !variant.checks.is_empty() {
        return String::new();
    }
    let (engine, starts) = (&mut reached.stepper.engine, Vec::from_iter(reached.runs.states().into_iter().cloned()));
    let successors = starts.iter().flat_map(|start| engine.call_successors(None, start).unwrap_or_default());
    let successors: Vec<State> = successors.take(MOST_STATES_TRIED).collect();
    let mut holds = |name: &str, states: &[State]| {
        let Ok(term) = Term::new(&variant.spec, code![name]) else { return false };
        states.iter().all(|state| matches!(engine.truth(&term, At::state(state)), Ok(true)))
    };
    let is_part_of_behaviour = |name: &str| {
        let names_it = |expr: &Expr| matches!(&*expr.kind, ExprKind::Apply(used, _) if *used.symbol.name == *name);
        variant.reaches(&[&variant.init.expr, &variant.next.expr], names_it)
    };
    let is_bound = |name: &str| ["init", "constraint"].iter().any(|word| name.to_lowercase().contains(word));
    let names = definitions(spec, Level::State).map(|each| &*each.symbol.name);
    let names: Vec<&str> =
        names.filter(|name| !is_bound(name) && !is_part_of_behaviour(name) && holds(name, &starts)).collect();
    let helpers = helpers(spec);
    let (invariants, others): (Vec<&str>, Vec<&str>) = names.into_iter().partition(|name| {
        USUAL_WORDS.iter().any(|word| name.contains(word)) || !helpers.contains(name) && holds(name, &successors)
    });
    let mut text = String::new();
    if !invariants.is_empty() {
        text += &format!(
            "\\* These are true at the start, and look like invariants.\ninvariant {}\n",
            invariants.join(", ")
        );
    }
    if !others.is_empty() {
        text += &format!("\\* True at the start too, but they look like helpers: {}\n", others.join(", "));
    }
    if invariants.is_empty() {
        text += "\\* Name what must always hold, as in `invariant NAME`.\n";
    }
    text
}

/// The names that some definition uses other than by asserting them, such as under `~` or before `=>`.
fn helpers(spec: &Spec) -> FxHashSet<&str> {
    let written = spec.modules().iter().filter(|module| !module.built_in).flat_map(|module| module.definitions());
    let mut pending: Vec<(&Expr, bool)> = written.map(|each| (&each.body, true)).collect();
    let mut names = FxHashSet::default();
    while let Some((expr, is_asserted)) = pending.pop() {
        match &*expr.kind {
            ExprKind::And(conjuncts) => pending.extend(conjuncts.iter().map(|conjunct| (conjunct, is_asserted))),
            // `[]P` asserts P even in `Spec => []P`, but not in `<>[]P`.
            ExprKind::Unary(Unary::Always, operand) => pending.push((operand, is_asserted)),
            ExprKind::Binary(tla::Binary::Implies, left, right) if spec.level(left) == Level::Temporal => {
                pending.extend([(left, false), (right, is_asserted)]);
            }
            ExprKind::Unary(Unary::Prime, _) => {}
            kind => {
                if let (ExprKind::Apply(used, _), false) = (kind, is_asserted) {
                    names.insert(&*used.symbol.name);
                }
                expr.each_child(|child| pending.push((child, false)));
            }
        }
    }
    names
}
