//! `tlawitness run`: the verdicts of some witnesses.

use std::path::PathBuf;
use std::time::Instant;

use rayon::prelude::*;

use super::options::EngineOptions;
use super::{output, paths};
use crate::base::{Limits, Result, Status};
use crate::check::Checker;
use crate::report::text::Detail;
use crate::report::{self, Checked};

#[derive(clap::Args)]
#[command(
    after_help = "Exits with 0 if every witness passes, 1 if one does not, 2 on bad input, and 3 if there is no \
    verdict.\n\nExamples:\n  tlawitness run lock.witness\n  tlawitness run witnesses --engine both --format json"
)]
pub struct Arguments {
    /// Scripts, or folders of *.witness files
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// Print only the verdict, and what is wrong
    #[arg(short, long, conflicts_with = "verbose")]
    quiet: bool,
    /// Print every step, change and reason in full
    #[arg(short, long)]
    verbose: bool,
    /// Fail a witness that has a warning
    #[arg(long)]
    deny_warnings: bool,
    /// Fail a witness that has no `evidence` line
    #[arg(long)]
    require_evidence: bool,
    #[command(flatten)]
    engines: EngineOptions,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

pub fn run(arguments: Arguments, limits: Limits) -> Result<Status> {
    let all = check_all(&arguments, limits).inspect_err(|error| {
        if arguments.format == Format::Json {
            let _ = output::print(&format!("{:#}\n", report::json::refusal(error)));
        }
    })?;
    all.iter().filter_map(|checked| checked.result.as_ref().err()).for_each(|error| output::note(&error.render()));
    let detail = if arguments.quiet {
        Detail::Brief
    } else if arguments.verbose {
        Detail::Full
    } else {
        Detail::Usual
    };
    output::print(&match (arguments.format, &all[..]) {
        (Format::Json, _) => format!("{:#}\n", report::json::report(&all)),
        (Format::Text, [only]) => {
            only.result.as_ref().map_or(String::new(), |verdict| report::text::witness(verdict, detail))
        }
        (Format::Text, _) => report::text::suite(&all, detail),
    })?;
    let status = report::status(&all);
    // The process is about to end, and freeing every tree and state would only delay that.
    std::mem::forget(all);
    Ok(status)
}

fn check_all(arguments: &Arguments, limits: Limits) -> Result<Vec<Checked>> {
    let (requires_evidence, denies_warnings) = (arguments.require_evidence, arguments.deny_warnings);
    let checker = Checker { requires_evidence, denies_warnings, ..arguments.engines.checker(limits)? };
    let check = |path: PathBuf| {
        let started = Instant::now();
        Checked { result: checker.check_file(&path), path, elapsed: started.elapsed() }
    };
    let all = paths::scripts(&arguments.paths)?.into_par_iter().map(check).collect();
    super::progress::clear();
    Ok(all)
}
