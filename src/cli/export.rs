//! `tlawitness export`: one run of a witness, for other tools.

use std::path::{Path, PathBuf};

use base::{Error, Limits, Result, Status, did_you_mean};

use super::options::EngineOptions;
use super::output;
use crate::host::files;
use crate::output::export::Format;
use crate::output::report::text::Detail;
use crate::output::report::{self, facts};
use crate::witness::check::{self, Choice};

#[derive(clap::Args)]
#[command(
    after_help = "A run of n steps has n+1 states. It is the first variant's, in the first branch, unless others \
    are named, and comes from the embedded engine unless --engine says otherwise. A witness that fails is exported as \
    far as it runs, with exit status 1.\n\nExamples:\n  \
    tlawitness export lock.witness --format itf -o lock.itf.json\n  \
    tlawitness export figure8.witness --format shiviz --variant fixed --branch e"
)]
pub struct Arguments {
    /// The script
    file: PathBuf,
    /// [default: by the output's ending, else itf]
    #[arg(short, long, value_enum)]
    format: Option<Format>,
    /// The file to write [default: standard output]
    #[arg(short, long, value_name = "PATH")]
    output: Option<PathBuf>,
    /// The branch whose run is exported
    #[arg(long, value_name = "NAME")]
    branch: Option<String>,
    #[command(flatten)]
    engines: EngineOptions,
}

pub fn run(mut arguments: Arguments, limits: Limits) -> Result<Status> {
    if arguments.engines.variants.len() > 1 {
        return Err(Error::input("an export holds one run").help("give --variant once"));
    }
    let target = arguments.output.as_deref().filter(|path| *path != Path::new("-"));
    if let Some(source) = target.filter(|path| {
        path.extension().is_some_and(|end| ["witness", "part", "tla", "cfg"].iter().any(|own| end == *own))
    }) {
        return Err(Error::input(format!("{} is the name of a script or spec", source.display()))
            .help("name a .json or .log file"));
    }
    arguments.engines.engine.get_or_insert(Choice::Embedded);
    let checker = arguments.engines.checker(limits)?;
    let witness = checker.load_file(&arguments.file)?;
    let branches: Vec<&str> = witness.routes.iter().filter_map(|route| route.branch.as_deref()).collect();
    if let Some(branch) = arguments.branch.as_deref().filter(|branch| !branches.contains(branch)) {
        let all = if branches.is_empty() { "it has none".into() } else { format!("it has: {}", branches.join(", ")) };
        return Err(Error::input(format!("the script has no branch `{branch}`"))
            .help(did_you_mean(branch, branches).unwrap_or(all)));
    }
    let verdict = checker.check(witness.clone())?;
    super::progress::clear();
    if !verdict.passes() {
        output::note(&report::text::witness(&verdict, Detail::Brief));
    }
    let sketches = check::sketches(&verdict)?;
    let mut runs = verdict
        .runs
        .iter()
        .zip(&sketches)
        .filter(|(run, _)| arguments.branch.is_none() || run.plan.branch.as_deref() == arguments.branch.as_deref());
    let Some((run, sketches)) = runs.next().filter(|(run, _)| !run.story.moments.is_empty()) else {
        return Err(Error::input("there is no run to export").help("`tlawitness run` says why"));
    };
    if runs.next().is_some() {
        output::note(&format!("note: this is the run of `{}`; --variant and --branch pick another\n", run.plan.name()));
    }
    let format = arguments.format.or(target.and_then(Format::of_path)).unwrap_or(Format::Itf);
    let text = format.write(run, sketches, &facts::title(&verdict));
    target.map_or_else(|| output::print(&text), |path| files::write_atomically(path, &text))?;
    Ok(verdict.status())
}
