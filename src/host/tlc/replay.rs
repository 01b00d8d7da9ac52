//! Following every run of a plan on TLC.

use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;

use base::{Error, Limits, Result, SourceFile};
use tla::comments;
use value::{self, State, Value};

use super::{Event, Job, Tlc};
use crate::output::emit::{self, Model, PROBE_TAG, Trace};
use crate::witness::check::TlcOptions;
use crate::witness::plan::{Plan, Variant};
use crate::witness::record::{Edge, Facts, RunGraph, RunPosition};

impl Tlc {
    /// Fails if this TLC is too old for the variant's spec.
    pub fn check_reads(&self, variant: &Variant) -> Result<()> {
        if let Some(module) = emit::standard_modules(variant).find(|module| !self.has_module(module)) {
            return Err(self.too_old_for(&format!("the module {module}")).at(&variant.span));
        }
        if self.evaluates_cdot() {
            return Ok(());
        }
        if variant.composes() {
            return Err(self.too_old_for(r"`\cdot`").at(&variant.span));
        }
        match emit::imports(variant).iter().find(|file| has_unicode_operators(file)) {
            Some(file) => {
                Err(self.too_old_for(&format!("Unicode operators, in {}", file.path.display())).at(&variant.span))
            }
            None => Ok(()),
        }
    }

    /// The scripted steps alone: a search at the end is left to the caller. `progress` receives the number of steps taken.
    pub fn replay(&self, plan: &Plan, tlc_options: TlcOptions, progress: &dyn Fn(usize)) -> Result<RunGraph> {
        self.check_reads(&plan.variant)?;
        let trace = Trace::of_steps(plan)?;
        if trace.composes && !self.evaluates_cdot() {
            return Err(self.too_old_for(r"`\cdot`").at(&plan.variant.span));
        }
        let mut job = job(&plan.variant, trace.probe(plan)?, tlc_options);
        job.files.push(trace.model.module);
        let mut reader = Reader { plan, graph: RunGraph::default(), leaving: None, described: Vec::new() };
        let mut failure = None;
        let finished = self.run(&job, &mut |event| match reader.read(event) {
            Ok(()) => {
                reader.leaving.inspect(|&node| progress(reader.graph.visit(node).steps));
                ControlFlow::Continue(())
            }
            Err(error) => {
                failure = Some(error);
                ControlFlow::Break(())
            }
        });
        let finished = failure.map_or(finished, Err)?;
        let Reader { mut graph, described, .. } = reader;
        let was_silent = graph.is_empty() && finished.counts.is_none_or(|counts| counts.distinct > 0);
        if was_silent || described.len() < graph.len() || described.contains(&false) {
            return Err(
                Error::no_verdict("TLC ended without following every run").help("--keep-logs DIR shows what it said")
            );
        }
        graph.loop_record = self.loop_record(plan, &graph, tlc_options)?;
        Ok(graph)
    }
}

/// One worker runs a generated model of the variant, with TLC's own deadlock check off.
pub fn job(variant: &Variant, model: Model, tlc_options: TlcOptions) -> Job {
    Job {
        root: model.name.into(),
        files: [emit::imports(variant), vec![model.module, model.config]].concat(),
        libraries: variant.places.search.iter().filter(|place| may_hold_java(place)).cloned().collect(),
        arguments: vec!["-deadlock".into()],
        workers: 1,
        timeout: tlc_options.timeout,
        keep_log: tlc_options.log.map(Path::to_owned),
        limits: variant.limits,
        ..Job::default()
    }
}

/// TLC gets copies of the modules, so it needs a library only for Java overrides.
fn may_hold_java(place: &Path) -> bool {
    let mut entries = std::fs::read_dir(place).into_iter().flatten().flatten();
    place.is_file() || entries.any(|entry| entry.path().extension().is_some_and(|extension| extension == "class"))
}

fn has_unicode_operators(file: &Arc<SourceFile>) -> bool {
    let start = file.text.find("MODULE").filter(|_| !file.text.is_ascii()).unwrap_or(file.text.len());
    let end = file.text[start..].find("\n====").map_or(file.text.len(), |length| start + length);
    let text = comments::blank(&file.span(start..end)).unwrap_or_default().into_bytes();
    let mut at = 0;
    while let Some(byte) = text.get(at).filter(|byte| byte.is_ascii()) {
        at = if *byte == b'"' { comments::string_end(&text, at) } else { at + 1 };
    }
    at < text.len()
}

