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

#![cfg_attr(
    not(feature = "native"),
    allow(dead_code, unused_imports, reason = "the tools use more of the core than a page does")
)]

// Each of these imports only from those above it.
mod witness;

mod output;

#[doc(hidden)]
pub mod play;

#[cfg(feature = "native")]
#[allow(clippy::disallowed_methods)]
mod host;

#[cfg(feature = "native")]
#[allow(clippy::disallowed_methods)]
mod tools;

#[cfg(feature = "native")]
#[allow(clippy::disallowed_methods)]
mod api;
#[cfg(feature = "native")]
#[allow(clippy::disallowed_methods)]
#[doc(hidden)]
pub mod cli;
#[cfg(fuzzing)]
pub mod fuzzing;

#[cfg(feature = "native")]
pub use api::{Options, Report, Run, Witness};
pub use base::{Error, ErrorKind};
pub use witness::check::Choice as Engine;
pub use witness::script::Outcome;
