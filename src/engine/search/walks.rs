//! Random walks. Each has its own stream of numbers, so it does not matter which worker takes it.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use super::breadth::Keys;
use super::worker::{Halt, Team, Worker};
use super::{Check, Ending, Progress, Search, Searched, Walks};
use crate::base::Result;
use crate::value::State;

/// TLC's own default.
const USUAL_DEPTH: usize = 100;
const SMALLEST_BATCH: u64 = 8;
const LARGEST_BATCH: u64 = 256;

#[derive(Default)]
struct Walk {
    /// Of the states within the constraints, in order.
    fingerprints: Vec<u64>,
    generated: u64,
    found: Vec<(Check, Vec<State>)>,
    broken: Vec<Check>,
}

pub(super) fn run(team: &Team, walks: Walks) -> Result<Searched> {
    let search = team.search;
    let (mut seen, mut progress, mut found, mut broken) =
        (Keys::default(), Progress::default(), Vec::new(), Vec::new());
    let (total, mut taken) = (if search.starts.is_empty() { 0 } else { walks.traces.unwrap_or(u64::MAX) }, 0);
    let ending = 'search: loop {
        let size = taken.clamp(SMALLEST_BATCH, LARGEST_BATCH).min(total - taken);
        if size == 0 {
            break Ending::Walked;
        }
        let walk = |index| {
            let mut numbers = ChaCha8Rng::seed_from_u64(walks.rng);
            numbers.set_stream(taken + index as u64);
            let mut walk = Walk { broken: Vec::clone(&broken), ..Walk::default() };
            let halt = team.worker().attempt(|worker| walk.take(search, worker, &mut numbers));
            (walk, halt)
        };
        let batch: Vec<_> = (0..size as usize).into_par_iter().with_max_len(1).map(walk).collect();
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
                _ if search.is_answered(&broken) => break 'search Ending::Stopped,
                Some(Halt::Failed(error)) => return Err(error),
                Some(Halt::Budget) => break 'search Ending::Budget,
                None => {}
            }
        }
        team.report(progress);
    };
    let Progress { distinct, generated, depth } = progress;
    Ok(Searched { ending, distinct, generated, depth, found })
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
                worker.check_step([parent, &state], depth - 1, &self.broken, |check| broken.push(check))
            });
            let checked =
                stepped.and_then(|()| worker.check_state(&state, depth, &self.broken, |check| broken.push(check)));
            broken.into_iter().for_each(|check| self.note(check, &trace, &state));
            checked?;
            if worker.admits(&state, depth, trace.last())? {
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
