//! Splits a formula into cases, so that fairness and its like need no tableau.

use std::sync::{Arc, OnceLock};

use base::{Cancellation, Result};

use super::bits::Bits;
use super::formula::Formula;
use super::graph::Graph;

/// After the first disjunction, further ones are left to the tableau once they would make more cases than this.
const MOST_CASES: usize = 256;

/// A conjunction, to be judged on one graph.
pub struct Case {
    /// Cases that follow each other mostly have the same: the fairness.
    pub pairs: Arc<Pairs>,
    pub rest: Vec<Formula>,
}

pub struct Pairs {
    all: Vec<Pair>,
    meanings: OnceLock<Result<Vec<Meaning>>>,
}

/// `<>[]stable \/ []<>recurrent`, both propositional: a Streett pair.
#[derive(Clone, PartialEq)]
struct Pair {
    stable: Formula,
    recurrent: Formula,
}

/// What a letter is to the pairs. A loop that requests a pair must also grant it.
pub struct Meaning {
    pub requests: Bits,
    pub grants: Bits,
}

/// Their disjunction is the formula.
pub fn cases_of(formula: &Formula) -> Vec<Case> {
    let mut cases = Vec::new();
    split((Vec::new(), Vec::new()), vec![formula], 1, &mut cases);
    cases
}

/// `siblings` is the product of the widths of the disjunctions that were split on the way here.
fn split(
    (mut pairs, mut rest): (Vec<Pair>, Vec<Formula>),
    mut conjuncts: Vec<&Formula>,
    siblings: usize,
    cases: &mut Vec<Case>,
) {
    while let Some(conjunct) = conjuncts.pop() {
        match (conjunct, Pair::of(conjunct)) {
            (Formula::And(parts), _) => conjuncts.extend(parts),
            (Formula::Or(parts), _) if parts.is_empty() => return,
            (_, Some(pair)) => pairs.push(pair),
            (Formula::Or(parts), _)
                if !conjunct.is_propositional() && (siblings == 1 || siblings * parts.len() <= MOST_CASES) =>
            {
                for part in parts {
                    let conjuncts = [&conjuncts[..], &[part]].concat();
                    split((pairs.clone(), rest.clone()), conjuncts, siblings * parts.len(), cases);
                }
                return;
            }
            _ => rest.push(conjunct.clone()),
        }
    }
    let same = cases.last().map(|last| last.pairs.clone()).filter(|last| last.all == pairs);
    cases.push(Case { pairs: same.unwrap_or_else(|| Arc::new(Pairs { all: pairs, meanings: OnceLock::new() })), rest });
}

impl Pairs {
    pub fn never_granted(&self) -> Bits {
        let never = Formula::constant(false);
        self.those(|pair| pair.recurrent == never)
    }

    /// By letter.
    pub fn meanings(&self, graph: &Graph, cancellation: &Cancellation) -> Result<&[Meaning]> {
        let meaning = |letter| {
            cancellation.poll()?;
            Ok(Meaning {
                requests: self.those(|pair| !pair.stable.allows(letter)),
                grants: self.those(|pair| pair.recurrent.allows(letter)),
            })
        };
        self.meanings.get_or_init(|| graph.letters().map(meaning).collect()).as_deref().map_err(Clone::clone)
    }

    fn those(&self, test: impl Fn(&Pair) -> bool) -> Bits {
        (0..self.all.len()).filter(|&pair| test(&self.all[pair])).collect()
    }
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
