//! The embedded evaluator and search.

mod community;
mod pending;
pub mod search;

pub use pending::*;
