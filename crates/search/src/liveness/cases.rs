//! Splits a formula into cases, so that fairness and its like need no tableau.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use base::{Cancellation, Result};

use super::bits::Bits;
use super::formula::Formula;
use super::graph::Graph;
use super::letter::Letter;

/// After the first disjunction, further ones are left to the tableau once they would make more cases than this.
const MOST_CASES: usize = 256;

/// A conjunction, to be judged on one graph.
#[derive(Clone)]
pub struct Case {
    common: Arc<CommonPairs>,
    /// They are numbered after the common ones.
    pairs: Vec<Pair>,
    pub rest: Vec<Formula>,
}

/// Those of all the cases of a formula, which are mostly the fairness.
struct CommonPairs {
    pairs: Vec<Pair>,
    meanings: OnceLock<Result<Vec<Meaning>>>,
}

/// `<>[]stable \/ []<>recurrent`, both propositional: a Streett pair.
#[derive(Clone)]
struct Pair {
    stable: Formula,
    recurrent: Formula,
}

/// What a letter is to the pairs. A loop that requests a pair must also grant it.
#[derive(Clone, Default)]
pub struct Meaning {
    pub requests: Bits,
    pub grants: Bits,
}

/// Their disjunction is the formula.
pub fn cases_of(formula: &Formula) -> Vec<Case> {
    let conjuncts = if let Formula::And(parts) = formula { parts } else { std::slice::from_ref(formula) };
    let (mut pairs, mut others, mut cases) = (Vec::new(), Vec::new(), Vec::new());
    for conjunct in conjuncts {
        match Pair::of(conjunct) {
            Some(pair) if *conjunct != Formula::constant(false) => pairs.push(pair),
            _ => others.push(conjunct),
        }
    }
    let common = Arc::new(CommonPairs { pairs, meanings: OnceLock::new() });
    split(Case { common, pairs: Vec::new(), rest: Vec::new() }, others, 1, &mut cases);
    cases
}

/// `siblings` is the product of the widths of the disjunctions that were split on the way here.
fn split(mut case: Case, mut conjuncts: Vec<&Formula>, siblings: usize, cases: &mut Vec<Case>) {
    while let Some(conjunct) = conjuncts.pop() {
        match (conjunct, Pair::of(conjunct)) {
            (Formula::And(parts), _) => conjuncts.extend(parts),
            (Formula::Or(parts), _) if parts.is_empty() => return,
            (_, Some(pair)) => case.pairs.push(pair),
            (Formula::Or(parts), _)
                if !conjunct.is_propositional() && (siblings == 1 || siblings * parts.len() <= MOST_CASES) =>
            {
                return parts.iter().for_each(|part| {
                    split(case.clone(), [&conjuncts[..], &[part]].concat(), siblings * parts.len(), cases);
                });
            }
            _ => case.rest.push(conjunct.clone()),
        }
    }
    cases.push(case);
}

impl Case {
    pub fn never_granted(&self) -> Bits {
        let (never, pairs) = (Formula::constant(false), self.common.pairs.iter().chain(&self.pairs));
        pairs.enumerate().filter(|(_, pair)| pair.recurrent == never).map(|(number, _)| number).collect()
    }

    /// By letter.
    pub fn meanings(&self, graph: &Graph, cancellation: &Cancellation) -> Result<Cow<'_, [Meaning]>> {
        let CommonPairs { pairs, meanings } = &*self.common;
        let meaning = |letter| cancellation.poll().map(|()| Meaning::default().with(letter, pairs, 0));
        let common = meanings.get_or_init(|| graph.letters().map(meaning).collect()).as_ref().map_err(Clone::clone)?;
        if self.pairs.is_empty() {
            return Ok(Cow::Borrowed(common));
        }
        let all = common.iter().zip(graph.letters());
        Ok(all.map(|(common, letter)| common.clone().with(letter, &self.pairs, pairs.len())).collect())
    }
}

impl Meaning {
    /// Adds pairs that are numbered from `first`.
    #[inline]
    fn with(mut self, letter: &Letter, pairs: &[Pair], first: usize) -> Self {
        for (number, pair) in (first..).zip(pairs) {
            if !pair.stable.allows(letter) {
                self.requests.insert(number);
            }
            if pair.recurrent.allows(letter) {
                self.grants.insert(number);
            }
        }
        self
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
