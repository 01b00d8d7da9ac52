//! TLA+ modules and TLC configurations, read into a tree with spans.

mod comments;
mod config;
mod operators;
mod pending;
mod tree;

pub use config::{Binding, Bound, Config, Literal, Word};
pub use pending::*;
pub use tree::*;
