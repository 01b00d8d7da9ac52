//! `tlawitness list`: the witnesses that `run` would take.

use std::path::PathBuf;

use base::{Limits, Result, Status};

use super::options::SpecOptions;
use super::output;
use super::selection::SelectionOptions;
use crate::output::report::listing;
use crate::tools::suite::Project;
use crate::witness::script::Script;

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  tlawitness list witnesses\n  tlawitness list witnesses --tag raft --format json")]
pub struct Arguments {
    /// Scripts, or folders of *.witness files
    #[arg(default_value = ".", value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// What is printed on standard output
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    #[command(flatten)]
    selection: SelectionOptions,
    #[command(flatten)]
    specs: SpecOptions,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

pub fn run(arguments: Arguments, limits: Limits) -> Result<Status> {
    let project = Project::find(&limits)?;
    let paths =
        arguments.selection.scripts(&arguments.paths, &arguments.specs.load_options_in(&project, limits)?, &project)?;
    let (mut scripts, mut status) = (Vec::new(), Status::Pass);
    for path in paths {
        match Script::read(&system::System, &path, &limits) {
            Ok(script) => scripts.push(script),
            Err(error) => {
                output::note(&error.render());
                status = status.and(error.status());
            }
        }
    }
    output::print(&match arguments.format {
        Format::Text => listing::text(&scripts),
        Format::Json => format!("{:#}\n", listing::json(&scripts)),
    })?;
    Ok(status)
}
