//! Where a breadth-first search keeps the states that it has seen, those that wait, and how each was reached.
//!
//! Each store moves to disk what passes its share of the memory. No answer of a store depends on where its data lies.

mod fingerprints;
mod key_table;
mod predecessors;
mod queue;
mod seen;
mod shares;
mod sorted_keys;

pub use fingerprints::FingerprintSet;
pub(crate) use predecessors::{Link, Predecessors, StateNumber};
pub(crate) use queue::StateQueue;
pub(crate) use seen::SeenStates;
pub(crate) use shares::Shares;
