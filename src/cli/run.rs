//! `tlawitness run`: the verdicts of some witnesses.

use std::path::PathBuf;
use std::time::Instant;

use base::{Error, Limits, Result, Status};
use rayon::prelude::*;

use super::options::EngineOptions;
use super::selection::SelectionOptions;
use super::{output, progress, watch};
use crate::output::report::text::Detail;
use crate::output::report::{self, Checked};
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
    /// What is printed on standard output
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// Print only the verdict, and what is wrong
    #[arg(short, long, conflicts_with = "verbose")]
    quiet: bool,
    /// Print every step, change and reason in full
    #[arg(short, long)]
    verbose: bool,
    /// Run again whenever a script, include, cfg or module is saved
    #[arg(long)]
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
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Junit,
    Github,
}

pub fn run(arguments: Arguments, limits: Limits) -> Result<Status> {
    if arguments.watch {
        let load_options = arguments.engines.specs.load_options(limits)?;
        return watch::repeat(&arguments.paths, &load_options, || report(&arguments, &check_all(&arguments, limits)?));
    }
    let all = check_all(&arguments, limits).inspect_err(|error| {
        if arguments.format == Format::Json {
            let _ = output::print(&format!("{:#}\n", report::json::refusal(error)));
        }
    })?;
    // The process is about to end, and freeing every tree and state would only delay that.
    report(&arguments, all.leak())
}

fn check_all(arguments: &Arguments, limits: Limits) -> Result<Vec<Checked>> {
    let project = Project::find(&limits)?;
    let checker = Checker {
        requires_evidence: arguments.require_evidence || project.defaults.require_evidence,
        denies_warnings: arguments.deny_warnings || project.defaults.deny_warnings,
        ..arguments.engines.checker_in(&project, limits)?
    };
    let timings = arguments.record_timings.as_ref().map(|path| Timings::read(path, &limits)).transpose()?;
    let check = |path: PathBuf| {
        let started = Instant::now();
        Checked { result: checker.check_file(&path), path, elapsed: started.elapsed() }
    };
    let scripts = arguments.selection.scripts(&arguments.paths, &checker.load_options, &project)?;
    let all: Vec<Checked> = scripts.into_par_iter().with_max_len(1).map(check).collect();
    progress::clear();
    let finished = all.iter().filter(|checked| checked.result.is_ok()).map(|checked| (&*checked.path, checked.elapsed));
    timings.map_or(Ok(()), |timings| timings.record(finished))?;
    Ok(all)
}

fn report(arguments: &Arguments, all: &[Checked]) -> Result<Status> {
    let errors: indexmap::IndexSet<String> =
        all.iter().filter_map(|checked| checked.result.as_ref().err()).map(Error::render).collect();
    errors.iter().for_each(|error| output::note(error));
    let detail = match (arguments.quiet, arguments.verbose) {
        (true, _) => Detail::Brief,
        (_, true) => Detail::Full,
        _ => Detail::Usual,
    };
    output::print(&match (arguments.format, all) {
        (Format::Json, _) => format!("{:#}\n", report::json::report(all)),
        (Format::Junit, _) => report::junit::report(all)?,
        (_, []) => "no witness is picked, so nothing was run\n".to_owned(),
        (Format::Github, _) => report::github::report(all),
        (Format::Text, [only]) => {
            only.result.as_ref().map_or(String::new(), |verdict| report::text::witness(verdict, detail))
        }
        (Format::Text, _) => report::text::suite(all, detail),
    })?;
    Ok(report::status(all))
}
