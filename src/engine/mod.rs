//! The embedded evaluator and search.

mod act;
mod binders;
mod community;
mod compare;
mod compile;
mod context;
mod env;
mod eval;
mod evaluator;
mod explain;
mod functions;
mod membership;
mod model;
mod natives;
mod node;
mod partial;
mod ranks;
pub mod search;
mod sets;
#[cfg(test)]
mod tests;
mod vacuity;

pub use evaluator::{At, Evaluator};
pub use model::{Formula, Model};
use natives::{Call, Items, Mapping, Native};
pub use vacuity::Vacuity;
