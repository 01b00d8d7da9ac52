//! TLA+ modules and TLC configurations, read into a tree with spans.

pub(crate) mod comments;
mod config;
mod levels;
mod library;
mod loader;
pub(crate) mod operators;
mod pending;
mod resolve;
mod spec;
mod syntax;
mod text;
mod tree;

pub use config::{Binding, Bound, Config, Literal, Word};
pub use loader::Loader;
pub use pending::*;
pub use spec::{Module, Spec};
pub use tree::*;
