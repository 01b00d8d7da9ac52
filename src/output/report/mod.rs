//! One result, and a file for each format of it. Knows nothing of engines.

pub mod changes;
pub mod comparison;
mod differences;
pub mod document;
pub mod escape;
pub mod facts;
pub mod github;
pub mod json;
#[cfg(feature = "native")]
pub mod junit;
pub mod listing;
pub mod reasons;
pub mod seed;
pub mod table;
pub mod text;
pub mod values;

use std::path::PathBuf;
use std::time::Duration;

use base::{Error, Result, Status};
pub use document::{Document, Format, Templates};

use crate::witness::verdict::Verdict;

/// A script, with the result of running it.
pub struct Checked {
    pub path: PathBuf,
    pub result: Result<Verdict>,
    pub elapsed: Duration,
}

impl Checked {
    /// Every error, failure and denied warning that keeps it from passing.
    pub fn faults(&self) -> Vec<&Error> {
        let verdict = match &self.result {
            Ok(verdict) => verdict,
            Err(error) => return vec![error],
        };
        let failures = verdict.runs.iter().flat_map(|run| &run.failures).chain(&verdict.failures);
        let denied = verdict.runs.iter().filter(|_| verdict.denies_warnings).flat_map(|run| &run.warnings);
        failures.map(|failure| &failure.what).chain(denied).collect()
    }

    pub fn status(&self) -> Status {
        self.result.as_ref().map_or_else(|error| error.status(), Verdict::status)
    }
}

pub fn status(all: &[Checked]) -> Status {
    all.iter().map(Checked::status).fold(Status::Pass, Status::and)
}
