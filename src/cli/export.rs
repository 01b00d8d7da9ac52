//! `tlawitness export`: one run of a witness, or runs that cover a model, for other tools.

use std::io::{BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

use base::{Cancellation, Error, Limits, Result, Status, counted, did_you_mean};

use super::options::EngineOptions;
use super::rewriting::is_standard_output;
use super::{output, progress};
use crate::host::{files, outputs};
use crate::output::export::{Export, Format, Scenario, check_size};
use crate::output::report::text::Detail;
use crate::output::report::{self, facts};
use crate::tools::cover::Coverage;
use crate::tools::import::{NamedModel, Request};
use crate::witness::check::{self, Checker, Choice};
use crate::witness::engine::VariantEngine;
use crate::witness::verdict::Verdict;

#[derive(clap::Args)]
#[command(
    after_help = "A run of n steps has n+1 states. It is the first variant's, in the first branch, unless others \
    are named, and comes from the embedded engine unless --engine says otherwise. A witness that fails is exported as \
    far as it runs, with exit status 1.\n\nExamples:\n  \
    tlawitness export lock.witness --format itf -o lock.itf.json\n  \
    tlawitness export figure8.witness --format shiviz --variant fixed --branch e\n  \
    tlawitness export Lock.tla --cover --format ndjson -o runs"
)]
pub struct Arguments {
    /// The script; with --cover, a script or a module
    file: PathBuf,
    /// [default: by the output's ending, else itf]
    #[arg(short, long, value_enum)]
    format: Option<Format>,
    /// The file to write; with --cover, the folder [default: standard output]
    #[arg(short, long, value_name = "PATH")]
    output: Option<PathBuf>,
    /// Replace a file even if it was edited, or tlawitness did not write it
    #[arg(long)]
    force: bool,
    /// The branch whose run is exported
    #[arg(long, value_name = "NAME")]
    branch: Option<String>,
    /// Generate a few runs that take every action and meet every refusal, each as a script and in the format
    #[arg(long, requires = "output", conflicts_with = "branch", help_heading = "Covering runs")]
    cover: bool,
    /// The most states whose steps are looked at
    #[arg(long, value_name = "N", default_value_t = 10_000, requires = "cover", help_heading = "Covering runs")]
    cover_states: usize,
    /// The module's cfg [default: the one with its name]
    #[arg(long, value_name = "FILE", requires = "cover", help_heading = "Covering runs")]
    config: Option<PathBuf>,
    #[command(flatten)]
    engines: EngineOptions,
}

pub fn run(mut arguments: Arguments, limits: Limits) -> Result<Status> {
    if arguments.engines.variants.len() > 1 {
        return Err(Error::input("an export is of one variant").help("give --variant once"));
    }
    arguments.engines.engine.get_or_insert(Choice::Embedded);
    let checker = arguments.engines.checker(limits)?;
    let target = arguments.output.as_deref().filter(|path| !is_standard_output(path));
    match (arguments.cover, target) {
        (false, _) => arguments.export_witness(&checker, target),
        (true, Some(folder)) => arguments.export_cover(&checker, folder),
        (true, None) => Err(Error::input("--cover writes several files").help("name a folder with --output")),
    }
}

impl Arguments {
    fn export_witness(&self, checker: &Checker, target: Option<&Path>) -> Result<Status> {
        let is_source = |path: &&Path| {
            path.extension().is_some_and(|end| ["witness", "part", "tla", "cfg"].iter().any(|own| end == *own))
        };
        if let Some(source) = target.filter(is_source) {
            return Err(Error::input(format!("{} is the name of a script or spec", source.display()))
                .help("name a .json or .log file"));
        }
        let witness = checker.load_file(&self.file)?;
        target.map_or(Ok(()), |path| outputs::check(path, self.force))?;
        let branches: Vec<&str> = witness.routes.iter().filter_map(|route| route.branch.as_deref()).collect();
        if let Some(branch) = self.branch.as_deref().filter(|branch| !branches.contains(branch)) {
            let all =
                if branches.is_empty() { "it has none".into() } else { format!("it has: {}", branches.join(", ")) };
            return Err(Error::input(format!("the script has no branch `{branch}`"))
                .help(did_you_mean(branch, branches).unwrap_or(all)));
        }
        let verdict = checker.check(witness.clone())?;
        progress::clear();
        if !verdict.passes() {
            output::note(&report::text::witness(&verdict, Detail::Brief));
        }
        let mut runs = verdict
            .runs
            .iter()
            .enumerate()
            .filter(|(_, run)| self.branch.is_none() || run.plan.branch.as_deref() == self.branch.as_deref());
        let Some((position, run)) = runs.next().filter(|(_, run)| !run.story.moments.is_empty()) else {
            return Err(Error::input("there is no run to export").help("`tlawitness run` says why"));
        };
        if runs.next().is_some() {
            output::note(&format!(
                "note: this is the run of `{}`; --variant and --branch pick another\n",
                run.plan.name()
            ));
        }
        let format = self.format.or(target.and_then(Format::of_path)).unwrap_or(Format::Itf);
        self.write(&verdict, position, format, target)?
            .iter()
            .for_each(|note| output::note(&format!("note: {note}\n")));
        Ok(verdict.status())
    }

