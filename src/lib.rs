//! Reproducible bug witnesses for TLA+ specs.
//!
//! A witness is a script that names an unmodified spec, lists steps, and says what must happen before and after a fix.
//! This library loads one, runs it, and gives the result. The `tlawitness` program does the rest.
//!
//! ```
//! use tlawitness::{Engine, Options, Outcome, Witness};
//!
//! let mut options = Options::default();
//! options.engine = Engine::Embedded;
//! let report = Witness::load("witnesses/first/recheck.witness", &options)?.run()?;
//!
//! assert!(report.passed);
//! assert_eq!((report.runs[0].outcome, report.runs[0].step), (Outcome::Violates, 4));
//! assert_eq!(report.runs[1].outcome, Outcome::Blocks);
//! # Ok::<(), tlawitness::Error>(())
//! ```

mod api;
mod artifact;
mod author;
mod base;
mod check;
#[doc(hidden)]
pub mod cli;
mod emit;
mod engine;
mod export;
mod fetch;
#[cfg(fuzzing)]
pub mod fuzzing;
mod import;
mod lsp;
mod mutate;
mod plan;
mod record;
mod report;
mod script;
mod seek;
mod suite;
mod tla;
mod tlc;
mod value;
mod verdict;

pub use api::{Options, Report, Run, Witness};
pub use base::{Error, ErrorKind};
pub use check::Choice as Engine;
pub use script::Outcome;
