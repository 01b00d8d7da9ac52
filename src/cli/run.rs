//! `tlawitness run`: the verdicts of some witnesses.

use std::path::PathBuf;
use std::time::Instant;

use base::{Error, Limits, Result, Status};
use rayon::prelude::*;

use super::checkpoint::CheckpointOptions;
use super::options::EngineOptions;
use super::reporting::ReportOptions;
use super::selection::SelectionOptions;
use super::{progress, watch};
use crate::output::report::Checked;
use crate::tools::suite::{Project, Timings};
use crate::witness::check::Checker;

#[derive(clap::Args)]
#[command(
    after_help = "Exits with 0 if every witness passes, 1 if one does not, 2 on bad input, and 3 if there is no \
    verdict.\n\nExamples:\n  tlawitness run lock.witness\n  tlawitness run lock.witness --watch --engine embedded\n  \
    tlawitness run witnesses --engine both --tier 1 --shard 2/4 --format junit > results.xml"
)]
pub struct Arguments {
    /// Scripts, or folders of *.witness files
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    reporting: ReportOptions,
    /// Run again whenever a script, include, cfg or module is saved
    #[arg(long, conflicts_with = "checkpoint")]
    watch: bool,
    /// Fail a witness that has a warning
    #[arg(long)]
    deny_warnings: bool,
    /// Fail a witness that has no `evidence` line
    #[arg(long)]
    require_evidence: bool,
    /// Write how long each witness took into this file, for --timings
    #[arg(long, value_name = "FILE")]
    record_timings: Option<PathBuf>,
    #[command(flatten)]
    selection: SelectionOptions,
    #[command(flatten)]
    engines: EngineOptions,
    #[command(flatten)]
    checkpoints: CheckpointOptions,
}

pub fn run(arguments: Arguments, limits: Limits) -> Result<Status> {
    if arguments.watch {
        let load_options = arguments.engines.specs.load_options(limits)?;
        return watch::repeat(&arguments.paths, &load_options, || {
            arguments.reporting.print(&check_all(&arguments, limits)?.0)
        });
    }
    let (all, checker) = check_all(&arguments, limits).inspect_err(|error| arguments.reporting.refuse(error))?;
    // The process is about to end, and freeing every tree and state would only delay that.
    std::mem::forget(checker);
    arguments.reporting.print(all.leak())
}

fn check_all(arguments: &Arguments, limits: Limits) -> Result<(Vec<Checked>, Checker)> {
    if let Some(model) =
        arguments.paths.iter().find(|path| path.extension().is_some_and(|ending| ending == "tla" || ending == "cfg"))
    {
        let error = Error::input(format!("{} is not a script, and `run` takes scripts", model.display()));
        return Err(error.help(format!("to check a spec with its cfg, use `tlawitness check {}`", model.display())));
    }
    let project = Project::find(&limits)?;
    let mut checker = Checker {
        requires_evidence: arguments.require_evidence || project.defaults.require_evidence,
        denies_warnings: arguments.deny_warnings || project.defaults.deny_warnings,
        ..arguments.engines.checker_in(&project, limits)?
    };
    let timings = arguments.record_timings.as_ref().map(|path| Timings::read(path, &limits)).transpose()?;
    let check = |checker: &Checker, path: &PathBuf| {
        let started = Instant::now();
        Checked { result: checker.check_file(path), path: path.clone(), elapsed: started.elapsed() }
    };
    let scripts = arguments.selection.scripts(&arguments.paths, &checker.load_options, &project)?;
    let all: Vec<Checked> = arguments.checkpoints.saving(&mut checker, &scripts, |checker| {
        scripts.par_iter().with_max_len(1).map(|path| check(checker, path)).collect()
    })?;
    progress::clear();
    let finished = all.iter().filter(|checked| checked.result.is_ok()).map(|checked| (&*checked.path, checked.elapsed));
    timings.map_or(Ok(()), |timings| timings.record(finished))?;
    Ok((all, checker))
}
