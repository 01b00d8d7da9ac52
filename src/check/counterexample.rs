//! The runs that a search found, as steps of a script.

use crate::base::Span;
use crate::engine::Player;
use crate::plan::Variant;
use crate::record::{Fault, Findings};
use crate::value::State;
use crate::verdict::{Moment, Run, Taken};

/// Adds the nearest to the run's story, and writes each as lines to paste.
pub fn tell(run: &mut Run, mut player: Option<&mut Player>) {
    let (Some(searched), Some(place)) = (&mut run.search, &run.ending.place) else { return };
    let (variant, findings) = (&run.plan.variant, &searched.findings);
    let mut told: Vec<&[State]> = Vec::new();
    for (fault, trace) in &findings.found {
        if told.iter().any(|earlier| trace.starts_with(earlier)) {
            continue;
        }
        let steps = trace.windows(2).map(|pair| step(variant, player.as_deref_mut(), pair, &place.span));
        let (steps, broken): (Vec<Taken>, _) = (steps.collect(), broken_by(findings, trace));
        let names: Vec<&str> = broken.iter().map(|&check| &*variant.checks[check].name).collect();
        let outcome =
            if *fault == Fault::Deadlock { "deadlocks".into() } else { format!("violates {}", names.join(", ")) };
        let lines = steps.iter().map(|taken| taken.text.clone()).chain([format!("then {} {outcome}", variant.name)]);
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

fn step(variant: &Variant, player: Option<&mut Player>, pair: &[State], span: &Span) -> Taken {
    let (from, to) = (&pair[0], &pair[1]);
    let moves = player.and_then(|player| player.moves(from).ok()).unwrap_or_default();
    let candidates = moves.iter().filter(|each| each.successors.contains(to));
    let named = candidates.min_by_key(|each| (each.is_partial, each.successors.len()));
    let action = named.map_or_else(|| variant.next.code.one_line(), |named| named.action.clone());
    let mut text = named.map_or(action.clone(), |named| named.text());
    if crate::script::forms::named(&action, false).is_some() {
        text.insert_str(0, "do ");
    }
    // Without the rivals, it is told by all that it changes.
    let mut rivals: Option<Vec<&State>> = named.map(|named| {
        let pool = moves.iter().filter(|each| named.is_partial || std::ptr::eq(*each, named));
        pool.flat_map(|each| &each.successors).collect()
    });
    let mut outcomes = Vec::new();
    for (position, name) in variant.variables().iter().enumerate() {
        let value = &to.values()[position];
        let tells = match &mut rivals {
            Some(rivals) => rivals.extract_if(.., |rival| rival.values()[position] != *value).count() > 0,
            None => from.values()[position] != *value,
        };
        outcomes.extend(tells.then(|| format!("{name}' = {value}")));
    }
    if !outcomes.is_empty() {
        text += &format!(" giving {}", outcomes.join(r" /\ "));
    }
    let arguments = named.map(|named| named.arguments.clone());
    Taken { action, text, caption: None, span: span.clone(), step: None, arguments }
}
