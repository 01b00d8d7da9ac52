//! Finding, installing and running TLC, and reading what it prints.

mod archive;
mod classpath;
mod failure;
mod find;
mod frames;
pub mod install;
mod launch;
mod places;
mod replay;
mod run;
mod search;
mod state;

pub use failure::is_unreadable;
pub use find::{Tlc, java};
pub use frames::{Counts, Event, Frames, code};
pub use replay::Conduct;
pub use run::Job;
pub use search::Listener;
pub use state::parse_state;
