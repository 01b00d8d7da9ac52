//! The cases into which a formula has been split so far, and when each is recorded or split further.

use super::routes::{self, Goal, Route, Split};
use super::tree::Link;
use crate::node::{Node, Tag};

/// Work is in units of [`crate::context::EvaluatorState::work`]. So much may go into records before any has paid.
const FIRST_WORK: u64 = 1 << 15;
const RUNS_IN_A_ROUND: u64 = 512;

/// In the order of evaluation.
#[derive(Default)]
pub struct Cases {
    /// For each case. Most walks end in nothing, and need no more than this. Unknown while the case sleeps.
    pub roots: Vec<Link>,
    pub all: Vec<Case>,
    pub runs: u64,
}

/// A part of a formula that has a tree of its own.
pub struct Case {
    pub route: Route,
    /// How many of the last turns have conditions that no gate has tested.
    pub unguarded: usize,
    pub gate: Option<Gate>,
    pub root: Link,
    split: Option<Split>,
    pub costs: Costs,
}

/// A case that only leads to further ones. Its value is false, or the tuple of the sets of the quantifier that it ends at.
pub struct Gate {
    pub tag: Option<Tag>,
    pub cases: Cases,
}

#[derive(Default)]
pub struct Costs {
    /// The runs of its list when it was added, when its round began, and when its sleep ends.
    first_run: u64,
    round_start: u64,
    sleep_end: u64,
    round_misses: u64,
    bad_rounds: u32,
    misses: u64,
    record_work: u64,
    least_record_work: Option<u64>,
    pub evaluation_work: u64,
}

impl Cases {
    pub fn whole(formula: &Node, goal: Goal) -> Self {
        let mut cases = Self::default();
        cases.splice(0..0, vec![Case::new(formula, Route::new(), 0, goal)]);
        cases
    }

    fn splice(&mut self, range: std::ops::Range<usize>, mut cases: Vec<Case>) {
        cases.iter_mut().for_each(|case| (case.costs.first_run, case.costs.round_start) = (self.runs, self.runs));
        self.roots.splice(range.clone(), cases.iter().map(|case| case.root));
        self.all.splice(range, cases);
    }

    /// Notes that a walk found no leaf. True if the case has been split for that, so that others stand in its place.
    pub fn miss(&mut self, at: usize, formula: &Node, goal: Goal) -> bool {
        let case = &mut self.all[at];
        case.costs.count_miss(self.runs);
        let (runs, misses) = (self.runs - case.costs.first_run, case.costs.misses);
        // A loop over members takes more walks than a few cases do, so it is put off for longer.
        let is_due = |split: &mut Split| match split.turns.len() {
            1 => misses > (128 + runs / 2).min(2048 + runs / 12),
            _ => misses > (32 + runs / 8).min(512 + runs / 64),
        };
        let Some(Split { route, turns, has_gate }) = case.split.take_if(is_due) else { return false };
        let unguarded = case.unguarded + route.len() - case.route.len();
        let part =
            |turn| Case::new(formula, [&route[..], &[turn]].concat(), if has_gate { 1 } else { unguarded + 1 }, goal);
        let mut parts = turns.map(part).collect();
        if has_gate {
            let tag = routes::quantifier(formula, &route).and_then(|over| over.tag.clone());
            let mut gate = Gate { tag, cases: Self::default() };
            gate.cases.splice(0..0, parts);
            let costs = Costs::default();
            parts = vec![Case { route, unguarded, gate: Some(gate), root: Link::UNKNOWN, split: None, costs }];
        }
        self.splice(at..at + 1, parts);
        true
    }

    /// Brings the root that is walked up to date.
    pub fn update_root(&mut self, at: usize) {
        let case = &self.all[at];
        self.roots[at] = if self.runs < case.costs.sleep_end { Link::UNKNOWN } else { case.root };
    }

    /// Records must be paid for by the evaluations that hits save, and by a small share of the others.
    pub fn may_record(&self, at: usize, resets: u32) -> bool {
        let costs = &self.all[at].costs;
        let hits = (self.runs - costs.first_run).saturating_sub(costs.misses);
        // The evaluations that recur are the cheap ones, so the mean would promise too much.
        let saved = costs.least_record_work.unwrap_or(0) / 4;
        // Trees that have outgrown their memory would do so again.
        let hits = hits >> resets.min(4);
        self.runs >= costs.sleep_end
            && self.roots[at] == self.all[at].root
            && costs.record_work < FIRST_WORK + hits.saturating_mul(saved) + costs.evaluation_work / 12
    }

    #[cfg(test)]
    pub fn misses(&self) -> u64 {
        self.all.iter().map(|case| case.costs.misses + case.gate.as_ref().map_or(0, |gate| gate.cases.misses())).sum()
    }
}

impl Case {
    fn new(formula: &Node, route: Route, unguarded: usize, goal: Goal) -> Self {
        let split = routes::split(formula, &route, goal);
        Self { route, unguarded, gate: None, root: Link::UNKNOWN, split, costs: Costs::default() }
    }
}

impl Costs {
    pub fn count_record(&mut self, work: u64) {
        self.record_work += work;
        self.least_record_work = Some(self.least_record_work.map_or(work, |least| least.min(work)));
    }

    /// A case that mostly misses goes to sleep, twice as long each time. With a bound on the sleep, the tree of a case
    /// whose values never recur would grow in proportion to its runs.
    fn count_miss(&mut self, runs: u64) {
        self.misses += 1;
        if runs <= self.sleep_end {
            return;
        }
        self.round_misses += 1;
        let length = runs - self.round_start;
        if length >= RUNS_IN_A_ROUND {
            let is_bad = self.round_misses * 3 > length * 2;
            self.sleep_end = runs + if is_bad { RUNS_IN_A_ROUND << self.bad_rounds } else { 0 };
            self.bad_rounds = if is_bad { self.bad_rounds + 1 } else { 0 };
            (self.round_start, self.round_misses) = (self.sleep_end, 0);
        }
    }
}
