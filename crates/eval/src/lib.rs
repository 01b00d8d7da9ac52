//! An evaluator for TLA+ with TLC's semantics: values, successors, and why a formula is false.

mod act;
pub mod actions;
mod binders;
mod community;
mod compare;
mod compile;
mod context;
mod decisions;
mod enabled;
mod env;
mod eval;
mod evaluator;
mod explain;
mod formula;
mod functions;
pub mod guidance;
mod initial;
mod known_members;
mod membership;
mod memo;
mod model;
mod natives;
mod node;
mod ordered;
mod outcomes;
mod partial;
mod reason;
mod run;
mod sets;
pub mod temporal;
#[cfg(test)]
mod tests;
mod tlc_order;
mod unbuilt;
mod vacuity;

pub use community::override_digest;
pub use evaluator::{At, Evaluator};
pub use formula::Formula;
pub use model::Model;
pub use natives::depends_on_order;
use natives::{Call, Native};
pub use ordered::OrderedEvaluator;
pub use reason::{Blame, Lapse, Reason, Unmet, UnmetKind};
pub use run::{RunSettings, SimulationSettings, Statistics};
pub use tlc_order::in_tlc_order;
pub use vacuity::Vacuity;
