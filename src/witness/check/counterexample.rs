//! The runs that a search found, as steps of a script.

use base::Span;
use value::State;

use crate::witness::engine::VariantEngine;
use crate::witness::plan::{Plan, Variant, Witness};
use crate::witness::record::{Fault, Findings};
use crate::witness::stepper::Stepper;
use crate::witness::verdict::{Moment, Run, Taken};

/// Adds the shortest counterexample to the run's story, and writes each as lines to paste.
pub fn tell(run: &mut Run, witness: &Witness) {
    let (Some(searched), Some(place)) = (&mut run.search, &run.ending.place) else { return };
    let (variant, findings) = (&run.plan.variant, &searched.findings);
    let own = witness.variants.iter().position(|each| each.name == variant.name).filter(|_| !findings.found.is_empty());
    let mut stepper = own.and_then(|own| Stepper::new(&witness.variants, own).ok());
    let mut told: Vec<(Option<usize>, &[State])> = Vec::new();
    let scripted = run.story.states();
    let before = scripted.len().saturating_sub(1);
    for (fault, found) in &findings.found {
        let loop_start = fault.loop_start();
        let is_covered = |&(earlier_loop, earlier): &(Option<usize>, &[State])| match earlier_loop {
            None => found.starts_with(earlier),
            Some(_) => (earlier_loop, earlier) == (loop_start, found),
        };
        if told.iter().any(is_covered) {
            continue;
        }
        let (mut trace, mut broken) = (found.clone(), broken_by(findings, found));
        if let Some(start) = loop_start {
            let judged = stepper.as_mut().and_then(|stepper| {
                judge_lasso(&mut stepper.engine, &run.plan, &scripted[..before], &mut trace, start)
            });
            broken = judged.unwrap_or_else(|| Vec::from_iter(fault.check()));
        }
        let steps = trace.windows(2).zip(before..).map(|(pair, steps)| {
            stepper.iter_mut().for_each(|stepper| stepper.engine.set_steps(steps));
            step(variant, stepper.as_mut(), pair, &place.span.written())
        });
        let steps: Vec<Taken> = steps.collect();
        searched.counterexamples.push(lines(variant, *fault, &steps, &broken));
        if told.is_empty() {
            let moment = |(taken, state): (Taken, &State)| Moment {
                state: state.clone(),
                taken: Some(taken),
                broken: Vec::new(),
            };
            run.story.moments.extend(steps.into_iter().zip(&trace[1..]).map(moment));
            run.story.moments.last_mut().into_iter().for_each(|last| last.broken.clone_from(&broken));
            run.story.loop_start = loop_start.map(|start| before + start);
        }
        told.push((loop_start, found));
    }
}

fn lines(variant: &Variant, fault: Fault, steps: &[Taken], broken: &[usize]) -> Vec<String> {
    let mut lines: Vec<String> = steps.iter().map(|taken| taken.text.clone()).collect();
    if let Some(start) = fault.loop_start() {
        lines[start..].iter_mut().for_each(|line| line.insert_str(0, "  "));
        lines.insert(start, "forever".to_owned());
        lines.push("end".to_owned());
    }
    if broken.iter().any(|&check| variant.checks[check].after_search.is_some()) {
        lines.push("explore".to_owned());
    }
    let names: Vec<&str> = broken.iter().map(|&check| &*variant.checks[check].name).collect();
    let outcome = if fault == Fault::Deadlock { "deadlocks".into() } else { format!("violates {}", names.join(", ")) };
    lines.push(format!("then {} {outcome}", variant.name));
    lines
}

/// All the checks that a lasso violates. Under a view, its last state becomes the one that the last step really gives.
fn judge_lasso(
    engine: &mut VariantEngine,
    plan: &Plan,
    scripted: &[State],
    trace: &mut [State],
    loop_start: usize,
) -> Option<Vec<usize>> {
    let has_steps = loop_start + 1 < trace.len();
    if let ([.., from, last], true) = (&mut *trace, has_steps)
        && let Some(real) = engine.successor_like(plan, from, last)
    {
        *last = real;
    }
    let reasons = engine.lasso_reasons(&[scripted, trace].concat(), scripted.len() + loop_start).ok()?;
    Some(reasons.violations.into_iter().map(|(check, _)| check).collect())
        .filter(|checks: &Vec<usize>| !checks.is_empty())
}

fn broken_by(findings: &Findings, trace: &[State]) -> Vec<usize> {
    let alike = findings.found.iter().filter(|(_, other)| other == trace);
    alike.filter_map(|(fault, _)| if let Fault::Broken(check) = fault { Some(*check) } else { None }).collect()
}

fn step(variant: &Variant, stepper: Option<&mut Stepper>, pair: &[State], span: &Span) -> Taken {
    let (from, to, next) = (&pair[0], &pair[1], variant.next.code.one_line());
    let named = stepper.and_then(|stepper| stepper.name_step(from, to).ok()).map(|(call, line)| match call {
        Some(call) => (line, call.action, Some(call.arguments)),
        None => (line, next.clone(), Some(Vec::new())),
    });
    let (text, action, arguments) = named.unwrap_or_else(|| {
        let all = variant.variables().into_iter().zip(from.values().iter().zip(to.values()));
        let changed = all.filter(|(_, (from, to))| from != to).map(|(name, (_, to))| format!("{name}' = {to}"));
        (format!("{next} giving {}", changed.collect::<Vec<_>>().join(r" /\ ")), next, None)
    });
    Taken { action, text, caption: None, span: span.clone(), step: None, arguments, picked: Vec::new() }
}
