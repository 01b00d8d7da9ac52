//! `tlawitness compile`: the modules that plain TLC runs.

use std::path::PathBuf;

use base::{Limits, Result, Status};

use super::options::EngineOptions;
use super::output;
use crate::output::emit::folder;
use crate::witness::check::Choice;

#[derive(clap::Args)]
#[command(
    after_help = "The steps are run only to find the states of seeds, on the embedded engine unless --engine says \
    otherwise.\n\nExample:\n  tlawitness compile lock.witness -o out\n  \
    cd out && java -cp tla2tools.jar tlc2.TLC MCtrace_original"
)]
pub struct Arguments {
    /// The script
    file: PathBuf,
    /// The folder for the modules, and for copies of the spec's
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    #[command(flatten)]
    engines: EngineOptions,
}

pub fn run(mut arguments: Arguments, limits: Limits) -> Result<Status> {
    arguments.engines.engine.get_or_insert(Choice::Embedded);
    let checker = arguments.engines.checker(limits)?;
    let witness = checker.load_file(&arguments.file)?;
    let compiled = checker.compile(&witness)?;
    super::progress::clear();
    let models: Vec<_> = compiled.models.iter().map(|(variant, model)| (&**variant, model.clone())).collect();
    let layout = folder::layout(&models)?;
    crate::host::module_folder::write(&layout, &arguments.output)?;
    output::print(
        &layout.keys().map(|path| format!("{}\n", arguments.output.join(path).display())).collect::<String>(),
    )?;
    compiled.missing_seeds.iter().for_each(|warning| output::note(&warning.render_as("warning")));
    Ok(Status::Pass)
}
