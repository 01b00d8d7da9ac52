//! From a script to its verdict: plans it, has the engines run it, and has the records judged.

mod because;
mod checkpoints;
mod counterexample;
mod coverage;
mod engines;
mod exercises;
mod explain;
mod hunt;
mod lasso;
mod oracle;
mod pictures;
mod progress;
mod search;
mod seed;
mod symmetry;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use ::search::WorkerPool;
use base::{Result, SourceFile};
pub use checkpoints::Checkpoints;
pub use engines::{Choice, Engines};
pub use exercises::{Exercise, Solution, exercises};
pub use oracle::{Listener, Oracle, TlcOptions};
pub use pictures::{Sketcher, sketches};
use rayon::prelude::*;
pub use seed::Handwritten;

use crate::witness::plan::{LoadOptions, ModelFiles, Plan, Witness};
use crate::witness::seek::{self, SeekOptions};
use crate::witness::verdict::{self, Run, Verdict};

/// Receives a line of text about the progress of a long run.
pub type Progress = Box<dyn Fn(&str) + Send + Sync>;

type Plans = Vec<Arc<Plan>>;

pub struct Checker {
    pub load_options: LoadOptions,
    pub engines: Engines,
    /// The variants to report. Empty for all.
    pub variants: Vec<String>,
    pub pool: Arc<WorkerPool>,
    /// For each run of TLC.
    pub timeout: Option<Duration>,
    /// The folder for TLC's raw output.
    pub keep_logs: Option<PathBuf>,
    pub checkpoints: Option<Arc<dyn Checkpoints>>,
    pub requires_evidence: bool,
    pub denies_warnings: bool,
    pub progress: Progress,
}

impl Checker {
    pub fn new(load_options: LoadOptions, engines: Engines) -> Self {
        let pool = Arc::new(WorkerPool::new(load_options.host.cores(), load_options.limits.stack_bytes()));
        let (variants, timeout, keep_logs, requires_evidence, denies_warnings) = Default::default();
        Self {
            load_options,
            engines,
            variants,
            pool,
            timeout,
            keep_logs,
            checkpoints: None,
            requires_evidence,
            denies_warnings,
            progress: Box::new(|_| ()),
        }
    }

    pub fn check_file(&self, path: &Path) -> Result<Verdict> {
        self.check(self.load_file(path)?)
    }

    pub fn load_file(&self, path: &Path) -> Result<Arc<Witness>> {
        self.load(self.load_options.read(path)?)
    }

    /// A witness that is ready to be planned.
    pub fn load(&self, file: Arc<SourceFile>) -> Result<Arc<Witness>> {
        let mut witness = Witness::load(self.load_options.parse(file)?, &self.load_options)?;
        witness.variants.iter().try_for_each(|variant| pictures::resolve(variant))?;
        seek::resolve(&mut witness, self.seek_options())?;
        Ok(Arc::new(witness))
    }

    /// The model as a witness whose only statement is the search.
    pub fn load_model(&self, model: &ModelFiles, search: &str) -> Result<Arc<Witness>> {
        model.load(search, &self.load_options).map(Arc::new)
    }

    pub fn seek_options(&self) -> SeekOptions<'_> {
        SeekOptions { pool: &self.pool, budget: None, cache: None, progress: &self.progress }
    }

    pub fn check(&self, witness: Arc<Witness>) -> Result<Verdict> {
        let (wanted, others) = self.plans(&witness)?;
        wanted.iter().chain(&others).try_for_each(|plan| self.check_checkpoint(plan))?;
        let mut runs = self.run_all(&witness, &wanted)?;
        runs.par_iter_mut().map(pictures::try_out).collect::<Vec<_>>().into_iter().collect::<Result<()>>()?;
        let mut failures = verdict::check_evidence(&witness, self.requires_evidence);
        for (route, runs) in
            witness.routes.iter().zip(runs.chunk_by_mut(|left, right| left.plan.branch == right.plan.branch))
        {
            let mut found = verdict::check_across(route, &runs.iter().collect::<Vec<_>>());
            // A line that one variant does not reach may be reached by a variant that was not asked for.
            let others: Vec<_> = others.iter().filter(|plan| plan.branch == route.branch).cloned().collect();
            if !found.is_empty() && !others.is_empty() {
                let mut others = self.run_all(&witness, &others)?;
                others.iter_mut().for_each(|other| other.failures.clear());
                found = verdict::check_across(route, &runs.iter().chain(&others).collect::<Vec<_>>());
            }
            for (position, failure) in found {
                match position {
                    Some(position) => runs
                        .get_mut(position)
                        .into_iter()
                        .zip([failure])
                        .for_each(|(run, failure)| run.failures.push(failure)),
                    None => failures.push(failure),
                }
            }
            coverage::warn(runs, witness.variants.len());
        }
        exercises::checked(Verdict { witness, runs, failures, denies_warnings: self.denies_warnings })
    }

    /// One variant in the first branch, without what must be checked across variants.
    pub fn check_variant(&self, witness: &Witness, name: &str) -> Result<Run> {
        self.run(witness, &witness.routes[0].plan(witness.variant(name)?, witness.checks_deadlock())?)
    }

    /// Those of the variants that were asked for, and the rest.
    pub fn plans(&self, witness: &Witness) -> Result<(Plans, Plans)> {
        self.variants.iter().try_for_each(|name| witness.variant(name).map(drop))?;
        witness.check_judges_liveness()?;
        let is_wanted = |plan: &Arc<Plan>| {
            self.variants.is_empty() || self.variants.iter().any(|name| **name == *plan.variant.name)
        };
        Ok(witness.plans()?.into_iter().partition(is_wanted))
    }

    /// The first error in the order of the plans is reported.
    fn run_all(&self, witness: &Witness, plans: &[Arc<Plan>]) -> Result<Vec<Run>> {
        let runs: Vec<Result<Run>> = plans.par_iter().map(|plan| self.run(witness, plan)).collect();
        runs.into_iter().collect()
    }
}
