//! One result, and a file for each format of it. Knows nothing of engines.

mod changes;
mod differences;
mod facts;
pub mod json;
mod reasons;
mod table;
pub mod text;

use std::path::PathBuf;
use std::time::Duration;

use crate::base::{Result, Status};
use crate::verdict::Verdict;

/// A script, and what came of running it.
pub struct Checked {
    pub path: PathBuf,
    pub result: Result<Verdict>,
    pub elapsed: Duration,
}

impl Checked {
    pub fn status(&self) -> Status {
        self.result.as_ref().map_or_else(|error| error.status(), Verdict::status)
    }
}

pub fn status(all: &[Checked]) -> Status {
    all.iter().map(Checked::status).fold(Status::Pass, Status::and)
}