    fn export_cover(&self, checker: &Checker, folder: &Path) -> Result<Status> {
        std::fs::create_dir_all(folder).map_err(|cause| files::unwritable(folder, &cause))?;
        let model = NamedModel { spec: Some(self.file.clone()), config: self.config.clone(), ..NamedModel::default() };
        let mut request = Request {
            model: &model,
            variant: self.engines.variants.first().cloned(),
            libraries: &self.engines.specs.libraries,
            title: String::new(),
            output: &folder.join("run.witness"),
            checker,
        };
        let heading = request.exact_heading()?;
        let variant = request.variants(&heading)?.remove(0);
        request.variant = Some(variant.name.to_string());
        let mut engine = VariantEngine::new(&variant)?;
        let coverage = Coverage::of(&mut engine, self.cover_states, &*checker.progress)?;
        progress::clear();
        let (format, count, mut notes) = (self.format.unwrap_or(Format::Itf), coverage.runs.len(), Vec::new());
        let summary = coverage.summary();
        for (run, number) in coverage.runs.into_iter().zip(1..) {
            request.title = format!("Run {number} of {count} that cover {}", variant.places.module);
            let script = request.script_of(heading.clone(), &mut engine, run)?;
            let path =
                |ending: &str| folder.join(format!("run{number:0width$}{ending}", width = count.to_string().len()));
            outputs::write(&path(".witness"), &script.text, self.force)?;
            notes.extend(self.write(&script.verdict, 0, format, Some(&path(format.ending())))?);
        }
        // Runs often have the same note, with other examples after its colon.
        notes.sort_unstable();
        notes.dedup_by(|later, earlier| later.split(':').next() == earlier.split(':').next());
        notes.iter().for_each(|note| output::note(&format!("note: {note}\n")));
        output::print(&format!("wrote {} into {}: {summary}\n", counted(count, "run"), folder.display()))?;
        if coverage.is_complete || coverage.never_taken.is_empty() {
            return Ok(Status::Pass);
        }
        Err(Error::limit("the actions that were never taken may be enabled in other states", "--cover-states"))
    }

    /// Gives what the export's reader should know.
    fn write(&self, verdict: &Verdict, position: usize, format: Format, target: Option<&Path>) -> Result<Vec<String>> {
        let run = &verdict.runs[position];
        let cancellation = Cancellation::new(system::host(), &run.plan.variant.limits);
        check_size(run)?;
        let scenario = Scenario::of(run, VariantEngine::new(&run.plan.variant).ok().as_mut())?;
        let sketches =
            if format == Format::Shiviz { check::sketches(verdict)?.swap_remove(position) } else { Vec::new() };
        let export = Export { format, scenario: &scenario, sketches: &sketches, title: &facts::title(verdict) };
        match target {
            Some(path) => outputs::stream(path, self.force, |file| {
                export.write(file, &cancellation)?.map_err(|cause| files::unwritable(path, &cause))
            })?,
            None => {
                let mut out = BufWriter::new(std::io::stdout().lock());
                let failure = export.write(&mut out, &cancellation)?.and_then(|()| out.flush()).err();
                let failure = failure.filter(|cause| cause.kind() != ErrorKind::BrokenPipe);
                failure.map_or(Ok(()), |cause| Err(files::unwritable(Path::new("standard output"), &cause)))?;
            }
        }
        Ok(export.notes())
    }
}
