//! Writing and rewriting scripts. Text goes in and text comes out; what a user wrote elsewhere in it stays as it is.

mod constants;
pub mod cursor;
mod document;
pub mod dry_run;
mod fill;
pub mod outline;
pub mod paths;
pub mod prompt;
mod rewrite;
mod shrink;
mod starter;

pub use document::{Document, with_line_ends};
pub use fill::fill;
pub use shrink::{ShrinkOptions, shrink};
pub use starter::Starter;
