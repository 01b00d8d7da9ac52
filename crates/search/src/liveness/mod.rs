//! Looks for a behaviour that is fair and violates a temporal property.
//!
//! Each edge of the state graph has a [`Letter`]: the atoms that are true of its first state and of the step. A formula
//! is split into cases, each with conditions on the loop alone and a tableau for the rest. A behaviour that satisfies a
//! case lies in a strongly connected component of the product of the graph with that tableau.

mod bits;
mod cases;
mod components;
mod exhaustive;
mod formula;
mod goal;
mod graph;
mod letter;
mod product;
mod random;
mod states;
mod tableau;
#[cfg(test)]
mod tests;

pub use components::satisfying_path;
pub use exhaustive::Exhaustive;
pub use formula::Formula;
pub use goal::{Goal, Lasso, ROUNDS_UNDER_A_VIEW};
pub use graph::{Edge, Graph, Path};
pub use letter::{Labels, Letter};
pub use random::RandomLoops;
pub use states::{Exit, Prefix};
