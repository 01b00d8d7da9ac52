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

/// Which alternatives of the next-state relation to follow, and in what order.
#[derive(Clone, Copy)]
pub struct Selection<'a> {
    /// One for each alternative. Lower ranks are tried first, and `u32::MAX` never.
    pub ranks: &'a [u32],
    /// With a seed, the arguments of an alternative are tried in a shuffled order.
    pub shuffle: Option<u64>,
    /// Without a seed, whether the last arguments are tried first.
    pub is_reversed: bool,
    /// Whether the argument at a position may have a value.
    pub may_bind: &'a dyn Fn(usize, &Value) -> bool,
}

/// Is given an alternative, its arguments and the successor. From then on, only alternatives of a lower rank than the
/// one that it returns are entered.
pub type SelectedVisitor<'a> = &'a mut dyn FnMut(usize, &[Value], State) -> u32;

/// How near a state is to breaking an invariant.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Nearness {
    /// Less is nearer.
    pub distance: f64,
    /// A hash of which of its parts are true.
    pub pattern: u64,
}

/// Each worker has an instance of its own. `depth` is the number of steps from a start to the first state named.
pub trait TransitionSystem: Send {
    /// What ends a long evaluation from now on.
    fn set_cancellation(&mut self, cancellation: Cancellation);

    /// Appends them to `into`. One seed gives one list, even if the system draws random numbers.
    fn successors(&mut self, state: &State, depth: usize, seed: u64, into: &mut Vec<State>) -> Result<()>;

    /// The same states, first met in the same order, into an empty list. How often one is repeated may vary.
    fn quick_successors(&mut self, state: &State, depth: usize, seed: u64, into: &mut Vec<State>) -> Result<()> {
        self.successors(state, depth, seed, into)
    }

    /// Marks the atoms of temporal formulas that are true of `state`, and of the steps to all its successors.
    fn label(&mut self, _state: &State, _depth: usize, _successors: &[State], _labels: &mut Labels) -> Result<()> {
        Ok(())
    }

    /// Into how many alternatives the next-state relation falls.
    fn alternatives(&self) -> usize {
        1
    }

    /// Some of the successors, each with the alternative that leads to it.
    fn selected_successors(&mut self, state: &State, depth: usize, _: Selection, visit: SelectedVisitor) -> Result<()> {
        let mut all = Vec::new();
        self.successors(state, depth, state.fingerprint(), &mut all)?;
        for successor in all {
            visit(0, &[], successor);
        }
        Ok(())
    }

    /// For each invariant that has a [`Self::nearness`], the positions of the variables that it reads.
    fn invariant_variables(&self) -> Vec<Vec<usize>> {
        Vec::new()
    }

    fn nearness(&mut self, _invariant: usize, _state: &State, _depth: usize) -> Nearness {
        Nearness::default()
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

    /// False if [`Self::check_step`] would do nothing.
    fn checks_steps(&self) -> bool {
        true
    }

    /// Tells `broken` of each false action property that is not `known`.
    fn check_step(
        &mut self,
        step: [&State; 2],
        depth: usize,
        known: &[Check],
        broken: &mut dyn FnMut(Check),
    ) -> Result<()>;
}
