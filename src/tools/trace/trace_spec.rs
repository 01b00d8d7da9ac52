//! Explains the rejection of a log by a trace spec: one that reads the log itself, and whose `next` follows it.

use std::sync::Arc;

use base::{Error, Result, SourceFile, Span};
use eval::{At, Reason};
use rustc_hash::FxHashSet;
use tla::{Expr, ExprKind, Level};
use value::{State, Value};

use super::line::RecordPlace;
use super::rejection::{progress, reason_lines};
use crate::output::report::table::printable;
use crate::witness::engine::VariantEngine;
use crate::witness::plan::{Code, Outcome, Term, Variant, code};
use crate::witness::verdict::{Run, Verdict};

const READER: &str = "ndJsonDeserialize";
/// Of the states at which the longest runs end, so many are looked at for the one that comes closest.
const MOST_TRIED: usize = 64;

/// The states at which the longest runs that cannot go on end.
#[derive(Default)]
struct DeadEnds {
    states: Vec<State>,
    steps: usize,
}

/// Adds a failure that names the record and the false conjunct. The verdict does not rest on it.
pub fn explain_rejection(verdict: &mut Verdict) {
    for run in verdict.runs.iter_mut().filter(|run| is_rejection(run)) {
        match explanation(&run.plan.variant) {
            Ok(found) => run.failures.extend(found.map(Into::into)),
            Err(error) => run.notes.push(format!("the record that does not fit was not found: {}", error.message())),
        }
    }
}

/// A trace spec rejects by a deadlock, a postcondition, or a check on the search itself. An invariant that is false
/// has its own explanation.
fn is_rejection(run: &Run) -> bool {
    let variant = &run.plan.variant;
    let is_of_search = |&position: &usize| {
        let check = &variant.checks[position];
        let whole = Term::new(&variant.spec, code![&*check.name]);
        check.after_search.is_some()
            || whole.is_ok_and(|whole| variant.reaches(&[&whole.expr], |expr| applies(expr, "TLCGet")))
    };
    let is_stuck = run.ending.outcome == Outcome::Deadlocks || run.ending.violated.iter().any(is_of_search);
    !run.failures.is_empty()
        && is_stuck
        && variant.uses(|expr| applies(expr, READER) || applies(expr, "JsonDeserialize"))
}

fn explanation(variant: &Arc<Variant>) -> Result<Option<Error>> {
    let mut engine = VariantEngine::new(variant)?;
    let bounds = &variant.bounds;
    let within = bounds.constraints.iter().map(|term| code![term.code.as_operand(), "'"]);
    let bounds = bounds.action_constraints.iter().map(|term| term.code.clone()).chain(within);
    let step = engine.compile(Code::all(variant.every_step().into_iter().chain(bounds)))?;
    let DeadEnds { states, steps } = dead_ends(&mut engine, &step)?;
    engine.set_steps(steps);
    let reasons =
        states.iter().filter_map(|state| Some((state, engine.evaluator.why_disabled(&step, At::state(state))?)));
    let Some((state, reason)) = reasons.max_by_key(|(_, reason)| progress(Some(reason))) else { return Ok(None) };
    let record = record(&mut engine, state, &reason);
    let mut message = match &record {
        Some(record) => format!("the log and the spec diverge at line {}: no step is enabled", record.line),
        None => format!("the log and the spec diverge after step {steps}: no step is enabled"),
    };
    message.extend(reason_lines(Some(&reason)).iter().map(|line| format!("\n    {line}")));
    message.extend(record.iter().filter_map(RecordPlace::quotation));
    let error = Error::failed(printable(&message));
    Ok(Some(record.map_or(error.clone(), |record| error.at(&record.span()))))
}

