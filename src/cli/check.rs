//! `tlawitness check`: a spec and a cfg, with the meaning that TLC gives them.

use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};
use std::time::Instant;

use base::{Error, Limits, Result, Status, counted};

use super::checkpoint::CheckpointOptions;
use super::options::{EngineOptions, ModelOptions};
use super::reporting::ReportOptions;
use super::rewriting::is_standard_output;
use super::selection::SelectionOptions;
use super::{output, paths, progress};
use crate::host::{files, outputs};
use crate::output::report::Checked;
use crate::tools::models::{self, ModelTable};
use crate::tools::suite::{Inputs, Project, Timings};
use crate::tools::trace;
use crate::witness::check::Checker;
use crate::witness::plan::ModelFiles;

#[derive(clap::Args)]
#[command(
    after_help = "Exits with 0 if the search is complete and nothing is violated, 1 on a violation, deadlock or false \
    postcondition, 2 on bad input, and 3 if there is no verdict. An outcome that tlawitness.toml declares passes.\n\n\
    Examples:\n  tlawitness check Lock.tla\n  tlawitness check Lock.tla --config Small.cfg -o bug.witness\n  \
    tlawitness check specs --record\n  tlawitness check specs --shard 2/4 --format junit > results.xml"
)]
pub struct Arguments {
    /// Modules, cfgs, or folders of *.cfg files
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    model: ModelOptions,
    /// Write the counterexample as a witness; - for standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Replace that file even if it was edited, or tlawitness did not write it
    #[arg(short, long)]
    force: bool,
    /// Declare the outcomes and state counts in tlawitness.toml, so that later checks must meet them
    #[arg(long)]
    record: bool,
    /// Fail a model that has a warning
    #[arg(long)]
    deny_warnings: bool,
    /// Write how long each model took into this file, for --timings
    #[arg(long, value_name = "FILE")]
    record_timings: Option<PathBuf>,
    #[command(flatten)]
    reporting: ReportOptions,
    #[command(flatten)]
    selection: SelectionOptions,
    #[command(flatten)]
    engines: EngineOptions,
    #[command(flatten)]
    checkpoints: CheckpointOptions,
}

/// A cfg, with its module if the user named one.
type Named = (PathBuf, Option<PathBuf>);

pub fn run(arguments: Arguments, limits: Limits) -> Result<Status> {
    let (checker, models, all) =
        check_all(&arguments, limits).inspect_err(|error| arguments.reporting.refuse(error))?;
    // The process is about to end, and freeing every tree and state would only delay that.
    let (all, checker) = (&*all.leak(), ManuallyDrop::new(checker));
    let Some(path) = &arguments.output else { return arguments.reporting.print(all) };
    let is_piped = is_standard_output(path);
    let status = if is_piped && all.iter().all(|checked| checked.result.is_ok()) {
        crate::output::report::status(all)
    } else {
        arguments.reporting.print(all)?
    };
    let ([Ok(model)], [Checked { result: Ok(verdict), .. }]) = (&models[..], all) else { return Ok(status) };
    match models::witness_text(&checker, model, verdict, path)? {
        Some(text) if is_piped => output::print_verbatim(&text)?,
        Some(text) => {
            outputs::write(path, text, arguments.force)?;
            output::note(&format!("wrote {}\n", path.display()));
        }
        None => output::note("there is no counterexample, so no witness was written\n"),
    }
    Ok(status)
}

