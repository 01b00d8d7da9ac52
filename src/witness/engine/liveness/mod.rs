//! Fairness and liveness on the embedded engine: the loop of a script, searches for loops, and their reasons.

mod formulas;
mod reasons;
mod script;
mod search;
mod view;

pub(super) use search::{Randomness, SafetySearch};
