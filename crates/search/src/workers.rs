//! Runs a strategy on the threads of a pool, each with its own instance of the transition system.

use std::sync::Arc;
use std::time::Duration;

use base::{Cancellation, Error, Host, Limits, Result};
use parking_lot::{Mutex, MutexGuard};
use rayon::prelude::*;
use value::State;

use crate::pool::WorkerPool;
use crate::symmetry::{Group, Orbits};
use crate::system::TransitionSystem;
use crate::task::{Progress, Search, SearchResult};

const BETWEEN_REPORTS: Duration = Duration::from_millis(100);

/// An order in which to visit states.
pub trait Strategy: Sync {
    /// Ctrl-C and the memory limit are errors, so a search that they cut short cannot be taken for a complete one.
    fn run(&self, search: &Search, workers: &Workers) -> Result<SearchResult>;
}

pub struct Workers<'a> {
    pub host: Arc<dyn Host>,
    pub limits: Limits,
    workers: Vec<Mutex<Worker<'a>>>,
    on_progress: &'a (dyn Fn(Progress) + Sync),
    next_report: Mutex<Duration>,
}

/// Aligned so that no two share a cache line.
#[repr(align(128))]
pub(crate) struct Worker<'a> {
    pub system: &'a mut dyn TransitionSystem,
    cancellation: Cancellation,
    orbits: Option<Orbits>,
}

/// Why a piece of work was left unfinished.
pub(crate) enum Halt {
    Budget,
    Failed(Error),
}

impl Search {
    /// `systems` has an instance for each worker of the pool. `on_progress` is called several times a second.
    pub fn run<'a>(
        &self,
        strategy: &dyn Strategy,
        pool: &WorkerPool,
        systems: Vec<&'a mut dyn TransitionSystem>,
        (host, limits): (&Arc<dyn Host>, Limits),
        on_progress: &'a (dyn Fn(Progress) + Sync),
    ) -> Result<SearchResult> {
        assert_eq!(systems.len(), pool.size(), "one system for each worker");
        let cancellation = Cancellation::new(host.clone(), &limits).with_budget(self.budget);
        let group = self.symmetry.as_ref().map(|set| Group::generated_by(set, &**host, &limits));
        let group = group.transpose()?.map(Arc::new);
        let worker = |system: &'a mut dyn TransitionSystem| {
            system.set_cancellation(cancellation.clone());
            Mutex::new(Worker { system, cancellation: cancellation.clone(), orbits: group.clone().map(Orbits::new) })
        };
        let workers = systems.into_iter().map(worker).collect();
        let workers = Workers { host: host.clone(), limits, workers, on_progress, next_report: Mutex::default() };
        let mut result = pool.install(|| strategy.run(self, &workers))??;
        result.found.sort_by_key(|(check, trace)| (trace.len(), *check));
        Ok(result)
    }
}

impl<'a> Workers<'a> {
    pub(crate) fn count(&self) -> usize {
        self.workers.len()
    }

    /// That of the calling thread. It must be released before the next call of [`Self::map`].
    pub(crate) fn current(&self) -> MutexGuard<'_, Worker<'a>> {
        self.workers[if self.count() == 1 { 0 } else { rayon::current_thread_index().unwrap_or(0) }].lock()
    }

    /// Shares the items among the workers. The results keep their order.
    pub(crate) fn map<T: Send, R: Send>(&self, items: Vec<T>, work: impl Fn(&mut Worker, T) -> R + Sync) -> Vec<R> {
        let work = |item| work(&mut self.current(), item);
        match self.count() {
            1 => items.into_iter().map(work).collect(),
            _ => items.into_par_iter().with_max_len(1).map(work).collect(),
        }
    }

    pub(crate) fn report(&self, progress: Progress) {
        let (mut next_report, now) = (self.next_report.lock(), self.host.now());
        if now >= *next_report {
            *next_report = now + BETWEEN_REPORTS;
            (self.on_progress)(progress);
        }
    }
}

impl Worker<'_> {
    /// Why `work` was left unfinished, if it was. What fails once the budget is used up would not have been reached.
    pub fn attempt(&mut self, work: impl FnOnce(&mut Self) -> Result<()>) -> Option<Halt> {
        let error = self.cancellation.check().and_then(|()| work(self)).err()?;
        Some(if self.cancellation.is_out_of_time() { Halt::Budget } else { Halt::Failed(error) })
    }

    /// From now on, only Ctrl-C stops this worker.
    pub fn lift_limits(&mut self) {
        self.cancellation = self.cancellation.clone().without_limits();
        self.system.set_cancellation(self.cancellation.clone());
    }

    /// States with one key count as one.
    pub fn key(&mut self, state: &State, depth: usize) -> Result<u64> {
        let view = self.system.has_view().then(|| self.system.view(state, depth)).transpose()?;
        let value = view.as_ref().unwrap_or(state.as_value());
        Ok(match &mut self.orbits {
            Some(orbits) => orbits.key(value),
            None => value.fingerprint(),
        })
    }

    /// Replaces what `into` holds.
    pub fn successors(&mut self, state: &State, depth: usize, seed: u64, into: &mut Vec<State>) -> Result<()> {
        into.clear();
        self.system.successors(state, depth, seed, into)
    }
}
