//! The library's public API: load a witness, run it, read the result.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use base::{Error, Limits, Result};

use crate::output::report::{self, Checked};
use crate::witness::check::{Checker, Choice, Engines};
use crate::witness::plan::{self, LoadOptions, Outcome};

/// How a witness is loaded and run. Neither the environment's `TLAWITNESS_TLC` nor a `tlawitness.toml` is read.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// What runs the steps.
    pub engine: Choice,
    /// The classpath of the TLC to use. Without one, an installed TLC is looked for.
    pub tlc: Option<OsString>,
    /// Folders and jars that are searched for modules.
    pub libraries: Vec<PathBuf>,
    /// Folders that stand in for pinned sources, by name. Nothing is ever fetched.
    pub sources: Vec<(String, PathBuf)>,
}

/// A script that has been read, with its specs.
pub struct Witness {
    path: PathBuf,
    loaded: Arc<plan::Witness>,
    checker: Checker,
    /// Their stacks are deep enough for the limits on nesting and recursion.
    threads: rayon::ThreadPool,
}

/// The result of running a witness.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// Whether every outcome is as declared, and every assertion is met.
    pub passed: bool,
    /// One for each variant in each branch.
    pub runs: Vec<Run>,
    /// Why it did not pass, each as `file:line: message`.
    pub failures: Vec<String>,
    /// The whole report, as `tlawitness run --format json` prints it.
    pub json: String,
}

/// One variant in one branch.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Run {
    /// The variant's name, which is `main` where the script has none.
    pub variant: String,
    /// The branch's name, where the script has branches.
    pub branch: Option<String>,
    /// How it ends.
    pub outcome: Outcome,
    /// The violating step, or the one not taken, else the number taken.
    pub step: usize,
    /// The invariants and properties that are broken, sorted.
    pub violated: Vec<String>,
    /// How many states an `explore` found.
    pub distinct_states: Option<u64>,
    /// Whether TLC found this too.
    pub confirmed_by_tlc: bool,
}

impl Witness {
    /// Reads a script, the files that it includes and its specs.
    ///
    /// # Errors
    /// If one of them is missing or wrong.
    pub fn load(path: impl AsRef<Path>, options: &Options) -> Result<Self> {
        let (path, limits) = (path.as_ref().to_owned(), Limits::DEFAULT);
        let threads = rayon::ThreadPoolBuilder::new().stack_size(limits.stack_bytes()).build();
        let threads = threads.map_err(|cause| Error::no_verdict(format!("cannot start a thread: {cause}")))?;
        let load_options = LoadOptions {
            libraries: options.libraries.clone(),
            sources: options.sources.clone(),
            ..crate::host::load_options(limits)
        };
        let checker = Checker::new(load_options, Engines::find(options.engine, options.tlc.as_deref()));
        let loaded = threads.install(|| checker.load_file(&path))?;
        Ok(Self { path, loaded, checker, threads })
    }

    /// Runs every variant in every branch. A witness that fails gives a report too.
    ///
    /// # Errors
    /// If a step is wrong or cannot be evaluated, or there is no verdict: see [`Error::kind`].
    pub fn run(&self) -> Result<Report> {
        self.threads.install(|| {
            let started = Instant::now();
            let verdict = self.checker.check(self.loaded.clone())?;
            let (passed, runs) = (verdict.passes(), verdict.runs.iter().map(Run::of).collect());
            let checked = Checked { path: self.path.clone(), result: Ok(verdict), elapsed: started.elapsed() };
            let failures = checked.faults().iter().map(ToString::to_string).collect();
            Ok(Report { passed, runs, failures, json: report::json::report(&[checked]).to_string() })
        })
    }
}

impl Run {
    fn of(run: &crate::witness::verdict::Run) -> Self {
        Self {
            variant: run.plan.variant.name.to_string(),
            branch: run.plan.branch.as_deref().map(str::to_owned),
            outcome: run.ending.outcome,
            step: run.ending.step,
            violated: run.violated().into_iter().map(str::to_owned).collect(),
            distinct_states: run.distinct_states,
            confirmed_by_tlc: run.engines.contains(&crate::witness::record::Engine::Tlc),
        }
    }
}
