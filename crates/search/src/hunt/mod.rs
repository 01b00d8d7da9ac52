//! A guided search for deep violations.
//!
//! A hunt takes turns between breadth-first search, which alone can exhaust the states, and random walks from an archive
//! of unusual states. What it finds is shrunk. Its heuristics only choose which real steps to take, so every trace is a
//! behaviour of the system. All work is measured in generated states, so one seed and one number of workers give one
//! result.

mod archive;
mod features;
mod path;
mod portfolio;
mod processes;
mod projection;
mod random;
mod replay;
mod report;
mod shorten;
mod shrink;
mod swarm;
mod walker;

use base::Result;
use parking_lot::Mutex;

use self::portfolio::{Portfolio, Settings};
pub use self::report::{Approach, HuntReport};
use crate::task::{Search, SearchResult};
use crate::workers::{Strategy, Workers};

pub struct Hunt {
    settings: Settings,
    report: Mutex<HuntReport>,
}

impl Hunt {
    /// It gives up after generating about so many states, or when the search's budget ends.
    pub fn new(rng: u64, states: Option<u64>) -> Self {
        Self { settings: Settings { rng, states, is_fallback: false }, report: Mutex::default() }
    }

    /// A breadth-first search that is joined by walks once it has grown large, and keeps half of the effort. Its result
    /// does not depend on the number of workers.
    pub fn as_fallback() -> Self {
        Self { settings: Settings { rng: 1, states: None, is_fallback: true }, report: Mutex::default() }
    }

    pub fn rng(&self) -> u64 {
        self.settings.rng
    }

    pub fn states(&self) -> Option<u64> {
        self.settings.states
    }

    /// It is kept up to date while the hunt runs.
    pub fn report(&self) -> HuntReport {
        self.report.lock().clone()
    }
}

impl Strategy for Hunt {
    fn run(&self, search: &Search, workers: &Workers) -> Result<SearchResult> {
        let processes = search.starts.first().map(|start| processes::Processes::of(start, search.symmetry.as_ref()));
        Portfolio::new(search, workers, &processes.unwrap_or_default(), self.settings, &self.report).run()
    }
}