struct Reader<'a> {
    plan: &'a Plan,
    graph: RunGraph,
    /// The node whose successors TLC is printing.
    leaving: Option<usize>,
    described: Vec<bool>,
}

impl Reader<'_> {
    fn read(&mut self, event: &Event) -> Result<()> {
        let limits = &self.plan.variant.limits;
        let Some(printed) = printed(event, limits)? else { return Ok(()) };
        let Some([_, kind, visit, details]) = printed.as_tuple() else { return Err(garbled()) };
        let visit = self.visit(visit)?.ok_or_else(garbled)?;
        if kind.as_str() == Some("step") {
            let edge = Edge { node: self.leaving.ok_or_else(garbled)?, fired: self.positions(details, true)? };
            return self.graph.meet(visit, Some(edge), limits).map(drop);
        }
        let facts = self.facts(&visit, details)?.ok_or_else(garbled)?;
        let node = self.graph.meet(visit, None, limits)?;
        self.graph.describe(node, facts);
        self.described.resize(self.graph.len(), false);
        (self.leaving, self.described[node]) = (Some(node), true);
        Ok(())
    }

    fn visit(&self, printed: &Value) -> Result<Option<RunPosition>> {
        let Some([point, steps, rounds, kept, state]) = printed.as_tuple() else { return Ok(None) };
        let broken_on_entry = self.positions(kept, false)?;
        let whole = || {
            let (point, steps) = (number(point).filter(|&point| point <= self.plan.last())?, number(steps)?);
            let rounds = rounds.as_tuple()?.iter().map(number).collect::<Option<_>>()?;
            Some(RunPosition { steps, point, rounds, state: State::new(state.as_tuple()?.to_vec()), broken_on_entry })
        };
        Ok(whole())
    }

    fn facts(&self, visit: &RunPosition, printed: &Value) -> Result<Option<Facts>> {
        let Some([kept, deadlocked, marks, reached]) = printed.as_tuple() else { return Ok(None) };
        let mut broken = [self.positions(kept, false)?, visit.broken_on_entry.clone()].concat();
        broken.sort_unstable();
        broken.dedup();
        let mut failed = Vec::new();
        for mark in marks.as_tuple().unwrap_or_default() {
            let Some([position, truth]) = mark.as_tuple() else { return Ok(None) };
            failed.extend(number(position).filter(|_| truth.as_bool() != Some(true)));
        }
        Ok(Some(Facts {
            broken,
            deadlocked: deadlocked.as_bool() == Some(true),
            failed,
            reached: self.positions(reached, true)?,
        }))
    }

    /// Where a tuple of Booleans, one for each check or watch, has the wanted one.
    fn positions(&self, truths: &Value, wanted: bool) -> Result<Vec<usize>> {
        let truths = truths.as_tuple().unwrap_or_default();
        if let Some(position) = truths.iter().position(|truth| truth.as_bool().is_none()) {
            let check = self.plan.variant.checks.get(position).map_or(&self.plan.variant.span, |check| &check.span);
            let error =
                Error::input(format!("this is {}, where TRUE or FALSE is needed", truths[position].abridged(60)));
            return Err(error.at(check).help("an invariant is a predicate"));
        }
        Ok((0..truths.len()).filter(|&position| truths[position].as_bool() == Some(wanted)).collect())
    }
}

/// The value on a line that one of our modules printed.
pub(super) fn printed(event: &Event, limits: &Limits) -> Result<Option<Value>> {
    let Event::Printed(line) = event else { return Ok(None) };
    if !line.strip_prefix("\"<<\\\"").is_some_and(|rest| rest.starts_with(PROBE_TAG)) {
        return Ok(None);
    }
    value::parse(value::parse(line, limits)?.as_str().ok_or_else(garbled)?, limits).map(Some)
}

pub(super) fn garbled() -> Error {
    Error::no_verdict("a state that TLC printed cannot be read").help("--keep-logs DIR shows what it said")
}

pub(super) fn number(value: &Value) -> Option<usize> {
    value.as_int()?.try_into().ok()
}
