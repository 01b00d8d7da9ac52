//! The embedded evaluator and search.

mod community;
mod pending;

pub use pending::*;
