//! What a search asks of the system that it searches.

use base::{Cancellation, Result};
use value::{State, Value};

use crate::liveness::Labels;

/// Something that a state or a step can break. The numbers are the system's own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Check {
    Invariant(usize),
    Property(usize),
    Deadlock,
}

/// Each worker has an instance of its own. `depth` is the number of steps from a start to the first state named.
pub trait TransitionSystem: Send {
    /// What ends a long evaluation from now on.
    fn set_cancellation(&mut self, cancellation: Cancellation);

    /// Appends them to `into`. One seed gives one list, even if the system draws random numbers.
    fn successors(&mut self, state: &State, depth: usize, seed: u64, into: &mut Vec<State>) -> Result<()>;

    /// Marks the atoms of temporal formulas that are true of `state`, and of the steps to all its successors.
    fn label(&mut self, _state: &State, _depth: usize, _successors: &[State], _labels: &mut Labels) -> Result<()> {
        Ok(())
    }

    /// Whether states are told apart by [`Self::view`].
    fn has_view(&self) -> bool;

    /// States with one view count as one.
    fn view(&mut self, state: &State, depth: usize) -> Result<Value>;

    /// Whether the constraints let a search go on from `state`, which was reached from `parent`.
    fn admits(&mut self, state: &State, depth: usize, parent: Option<&State>) -> Result<bool>;

    /// Tells `broken` of each false invariant that is not `known`.
    fn check_state(
        &mut self,
        state: &State,
        depth: usize,
        known: &[Check],
        broken: &mut dyn FnMut(Check),
    ) -> Result<()>;

    /// Tells `broken` of each false action property that is not `known`.
    fn check_step(
        &mut self,
        step: [&State; 2],
        depth: usize,
        known: &[Check],
        broken: &mut dyn FnMut(Check),
    ) -> Result<()>;
}
