//! What a hunt tells of itself, beside the result that every search has.

use base::Error;
use value::State;

/// What a hunt has covered so far.
#[derive(Clone, Debug, Default)]
pub struct HuntReport {
    /// Until the first violation, if there is one.
    pub generated: u64,
    /// Every state within so many steps of the starts has been checked.
    pub checked_depth: usize,
    pub walks: u64,
    pub longest_walk: usize,
    /// How many coarse kinds of state the archives hold.
    pub cells: usize,
    /// For each invariant, the run that came nearest to breaking it.
    pub nearest: Vec<Option<Approach>>,
    /// The steps of a run that a walk found, before and after shrinking.
    pub shrunk: Option<(usize, usize)>,
    /// An evaluation error, and a run to the state in which, or in a step from which, it happened. After one that a
    /// walk has met, the hunt goes on, and fails with it only if it finds no violation.
    pub failure: Option<(Error, Vec<State>)>,
}

#[derive(Clone, Debug)]
pub struct Approach {
    pub distance: f64,
    pub trace: Vec<State>,
}
