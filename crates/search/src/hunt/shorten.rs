//! Makes a run that was found short, on all workers: by shrinking it, and by finding other ways to its end.

use base::Result;
use parking_lot::Mutex;
use value::State;

use super::processes::Processes;
use super::random::Random;
use super::replay::Replayer;
use super::report::HuntReport;
use super::shrink::{Run, Shrinker, Target};
use super::walker::Walker;
use crate::system::Check;
use crate::task::{Progress, Search};
use crate::workers::Workers;

/// The steps that each worker tries in a round.
const ROUND: u64 = 4096;
/// Shrinking ends after trying this many steps in vain, times the square of the run's length.
const PATIENCE: u64 = 100;
const MOST_PATIENCE: u64 = 400_000;
/// The search for another run ends after so many rounds in vain, or after twice as many as the hunt took.
const MOST_ROUNDS_IN_VAIN: u64 = 15;

pub struct Shortener<'a, 'w> {
    pub search: &'a Search,
    pub workers: &'a Workers<'w>,
    pub processes: &'a Processes,
    pub report: &'a Mutex<HuntReport>,
    pub progress: Progress,
    pub rng: u64,
    pub streams: usize,
    /// The most steps that a run may have.
    pub deepest: usize,
}

impl Shortener<'_, '_> {
    /// Shrinking seldom changes the course of a run, so this also shrinks runs that only start as it does.
    pub fn shortest(&self, trace: Vec<State>, check: Check, walked: u64) -> Result<Vec<State>> {
        let (first_length, patience) = (trace.len() - 1, (2 * walked / ROUND).min(MOST_ROUNDS_IN_VAIN));
        let mut best = self.shrink(trace, Target::Broken(check))?.0;
        let (mut rounds, mut rng) = (patience, self.rng);
        while rounds > 0 && best.len() - 1 > self.report.lock().checked_depth + 1 {
            rng = rng.wrapping_add(1);
            let Some(other) = self.other_run(&best, check, rng, &mut rounds)? else { break };
            let other = self.shrink(other, Target::Broken(check))?.0;
            if other.len() < best.len() {
                (best, rounds) = (other, patience);
            }
            self.report.lock().shrunk = Some((first_length, best.len() - 1));
        }
        Ok(best)
    }

    /// Walks from the first three fifths of the trace, to at most one and a half times its length.
    fn other_run(&self, trace: &[State], check: Check, rng: u64, rounds: &mut u64) -> Result<Option<Vec<State>>> {
        let walker = |stream| {
            let (mut worker, deepest) = (self.workers.current(), self.deepest.min(trace.len() * 3 / 2));
            let mut walker = Walker::new(self.search, self.processes, worker.system, deepest, Random::new(rng, stream));
            walker.start_along(worker.system, &trace[..(trace.len() * 3 / 5).max(1)]);
            walker
        };
        let mut walkers: Vec<_> = (0..self.streams).map(walker).collect();
        while *rounds > 0 {
            *rounds -= 1;
            let outcomes =
                self.workers.map(walkers.iter_mut().collect(), |worker, walker| walker.run(worker.system, ROUND));
            self.workers.host.check_interrupt()?;
            let found = walkers.iter().flat_map(|walker| &walker.found).find(|(broken, _)| *broken == check);
            // A limit that a walk meets must not cost the run that is already found.
            if found.is_some() || outcomes.iter().any(Result::is_err) {
                return Ok(found.map(|(_, path)| path.states()));
            }
        }
        Ok(None)
    }

    /// At a limit, it gives the shortest run so far.
    pub fn shrink(&self, trace: Vec<State>, target: Target) -> Result<(Vec<State>, Target)> {
        let steps = Replayer::new(self.workers.current().system, self.processes).label(&trace);
        self.workers.host.check_interrupt()?;
        let Ok(Some(steps)) = steps else { return Ok((trace, target)) };
        let mut best = Run { start: trace[0].clone(), steps, target };
        let streams = (0..self.streams).map(|stream| Random::new(!self.rng, stream));
        let mut rivals: Vec<(Run, Random)> = streams.map(|random| (best.clone(), random)).collect();
        let (least, mut in_vain) = (self.report.lock().checked_depth, 0);
        loop {
            let length = best.steps.len();
            self.report.lock().shrunk = Some((trace.len() - 1, length));
            self.workers.report(self.progress);
            if length <= least || in_vain >= (PATIENCE * (length as u64).pow(2)).min(MOST_PATIENCE) {
                return Ok((best.states(), best.target));
            }
            let outcomes = self.workers.map(rivals.iter_mut().collect(), |worker, (run, random)| {
                Shrinker::new(self.search, worker.system, self.processes, random).improve(run, length, ROUND)
            });
            self.workers.host.check_interrupt()?;
            in_vain += if outcomes.iter().all(Result::is_ok) { ROUND * rivals.len() as u64 } else { MOST_PATIENCE };
            if let Some(shortest) = outcomes.into_iter().flatten().flatten().min_by_key(|run| run.steps.len()) {
                (best, in_vain) = (shortest, 0);
                rivals.iter_mut().for_each(|(run, _)| run.clone_from(&best));
            }
        }
    }
}
