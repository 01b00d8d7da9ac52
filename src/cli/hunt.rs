//! `tlawitness hunt`: from a spec, or the end of a script, to a short witness.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use base::{Error, Limits, Result, SourceFile, Status, counted};

use super::options::{EngineOptions, ModelOptions, duration};
use super::rewriting::is_standard_output;
use super::{output, progress};
use crate::host::{files, outputs};
use crate::output::report::text::{self, Detail};
use crate::tools::hunt::{Subject, outcome_words};
use crate::tools::models::ModelTable;
use crate::tools::suite::Project;
use crate::witness::check::{Checker, Choice, Engines};
use crate::witness::plan::{ModelFiles, Outcome};
use crate::witness::verdict::{Hunted, Run, Verdict};

const USUAL_BUDGET: Duration = Duration::from_secs(600);

#[derive(clap::Args)]
#[command(
    after_help = "Exits with 1 if it finds a violation or deadlock, 3 if the budget ends without one, 2 on bad input or \
    an evaluation error, and 0 only if it has checked every state.\n\nExamples:\n  tlawitness hunt Raft.tla -o \
    bug.witness\n  tlawitness hunt Raft.tla --config Five.cfg --budget 1h --rng 7\n  tlawitness hunt \
    before-and-after.witness -o bug.witness"
)]
pub struct Arguments {
    /// A module or cfg; or a script, to hunt from its end in its first variant
    #[arg(value_name = "FILE")]
    path: PathBuf,
    #[command(flatten)]
    model: ModelOptions,
    /// Give up after this long [default: 10m, unless --states is given]
    #[arg(long, value_name = "TIME", value_parser = duration)]
    budget: Option<Duration>,
    /// Give up after generating about this many states
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    states: Option<u64>,
    /// The seed. With one seed and one number of workers, a hunt finds the same run each time
    #[arg(long, value_name = "N", default_value_t = 1)]
    rng: u64,
    /// Where to write the witness [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Replace that file even if it was edited, or tlawitness did not write it
    #[arg(short, long)]
    force: bool,
    #[command(flatten)]
    engines: EngineOptions,
}

pub fn run(arguments: Arguments, limits: Limits) -> Result<Status> {
    let project = Project::find(&limits)?;
    let asked = arguments.engines.checker_in(&project, limits)?;
    if asked.variants.len() > 1 {
        return Err(Error::input("a hunt is made in one variant").help("give --variant once"));
    }
    let embedded = Checker { engines: Engines::embedded(), ..arguments.engines.checker_in(&project, limits)? };
    let (subject, destination) = (arguments.subject(&project, &limits)?, arguments.destination());
    // Loading reads every input, so that none can be taken for the output.
    let witness = subject.load(&embedded, &arguments.search_line())?;
    destination.map_or(Ok(()), |path| outputs::check(path, arguments.force))?;

    let started = Instant::now();
    let hunt = subject.search(&embedded, witness)?;
    progress::clear();
    let run = hunt.run();
    output::note(&summary(run, started.elapsed()));
    if hunted(run).is_some_and(|hunted| hunted.report.failure.is_some()) {
        output::note("on the way it met an evaluation error, which a complete search would meet too:\n");
        run.warnings.iter().for_each(|warning| output::note(&warning.render()));
    }
    let path = destination.unwrap_or(Path::new("stdout"));
    if !matches!(run.ending.outcome, Outcome::Violates | Outcome::Deadlocks) {
        return after_miss(&hunt.verdict, &subject, &asked);
    }
    std::fs::create_dir_all(base::folder_of(path)).map_err(|cause| files::unwritable(path, &cause))?;
    let Some(script) = hunt.witness_text(path)? else {
        output::print(&text::witness(&hunt.verdict, Detail::Usual))?;
        return Ok(Status::Fail);
    };
    match destination {
        Some(path) => outputs::write(path, &script, arguments.force)?,
        None => output::print_verbatim(&script)?,
    }
    let all = Checker { variants: Vec::new(), ..asked };
    let confirmed = all.load(SourceFile::new(path, &script)).and_then(|witness| all.check(witness));
    progress::clear();
    let wrote = destination.map_or(String::new(), |path| format!("wrote {}\n", path.display()));
    let report = text::witness(&confirmed.inspect_err(|_| output::note(&wrote))?, Detail::Brief) + &wrote;
    if destination.is_some() {
        output::print(&report)?
    } else {
        output::note(&report)
    }
    Ok(Status::Fail)
}

