//! A counterexample, or a real system's log, to a script that takes the same steps.

mod heading;
mod lines;
mod read;
mod start;
mod write;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use base::{Error, Result, SourceFile, counted};
pub use heading::Heading;
use read::Claim;
pub use read::Trace;
use start::Starts;
use value::State;
use write::ScriptDraft;

use crate::tools::trace::{Ending, Followed, Follower, HiddenSteps, Line, Log, LogFile, LogOptions, Node, RunItem};
use crate::witness::check::Checker;
use crate::witness::engine::VariantEngine;
use crate::witness::plan::{Variant, Witness};
use crate::witness::verdict::Verdict;

pub struct Request<'a> {
    pub model: &'a NamedModel,
    /// The script's variant that the trace is of. The others are then left out.
    pub variant: Option<String>,
    pub libraries: &'a [PathBuf],
    pub title: String,
    /// Where the script will stand, which its paths are relative to.
    pub output: &'a Path,
    pub checker: &'a Checker,
}

/// A model as the command line names it.
#[derive(Default)]
pub struct NamedModel {
    /// A module, or a script whose declarations are taken.
    pub spec: Option<PathBuf>,
    pub config: Option<PathBuf>,
    pub ignores_deadlock: bool,
    pub env: Vec<(String, String)>,
    pub values: Vec<String>,
    pub constants: Vec<(String, String)>,
    pub invariants: Vec<String>,
    pub properties: Vec<String>,
    pub init: Option<String>,
    pub next: Option<String>,
}

pub enum Import {
    Script(Imported),
    /// The spec does not allow the trace.
    Refused(Error),
}

pub struct Imported {
    pub text: String,
    /// Of that very text. It passes.
    pub verdict: Verdict,
    pub notes: Vec<String>,
}

