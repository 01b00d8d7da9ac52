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

    /// Follows every run of the scripted steps. `progress` hears the number of steps taken.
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

/// Hears of a search as it goes.
pub trait Listener {
    /// How many of the states to hear of, for each worker. Of a simulation it hears all.
    fn wanted_states(&self) -> usize;

    /// One within the constraints, so many steps from a start.
    fn state(&mut self, state: &State, depth: usize);

    fn progress(&mut self, distinct: u64, queued: u64, depth: usize);
}
