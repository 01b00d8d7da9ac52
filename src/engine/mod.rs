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
mod explore;
mod functions;
mod membership;
mod memo;
mod model;
mod moves;
mod natives;
mod node;
mod outcomes;
mod partial;
mod player;
mod ranks;
mod replay;
pub mod search;
mod sets;
#[cfg(test)]
mod tests;
mod vacuity;
mod watch;

pub use evaluator::{At, Evaluator};
pub use model::{Formula, Model};
pub use moves::{Move, call_text};
use natives::{Call, Native};
pub use player::Player;
pub use vacuity::Vacuity;
