//! Arguments, progress and exit status, with a file for each command.

mod artifact;
mod check;
mod checkpoint;
mod compile;
mod conformance;
mod doctor;
mod drive;
mod export;
mod fetch;
mod fill;
mod fmt;
mod grade;
mod help;
mod hunt;
mod import;
mod limits;
mod list;
mod lsp;
mod manual;
mod mutate;
mod new;
mod options;
mod output;
mod paired;
mod paths;
mod play;
mod progress;
mod report;
mod reporting;
mod rewriting;
mod run;
mod seed;
mod selection;
mod shrink;
mod step;
mod tlc;
mod traces;
mod validate;
mod watch;

use std::process::ExitCode;

use base::{Error, Limits, Result, Status};
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use system::interrupt;

const EXAMPLES: &str = "Exits with 0 on a pass, 1 on a failure, 2 on bad input, and 3 if there is no verdict.\n\n\
    Examples:\n  tlawitness check Lock.tla\n  tlawitness hunt Lock.tla -o lock.witness\n  \
    tlawitness run lock.witness\n  tlawitness report lock.witness -o lock.html";

/// Reproducible bug witnesses for TLA+ specs
#[derive(Parser)]
#[command(name = "tlawitness", version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    limits: limits::LimitOptions,
}

#[derive(Subcommand)]
enum Command {
    /// Check a spec with its cfg, as TLC does
    Check(check::Arguments),
    /// Run witnesses, and report their verdicts
    Run(run::Arguments),
    /// Search for a violation without hints, and write it as a witness
    Hunt(hunt::Arguments),
    /// Check that a spec allows a real system's log
    Validate(validate::Arguments),
    /// Run a witness against real code
    Drive(drive::Arguments),
    /// Write a witness as modules that plain TLC runs
    Compile(compile::Arguments),
    /// List witnesses, with their tags and tiers
    List(list::Arguments),
    /// Fail where code changed and the spec that describes it did not
    Paired(paired::Arguments),
    /// Make a bundle that a reviewer runs with Java alone, or verify one
    Artifact(artifact::Arguments),
    /// Write a run for other tools, or generate runs that cover a model
    Export(export::Arguments),
    /// Turn a counterexample, or a real system's log, into a script
    Import(import::Arguments),
    /// Write a witness as a page, a figure, LaTeX or Markdown
    Report(report::Arguments),
    /// Make a page in which the reader takes steps, edits the spec and solves exercises
    Play(play::Arguments),
    /// Judge students' answers to a script's exercises
    Grade(grade::Arguments),
    /// Start a script for a spec
    New(new::Arguments),
    /// Take steps at a prompt, and save them into a script
    Step(step::Arguments),
    /// Write the steps of each `seek` into its script
    Fill(fill::Arguments),
    /// Shorten a script, keeping its outcomes
    Shrink(shrink::Arguments),
    /// Format scripts
    Fmt(fmt::Arguments),
    /// Serve an editor, as a language server
    Lsp(lsp::Arguments),
    /// Check a hand-written seed against the state that a script reaches
    Seed(seed::Arguments),
    /// Drop the guards of a fix one at a time, and say which the witnesses need
    Mutate(mutate::Arguments),
    /// Fetch the sources that scripts pin
    Fetch(fetch::Arguments),
    /// Say which Java and TLC were found, and what to do otherwise
    Doctor(doctor::Arguments),
    /// Install TLC
    Tlc(tlc::Arguments),
    /// Compare the embedded engine with the results recorded in tlaplus/Examples
    Conformance(conformance::Arguments),
    /// Print a completion script for a shell
    Completions(manual::Completions),
    /// Print the manual page
    Man(manual::Man),
}

impl Command {
    fn run(self, limits: Limits) -> Result<Status> {
        match self {
            Self::Check(arguments) => check::run(arguments, limits),
            Self::Run(arguments) => run::run(arguments, limits),
            Self::Hunt(arguments) => hunt::run(arguments, limits),
            Self::Validate(arguments) => validate::run(arguments, limits),
            Self::Drive(arguments) => drive::run(arguments, limits),
            Self::Compile(arguments) => compile::run(arguments, limits),
            Self::List(arguments) => list::run(arguments, limits),
            Self::Paired(arguments) => paired::run(arguments, limits),
            Self::Completions(arguments) => manual::completions(arguments),
            Self::Man(arguments) => manual::man(arguments),
            Self::Artifact(arguments) => artifact::run(arguments, limits),
            Self::Export(arguments) => export::run(arguments, limits),
            Self::Import(arguments) => import::run(arguments, limits),
            Self::Report(arguments) => report::run(arguments, limits),
            Self::Play(arguments) => play::run(arguments, limits),
            Self::Grade(arguments) => grade::run(arguments, limits),
            Self::New(arguments) => new::run(arguments, limits),
            Self::Step(arguments) => step::run(arguments, limits),
            Self::Fill(arguments) => fill::run(arguments, limits),
            Self::Shrink(arguments) => shrink::run(arguments, limits),
            Self::Fmt(arguments) => fmt::run(arguments, limits),
            Self::Lsp(arguments) => lsp::run(arguments, limits),
            Self::Seed(arguments) => seed::run(arguments, limits),
            Self::Mutate(arguments) => mutate::run(arguments, limits),
            Self::Fetch(arguments) => fetch::run(arguments, limits),
            Self::Doctor(arguments) => doctor::run(arguments, limits),
            Self::Conformance(arguments) => conformance::run(arguments, limits),
            Self::Tlc(arguments) => tlc::run(arguments, limits),
        }
    }
}

pub fn main() -> ExitCode {
    let matches = help::grouped(Cli::command()).get_matches();
    let Cli { command, limits } = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let limits = Limits::from(limits);
    let status = on_deep_stacks(&limits, move || command.run(limits)).unwrap_or_else(|error| {
        progress::clear();
        output::note(&error.render());
        error.status()
    });
    ExitCode::from(status as u8)
}

/// Evaluation recurses as deeply as the spec does, so every thread needs room up to the limits.
fn on_deep_stacks(limits: &Limits, work: impl FnOnce() -> Result<Status> + Send + 'static) -> Result<Status> {
    let cannot_start = |cause: &dyn std::fmt::Display| {
        Error::no_verdict(format!("cannot start a thread: {cause}")).help("a lower --max-recursion needs less memory")
    };
    ctrlc::set_handler(interrupt::request).map_err(|cause| cannot_start(&cause))?;
    let pool = rayon::ThreadPoolBuilder::new().stack_size(limits.stack_bytes());
    pool.build_global().map_err(|cause| cannot_start(&cause))?;
    let thread = std::thread::Builder::new().stack_size(limits.stack_bytes()).spawn(work);
    let finished = thread.map_err(|cause| cannot_start(&cause))?.join();
    finished.unwrap_or_else(|_| Err(Error::no_verdict("tlawitness itself failed; please report the message above")))
}
