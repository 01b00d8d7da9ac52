//! Rebuilds a trace from its links, by taking its steps again.

use base::{Error, Result};
use value::State;

use crate::store::{Link, Predecessors};
use crate::workers::Worker;

/// The states before the one that has this link.
pub(crate) fn leading_to(
    last: Link,
    links: &dyn Predecessors,
    starts: &[State],
    worker: &mut Worker,
) -> Result<Vec<State>> {
    let (mut path, mut link) = (Vec::new(), last);
    while link.parent != Link::START {
        link = links.get(link.parent)?;
        path.push(link);
    }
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
