//! Random walks. Each has its own stream of numbers, so it does not matter which worker takes it.

use base::Result;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use value::State;

use crate::store::FingerprintSet;
use crate::system::Check;
use crate::task::{Extent, Progress, Search, SearchResult};
use crate::workers::{Halt, Strategy, Worker, Workers};

/// TLC's own default.
const USUAL_DEPTH: usize = 100;
const SMALLEST_BATCH: u64 = 8;
const LARGEST_BATCH: u64 = 256;

#[derive(Clone, Copy, Debug)]
pub struct Simulation {
    /// Without a number, walk until the budget is used.
    pub traces: Option<u64>,
    pub rng: u64,
}

#[derive(Default)]
struct Walk {
    /// Of the states within the constraints, in order.
    fingerprints: Vec<u64>,
    generated: u64,
    found: Vec<(Check, Vec<State>)>,
    broken: Vec<Check>,
}

impl Strategy for Simulation {
    fn run(&self, search: &Search, workers: &Workers) -> Result<SearchResult> {
        let (mut seen, mut progress, mut found, mut broken) =
            (FingerprintSet::default(), Progress::default(), Vec::new(), Vec::new());
        let (total, mut taken) = (if search.starts.is_empty() { 0 } else { self.traces.unwrap_or(u64::MAX) }, 0);
        let extent = 'search: loop {
            let size = taken.clamp(SMALLEST_BATCH, LARGEST_BATCH).min(total - taken);
            if size == 0 {
                break Extent::Simulated;
            }
            let walk = |worker: &mut Worker, index: u64| {
                let mut numbers = ChaCha8Rng::seed_from_u64(self.rng);
                numbers.set_stream(taken + index);
                let mut walk = Walk { broken: Vec::clone(&broken), ..Walk::default() };
                let halt = worker.attempt(|worker| walk.take(search, worker, &mut numbers));
                (walk, halt)
            };
            let batch = workers.map((0..size).collect(), walk);
            taken += size;
            for (walk, halt) in batch {
                progress.generated += walk.generated;
                progress.depth = progress.depth.max(walk.fingerprints.len().saturating_sub(1));
                progress.distinct += walk.fingerprints.into_iter().filter(|&key| seen.insert(key)).count() as u64;
                for (check, trace) in walk.found {
                    if !broken.contains(&check) {
                        broken.push(check);
                        found.push((check, trace));
                    }
                }
                match halt {
                    _ if search.is_answered(&broken) => break 'search Extent::Stopped,
                    Some(Halt::Failed(error)) => return Err(error),
                    Some(Halt::Budget) => break 'search Extent::Budget,
                    None => {}
                }
            }
            workers.report(progress);
        };
        Ok(SearchResult { extent, progress, found })
    }
}

impl Walk {
    fn take(&mut self, search: &Search, worker: &mut Worker, numbers: &mut ChaCha8Rng) -> Result<()> {
        let last = search.depth.unwrap_or(USUAL_DEPTH);
        let mut trace: Vec<State> = Vec::new();
        let mut choices = vec![search.starts[numbers.random_range(0..search.starts.len() as u64) as usize].clone()];
        // A choice outside the constraints is checked, and then another is made.
        while !choices.is_empty() {
            let state = choices.swap_remove(numbers.random_range(0..choices.len() as u64) as usize);
            let (depth, mut broken) = (trace.len(), Vec::new());
            self.generated += 1;
            let stepped = trace.last().map_or(Ok(()), |parent| {
                worker.system.check_step([parent, &state], depth - 1, &self.broken, &mut |check| broken.push(check))
            });
            let checked = stepped
                .and_then(|()| worker.system.check_state(&state, depth, &self.broken, &mut |check| broken.push(check)));
            broken.into_iter().for_each(|check| self.note(check, &trace, &state));
            checked?;
            if worker.system.admits(&state, depth, trace.last())? {
                self.fingerprints.push(state.fingerprint());
                if !search.is_answered(&self.broken) && (depth < last || search.deadlock) {
                    worker.successors(&state, depth, numbers.random(), &mut choices)?;
                    if choices.is_empty() && search.deadlock && !self.broken.contains(&Check::Deadlock) {
                        self.note(Check::Deadlock, &trace, &state);
                    }
                }
                trace.push(state);
            }
            if trace.len() > last || search.is_answered(&self.broken) {
                break;
            }
        }
        Ok(())
    }

    fn note(&mut self, check: Check, before: &[State], state: &State) {
        self.broken.push(check);
        self.found.push((check, before.iter().chain([state]).cloned().collect()));
    }
}