impl Request<'_> {
    /// `source` is the file that the counterexample was read from.
    pub fn import(&self, trace: &Trace, source: &Path) -> Result<Import> {
        self.under_any(self.headings(trace, source), |mut heading, engine| {
            heading.notes.extend(trace.notes.iter().cloned());
            let variant = engine.variant.clone();
            let aliased = variant.alias.as_ref().map(|alias| {
                let lines = lines::of_alias(trace, engine, alias)?;
                self.import_lines(heading.clone(), engine, lines, trace, false)
            });
            // The trace may have been made without the alias. If it has the alias's fields, it must start in `init`.
            let refusal = match aliased {
                Some(Ok(Import::Script(imported))) => return Ok(Import::Script(imported)),
                Some(Ok(refusal)) => Some(refusal),
                _ => None,
            };
            let plain = lines::of_variables(trace, engine, &mut heading.notes)
                .and_then(|lines| self.import_lines(heading, engine, lines, trace, refusal.is_none()));
            refusal.filter(|_| !matches!(plain, Ok(Import::Script(_)))).map_or(plain, Ok)
        })
    }

    pub fn import_log(&self, files: &[LogFile], options: &LogOptions) -> Result<Import> {
        self.under_any(self.headings(&Trace::default(), &files[0].name), |mut heading, engine| {
            if files.len() > 1 && !Log::merges(&engine.variant, options) {
                return Err(Log::lacks_order());
            }
            let log = Log::new(files, engine, options)?;
            let mut follower = Follower { keeps_runs: true, passes_violations: true, ..log.follower(engine) };
            let followed = log.follow(&mut follower, &|lines| (self.checker.progress)(&counted(lines, "line")))?;
            heading.notes.extend(log.notes());
            match end_of(&mut follower, followed)? {
                Ok(end) => follower.run(&end).and_then(|run| self.script_of(heading, engine, run)).map(Import::Script),
                Err(refusal) => Ok(refusal),
            }
        })
    }

    /// A script that takes this run, which starts in a state of `init`, and declares its outcome.
    pub fn script_of(
        &self,
        mut heading: Heading,
        engine: &mut VariantEngine,
        (start, items): (State, Vec<RunItem>),
    ) -> Result<Imported> {
        let (variant, starts) = (engine.variant.clone(), Starts::of(engine));
        heading.variants.retain(|(name, _)| self.variant.is_none() || **name == *variant.name);
        match ScriptDraft::new(self, heading, &variant, start, items)?.finish(engine, &starts, &Claim::Other)? {
            Import::Script(imported) => Ok(imported),
            Import::Refused(why) => Err(why),
        }
    }

    /// Those that were asked for. They are the script's own where no flag adds to it, so that errors point into it.
    pub fn variants(&self, heading: &Heading) -> Result<Vec<Arc<Variant>>> {
        let (NamedModel { env, values, constants, invariants, properties, init, next, .. }, options) =
            (self.model, &self.checker.load_options);
        let has_flags = env.len() + values.len() + constants.len() + invariants.len() + properties.len() > 0
            || init.is_some()
            || next.is_some();
        let witness = match self.script().filter(|_| !has_flags) {
            Some(script) => Arc::new(Witness::load(options.parse(options.read(script)?)?, options)?),
            None => self.load(&heading.text())?,
        };
        self.variant.as_ref().map_or(Ok(witness.variants.clone()), |name| Ok(vec![witness.variant(name)?.clone()]))
    }

    /// Where no heading works, tells of the first that got as far as the trace.
    fn under_any(
        &self,
        headings: Vec<Result<Heading>>,
        import: impl Fn(Heading, &mut VariantEngine) -> Result<Import>,
    ) -> Result<Import> {
        let (mut first, mut unloadable) = (None, None);
        let attempt = |mut heading: Heading| {
            let variant = self.variants(&heading)?.remove(0);
            heading.variants.retain(|(name, _)| self.variant.is_none() || **name == *variant.name);
            import(heading, &mut VariantEngine::new(&variant)?)
        };
        for heading in headings {
            match heading.map(attempt) {
                Ok(Ok(Import::Script(imported))) => return Ok(Import::Script(imported)),
                Ok(result) => first = first.or(Some(result)),
                Err(error) => unloadable = unloadable.or(Some(error)),
            }
            system::interrupt::check()?;
        }
        first.unwrap_or_else(|| Err(unloadable.unwrap_or_else(heading::no_spec)))
    }

    fn import_lines(
        &self,
        mut heading: Heading,
        engine: &mut VariantEngine,
        lines: Vec<Line>,
        trace: &Trace,
        may_start_anywhere: bool,
    ) -> Result<Import> {
        let (variant, mut starts) = (engine.variant.clone(), Starts::of(engine));
        let first =
            if may_start_anywhere { starts.fitting(engine, &lines[0].observed)? } else { starts.initial.clone()? };
        let steps = lines.iter().filter(|line| line.steps.is_labelled()).count();
        let mut follower =
            Follower { engine, hidden: HiddenSteps::default(), keeps_runs: true, passes_violations: true };
        let followed = follower.follow_counterexample(&first, lines)?;
        let end = match end_of(&mut follower, followed)? {
            Ok(end) => end,
            Err(refusal) => return Ok(refusal),
        };
        let (start, items) = follower.run(&end)?;
        if steps > items.len() {
            let idle = counted(steps - items.len(), "step");
            heading.notes.push(format!("left out: {idle} in which no variable of the spec changes"));
        }
        let mut draft = ScriptDraft::new(self, heading, &variant, start, items)?;
        draft.loop_start = trace.loop_start.map(|state| end.steps_up_to(state));
        draft.finish(engine, &starts, &trace.claim)
    }

    fn load(&self, text: &str) -> Result<Arc<Witness>> {
        self.checker.load(SourceFile::new(self.output, text))
    }
}

/// The end of the run that fits the whole trace, or why none does.
fn end_of(follower: &mut Follower, Followed { ending, limit, .. }: Followed) -> Result<Result<Node, Import>> {
    match (ending, limit) {
        (Ending::Stuck(nodes, lines), limit) => {
            let error = follower.rejection(&nodes, &lines)?.error();
            limit.map_or(Ok(Err(Import::Refused(error.clone()))), |limit| Err(Followed::undecided(&error, &limit)))
        }
        (_, Some(limit)) => Err(limit),
        (Ending::Accepted(node) | Ending::Violated(node), None) => Ok(Ok(node)),
    }
}
