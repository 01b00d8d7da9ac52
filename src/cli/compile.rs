//! `tlawitness compile`: the modules that plain TLC runs.

use std::path::{Path, PathBuf};

use base::{Limits, Result, Status};

use super::options::EngineOptions;
use super::output;
use crate::host::{files, outputs};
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
    /// Replace files there that were edited, or that tlawitness did not write
    #[arg(short, long)]
    force: bool,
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
    // The folder may be that of the spec, whose files can differ from their copies in line ends.
    let is_there = |path: &Path, text: &str| {
        system::has_read(path) && files::read(path, &limits).is_ok_and(|file| file.text == text)
    };
    let placed = layout.iter().map(|(path, text)| (arguments.output.join(path), text));
    outputs::write_all(&Vec::from_iter(placed.filter(|(path, text)| !is_there(path, text))), arguments.force)?;
    output::print(
        &layout.keys().map(|path| format!("{}\n", arguments.output.join(path).display())).collect::<String>(),
    )?;
    compiled.missing_seeds.iter().for_each(|warning| output::note(&warning.render_as("warning")));
    Ok(Status::Pass)
}
