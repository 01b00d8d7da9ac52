//! `tlawitness import`: a script from a counterexample or a log.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use base::{Error, Limits, Result, SourceFile, Status};

use super::options::EngineOptions;
use super::output;
use crate::host::files;
use crate::tools::import::{Import, Request, Trace};
use crate::witness::check::{Checker, Choice};

#[derive(clap::Args)]
#[command(
    after_help = "The script is run before it is written, on the embedded engine unless --engine says otherwise. \
    Exits with 1 if the spec does not allow the trace, and with 2 if the trace is not understood.\n\nExamples:\n  \
    tlawitness import tlc.out --spec Lock.tla -o lock.witness\n  \
    java -cp tla2tools.jar tlc2.TLC MC | tlawitness import - --config MC.cfg\n  \
    tlawitness import violation.itf.json --spec Lock.tla --const N=3 --invariant Mutex\n  \
    tlawitness import server.ndjson --spec lock.witness --variant fixed"
)]
pub struct Arguments {
    /// TLC's output, its `-dumpTrace json` file, ITF, or an NDJSON log; - for standard input
    trace: PathBuf,
    /// The module, or a script whose declarations are taken [default: the module beside the cfg]
    #[arg(long, visible_alias = "script", value_name = "FILE")]
    spec: Option<PathBuf>,
    /// TLC's cfg [default: the one beside the spec]
    #[arg(long, alias = "cfg", value_name = "CFG")]
    config: Option<PathBuf>,
    /// The script to write [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Replace the output if it exists
    #[arg(short, long)]
    force: bool,
    /// Model values, as on a `values` line
    #[arg(long, value_name = "A,B", value_delimiter = ',', help_heading = "Declarations")]
    values: Vec<String>,
    /// The value of a constant; may be repeated
    #[arg(long = "const", value_name = "NAME=EXPR", value_parser = constant, help_heading = "Declarations")]
    constants: Vec<(String, String)>,
    /// Invariants to check, beyond the cfg's
    #[arg(long = "invariant", alias = "inv", value_name = "A,B", value_delimiter = ',', help_heading = "Declarations")]
    invariants: Vec<String>,
    /// The initial predicate [default: the cfg's, else Init]
    #[arg(long, value_name = "EXPR", help_heading = "Declarations")]
    init: Option<String>,
    /// The next-state action [default: the cfg's, else Next]
    #[arg(long, value_name = "EXPR", help_heading = "Declarations")]
    next: Option<String>,
    #[command(flatten)]
    engines: EngineOptions,
}

pub fn run(mut arguments: Arguments, limits: Limits) -> Result<Status> {
    let target = arguments.output.as_deref().filter(|path| *path != Path::new("-"));
    if let Some(existing) = target.filter(|path| path.is_file() && !arguments.force) {
        return Err(Error::input(format!("{} is there already", existing.display())).help("add --force to replace it"));
    }
    if arguments.engines.variants.len() > 1 {
        return Err(Error::input("a trace is of one variant").help("give --variant once"));
    }
    let file = read(&arguments.trace, &limits)?;
    let trace = Trace::read(&file, &limits)?;
    arguments.engines.engine.get_or_insert(Choice::Embedded);
    let checker = Checker { variants: Vec::new(), ..arguments.engines.checker(limits)? };
    // The script is run from the folder in which it will stand.
    if let Some(folder) = target.map(files::folder_of) {
        let cannot = |cause| Error::no_verdict(format!("cannot make {}: {cause}", folder.display()));
        std::fs::create_dir_all(folder).map_err(cannot)?;
    }
    let request = Request {
        trace: &file.path,
        spec: arguments.spec,
        config: arguments.config,
        variant: arguments.engines.variants.pop(),
        libraries: arguments.engines.specs.libraries,
        values: arguments.values,
        constants: arguments.constants,
        invariants: arguments.invariants,
        init: arguments.init,
        next: arguments.next,
        output: target.unwrap_or(Path::new("imported.witness")),
        checker: &checker,
    };
    let result = request.import(&trace)?;
    super::progress::clear();
    let imported = match result {
        Import::Script(imported) => imported,
        Import::Refused(why) => {
            output::note(&why.render());
            return Ok(Status::Fail);
        }
    };
    imported.notes.iter().for_each(|note| output::note(&format!("note: {note}\n")));
    let Some(target) = target else { return output::print(&imported.text).map(|()| Status::Pass) };
    files::write_atomically(target, &imported.text)?;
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

fn constant(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("write NAME=EXPR")?;
    Ok((name.trim().to_owned(), value.trim().to_owned()))
}
