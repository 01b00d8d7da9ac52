//! A counterexample's states in terms of a spec: as its variables, or as the fields of the cfg's `ALIAS`.

use base::{Error, Name, Result, did_you_mean};
use indexmap::IndexSet;
use rustc_hash::FxHashMap;
use tla::Level;

use super::read::{Trace, TraceEntry};
use crate::tools::trace::{Line, Observed, Place, Steps, Subject, Vocabulary};
use crate::witness::engine::VariantEngine;
use crate::witness::plan::{Term, code, is_identifier};

/// Says in a note which of the trace's names the spec does not have.
pub fn of_variables(trace: &Trace, engine: &VariantEngine, notes: &mut Vec<String>) -> Result<Vec<Line>> {
    let (vocabulary, variant) = (Vocabulary::new(engine), &engine.variant);
    let (mut ignored, mut lines) = (IndexSet::new(), Vec::new());
    for (number, entry) in trace.entries.iter().enumerate() {
        let mut line = blank_line(number, entry);
        for (name, seen) in &entry.fields {
            match vocabulary.variable(name) {
                Some((name, subject)) => line.observed.parts.push((name, subject, seen.clone())),
                None if variant.spec.constants().iter().any(|constant| *constant.name == **name) => {}
                None => drop(ignored.insert(name)),
            }
        }
        if line.observed.parts.is_empty() {
            let help = format!("{}; if TLC printed an ALIAS, name its cfg with --config", vocabulary.listing());
            return Err(line.place.blame(Error::input("the trace gives no variable of the spec").help(help), ""));
        }
        lines.push(line);
    }
    notes.extend(ignored.iter().map(|name| {
        let nearest = did_you_mean(name, vocabulary.variables.iter().map(|variable| &**variable));
        let hint = nearest.map_or(String::new(), |nearest| format!("; {nearest}"));
        format!("{name:?} is no variable of {}, and is ignored{hint}", variant.places.module)
    }));
    Ok(lines)
}

/// TLC reads an alias in a state and the next one, and at the end of the trace as if the run stuttered. So one with
/// primes is compared a line later than it is printed.
pub fn of_alias(trace: &Trace, engine: &VariantEngine, alias: &Term) -> Result<Vec<Line>> {
    let has_primes = engine.variant.spec.level(&alias.expr) > Level::State;
    let mut lines: Vec<Line> =
        trace.entries.iter().enumerate().map(|(number, entry)| blank_line(number, entry)).collect();
    let has_loop = trace.loop_start.is_some_and(|start| start + 1 < trace.entries.len());
    if let Some(last) = trace.entries.last().filter(|_| has_primes && !has_loop) {
        lines.push(Line { steps: Steps::Start, ..blank_line(lines.len() - 1, last) });
    }
    let mut subjects: FxHashMap<&str, Subject> = FxHashMap::default();
    for (entry, line) in trace.entries.iter().zip(&mut lines[usize::from(has_primes)..]) {
        for (name, seen) in &entry.fields {
            if !is_identifier(name) {
                return Err(Error::input(format!("{name:?} is no field of the cfg's ALIAS")));
            }
            if !subjects.contains_key(&**name) {
                let field = engine.compile(code![alias.code.as_operand(), ".", name])?;
                subjects.insert(
                    name,
                    if has_primes { Subject::TransitionFunction(field) } else { Subject::StateFunction(field) },
                );
            }
            line.observed.parts.push((Name::from(&**name), subjects[&**name].clone(), seen.clone()));
        }
    }
    Ok(lines)
}

fn blank_line(number: usize, entry: &TraceEntry) -> Line {
    let arguments = entry.arguments.iter().flatten().cloned().map(Some).collect();
    let steps = if number == 0 {
        Steps::Start
    } else {
        Steps::Labelled { action: entry.action.as_deref().map(Name::from), arguments }
    };
    Line { place: Place::Step(number, entry.span.clone()), steps, observed: Observed::default() }
}
