//! Searching a model's states on all cores: breadth first, or by random walks.
//!
//! Work is cut into pieces that do not depend on the number of workers, and results are merged in the pieces' order.
//! So counts and traces are the same on every run.

mod breadth;
mod configured;
mod symmetry;
#[cfg(test)]
mod tests;
mod trail;
mod walks;
mod worker;

use std::sync::Arc;
use std::time::Duration;

use super::{Evaluator, Formula, Model};
use crate::base::{Error, Result};
use crate::value::State;
use worker::Team;

#[derive(Clone)]
pub struct Search {
    pub starts: Vec<State>,
    pub next: Formula,
    pub invariants: Vec<Formula>,
    /// Each is a `[A]_v`.
    pub properties: Vec<Formula>,
    pub constraints: Vec<Formula>,
    pub action_constraints: Vec<Formula>,
    pub view: Option<Formula>,
    pub symmetry: Option<Formula>,
    pub deadlock: bool,
    /// In steps from the starts.
    pub depth: Option<usize>,
    pub budget: Option<Duration>,
    /// Zero for one a core.
    pub workers: usize,
    pub walks: Option<Walks>,
    /// Go on until each of these is found broken. If there are none, stop at the first level that breaks anything.
    pub until: Vec<Check>,
}

#[derive(Clone, Copy, Debug)]
pub struct Walks {
    /// Without a number, walk until the budget is used.
    pub traces: Option<u64>,
    pub rng: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Check {
    Invariant(usize),
    Property(usize),
    Deadlock,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// Every state within the depth was checked.
    Complete,
    /// At what `until` asked for.
    Stopped,
    Budget,
    /// All the walks were taken.
    Walked,
}

#[derive(Clone, Debug)]
pub struct Searched {
    pub ending: Ending,
    /// As TLC counts: the starts too, but no state outside the constraints.
    pub distinct: u64,
    #[cfg_attr(not(test), expect(dead_code, reason = "tests compare it with what TLC would count"))]
    pub generated: u64,
    /// The most steps from a start to a counted state.
    pub depth: usize,
    /// Each broken check with its trace from a start, the shortest first.
    pub found: Vec<(Check, Vec<State>)>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Progress {
    pub distinct: u64,
    pub generated: u64,
    pub depth: usize,
}

/// Called from all workers at once. It also sees the states and steps that are checked but lie outside the constraints.
pub trait Observer: Sync {
    /// Several times a second.
    fn progress(&self, _progress: Progress) {}

    fn state(&self, _evaluator: &mut Evaluator, _state: &State) -> Result<()> {
        Ok(())
    }

    fn step(&self, _evaluator: &mut Evaluator, _from: &State, _to: &State) -> Result<()> {
        Ok(())
    }
}

impl Observer for () {}

impl Search {
    /// A complete search that checks nothing.
    pub fn new(starts: Vec<State>, next: Formula) -> Self {
        Self {
            starts,
            next,
            invariants: Vec::new(),
            properties: Vec::new(),
            constraints: Vec::new(),
            action_constraints: Vec::new(),
            view: None,
            symmetry: None,
            deadlock: false,
            depth: None,
            budget: None,
            workers: 0,
            walks: None,
            until: Vec::new(),
        }
    }

    /// Ctrl-C and the memory limit are errors, so a search that they cut short cannot be taken for a complete one.
    pub fn run(&self, model: &Arc<Model>, observer: &dyn Observer) -> Result<Searched> {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let workers = if self.workers == 0 { cores } else { self.workers.min(cores * 4) };
        let pool = rayon::ThreadPoolBuilder::new().num_threads(workers).stack_size(model.limits().stack_bytes());
        let pool =
            pool.build().map_err(|cause| Error::no_verdict(format!("cannot start {workers} workers: {cause}")))?;
        let mut searched = pool.install(|| {
            let team = Team::new(self, model, observer, workers)?;
            match self.walks {
                Some(walks) => walks::run(&team, walks),
                None => breadth::run(&team),
            }
        })?;
        searched.found.sort_by_key(|(check, trace)| (trace.len(), *check));
        Ok(searched)
    }

    fn is_answered(&self, broken: &[Check]) -> bool {
        !broken.is_empty() && self.until.iter().all(|check| broken.contains(check))
    }
}
