//! `tlawitness mutate`: which guards of a fix the witnesses need.

use std::path::PathBuf;
use std::time::Duration;

use base::{Limits, Result, Status};

use super::options::{self, SpecOptions, TextOrJson};
use super::{output, paths, progress};
use crate::output::report::json;
use crate::tools::mutate::summary;
use crate::tools::mutate::{self, Choice};
use crate::witness::check::Checker;

#[derive(clap::Args)]
#[command(
    after_help = "The fix is what sets the later variants apart from the first. Each guard of the actions that it \
    changes is made TRUE in turn, in memory, and the witnesses are run on the embedded engine. Exits with 0 if some \
    witness fails without each guard, 1 if a guard is needed by none, and 3 if that is undecided.\n\nExamples:\n  \
    tlawitness mutate lock.witness\n  tlawitness mutate witnesses/lease --action Promote --format json"
)]
pub struct Arguments {
    /// Scripts, or folders of *.witness files. Each must pass as it is
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The variant to mutate; may be repeated [default: all but the first]
    #[arg(long = "variant", value_name = "NAME")]
    variants: Vec<String>,
    /// Drop the guards of this action; may be repeated [default: those that the fix changes]
    #[arg(long = "action", value_name = "NAME")]
    actions: Vec<String>,
    /// Drop the guards of every action
    #[arg(long, conflicts_with = "actions")]
    all: bool,
    /// For each search that has no budget of its own [default: 5s, and ten times what the witness takes]
    #[arg(long, value_name = "TIME", value_parser = options::duration)]
    budget: Option<Duration>,
    /// What is printed on standard output
    #[arg(long, value_enum, default_value_t = TextOrJson::Text)]
    format: TextOrJson,
    #[command(flatten)]
    specs: SpecOptions,
}

pub fn run(
    Arguments { paths, variants, actions, all, budget, format, specs }: Arguments,
    limits: Limits,
) -> Result<Status> {
    let result = specs.embedded_checker(limits).and_then(|checker| {
        let checker = Checker { variants, progress: progress::reporter(), ..checker };
        mutate::mutate(&checker, &paths::scripts(&paths)?, &Choice { actions, is_all: all, budget })
    });
    progress::clear();
    output::print(&match format {
        TextOrJson::Text => result.as_deref().map(summary::text).unwrap_or_default(),
        TextOrJson::Json => format!("{:#}\n", result.as_deref().map_or_else(json::refusal, summary::json)),
    })?;
    Ok(mutate::status(&result?))
}
