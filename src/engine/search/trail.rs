//! How each state was reached, in eight bytes a state. A trace is rebuilt by taking its steps again.

use super::worker::Worker;
use crate::base::{Error, Result};
use crate::value::State;

/// A state's place in the order of discovery.
pub(super) type Number = u32;

#[derive(Clone, Copy)]
pub(super) struct Link {
    /// [`Link::START`] for a start.
    pub parent: Number,
    /// Tells the state from its parent's other successors. For a start, its position among the starts.
    pub mark: u32,
}

impl Link {
    pub(super) const START: Number = Number::MAX;

    pub(super) fn to(state: &State, parent: Number) -> Self {
        Self { parent, mark: state.fingerprint() as u32 }
    }
}

/// The states before the one that has this link.
pub(super) fn leading_to(last: Link, links: &[Link], starts: &[State], worker: &mut Worker) -> Result<Vec<State>> {
    let parent = |link: &Link| links.get(link.parent as usize).copied();
    let mut path: Vec<Link> = std::iter::successors(parent(&last), parent).collect();
    let mut trace: Vec<State> = path.pop().map(|start| starts[start.mark as usize].clone()).into_iter().collect();
    let mut successors = Vec::new();
    // A finding is worth its trace even when the budget is used up.
    worker.lift_limits();
    while let (Some(link), Some(state)) = (path.pop(), trace.last()) {
        worker.successors(state, trace.len() - 1, state.fingerprint(), &mut successors)?;
        let taken = successors.drain(..).find(|successor| Link::to(successor, link.parent).mark == link.mark);
        trace.push(taken.ok_or_else(|| {
            Error::unsupported("the search found a violation, but the steps to it cannot be taken again")
                .help("the next-state action must depend on the state alone, and not on TLCSet registers or the time")
        })?);
    }
    Ok(trace)
}
