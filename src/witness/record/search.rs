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
}

/// In the order in which they count at one step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fault {
    /// A position in the variant's checks.
    Broken(usize),
    Deadlock,
}

impl Findings {
    /// Puts the nearest fault first, and keeps the faults of its kind: an outcome is a violation or a deadlock.
    pub fn settled(mut self) -> Self {
        self.found.sort_by_key(|(fault, trace)| (trace.len(), *fault));
        let deadlocks = self.found.first().is_some_and(|(fault, _)| *fault == Fault::Deadlock);
        self.found.retain(|(fault, _)| (*fault == Fault::Deadlock) == deadlocks);
        self
    }
}
