//! What every other crate uses: source text, errors, limits, and the interface to the host.

mod cancellation;
pub mod comment;
mod disk;
mod error;
mod host;
mod limits;
mod reading;
mod render;
mod source;

pub use cancellation::Cancellation;
pub use disk::{Disk, TemporaryFile};
pub use error::{Error, ErrorKind, Label, Result, Status, did_you_mean};
pub use host::{FileKind, Host, folder_of};
pub use limits::Limits;
pub use source::{Origin, SourceFile, Span};

/// An identifier. Cheap to clone.
pub type Name = std::sync::Arc<str>;

/// `1 step`, `2 steps`.
pub fn counted(count: impl std::fmt::Display, noun: &str) -> String {
    let count = count.to_string();
    format!("{count} {noun}{}", if count == "1" { "" } else { "s" })
}
