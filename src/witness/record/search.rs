//! What a search found, in the one form that both engines fill.

use ::search::Extent;
use value::State;

#[derive(Clone, Debug)]
pub struct Findings {
    pub extent: Extent,
    /// As TLC counts: the starts too, but no state outside the constraints.
    pub distinct: u64,
    /// Each fault once, with a run to it from one of the starts.
    pub found: Vec<(Fault, Vec<State>)>,
    /// The watches that were met, ascending.
    pub met: Vec<usize>,
    /// Whether a complete search met no fair behaviour, so that no liveness property could be violated.
    pub lacks_fair_behaviour: bool,
}

/// In the order in which they count at one step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fault {
    /// A position in the variant's checks.
    Broken(usize),
    Deadlock,
    /// A fair behaviour violates the liveness part of a check. Its run ends where the loop does, in the state after
    /// `loop_start` steps or one with its view. If that is the last state itself, the behaviour stutters there.
    Lasso {
        check: usize,
        loop_start: usize,
    },
}

impl Fault {
    /// The check that is violated.
    pub fn check(self) -> Option<usize> {
        match self {
            Self::Broken(check) | Self::Lasso { check, .. } => Some(check),
            Self::Deadlock => None,
        }
    }

    pub fn loop_start(self) -> Option<usize> {
        if let Self::Lasso { loop_start, .. } = self { Some(loop_start) } else { None }
    }
}

impl Findings {
    /// Of a search that had no requirement to watch.
    pub fn new(extent: Extent, distinct: u64, found: Vec<(Fault, Vec<State>)>) -> Self {
        Self { extent, distinct, found, met: Vec::new(), lacks_fair_behaviour: false }
    }

    pub fn has_lasso(&self) -> bool {
        self.found.iter().any(|(fault, _)| fault.loop_start().is_some())
    }

    /// Puts the nearest fault first and lassos last. An outcome is a violation or a deadlock, so it keeps one kind.
    pub fn settled(mut self) -> Self {
        self.found.sort_by_key(|(fault, trace)| (fault.loop_start().is_some(), trace.len(), *fault));
        let mut met = rustc_hash::FxHashSet::default();
        self.found.retain(|(fault, _)| met.insert(fault.check()));
        let deadlocks = self.found.first().is_some_and(|(fault, _)| *fault == Fault::Deadlock);
        self.found.retain(|(fault, _)| (*fault == Fault::Deadlock) == deadlocks);
        self
    }
}
