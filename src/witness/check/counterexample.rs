//! The runs that a search found, as steps of a script.

use base::Span;
use value::State;

use crate::witness::plan::{Variant, Witness};
use crate::witness::record::{Fault, Findings};
use crate::witness::stepper::Stepper;
use crate::witness::verdict::{Moment, Run, Taken};

/// Adds the nearest to the run's story, and writes each as lines to paste.
pub fn tell(run: &mut Run, witness: &Witness) {
    let (Some(searched), Some(place)) = (&mut run.search, &run.ending.place) else { return };
    let (variant, findings) = (&run.plan.variant, &searched.findings);
    let own = witness.variants.iter().position(|each| each.name == variant.name).filter(|_| !findings.found.is_empty());
    let mut stepper = own.and_then(|own| Stepper::new(&witness.variants, own).ok());
    let mut told: Vec<&[State]> = Vec::new();
    for (fault, trace) in &findings.found {
        if told.iter().any(|earlier| trace.starts_with(earlier)) {
            continue;
        }
        let before = run.ending.nodes.first().map_or(0, |&node| run.graph.visit(node).steps);
        let steps = trace.windows(2).zip(before..).map(|(pair, steps)| {
            stepper.iter_mut().for_each(|stepper| stepper.engine.set_steps(steps));
            step(variant, stepper.as_mut(), pair, &place.span.written())
        });
        let (steps, broken): (Vec<Taken>, _) = (steps.collect(), broken_by(findings, trace));
        let names: Vec<&str> = broken.iter().map(|&check| &*variant.checks[check].name).collect();
        let outcome =
            if *fault == Fault::Deadlock { "deadlocks".into() } else { format!("violates {}", names.join(", ")) };
        let mut lines: Vec<String> = steps.iter().map(|taken| taken.text.clone()).collect();
        if broken.iter().any(|&check| variant.checks[check].after_search.is_some()) {
            lines.push("explore".to_owned());
        }
        let lines = lines.into_iter().chain([format!("then {} {outcome}", variant.name)]);
        searched.counterexamples.push(lines.collect());
        if told.is_empty() {
            let moment = |(taken, state): (Taken, &State)| Moment {
                state: state.clone(),
                taken: Some(taken),
                broken: Vec::new(),
            };
            run.story.moments.extend(steps.into_iter().zip(&trace[1..]).map(moment));
            run.story.moments.last_mut().into_iter().for_each(|last| last.broken.clone_from(&broken));
        }
        told.push(trace);
    }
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
