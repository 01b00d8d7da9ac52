//! `tlawitness artifact`: a bundle for reviewers, and the check of its manifest.

use std::path::{Path, PathBuf};

use base::{Error, Limits, Result, Status, counted};

use super::options::EngineOptions;
use super::{output, paths};
use crate::host::files;
use crate::output::report::text::{self, Detail};
use crate::tools::artifact::{self, Bundle, Credits, Options, Target};

#[derive(clap::Args)]
#[command(
    args_conflicts_with_subcommands = true,
    subcommand_negates_reqs = true,
    after_help = "Every witness must pass. Where there is a TLC, the bundle's own run.sh is tried and timed. The same \
    inputs give the same bytes.\n\nExamples:\n  \
    tlawitness artifact witnesses -o artifact --archive --include-tlc\n  \
    tlawitness artifact lock.witness -o artifact --license MIT --timings timings.json\n  \
    tlawitness artifact verify artifact"
)]
pub struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    /// Scripts, or folders of *.witness files
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The folder to make. Only an untouched earlier bundle is replaced
    #[arg(short, long, required = true, value_name = "DIR")]
    output: Option<PathBuf>,
    /// Write DIR.tar.gz too
    #[arg(long)]
    archive: bool,
    /// Put the TLC jar into the bundle
    #[arg(long, visible_alias = "jar", aliases = ["with-tlc", "with-jar", "include-jar", "bundle-tlc"])]
    include_tlc: bool,
    /// Keep the measured times in this file, and give them to the second [default: in the cache, and rounded up]
    #[arg(long, value_name = "FILE")]
    timings: Option<PathBuf>,
    #[command(flatten)]
    credits: Credits,
    #[command(flatten)]
    engines: EngineOptions,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Compare a bundle's files with its manifest; exits with 1 if one is changed, missing or added
    Verify {
        #[arg(value_name = "DIR")]
        folder: PathBuf,
    },
}

pub fn run(arguments: Arguments, limits: Limits) -> Result<Status> {
    if let Some(Command::Verify { folder }) = &arguments.command {
        return verify(folder);
    }
    let target = Target::new(&arguments.output.unwrap_or_default(), arguments.archive)?;
    let inside = files::resolved(&target.folder);
    let mut scripts = paths::scripts(&arguments.paths)?;
    scripts.retain(|script| !files::resolved(script).starts_with(&inside));
    if scripts.is_empty() || arguments.timings.iter().any(|file| files::resolved(file).starts_with(&inside)) {
        return Err(Error::input("a bundle cannot be made from what is in its own folder").help("name another with -o"));
    }
    let checker = arguments.engines.checker(limits)?;
    if arguments.include_tlc {
        checker.engines.tlc.as_ref().map_err(Clone::clone)?;
    }
    let mut verdicts = Vec::new();
    for script in &scripts {
        let verdict = checker.check_file(script)?;
        if !verdict.passes() {
            super::progress::clear();
            output::note(&text::witness(&verdict, Detail::Brief));
            output::note(&format!("{} does not pass, so no bundle is made\n", script.display()));
            return Ok(verdict.status());
        }
        verdicts.push(verdict);
    }
    let (credits, includes_jar, timings) = (arguments.credits, arguments.include_tlc, arguments.timings);
    let bundle = Bundle::make(&verdicts, &Options { checker: &checker, credits, includes_jar, timings })?;
    super::progress::clear();
    target.write(&bundle.files)?;
    bundle.warnings.iter().for_each(|warning| output::note(&format!("warning: {warning}\n")));
    let (files, checks) = (counted(bundle.files.len(), "file"), counted(bundle.checks, "check"));
    output::print(&format!("wrote {}: {files}, with {checks} for run.sh\n", target.folder.display()))?;
    target.archive.iter().try_for_each(|archive| output::print(&format!("wrote {}\n", archive.display())))?;
    Ok(Status::Pass)
}

fn verify(folder: &Path) -> Result<Status> {
    let verified = artifact::verify(folder)?;
    if verified.differences.is_empty() {
        return output::print(&format!("all {} files match the manifest\n", verified.files)).map(|()| Status::Pass);
    }
    let count = counted(verified.differences.len(), "difference");
    output::print(&format!("{}\n{count} from the manifest\n", verified.differences.join("\n")))?;
    Ok(Status::Fail)
}
