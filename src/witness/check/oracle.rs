//! The second engine. `host::tlc` implements it by running TLC on generated modules.

use std::any::Any;
use std::path::Path;
use std::time::Duration;

use base::{Error, Result};
use value::State;

use crate::witness::plan::{Plan, SearchRequest, Variant};
use crate::witness::record::{Findings, RunGraph};

pub trait Oracle: Any + Send + Sync {
    /// Fails if it is too old for the spec.
    fn check_reads(&self, variant: &Variant) -> Result<()>;

    /// Follows every run of the scripted steps. `progress` receives the number of steps taken.
    fn replay(&self, plan: &Plan, options: TlcOptions, progress: &dyn Fn(usize)) -> Result<RunGraph>;

    fn explore(
        &self,
        request: &SearchRequest,
        workers: usize,
        options: TlcOptions,
        listener: &mut dyn Listener,
    ) -> Result<Findings>;

    /// The same error, or one that names a cause on its own side.
    fn explain_disagreement(&self, variant: &Variant, disagreement: Error) -> Error;

    /// Whether this error of its own says that it cannot parse the spec.
    fn cannot_read(&self, error: &Error) -> bool;
}

/// How the caller wants TLC run.
#[derive(Clone, Copy, Default)]
pub struct TlcOptions<'a> {
    pub timeout: Option<Duration>,
    /// The file for its raw output.
    pub log: Option<&'a Path>,
}

/// Receives the progress and the states of a search.
pub trait Listener {
    /// How many states each worker should report. A simulation reports all.
    fn wanted_states(&self) -> usize;

    /// A state within the constraints, with its number of steps from a start.
    fn state(&mut self, state: &State, depth: usize);

    fn progress(&mut self, distinct: u64, queued: u64, depth: usize);
}
