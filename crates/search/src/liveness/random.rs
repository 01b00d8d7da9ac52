//! Looks for loops in random parts of a graph that is too large to finish.
//!
//! A round walks at random for a while, and then goes on depth first, which closes long loops early. Most rounds turn
//! back from a step that changes an atom of the property, since a loop that violates it typically never meets its goal.

use base::{Cancellation, Result};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use value::State;

use super::bits::Bits;
use super::components::satisfying_path;
use super::goal::{Goal, Lasso};
use super::letter::Letter;
use super::states::{Expansion, StateGraph};
use crate::task::{Extent, Progress, Search, SearchResult};
use crate::workers::{Halt, Strategy, Worker, Workers};

const ROUNDS_IN_A_BATCH: u64 = 8;
const STATES_IN_THE_SMALLEST_ROUND: usize = 256;
const MOST_DOUBLINGS: u32 = 10;
const USUAL_DEPTH: usize = 100;

/// Stops at the first lasso, which it leaves in the goal. It checks no invariants, and ignores the search's `until`.
pub struct RandomLoops<'a> {
    pub goal: &'a Goal,
    /// Without a number, go on until the budget is used.
    pub rounds: Option<u64>,
    pub rng: u64,
}

struct Round<'a> {
    search: &'a Search,
    states: StateGraph,
    expansion: Expansion,
    numbers: ChaCha8Rng,
    progress: Progress,
}

/// A state that waits to be expanded.
struct Waiting {
    node: u32,
    state: State,
    depth: usize,
    /// Of the step to it.
    letter: Letter,
}

impl Strategy for RandomLoops<'_> {
    fn run(&self, search: &Search, workers: &Workers) -> Result<SearchResult> {
        let (open, mut progress, mut first) = (self.goal.open(), Progress::default(), 0);
        let total = if search.starts.is_empty() || open.is_empty() { 0 } else { self.rounds.unwrap_or(u64::MAX) };
        let extent = 'search: loop {
            let rounds: Vec<u64> = (first..total.min(first + ROUNDS_IN_A_BATCH)).collect();
            if rounds.is_empty() {
                break Extent::Simulated;
            }
            first += ROUNDS_IN_A_BATCH;
            let batch = workers.map(rounds, |worker, number| {
                let mut numbers = ChaCha8Rng::seed_from_u64(self.rng);
                numbers.set_stream(number);
                let (states, (expansion, progress)) = (StateGraph::new(&self.goal.prefix), Default::default());
                let (mut round, mut lasso) = (Round { search, states, expansion, numbers, progress }, None);
                let cancellation = Cancellation::new(workers.host.clone(), &workers.limits);
                // Each size gets about the same share of the time.
                let size = STATES_IN_THE_SMALLEST_ROUND << (number + 1).trailing_zeros().min(MOST_DOUBLINGS);
                let halt = worker.attempt(|worker| {
                    lasso = round.run(self.goal, &open, size, (worker, &cancellation))?;
                    Ok(())
                });
                (round.progress, lasso, halt)
            });
            for (round, lasso, halt) in batch {
                progress.distinct += round.distinct;
                progress.generated += round.generated;
                progress.depth = progress.depth.max(round.depth);
                match (lasso, halt) {
                    (Some(lasso), _) => {
                        self.goal.note(lasso);
                        break 'search Extent::Stopped;
                    }
                    (_, Some(Halt::Failed(error))) => return Err(error),
                    (_, Some(Halt::Budget)) => break 'search Extent::Budget,
                    (None, None) => {}
                }
            }
            workers.report(progress);
        };
        Ok(SearchResult { extent, progress, found: Vec::new() })
    }
}

impl Round<'_> {
    fn run(
        &mut self,
        goal: &Goal,
        open: &[usize],
        size: usize,
        (worker, cancellation): (&mut Worker, &Cancellation),
    ) -> Result<Option<Lasso>> {
        let start = self.search.starts[self.below(self.search.starts.len())].clone();
        if !worker.system.admits(&start, 0, None)? {
            return Ok(None);
        }
        let (node, _) = self.states.enter_start(worker.key(&start, 0)?, &start)?;
        let atoms = goal.property_atoms(open[self.below(open.len())]);
        let kept =
            if atoms.is_empty() || self.below(4) == 0 { Vec::new() } else { vec![atoms[self.below(atoms.len())]] };
        let longest_walk = 1 + self.below(self.search.depth.unwrap_or(USUAL_DEPTH).max(1));
        let walk = self.below(longest_walk);
        let first = Waiting { node, state: start, depth: 0, letter: Letter::default() };
        self.explore(first, walk, &Letter::mask(kept), size, worker)?;
        for &property in open {
            if let Some(path) = satisfying_path(&self.states.graph, &goal.violations[property], cancellation)? {
                return goal.lasso((property, &path), &self.states, (worker, cancellation)).map(Some);
            }
        }
        Ok(None)
    }

    /// After `walk` steps, the atoms of the mask keep their values.
    fn explore(&mut self, first: Waiting, walk: usize, mask: &Bits, size: usize, worker: &mut Worker) -> Result<()> {
        let (mut stack, mut frozen) = (vec![first], None);
        while let Some(waiting) = stack.pop().filter(|_| (self.progress.distinct as usize) < size + walk) {
            let is_allowed = |letter: &Letter| frozen.as_ref().is_none_or(|frozen| letter.only(mask) == *frozen);
            if !self.states.graph.edges(waiting.node).is_empty() || !is_allowed(&waiting.letter) {
                continue;
            }
            let mut onward = self.expand(&waiting, worker)?;
            if frozen.is_none() && waiting.depth >= walk {
                frozen = Some(self.expansion.labels.of_stuttering().only(mask));
            }
            while !onward.is_empty() {
                stack.push(onward.swap_remove(self.below(onward.len())));
            }
        }
        Ok(())
    }

    fn expand(&mut self, Waiting { node, state, depth, .. }: &Waiting, worker: &mut Worker) -> Result<Vec<Waiting>> {
        self.expansion.fill(worker, state, *depth)?;
        self.progress.distinct += 1;
        self.progress.generated += self.expansion.generated as u64;
        self.progress.depth = self.progress.depth.max(*depth);
        let (mut edges, mut onward) = (vec![(*node, self.expansion.labels.of_stuttering())], Vec::new());
        for (position, next) in self.expansion.successors.iter().enumerate() {
            if worker.system.admits(next, depth + 1, Some(state))? {
                let (node, _) = self.states.enter(worker.key(next, depth + 1)?);
                let letter = self.expansion.labels.of_step(position);
                edges.push((node, letter.clone()));
                if self.search.depth.is_none_or(|most| *depth < most) && self.states.graph.edges(node).is_empty() {
                    onward.push(Waiting { node, state: next.clone(), depth: depth + 1, letter });
                }
            }
        }
        self.states.graph.connect(*node, edges)?;
        Ok(onward)
    }

    fn below(&mut self, bound: usize) -> usize {
        self.numbers.random_range(0..bound as u64) as usize
    }
}
