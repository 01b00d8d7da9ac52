//! `tlawitness validate`: whether a spec allows a real system's log.

use std::path::{Path, PathBuf};

use base::{Error, Limits, Result, Status};

use super::options::SpecOptions;
use super::reporting::FormatOption;
use super::rewriting::is_standard_output;
use super::traces::{self, LogArguments, ModelArguments};
use super::{output, paths, progress};
use crate::host::outputs;
use crate::output::report::comparison;
use crate::tools::import::{NamedModel, Request};
use crate::tools::trace::{Log, LogFile, LogOptions};
use crate::tools::validate::Validator;
use crate::witness::engine::VariantEngine;

#[derive(clap::Args)]
#[command(
    after_help = "Exits with 0 if the spec allows the whole log and no check is violated, 1 if not, 2 if the log is not \
    understood, and 3 if a limit was hit. Without an order, each file is a log of its own.\n\nExamples:\n  \
    tlawitness validate server.ndjson --spec Lock.tla\n  \
    tlawitness validate logs --spec Lock.tla --hidden Tick --format junit > results.xml\n  \
    tlawitness validate n1.ndjson n2.ndjson --order-by ts --spec lock.witness --variant fixed -o seen.witness",
    mut_arg("spec", |spec| spec.required(true)),
    mut_arg("no_deadlock", |flag| flag.hide(true))
)]
pub struct Arguments {
    /// Files with a JSON object on each line, or folders of *.ndjson and *.jsonl files; - for standard input
    #[arg(required = true, value_name = "LOG")]
    logs: Vec<PathBuf>,
    /// Only this variant of the script
    #[arg(long, value_name = "NAME")]
    variant: Option<String>,
    /// Write the run that got furthest as a witness; - for standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Replace that file even if it was edited, or tlawitness did not write it
    #[arg(short, long)]
    force: bool,
    #[command(flatten)]
    format: FormatOption,
    #[command(flatten)]
    model: ModelArguments,
    #[command(flatten)]
    log: LogArguments,
    #[command(flatten)]
    specs: SpecOptions,
}

pub fn run(arguments: Arguments, limits: Limits) -> Result<Status> {
    let format = arguments.format;
    validate(arguments, limits).inspect_err(|error| format.refuse(error))
}

fn validate(arguments: Arguments, limits: Limits) -> Result<Status> {
    let (model, options) = (NamedModel::from(arguments.model), LogOptions::from(arguments.log));
    let checker = arguments.specs.embedded_checker(limits)?;
    let paths = paths::with_endings(&arguments.logs, &["ndjson", "jsonl"])?;
    let files = paths.iter().map(|path| LogFile::open(path, &limits)).collect::<Result<Vec<_>>>()?;
    let target = arguments.output.as_deref().filter(|path| !is_standard_output(path));
    target.map_or(Ok(()), |path| traces::prepare_script(path, arguments.force))?;
    let request = Request {
        model: &model,
        variant: arguments.variant,
        libraries: &arguments.specs.libraries,
        title: traces::title_of_import(&files[0].name),
        output: target.unwrap_or(Path::new("the command line")),
        checker: &checker,
    };
    let mut heading = request.exact_heading()?;
    let variants = request.variants(&heading)?;
    let files_per_log = |variant| if Log::merges(variant, &options) { files.len() } else { 1 };
    let keeps_run = arguments.output.is_some();
    if keeps_run && (variants.len() > 1 || files_per_log(&variants[0]) < files.len()) {
        return Err(
            Error::input("--output takes one log and one variant").help("name one of each, or give the files an order")
        );
    }
    let (mut all, mut furthest, progress) = (Vec::new(), None, progress::reporter());
    for variant in &variants {
        let mut validator =
            Validator { engine: VariantEngine::new(variant)?, options: &options, keeps_run, progress: &*progress };
        for log in files.chunks(files_per_log(variant)) {
            let names = log.iter().map(|file| file.name.display().to_string()).collect::<Vec<_>>().join(" + ");
            let name = if variants.len() > 1 { format!("{names} on {}", variant.name) } else { names };
            let (comparison, run) = validator.validate(log, name);
            system::interrupt::check()?;
            all.push(comparison);
            furthest = run;
        }
    }
    progress::clear();
    let status = comparison::status(&all);
    if keeps_run && target.is_none() {
        output::note(&comparison::text(&all));
    } else {
        arguments.format.print_comparisons("logs", &all)?;
    }
    let Some(run) = furthest else { return Ok(status) };
    if run.1.is_empty() && all[0].details["outcome"] != "violates" {
        output::note("the run has no step, so no witness was written\n");
        return Ok(status);
    }
    let fault = all[0].result.as_ref().err().and_then(|fault| fault.message().lines().next());
    heading.notes.extend(fault.map(|fault| fault.trim_end_matches([':', '.']).to_owned()));
    let written =
        request.script_of(heading, &mut VariantEngine::new(&variants[0])?, run).and_then(|script| match target {
            Some(path) => outputs::write(path, script.text, arguments.force)
                .map(|()| output::note(&format!("wrote {}\n", path.display()))),
            None => output::print_verbatim(&script.text),
        });
    // The report is printed, so this must not come as a second one.
    Ok(written.map_or_else(
        |error| {
            output::note(&error.render());
            status.and(error.status())
        },
        |()| status,
    ))
}
