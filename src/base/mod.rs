//! What every layer stands on: source text, errors, limits, interruption and safe writes.

pub mod cache;
pub mod child;
pub mod comment;
mod error;
pub mod files;
pub mod interrupt;
mod limits;
mod render;
mod source;

pub use error::{Error, ErrorKind, Label, Result, Status, did_you_mean};
pub use limits::Limits;
pub use source::{Origin, SourceFile, Span};

/// An identifier. Cheap to clone.
pub type Name = std::sync::Arc<str>;

/// `1 step`, `2 steps`.
pub fn counted(count: impl std::fmt::Display, noun: &str) -> String {
    let count = count.to_string();
    format!("{count} {noun}{}", if count == "1" { "" } else { "s" })
}
