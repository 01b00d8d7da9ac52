//! TLA+ modules and TLC configurations, read into a tree with spans.

mod tree;

pub use tree::*;
