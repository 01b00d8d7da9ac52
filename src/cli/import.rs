//! `tlawitness import`: a script from a counterexample or a log.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use base::{Error, Limits, Result, SourceFile, Status};

use super::options::EngineOptions;
use super::output;
use super::rewriting::is_standard_output;
use super::traces::{self, LogArguments, ModelArguments};
use crate::host::outputs;
use crate::tools::import::{Import, NamedModel, Request, Trace};
use crate::tools::trace::{LogFile, LogOptions};
use crate::witness::check::{Checker, Choice};

#[derive(clap::Args)]
#[command(
    after_help = "The script is run before it is written, on the embedded engine unless --engine says otherwise. \
    Exits with 1 if the spec does not allow the trace, and with 2 if the trace is not understood.\n\nExamples:\n  \
    tlawitness import tlc.out --spec Lock.tla -o lock.witness\n  \
    java -cp tla2tools.jar tlc2.TLC MC | tlawitness import - --config MC.cfg\n  \
    tlawitness import violation.itf.json --spec Lock.tla --const N=3 --invariant Mutex\n  \
    tlawitness import server.ndjson --spec lock.witness --variant fixed",
    mut_arg("config", |config| config.alias("cfg"))
)]
pub struct Arguments {
    /// TLC's output, its `-dumpTrace` file, the Toolbox's export, ITF, or the files of a log; - for standard input
    #[arg(required = true, value_name = "TRACE")]
    traces: Vec<PathBuf>,
    /// The script to write [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Replace that file even if it was edited, or tlawitness did not write it
    #[arg(short, long)]
    force: bool,
    #[command(flatten)]
    model: ModelArguments,
    #[command(flatten)]
    log: LogArguments,
    #[command(flatten)]
    engines: EngineOptions,
}

pub fn run(mut arguments: Arguments, limits: Limits) -> Result<Status> {
    if arguments.engines.variants.len() > 1 {
        return Err(Error::input("a trace is of one variant").help("give --variant once"));
    }
    let (file, model, options) =
        (read(&arguments.traces[0], &limits)?, NamedModel::from(arguments.model), LogOptions::from(arguments.log));
    let target = arguments.output.as_deref().filter(|path| !is_standard_output(path));
    target.map_or(Ok(()), |path| traces::prepare_script(path, arguments.force))?;
    arguments.engines.engine.get_or_insert(Choice::Embedded);
    let checker = Checker { variants: Vec::new(), ..arguments.engines.checker(limits)? };
    let request = Request {
        model: &model,
        variant: arguments.engines.variants.pop(),
        libraries: &arguments.engines.specs.libraries,
        title: traces::title_of_import(&file.path),
        output: target.unwrap_or(Path::new("imported.witness")),
        checker: &checker,
    };
    let result = match Trace::read(&file, &limits)? {
        Some(trace) if arguments.traces.len() == 1 && options.is_plain() => request.import(&trace, &file.path)?,
        Some(_) => {
            let error = Error::input(format!("{} is a counterexample, and not a log", file.path.display()));
            return Err(error.help("give it alone, and without the options for logs"));
        }
        None => {
            let others = arguments.traces[1..].iter().map(|path| LogFile::open(path, &limits));
            let files: Result<Vec<_>> = std::iter::once(LogFile::of_text(&file, &limits)).chain(others).collect();
            request.import_log(&files?, &options)?
        }
    };
    super::progress::clear();
    let imported = match result {
        Import::Script(imported) => imported,
        Import::Refused(why) => {
            output::note(&why.render());
            return Ok(Status::Fail);
        }
    };
    imported.notes.iter().for_each(|note| output::note(&format!("note: {note}\n")));
    let Some(target) = target else { return output::print_verbatim(&imported.text).map(|()| Status::Pass) };
    outputs::write(target, &imported.text, arguments.force)?;
    let outcomes: Vec<String> = imported.verdict.runs.iter().map(|run| run.ending.sentence(&run.plan)).collect();
    output::print(&format!("wrote {}: {}\n", target.display(), outcomes.join("; ")))?;
    Ok(Status::Pass)
}

fn read(path: &Path, limits: &Limits) -> Result<Arc<SourceFile>> {
    if path != Path::new("-") {
        return crate::host::files::read(path, limits);
    }
    let mut text = String::new();
    let length = std::io::stdin().take(limits.max_file_bytes + 1).read_to_string(&mut text);
    if length.map_err(|cause| Error::input(format!("cannot read standard input: {cause}")))? as u64
        > limits.max_file_bytes
    {
        return Err(Error::limit(
            format!("the trace has more than {} bytes", limits.max_file_bytes),
            "--max-file-bytes",
        ));
    }
    Ok(SourceFile::new("standard input", &text))
}
