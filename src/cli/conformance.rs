//! `tlawitness conformance`: the embedded engine against the results that `tlaplus/Examples` records for TLC.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use base::{Error, ErrorKind, Limits, Result, Status};
use serde::Deserialize;
use system::interrupt;

use super::options::worker_pool;
use super::output;
use crate::witness::check::{Checker, Engines};
use crate::witness::plan::{LoadOptions, ModelFiles, Outcome};

/// The least share of the recorded counts that must be met, in per cent.
const WANTED_SHARE: usize = 95;

#[derive(clap::Args)]
#[command(after_help = "Exits with 0 if no result is wrong and at least 95% of the recorded counts are met.\n\n\
    Example:\n  tlawitness conformance Examples -I CommunityModules/modules --only Paxos")]
pub struct Arguments {
    /// A checkout of tlaplus/Examples
    examples: PathBuf,
    /// A folder or jar with further modules, such as the CommunityModules
    #[arg(short = 'I', value_name = "PATH")]
    libraries: Vec<PathBuf>,
    /// Only the models with this in their path
    #[arg(long, value_name = "TEXT")]
    only: Vec<String>,
    /// Leave out the models that have more distinct states
    #[arg(long, value_name = "N", default_value_t = 200_000)]
    max_states: u64,
    /// How long the search of one model may take
    #[arg(long, value_name = "TIME", default_value = "5m", value_parser = humantime::parse_duration)]
    budget: Duration,
    /// Threads for a search [default: one a core]
    #[arg(long, value_name = "N")]
    workers: Option<u16>,
}

#[derive(Deserialize)]
struct Manifest {
    modules: Vec<Module>,
}

#[derive(Deserialize)]
struct Module {
    path: String,
    models: Vec<RecordedModel>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct RecordedModel {
    path: String,
    mode: serde_json::Value,
    result: String,
    distinct_states: Option<u64>,
}

#[derive(Clone, Copy, PartialEq)]
enum Answer {
    States(u64),
    Violation,
}

#[derive(Clone, Copy, Default)]
struct Tally {
    agreed: usize,
    refused: usize,
    wrong: usize,
}

pub fn run(arguments: Arguments, limits: Limits) -> Result<Status> {
    let load_options = LoadOptions { libraries: arguments.libraries.clone(), ..crate::host::load_options(limits) };
    let checker =
        Checker { pool: worker_pool(arguments.workers, &limits), ..Checker::new(load_options, Engines::embedded()) };
    let (mut counts, mut violations) = (Tally::default(), Tally::default());
    for module in modules(&arguments.examples, &limits)? {
        for record in &module.models {
            let Some(recorded) = arguments.expects(record) else { continue };
            let tally = if recorded == Answer::Violation { &mut violations } else { &mut counts };
            let started = Instant::now();
            let answer = arguments.check(&checker, &module.path, &record.path);
            interrupt::check()?;
            let (count, word, detail) = match answer {
                Ok(answer) if answer == recorded => (&mut tally.agreed, "agrees", answer.to_string()),
                Ok(answer) => (&mut tally.wrong, "WRONG", format!("{answer}, but TLC has {recorded}")),
                // TLC accepts every one of these models, so to call one faulty is a wrong verdict too.
                Err(error) if error.kind() == ErrorKind::BadInput => (&mut tally.wrong, "WRONG", error.to_string()),
                Err(error) => (&mut tally.refused, "refused", error.to_string()),
            };
            *count += 1;
            output::print(&format!(
                "{word:<7} {:>7.2} s  {}  {detail}\n",
                started.elapsed().as_secs_f64(),
                record.path
            ))?;
        }
    }
    if counts.total() + violations.total() == 0 {
        return Err(Error::input(format!("{} has no such model with a recorded result", arguments.examples.display())));
    }
    output::print(&format!("\nstate counts: {counts}\nviolations:   {violations}\n"))?;
    let enough = counts.agreed * 100 >= counts.total() * WANTED_SHARE;
    Ok(if enough && counts.wrong + violations.wrong == 0 { Status::Pass } else { Status::Fail })
}

fn modules(examples: &Path, limits: &Limits) -> Result<Vec<Module>> {
    let entries = walkdir::WalkDir::new(examples.join("specifications")).max_depth(2).sort_by_file_name();
    let mut modules = Vec::new();
    for entry in entries.into_iter().flatten().filter(|entry| entry.file_name() == "manifest.json") {
        let manifest: Manifest = serde_json::from_str(&crate::host::files::read(entry.path(), limits)?.text)
            .map_err(|cause| Error::input(format!("cannot read {}: {cause}", entry.path().display())))?;
        modules.extend(manifest.modules);
    }
    Ok(modules)
}

impl Arguments {
    /// Nothing for a model that is left out.
    fn expects(&self, recorded: &RecordedModel) -> Option<Answer> {
        let picked = self.only.is_empty() || self.only.iter().any(|text| recorded.path.contains(text));
        match (recorded.result.as_str(), recorded.distinct_states) {
            _ if !picked || recorded.mode != "exhaustive search" => None,
            ("success", Some(states)) if states <= self.max_states => Some(Answer::States(states)),
            ("safety failure" | "deadlock failure", _) => Some(Answer::Violation),
            _ => None,
        }
    }

    fn check(&self, checker: &Checker, module: &str, config: &str) -> Result<Answer> {
        let model = ModelFiles::new(&self.examples.join(module), Some(&self.examples.join(config)));
        let search = format!("explore budget {}s", self.budget.as_secs().max(1));
        let verdict = checker.check(checker.load_model(&model, &search)?)?;
        let run = &verdict.runs[0];
        match run.ending.outcome {
            Outcome::Holds => Ok(Answer::States(run.distinct_states.unwrap_or_default())),
            Outcome::FindsNothing => Err(Error::limit(
                format!("out of time at {} states", run.distinct_states.unwrap_or_default()),
                "--budget",
            )),
            _ => Ok(Answer::Violation),
        }
    }
}

impl Tally {
    fn total(self) -> usize {
        self.agreed + self.refused + self.wrong
    }
}

impl std::fmt::Display for Tally {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} of {} agree, {} refused, {} wrong", self.agreed, self.total(), self.refused, self.wrong)
    }
}

impl std::fmt::Display for Answer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::States(count) => write!(f, "{count} states"),
            Self::Violation => f.write_str("a violation"),
        }
    }
}