fn after_miss(verdict: &Verdict, subject: &Subject, asked: &Checker) -> Result<Status> {
    let run = &verdict.runs[0];
    let untested = run.untested.iter().map(|untested| format!("{}: {}\n", untested.span, untested.what));
    output::print(&untested.collect::<String>())?;
    if run.ending.outcome == Outcome::Holds {
        let repeated = match asked.engines.choice {
            Choice::Tlc | Choice::Both => Some(subject.search(asked, subject.load(asked, "explore")?)?.verdict),
            _ => None,
        };
        progress::clear();
        let verdict = repeated.as_ref().unwrap_or(verdict);
        output::print(&text::witness(verdict, Detail::Brief))?;
        return Ok(verdict.status());
    }
    if let Some((check, lines)) = hunted(run).and_then(|hunted| hunted.nearest.as_ref()) {
        let name = &run.plan.variant.checks[*check].name;
        output::print(&format!("these steps came nearest to breaking {name}:\n  {}\n", lines.join("\n  ")))?;
    }
    output::print("no verdict: a miss is no proof; try a larger --budget or another --rng\n")?;
    Ok(Status::NoVerdict)
}

fn hunted(run: &Run) -> Option<&Hunted> {
    run.search.as_ref()?.hunt.as_ref()
}

fn summary(run: &Run, elapsed: Duration) -> String {
    let report = hunted(run).map(|hunted| hunted.report.clone()).unwrap_or_default();
    let effort = format!("{} and {:.1} s", counted(report.generated, "generated state"), elapsed.as_secs_f64());
    match (run.ending.outcome, report.shrunk) {
        (Outcome::Holds, _) => format!("checked every state, after {effort}\n"),
        (Outcome::Violates | Outcome::Deadlocks, shrunk) => {
            let shrunk = shrunk
                .filter(|(before, after)| after < before)
                .map_or(String::new(), |(before, after)| format!("; shrunk from {before} steps to {after}"));
            format!("found a run that {}, after {effort}{shrunk}\n", outcome_words(run))
        }
        _ => format!(
            "found nothing, after {effort}: every state within {}, and {} to depth {}\n",
            counted(report.checked_depth, "step"),
            counted(report.walks, "walk"),
            report.longest_walk
        ),
    }
}

impl Arguments {
    fn subject(&self, project: &Project, limits: &Limits) -> Result<Subject> {
        let ModelOptions { config, no_deadlock, env } = &self.model;
        let table = ModelTable::of(project);
        let model = match self.path.extension().and_then(|ending| ending.to_str()) {
            Some("witness" | "part") if config.is_some() || *no_deadlock || !env.is_empty() => {
                let error = Error::input("--config, --no-deadlock and --env go with a module, not with a script");
                return Err(error.help("give the script a `config`, `unchecked deadlock` or `env` line"));
            }
            Some("witness" | "part") => return Ok(Subject::Script(files::read(&self.path, limits)?)),
            Some("cfg") if config.is_some() => {
                return Err(Error::input("--config takes one module").help("name its .tla file"));
            }
            Some("cfg") => table.model(&self.path, None)?,
            _ => {
                let named = ModelFiles::new(&self.path, config.as_deref());
                table.model(&named.config, Some(&named.spec))?
            }
        };
        Ok(Subject::Model(self.model.applied_to(model)))
    }

    fn destination(&self) -> Option<&Path> {
        self.output.as_deref().filter(|path| !is_standard_output(path))
    }

    fn search_line(&self) -> String {
        let budget = self.budget.or(self.states.is_none().then_some(USUAL_BUDGET));
        let budget = budget.map_or(String::new(), |budget| format!(" budget {}ms", budget.as_millis()));
        let states = self.states.map_or(String::new(), |states| format!(" states {states}"));
        format!("explore hunt{budget}{states} rng {}", self.rng)
    }
}
