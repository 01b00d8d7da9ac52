//! `tlawitness new`: a first script for a spec.

use std::path::PathBuf;

use base::{Limits, Result, Status};

use super::options::SpecOptions;
use super::output;
use super::rewriting::is_standard_output;
use crate::host::outputs;
use crate::tools::author::Starter;

#[derive(clap::Args)]
#[command(
    after_help = "The script fails until you give it steps or a search. Constants that no cfg binds get small values, guessed from how \
    the spec uses them.\n\nExamples:\n  tlawitness new Lock.tla\n  tlawitness new \
    specs/Raft.tla --config specs/Small.cfg -o election.witness\n  tlawitness new Lock.tla --const 'Clients={a, b}' -o -"
)]
pub struct Arguments {
    /// The spec's root module
    #[arg(value_name = "SPEC")]
    spec: PathBuf,
    /// The cfg to take constants and invariants from [default: SPEC's own, or that of MCSPEC]
    #[arg(short, long, alias = "cfg", value_name = "FILE")]
    config: Option<PathBuf>,
    /// A constant's value; may be repeated
    #[arg(long = "const", value_name = "NAME=EXPR", value_parser = constant)]
    constants: Vec<(String, String)>,
    /// The script to create; - for standard output [default: SPEC.witness in the working folder]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Replace a file that is in the way
    #[arg(short, long)]
    force: bool,
    #[command(flatten)]
    specs: SpecOptions,
}

pub fn run(Arguments { spec, config, constants, output, force, specs }: Arguments, limits: Limits) -> Result<Status> {
    let usual = PathBuf::from(spec.file_name().unwrap_or_default()).with_extension("witness");
    let prints = output.as_deref().is_some_and(is_standard_output);
    let destination = match output.filter(|_| !prints) {
        Some(folder) if folder.is_dir() => folder.join(usual),
        given => given.unwrap_or(usual),
    };
    if !prints {
        outputs::check(&destination, force)?;
    }
    let starter =
        Starter { spec, config, constants, libraries: specs.libraries.clone(), destination: destination.clone() };
    let script = starter.script(specs.load_options(limits)?)?;
    if prints {
        output::print_verbatim(&script)?;
    } else {
        outputs::write(&destination, script, force)?;
        output::print(&format!(
            "wrote {0}, which fails until it has steps or a search\n\
             add steps with `tlawitness step {0}`, or write them or an `explore` line in an editor\n",
            destination.display()
        ))?;
    }
    Ok(Status::Pass)
}

fn constant(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').filter(|(_, value)| !value.trim().is_empty()).ok_or("write NAME=EXPR")?;
    Ok((name.trim().to_owned(), value.trim().to_owned()))
}
