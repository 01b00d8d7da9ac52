//! What a spec can learn about the run that evaluates it, through `TLCGet` and `Trace`.

use std::cell::{Cell, RefCell};

use rustc_hash::FxHashMap;
use value::{State, Value};

/// What `TLCGet("config")` gives. There is always one worker, since results are those of TLC with one.
#[derive(Clone, Copy, Debug, Default)]
pub struct RunSettings {
    pub checks_deadlock: bool,
    /// Absent in a breadth-first search.
    pub simulation: Option<SimulationSettings>,
}

#[derive(Clone, Copy, Debug)]
pub struct SimulationSettings {
    pub depth: Option<usize>,
    pub walks: Option<u64>,
    pub seed: u64,
}

/// What `TLCGet("stats")` gives.
#[derive(Clone, Copy, Debug, Default)]
pub struct Statistics {
    pub initial: u64,
    pub generated: u64,
    pub distinct: u64,
    pub queue: u64,
    /// The most states on a path from an initial state to one that was found.
    pub diameter: u64,
}

#[derive(Default)]
pub struct RunState {
    /// 1 in an initial state, and 0 before there is one.
    pub level: Cell<usize>,
    pub is_initialising: Cell<bool>,
    /// Absent outside a search that keeps them.
    pub statistics: Cell<Option<Statistics>>,
    /// What they were after each state was expanded, by its fingerprint.
    pub statistics_by_state: FxHashMap<u64, Statistics>,
    /// The states that lead to the current one, where a search keeps them. It may go on past that.
    pub path: RefCell<Vec<State>>,
    pub registers: RefCell<FxHashMap<Value, Value>>,
    /// Set by `TLCSet("exit", TRUE)`.
    pub wants_exit: Cell<bool>,
}

impl RunState {
    /// In a state that no search has met, they are those of the one behaviour so far. An assumption has none.
    pub fn statistics(&self, state: &[Value]) -> Option<Statistics> {
        let level = self.level.get() as u64;
        let recorded = || self.statistics_by_state.get(&Value::tuple_fingerprint(state.iter())).copied();
        match self.statistics.get().or_else(recorded) {
            _ if self.is_initialising.get() => Some(Statistics { diameter: 1, ..Statistics::default() }),
            None if level > 0 => {
                Some(Statistics { initial: 1, generated: level, distinct: level, queue: 0, diameter: level })
            }
            kept => kept,
        }
    }
}
