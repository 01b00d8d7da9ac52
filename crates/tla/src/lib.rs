//! TLA+ modules and TLC configurations, read into a tree with spans.

mod analysis;
pub mod comments;
mod config;
mod levels;
mod library;
pub mod liveness;
mod loader;
pub mod operators;
mod resolve;
mod spec;
mod syntax;
mod tokens;
mod tree;

pub use analysis::{Argument, CallSite, Clause, Copies, Part, TemporalParts};
pub use config::{Binding, Bound, Config, Literal, Word};
pub use loader::{Loader, SearchPath};
pub use resolve::Module;
pub use spec::Spec;
pub use tree::*;
