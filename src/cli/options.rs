//! The options that several commands share.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use ::search::WorkerPool;
use base::{Error, Limits, Result};

use crate::host::fetch::Cache;
use crate::host::tlc::Tlc;
use crate::tools::suite::Project;
use crate::witness::check::{Checker, Choice, Engines};
use crate::witness::plan::{LoadOptions, ModelFiles, is_identifier};

/// Where specs are found.
#[derive(clap::Args, Clone)]
#[command(next_help_heading = "Specs")]
pub struct SpecOptions {
    /// A folder or jar to search for modules
    #[arg(short = 'I', long = "library", value_name = "PATH")]
    pub libraries: Vec<PathBuf>,
    /// A folder that stands in for a pinned source
    #[arg(long = "source", value_name = "NAME=DIR", value_parser = stand_in)]
    pub sources: Vec<(String, PathBuf)>,
    /// Fetch the pinned sources that are missing
    #[arg(long)]
    pub fetch: bool,
    /// The TLC to use: a jar, or a classpath. Its jars are searched for modules too
    #[arg(long, env = "TLAWITNESS_TLC", value_name = "CLASSPATH")]
    pub tlc: Option<OsString>,
}

/// How witnesses are run.
#[derive(clap::Args, Clone)]
pub struct EngineOptions {
    #[command(flatten)]
    pub specs: SpecOptions,
    /// What runs the steps [default: auto]
    #[arg(long, value_enum, help_heading = "Engines")]
    pub engine: Option<Choice>,
    /// Only this variant; may be repeated
    #[arg(long = "variant", value_name = "NAME", help_heading = "Engines")]
    pub variants: Vec<String>,
    /// Threads for a search [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024), help_heading = "Engines")]
    pub workers: Option<u16>,
    /// How long one run of TLC may take, such as 90s [default: 10m for steps, no limit for a search]
    #[arg(long, value_name = "TIME", value_parser = duration, help_heading = "Engines")]
    pub timeout: Option<Duration>,
    /// Keep TLC's raw output in this folder
    #[arg(long, value_name = "DIR", help_heading = "Engines")]
    pub keep_logs: Option<PathBuf>,
}

/// What goes with a spec that is named without a script.
#[derive(clap::Args, Clone)]
pub struct ModelOptions {
    /// The cfg [default: the one with the module's name]
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Do not check for deadlock, whatever the cfg says
    #[arg(long)]
    pub no_deadlock: bool,
    /// An entry of IOEnv, in place of the environment variable; may be repeated
    #[arg(long, value_name = "NAME=TEXT", value_parser = environment_entry)]
    pub env: Vec<(String, String)>,
}

impl ModelOptions {
    pub fn applied_to(&self, model: ModelFiles) -> ModelFiles {
        ModelFiles { ignores_deadlock: model.ignores_deadlock || self.no_deadlock, env: self.env.clone(), ..model }
    }
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum TextOrJson {
    Text,
    Json,
}

impl SpecOptions {
    pub fn load_options(&self, limits: Limits) -> Result<LoadOptions> {
        self.load_options_in(&Project::find(&limits)?, limits)
    }

    pub fn load_options_in(&self, Project { defaults, .. }: &Project, limits: Limits) -> Result<LoadOptions> {
        let libraries = [&self.libraries[..], &defaults.libraries].concat();
        if let Some(missing) = libraries.iter().find(|library| !library.exists()) {
            return Err(Error::input(format!("there is no library at {}", missing.display()))
                .help("-I takes a folder or a jar"));
        }
        let libraries = [libraries, Tlc::module_places(self.tlc.as_deref())].concat();
        let sources = defaults.sources.clone().into_iter().chain(self.sources.clone()).collect();
        Ok(LoadOptions {
            libraries,
            sources,
            repositories: Arc::new(Cache { fetches: self.fetch }),
            ..crate::host::load_options(limits)
        })
    }

    /// For a command that needs no TLC.
    pub fn embedded_checker(&self, limits: Limits) -> Result<Checker> {
        Ok(Checker::new(self.load_options(limits)?, Engines::embedded()))
    }
}

impl EngineOptions {
    pub fn checker(&self, limits: Limits) -> Result<Checker> {
        self.checker_in(&Project::find(&limits)?, limits)
    }

    pub fn checker_in(&self, project: &Project, limits: Limits) -> Result<Checker> {
        let defaults = &project.defaults;
        let engines = Engines::find(self.engine.or(defaults.engine).unwrap_or_default(), self.specs.tlc.as_deref());
        Ok(Checker {
            variants: self.variants.clone(),
            pool: worker_pool(self.workers.or(defaults.workers.map(u16::from)), &limits),
            timeout: self.timeout,
            keep_logs: self.keep_logs.clone(),
            progress: super::progress::reporter(),
            ..Checker::new(self.specs.load_options_in(project, limits)?, engines)
        })
    }
}

/// One worker for each core unless a number is given, and never more than four.
pub fn worker_pool(workers: Option<u16>, limits: &Limits) -> Arc<WorkerPool> {
    let cores = system::host().cores();
    Arc::new(WorkerPool::new(workers.map_or(cores, usize::from).min(4 * cores), limits.stack_bytes()))
}

fn environment_entry(text: &str) -> Result<(String, String), String> {
    let entry = text.split_once('=').filter(|(name, text)| is_identifier(name) && !text.contains(['\n', '\r']));
    entry.map(|(name, text)| (name.to_owned(), text.to_owned())).ok_or("write NAME=TEXT, on one line".into())
}

fn stand_in(text: &str) -> Result<(String, PathBuf), String> {
    let (name, folder) =
        text.split_once('=').filter(|(name, folder)| !name.is_empty() && !folder.is_empty()).ok_or("write NAME=DIR")?;
    Ok((name.to_owned(), folder.into()))
}

/// A bare number is seconds.
pub fn duration(text: &str) -> Result<Duration, humantime::DurationError> {
    text.parse().map(Duration::from_secs).or_else(|_| humantime::parse_duration(text))
}