fn check_all(arguments: &Arguments, limits: Limits) -> Result<(Checker, Vec<Result<ModelFiles>>, Vec<Checked>)> {
    let project = Project::find(&limits)?;
    let mut checker = Checker {
        denies_warnings: arguments.deny_warnings || project.defaults.deny_warnings,
        ..arguments.engines.checker_in(&project, limits)?
    };
    let (table, named) = (ModelTable::of(&project), arguments.named(&project, &limits)?);
    if let Some(path) = arguments.output.as_ref().filter(|path| !is_standard_output(path)) {
        let is_input = |(config, spec): &Named| {
            [Some(config), spec.as_ref()].into_iter().flatten().any(|input| files::real(input) == files::real(path))
        };
        if named.iter().any(is_input) {
            return Err(Error::input(format!("{} is an input, and would be lost", path.display()))
                .help("write to another file"));
        }
        outputs::check(path, arguments.force)?;
    }
    let model_of = |config: &Path| {
        let spec = named.iter().find(|(own, _)| own == config).and_then(|(_, spec)| spec.as_deref());
        table.model(config, spec).map(|model| arguments.model.applied_to(model))
    };
    let timings = arguments.record_timings.as_ref().map(|path| Timings::read(path, &limits)).transpose()?;
    let load_options = &checker.load_options;
    let configs = arguments.selection.selection(load_options, &project)?.apply(
        named.iter().map(|(config, _)| config.clone()).collect(),
        load_options,
        &|config| Inputs::of_model(config, model_of(config), load_options),
    )?;
    let models: Vec<_> = configs.iter().map(|config| model_of(config)).collect();
    // One after another, since each search takes all the workers and may take all the memory.
    let check = |checker: &Checker, (path, model): (&PathBuf, &Result<ModelFiles>)| {
        let started = Instant::now();
        let result = model.as_ref().map_err(Error::clone).and_then(|model| {
            let mut verdict = checker.check(checker.load_model(model, "explore")?)?;
            if !arguments.record {
                table.judge(model, &mut verdict);
                trace::explain_rejection(&mut verdict);
            }
            Ok(verdict)
        });
        Checked { result, path: path.clone(), elapsed: started.elapsed() }
    };
    let mut all: Vec<Checked> = arguments.checkpoints.saving(&mut checker, &configs, |checker| {
        configs.iter().zip(&models).map(|each| check(checker, each)).collect()
    })?;
    progress::clear();
    if arguments.record {
        record(&table, &models, &mut all)?;
    }
    let finished = all.iter().filter(|checked| checked.result.is_ok()).map(|checked| (&*checked.path, checked.elapsed));
    timings.map_or(Ok(()), |timings| timings.record(finished))?;
    Ok((checker, models, all))
}

/// Those with a verdict are declared as they are, and so pass.
fn record(table: &ModelTable, models: &[Result<ModelFiles>], all: &mut [Checked]) -> Result<()> {
    let decided = all.iter_mut().zip(models).filter(|(checked, _)| checked.status() != Status::NoVerdict);
    let mut runs: Vec<_> = decided
        .filter_map(|(checked, model)| Some((model.as_ref().ok()?, checked.result.as_mut().ok()?.runs.first_mut()?)))
        .collect();
    if !runs.is_empty() {
        table.record(runs.iter().map(|(model, run)| (*model, &**run)))?;
        output::note(&format!("recorded {} in {}\n", counted(runs.len(), "model"), table.path().display()));
    }
    runs.iter_mut().for_each(|(_, run)| run.failures.clear());
    Ok(())
}

impl Arguments {
    fn named(&self, project: &Project, limits: &Limits) -> Result<Vec<Named>> {
        let mut named: Vec<Named> = Vec::new();
        for path in &self.paths {
            match path.extension().and_then(|ending| ending.to_str()) {
                _ if path.is_dir() => {
                    let gone =
                        ModelTable::of(project).configs_below(path).into_iter().filter(|config| !config.exists());
                    let configs = paths::with_endings(std::slice::from_ref(path), &["cfg"])?.into_iter().chain(gone);
                    named.extend(configs.map(|config| (config, None)));
                }
                Some("cfg") => named.push((path.clone(), None)),
                Some("witness") => {
                    let error = Error::input(format!("{} is a script, and `check` takes a spec", path.display()));
                    return Err(error.help(format!("use `tlawitness run {}`", path.display())));
                }
                _ => named.push((
                    self.model.config.clone().unwrap_or_else(|| models::config_of(path, limits)),
                    Some(path.with_extension("tla")),
                )),
            }
        }
        let flag = self.model.config.as_ref().map(|_| "--config").or(self.output.as_ref().map(|_| "--output"));
        let is_one = named.len() == 1 && (named[0].1.is_some() || self.model.config.is_none());
        match flag.filter(|_| !is_one) {
            Some(flag) => Err(Error::input(format!("{flag} takes one module")).help("name its .tla file alone")),
            None => Ok(named),
        }
    }
}
