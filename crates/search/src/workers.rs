//! Runs a strategy on the threads of a pool, each with its own instance of the transition system.

use std::sync::Arc;
use std::time::Duration;

use base::{Cancellation, Error, ErrorKind, Host, Limits, Result};
use parking_lot::{Mutex, MutexGuard};
use rayon::prelude::*;
use value::State;

use crate::pool::WorkerPool;
use crate::store::FingerprintSet;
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
    /// When the next report is due, and the progress that has not been reported yet.
    reports: Mutex<(Duration, Option<Progress>)>,
}

/// Aligned so that no two share a cache line.
#[repr(align(128))]
pub(crate) struct Worker<'a> {
    pub system: &'a mut dyn TransitionSystem,
    cancellation: Cancellation,
    orbits: Option<Orbits>,
    /// The successors of one state.
    met: FingerprintSet,
}

/// Why a piece of work was left unfinished.
pub(crate) enum Halt {
    Budget,
    Failed(Error),
}

impl Halt {
    /// Whether Ctrl-C, the budget or a limit is the cause, so that another run might get further.
    pub fn is_from_outside(&self) -> bool {
        !matches!(self, Self::Failed(error) if error.kind() != ErrorKind::NoVerdict)
    }
}

impl Search {
    /// `systems` has an instance for each worker of the pool. `on_progress` is called several times a second, and
    /// at the end.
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
            let (orbits, met) = (group.clone().map(Orbits::new), FingerprintSet::default());
            Mutex::new(Worker { system, cancellation: cancellation.clone(), orbits, met })
        };
        let workers = systems.into_iter().map(worker).collect();
        let workers = Workers { host: host.clone(), limits, workers, on_progress, reports: Mutex::default() };
        let result = pool.install(|| strategy.run(self, &workers))?;
        workers.reports.lock().1.into_iter().for_each(on_progress);
        let mut result = result?;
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

    /// Runs both, side by side if a worker is free.
    pub(crate) fn join<A: Send, B: Send>(&self, a: impl FnOnce() -> A + Send, b: impl FnOnce() -> B + Send) -> (A, B) {
        if self.count() == 1 { (a(), b()) } else { rayon::join(a, b) }
    }

    /// From now on, only Ctrl-C stops a worker.
    pub(crate) fn lift_limits(&self) {
        self.workers.iter().for_each(|worker| worker.lock().lift_limits());
    }

    pub(crate) fn report(&self, progress: Progress) {
        let (mut reports, now) = (self.reports.lock(), self.host.now());
        reports.1 = Some(progress);
        if now >= reports.0 {
            *reports = (now + BETWEEN_REPORTS, None);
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

    pub fn keys_are_fingerprints(&self) -> bool {
        self.orbits.is_none() && !self.system.has_view()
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

    /// Each once. Replaces what `into` holds.
    pub fn distinct_successors(&mut self, state: &State, depth: usize, into: &mut Vec<State>) -> Result<()> {
        into.clear();
        self.system.quick_successors(state, depth, state.fingerprint(), into)?;
        self.met.clear();
        into.retain(|successor| self.met.insert(successor.fingerprint()));
        Ok(())
    }
}
