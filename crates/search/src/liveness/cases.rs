//! Splits a formula into cases, so that fairness and its like need no tableau.

use super::formula::Formula;

/// After the first disjunction, further ones are left to the tableau once they would make more cases than this.
const MOST_CASES: usize = 256;

/// A conjunction.
#[derive(Clone, Default)]
pub struct Case {
    pub pairs: Vec<Pair>,
    pub rest: Vec<Formula>,
}

/// `<>[]stable \/ []<>recurrent`, both propositional: a Streett pair.
#[derive(Clone)]
pub struct Pair {
    pub stable: Formula,
    pub recurrent: Formula,
}

/// Visits cases whose disjunction is the formula.
pub fn each_case<E>(formula: &Formula, visit: &mut dyn FnMut(&Case) -> Result<(), E>) -> Result<(), E> {
    split(Case::default(), vec![formula], 1, visit)
}

/// `siblings` is the product of the widths of the disjunctions that were split on the way here.
fn split<E>(
    mut case: Case,
    mut conjuncts: Vec<&Formula>,
    siblings: usize,
    visit: &mut dyn FnMut(&Case) -> Result<(), E>,
) -> Result<(), E> {
    while let Some(conjunct) = conjuncts.pop() {
        match (conjunct, Pair::of(conjunct)) {
            (Formula::And(parts), _) => conjuncts.extend(parts),
            (Formula::Or(parts), _) if parts.is_empty() => return Ok(()),
            (_, Some(pair)) => case.pairs.push(pair),
            (Formula::Or(parts), _)
                if !conjunct.is_propositional() && (siblings == 1 || siblings * parts.len() <= MOST_CASES) =>
            {
                return parts.iter().try_for_each(|part| {
                    split(case.clone(), [&conjuncts[..], &[part]].concat(), siblings * parts.len(), visit)
                });
            }
            _ => case.rest.push(conjunct.clone()),
        }
    }
    visit(&case)
}

impl Pair {
    fn of(formula: &Formula) -> Option<Self> {
        let disjuncts = if let Formula::Or(parts) = formula { parts } else { std::slice::from_ref(formula) };
        let (mut stable, mut recurrent) = (Vec::new(), Vec::new());
        for disjunct in disjuncts {
            let (Formula::Always(inner) | Formula::Eventually(inner)) = disjunct else { return None };
            match (disjunct, &**inner) {
                (Formula::Always(_), Formula::Eventually(goal)) if goal.is_propositional() => {
                    recurrent.push(Formula::clone(goal));
                }
                (Formula::Eventually(_), Formula::Always(goal)) if goal.is_propositional() => {
                    stable.push(Formula::clone(goal));
                }
                _ => return None,
            }
        }
        (stable.len() <= 1).then(|| Self { stable: Formula::any(stable), recurrent: Formula::any(recurrent) })
    }
}
