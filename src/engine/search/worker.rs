//! The questions that both kinds of search ask about a state or a step.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::{Mutex, MutexGuard};

use super::symmetry::{Group, Orbits};
use super::{Check, Observer, Progress, Search};
use crate::base::{Error, Result};
use crate::engine::watch::Watch;
use crate::engine::{At, Evaluator, Model};
use crate::value::State;

const BETWEEN_REPORTS: Duration = Duration::from_millis(100);

/// Why a piece of work was left unfinished.
pub(super) enum Halt {
    Budget,
    Failed(Error),
}

/// A worker for each thread of the pool.
pub(super) struct Team<'a> {
    pub search: &'a Search,
    observer: &'a dyn Observer,
    workers: Vec<Mutex<Worker<'a>>>,
    next_report: Mutex<Instant>,
}

/// Aligned so that no two share a cache line.
#[repr(align(128))]
pub(super) struct Worker<'a> {
    search: &'a Search,
    observer: &'a dyn Observer,
    evaluator: Evaluator,
    orbits: Option<Orbits>,
}

impl<'a> Team<'a> {
    pub(super) fn new(search: &'a Search, model: &Arc<Model>, observer: &'a dyn Observer, size: usize) -> Result<Self> {
        let watch = Watch::within(search.budget);
        let symmetry = search.symmetry.as_ref().filter(|_| search.walks.is_none());
        let group =
            |formula| Group::generated_by(&Evaluator::new(model).value(formula, At::default())?, model.limits());
        let group = symmetry.map(group).transpose()?.map(Arc::new);
        let worker = |_| {
            let (mut evaluator, orbits) = (Evaluator::new(model), group.clone().map(Orbits::new));
            evaluator.set_watch(watch.clone());
            Mutex::new(Worker { search, observer, evaluator, orbits })
        };
        Ok(Self { search, observer, workers: (0..size).map(worker).collect(), next_report: Mutex::new(Instant::now()) })
    }

    /// That of the calling thread.
    pub(super) fn worker(&self) -> MutexGuard<'_, Worker<'a>> {
        self.workers[rayon::current_thread_index().unwrap_or(0)].lock()
    }

    pub(super) fn report(&self, progress: Progress) {
        let (mut next_report, now) = (self.next_report.lock(), Instant::now());
        if now >= *next_report {
            *next_report = now + BETWEEN_REPORTS;
            self.observer.progress(progress);
        }
    }
}

/// `depth` is always the number of steps from a start to the first state named.
impl Worker<'_> {
    /// Why `work` was left unfinished, if it was. What fails once the budget is used up would not have been reached.
    pub(super) fn attempt(&mut self, work: impl FnOnce(&mut Self) -> Result<()>) -> Option<Halt> {
        let error = self.evaluator.poll().and_then(|()| work(self)).err()?;
        Some(if self.evaluator.watch().is_out_of_time() { Halt::Budget } else { Halt::Failed(error) })
    }

    pub(super) fn lift_limits(&mut self) {
        self.evaluator.set_watch(Watch::lenient());
    }

    /// States with one key count as one.
    pub(super) fn key(&mut self, state: &State, depth: usize) -> Result<u64> {
        self.evaluator.set_level(depth + 1);
        let view = self.search.view.as_ref().map(|view| self.evaluator.value(view, At::state(state))).transpose()?;
        let value = view.as_ref().unwrap_or(state.as_value());
        Ok(match &mut self.orbits {
            Some(orbits) => orbits.key(value),
            None => value.fingerprint(),
        })
    }

    /// Fills `into`, in TLC's order. One seed gives one list, even if the spec draws random elements.
    pub(super) fn successors(&mut self, state: &State, depth: usize, seed: u64, into: &mut Vec<State>) -> Result<()> {
        into.clear();
        self.evaluator.poll()?;
        self.evaluator.set_level(depth + 1);
        self.evaluator.set_seed(seed);
        self.evaluator.each_successor(&self.search.next, At::state(state), &mut |successor| {
            into.push(successor);
            ControlFlow::Continue(())
        })
    }

    /// Whether the constraints let a search go on from `state`, which was reached from `parent`.
    pub(super) fn admits(&mut self, state: &State, depth: usize, parent: Option<&State>) -> Result<bool> {
        self.evaluator.set_level(depth + 1);
        for constraint in &self.search.constraints {
            if !self.evaluator.truth(constraint, At::state(state))? {
                return Ok(false);
            }
        }
        let Some(parent) = parent else { return Ok(true) };
        self.evaluator.set_level(depth);
        for constraint in &self.search.action_constraints {
            if !self.evaluator.truth(constraint, At::step(parent, state))? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Tells `broken` of each false invariant that is not `known`.
    pub(super) fn check_state(
        &mut self,
        state: &State,
        depth: usize,
        known: &[Check],
        mut broken: impl FnMut(Check),
    ) -> Result<()> {
        self.evaluator.poll()?;
        self.evaluator.set_level(depth + 1);
        for (index, invariant) in self.search.invariants.iter().enumerate() {
            let check = Check::Invariant(index);
            if !known.contains(&check) && !self.evaluator.truth(invariant, At::state(state))? {
                broken(check);
            }
        }
        self.observer.state(&mut self.evaluator, state)
    }

    /// Tells `broken` of each false property that is not `known`.
    pub(super) fn check_step(
        &mut self,
        [from, to]: [&State; 2],
        depth: usize,
        known: &[Check],
        mut broken: impl FnMut(Check),
    ) -> Result<()> {
        self.evaluator.set_level(depth + 1);
        // A step that changes nothing meets every `[A]_v`.
        for (index, property) in self.search.properties.iter().enumerate().filter(|_| from != to) {
            let check = Check::Property(index);
            if !known.contains(&check) && !self.evaluator.truth(property, At::step(from, to))? {
                broken(check);
            }
        }
        self.observer.step(&mut self.evaluator, from, to)
    }
}