fn dead_ends(engine: &mut VariantEngine, step: &eval::Formula) -> Result<DeadEnds> {
    let variant = engine.variant.clone();
    let mut level = engine.initial_states(variant.limits.max_runs)?;
    let (mut seen, mut found, mut steps) = (FxHashSet::default(), DeadEnds::default(), 0);
    while !level.is_empty() {
        engine.set_steps(steps);
        let (mut next, mut stuck) = (Vec::new(), Vec::new());
        for state in level {
            let view = variant.bounds.view.as_ref().map(|view| engine.value(view, At::state(&state))).transpose()?;
            if seen.insert(view.unwrap_or_else(|| state.as_value().clone())) {
                let successors = engine.distinct_successors(step, At::state(&state))?;
                stuck.extend((successors.is_empty() && stuck.len() < MOST_TRIED).then_some(state));
                next.extend(successors);
            }
        }
        if !stuck.is_empty() {
            found = DeadEnds { states: stuck, steps };
        }
        (level, steps) = (next, steps + 1);
    }
    Ok(found)
}

/// The record that the spec picks by its state, as in `Log[l]`, or else one that the false conjunct was given.
fn record(engine: &mut VariantEngine, state: &State, reason: &Reason) -> Option<RecordPlace> {
    let variant = engine.variant.clone();
    let mut picks: Vec<(Span, Span)> = Vec::new();
    variant.uses(|expr| {
        if let ExprKind::Index(sequence, position) = &*expr.kind
            && matches!(&*sequence.kind, ExprKind::Apply(_, arguments) if arguments.is_empty())
        {
            picks.push((sequence.span.clone(), position.span.clone()));
        }
        false
    });
    picks.sort_by_key(|(_, position)| position.text().len());
    let mut value = |text: &Span, level: Level| {
        let term =
            Term::new(&variant.spec, Code::of(text)).ok().filter(|term| variant.spec.level(&term.expr) == level)?;
        engine.value(&term, At::state(state)).ok()
    };
    // Each with the number of equal records before it, since a log may repeat itself.
    let mut candidates: Vec<(Value, Option<usize>)> = Vec::new();
    for (sequence, position) in &picks {
        let picked = value(position, Level::State).and_then(|position| {
            let sequence = value(sequence, Level::Constant)?;
            let (record, before) =
                sequence.as_tuple()?.get(..usize::try_from(position.as_int()?).ok()?)?.split_last()?;
            Some((record.clone(), Some(before.iter().filter(|other| *other == record).count())))
        });
        candidates.extend(picked);
    }
    let chain = std::iter::successors(Some(reason), |outer| outer.because.first());
    candidates.extend(chain.flat_map(|link| &link.values).map(|(_, value)| (value.clone(), None)));

    let mut files: Vec<Arc<SourceFile>> = engine.model.data_files().into_values().flatten().collect();
    files.sort_by(|left, right| left.path.cmp(&right.path));
    let logs: Vec<_> = files.iter().filter_map(|file| Some((file, records(engine, file)?))).collect();
    candidates.iter().find_map(|(record, earlier)| {
        logs.iter().find_map(|(file, records)| {
            let lines = (1..).zip(file.text.lines()).filter(|(_, line)| !line.trim().is_empty());
            let equal: Vec<_> = lines.zip(records.as_tuple()?).filter(|(_, other)| *other == record).collect();
            let ((line, text), _) = equal.get(earlier.or((equal.len() == 1).then_some(0))?)?;
            Some(RecordPlace { file: file.path.as_path().into(), line: *line, text: (*text).to_owned() })
        })
    })
}

/// As the spec reads them, one for each line that is not blank.
fn records(engine: &mut VariantEngine, file: &SourceFile) -> Option<Value> {
    let path = Value::string(std::path::absolute(&file.path).ok()?.to_str()?);
    let formula = engine.compile(code![READER, "(", path.to_string(), ")"]).ok()?;
    engine.evaluator.value(&formula, At::default()).ok()
}

fn applies(expr: &Expr, name: &str) -> bool {
    matches!(&*expr.kind, ExprKind::Apply(reference, _) if *reference.symbol.name == *name)
}
