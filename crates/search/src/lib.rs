//! Searches of a transition system, which know nothing of TLA+.
//!
//! A [`Strategy`] takes a [`Search`] and the [`Workers`] that evaluate it. Work is cut into pieces that do not depend on
//! the number of workers, and results are merged in the pieces' order, so counts and traces are the same on every run.

mod breadth;
pub mod liveness;
mod pool;
mod simulation;
pub mod store;
mod symmetry;
mod system;
mod task;
mod trace;
mod workers;

pub use breadth::BreadthFirst;
pub use pool::WorkerPool;
pub use simulation::Simulation;
pub use system::{Check, TransitionSystem};
pub use task::{Extent, Progress, Search, SearchResult};
pub use workers::{Strategy, Workers};
