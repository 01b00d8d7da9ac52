//! `tlawitness drive`: witnesses against real code.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use base::{Error, Limits, Result, Status, did_you_mean};

use super::options::{SpecOptions, duration};
use super::reporting::FormatOption;
use super::{paths, progress};
use crate::output::report::Checked;
use crate::output::report::comparison::Comparison;
use crate::tools::drive::{DriverCommand, drive};
use crate::witness::check::Checker;
use crate::witness::verdict::Verdict;

#[derive(clap::Args)]
#[command(
    after_help = "The command gets a line such as {\"action\": \"Pay\", \"args\": [\"atm\"], \"step\": 3} for each step, \
    and answers {\"state\": {\"balance\": 30}} or {\"refused\": \"why\"}. Exits with 0 if the code does what the spec does, \
    1 at the first difference, 2 if an answer is not understood, and 3 if the command crashes or hangs.\n\nExamples:\n  \
    tlawitness drive lock.witness --variant fixed -- python3 driver.py\n  \
    tlawitness drive runs --format junit -- ./target/debug/driver > results.xml"
)]
pub struct Arguments {
    /// Scripts, or folders of *.witness files
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The driver, which is started afresh for each run
    #[arg(last = true, required = true, value_name = "COMMAND")]
    command: Vec<OsString>,
    /// The variant that the code implements, where a script has several
    #[arg(long, value_name = "NAME")]
    variant: Option<String>,
    /// Only this branch
    #[arg(long, value_name = "NAME")]
    branch: Option<String>,
    /// How long the driver may take over one answer
    #[arg(long, value_name = "TIME", value_parser = duration, default_value = "20s")]
    timeout: Duration,
    #[command(flatten)]
    format: FormatOption,
    #[command(flatten)]
    specs: SpecOptions,
}

pub fn run(arguments: Arguments, limits: Limits) -> Result<Status> {
    let all = arguments.drive_all(limits).inspect_err(|error| arguments.format.refuse(error))?;
    arguments.format.print_comparisons("drive", &all)
}

impl Arguments {
    fn drive_all(&self, limits: Limits) -> Result<Vec<Comparison>> {
        let checker = Checker {
            variants: Vec::from_iter(self.variant.clone()),
            progress: progress::reporter(),
            ..self.specs.embedded_checker(limits)?
        };
        let (command, mut all) = (DriverCommand { words: self.command.clone(), timeout: self.timeout }, Vec::new());
        for path in paths::scripts(&self.paths)? {
            let (verdict, name) = (self.passing_verdict(&checker, &path), path.display().to_string());
            progress::clear();
            match verdict {
                Ok(verdict) => {
                    for run in verdict
                        .runs
                        .iter()
                        .filter(|run| self.branch.is_none() || run.plan.branch.as_deref() == self.branch.as_deref())
                    {
                        let name =
                            run.plan.branch.as_ref().map_or(name.clone(), |branch| format!("{name}, branch {branch}"));
                        all.push(drive(run, &command, &path, name));
                        system::interrupt::check()?;
                    }
                }
                Err(error) => {
                    system::interrupt::check()?;
                    let (notes, details, elapsed) = Default::default();
                    all.push(Comparison { path, name, result: Err(error), notes, details, elapsed });
                }
            }
        }
        Ok(all)
    }

    fn passing_verdict(&self, checker: &Checker, path: &Path) -> Result<Verdict> {
        let witness = checker.load_file(path)?;
        if witness.variants.len() > 1 && self.variant.is_none() {
            let names: Vec<&str> = witness.variants.iter().map(|variant| &*variant.name).collect();
            let error = Error::input("the script has several variants, and the code implements one");
            return Err(error.help(format!("name it with --variant: {}", names.join(", "))));
        }
        let branches: Vec<&str> = witness.routes.iter().filter_map(|route| route.branch.as_deref()).collect();
        if let Some(branch) = self.branch.as_deref().filter(|branch| !branches.contains(branch)) {
            return Err(
                Error::input(format!("the script has no branch `{branch}`")).maybe_help(did_you_mean(branch, branches))
            );
        }
        let checked =
            Checked { result: checker.check(witness.clone()), path: path.to_owned(), elapsed: Duration::ZERO };
        if let Some(fault) = checked.result.as_ref().ok().and(checked.faults().first()) {
            let message = format!("the witness does not pass on the spec: {}", fault.message());
            let error =
                if checked.status() == Status::Fail { Error::failed(message) } else { Error::no_verdict(message) };
            return Err(fault
                .labels()
                .iter()
                .fold(error, |error, label| error.at(&label.span))
                .help("`tlawitness run` says more"));
        }
        checked.result
    }
}
