//! Searches of a transition system, which know nothing of TLA+.
//!
//! A [`Strategy`] takes a [`Search`] and the [`Workers`] that evaluate it. Work is cut into pieces that do not depend on
//! the number of workers, and results are merged in the pieces' order, so counts and traces are the same on every run.

mod breadth;
mod checkpoint;
pub mod hunt;
pub mod liveness;
mod piece;
mod pool;
mod simulation;
pub mod store;
mod stream;
mod symmetry;
mod system;
mod task;
#[cfg(test)]
mod tests;
mod trace;
mod workers;

pub use breadth::BreadthFirst;
pub use checkpoint::{Checkpoint, Resumable, Stage};
pub use pool::WorkerPool;
pub use simulation::Simulation;
pub use stream::{Input, Output};
pub use symmetry::{Group, Orbits};
pub use system::{Check, Nearness, SelectedVisitor, Selection, TransitionSystem};
pub use task::{Extent, Progress, Search, SearchResult};
pub use workers::{Strategy, Workers};
