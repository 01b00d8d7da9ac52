//! Finding, installing and running TLC, and reading what it prints.

mod archive;
mod classpath;
mod failure;
mod find;
mod frames;
pub mod install;
mod job;
mod launch;
mod liveness;
mod overrides;
mod places;
mod plain;
mod replay;
mod run;
mod search;
mod state;
mod trace;

use std::any::Any;
use std::ffi::OsStr;
use std::sync::Arc;

use base::{Error, Result};
pub use find::{Tlc, java};
pub use frames::{Counts, Event, Frames, code};
pub use job::Job;
pub use state::parse_state;

use crate::witness::check::{Choice, Engines, Listener, Oracle, TlcOptions};
use crate::witness::plan::{Plan, SearchRequest, Variant};
use crate::witness::record::{Findings, RunGraph};

impl Engines {
    /// `named` is a classpath.
    pub fn find(choice: Choice, named: Option<&OsStr>) -> Self {
        match choice {
            Choice::Embedded => Self::embedded(),
            _ => Self { choice, tlc: Tlc::find(named).map(|tlc| Arc::new(tlc) as Arc<dyn Oracle>) },
        }
    }

    /// For the tools that run TLC themselves.
    pub fn installed_tlc(&self) -> Result<&Tlc> {
        let oracle: &dyn Any = &**self.tlc.as_ref().map_err(Error::clone)?;
        oracle.downcast_ref().ok_or_else(|| Error::no_verdict("no TLC jar was found"))
    }
}

impl Oracle for Tlc {
    fn check_reads(&self, variant: &Variant) -> Result<()> {
        Tlc::check_reads(self, variant)
    }

    fn replay(&self, plan: &Plan, options: TlcOptions, progress: &dyn Fn(usize)) -> Result<RunGraph> {
        Tlc::replay(self, plan, options, progress)
    }

    fn explore(
        &self,
        request: &SearchRequest,
        workers: usize,
        options: TlcOptions,
        listener: &mut dyn Listener,
    ) -> Result<Findings> {
        Tlc::explore(self, request, workers, options, listener)
    }

    fn explain_disagreement(&self, variant: &Variant, disagreement: Error) -> Error {
        self.blame_overrides(variant, disagreement)
    }

    fn cannot_read(&self, error: &Error) -> bool {
        failure::is_unreadable(error)
    }
}
