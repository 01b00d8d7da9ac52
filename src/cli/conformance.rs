//! `tlawitness conformance`: the embedded engine against the results that `tlaplus/Examples` records for TLC.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use ::search::{BreadthFirst, Extent, Search, WorkerPool};
use base::{Error, ErrorKind, Limits, Result, Status};
use eval::Model;
use serde::Deserialize;
use system::interrupt;
use tla::{Config, Loader};

use super::output;
use crate::host::files;
use crate::witness::engine::SearchFormulas;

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
    workers: Option<usize>,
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
    let (mut counts, mut violations) = (Tally::default(), Tally::default());
    for module in modules(&arguments.examples, &limits)? {
        for record in &module.models {
            let Some(recorded) = arguments.expects(record) else { continue };
            let tally = if recorded == Answer::Violation { &mut violations } else { &mut counts };
            let started = Instant::now();
            let answer = arguments.check(&module.path, &record.path, limits);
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
            ("safety failure", _) => Some(Answer::Violation),
            _ => None,
        }
    }

    fn check(&self, module: &str, config: &str, limits: Limits) -> Result<Answer> {
        let root = crate::host::files::read(&self.examples.join(module), &limits)?;
        let config = Config::parse(&crate::host::files::read(&self.examples.join(config), &limits)?, &limits)?;
        let libraries = [&[files::folder_of(&root.path).to_owned()], &self.libraries[..]].concat();
        let model = Model::new(Loader::new(system::host(), limits).load(root, &libraries)?, &config.bindings, limits)?;
        model.check_assumptions()?;
        let Some((formulas, search)) = SearchFormulas::configured(&model, &config)? else {
            return Ok(Answer::States(0));
        };
        let pool = WorkerPool::new(self.workers.unwrap_or(system::host().cores()), limits.stack_bytes());
        let search = Search { budget: Some(self.budget), ..search };
        let searched = formulas.search((&model, &mut Vec::new()), &search, &BreadthFirst, &pool, &())?;
        match searched.extent {
            Extent::Complete => Ok(Answer::States(searched.progress.distinct)),
            Extent::Stopped => Ok(Answer::Violation),
            Extent::Budget | Extent::Simulated => {
                Err(Error::limit(format!("out of time at {} states", searched.progress.distinct), "--budget"))
            }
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
