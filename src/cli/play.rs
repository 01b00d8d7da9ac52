//! `tlawitness play`: a page in which the reader takes steps, edits the spec and solves exercises.

use std::path::PathBuf;

use base::{Limits, Result, Status};

use super::options::SpecOptions;
use super::output;
use crate::host::outputs;
use crate::output::report::Checked;
use crate::tools::playground;
use crate::witness::script::Kind;

#[derive(clap::Args)]
#[command(
    after_help = "The page holds the script, the spec and the embedded engine, and works offline. The exit status is \
    that of `run`.\n\nExample:\n  tlawitness play witnesses/figure8/lesson.witness -o lesson.html"
)]
pub struct Arguments {
    /// The script
    file: PathBuf,
    /// The page to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Replace a file that is in the way
    #[arg(short, long)]
    force: bool,
    /// The engine as WebAssembly [default: tlawitness-playground.wasm, beside the program or one folder up]
    #[arg(long, env = "TLAWITNESS_PLAYGROUND", value_name = "FILE")]
    wasm: Option<PathBuf>,
    #[command(flatten)]
    specs: SpecOptions,
}

pub fn run(Arguments { file, output: page, force, wasm, specs }: Arguments, limits: Limits) -> Result<Status> {
    outputs::check(&page, force)?;
    let (engine, checker) = (playground::engine(wasm)?, specs.embedded_checker(limits)?);
    let verdict = checker.check_file(&file)?;
    let (witness, status) = (verdict.witness.clone(), verdict.status());
    let checked = Checked { path: file, result: Ok(verdict), elapsed: Default::default() };
    checked.faults().iter().for_each(|fault| output::note(&fault.render()));
    let mut statements = witness.script.statements.iter().flat_map(|outer| outer.body.iter().chain([outer]));
    if status != Status::Pass && statements.any(|statement| matches!(statement.kind, Kind::Exercise(_))) {
        output::note("a script with exercises must pass, so no page is made\n");
        return Ok(status);
    }
    outputs::write(&page, playground::page(&witness, &checker.load_options, &engine)?, force)?;
    output::print(&format!("wrote {}\n", page.display()))?;
    Ok(status)
}
