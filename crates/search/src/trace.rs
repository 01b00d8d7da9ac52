//! Rebuilds a trace from its links, by taking its steps again.

use base::{Error, Result};
use value::State;

use crate::store::{Link, Predecessors, StateNumber};
use crate::workers::Worker;

/// The states up to the one with this number. None for [`Link::START`].
pub(crate) fn leading_to(
    last: StateNumber,
    links: &Predecessors,
    starts: &[State],
    worker: &mut Worker,
) -> Result<Vec<State>> {
    let (mut path, mut number) = (Vec::new(), last);
    while number != Link::START {
        let link = links.get(number)?;
        path.push(link);
        number = link.parent;
    }
    let mut trace: Vec<State> = path.pop().map(|start| starts[start.mark as usize].clone()).into_iter().collect();
    let mut successors = Vec::new();
    // The trace of a violation is rebuilt even after the budget is used up.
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
