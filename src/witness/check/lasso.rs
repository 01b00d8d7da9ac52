//! A run whose story ends in a loop: whether the spec can really repeat it, and why it is unfair or a violation.

use ::search::liveness::ROUNDS_UNDER_A_VIEW;
use base::{Error, Result};
use eval::Reason;
use value::State;

use crate::witness::engine::VariantEngine;
use crate::witness::plan::Outcome;
use crate::witness::verdict::Run;

/// A loop whose states differ at its two ends rests on the cfg's `VIEW`, so it is taken again on the spec itself.
pub fn check_repeats(engine: Option<&mut VariantEngine>, run: &mut Run) -> Result<()> {
    let states = run.story.states();
    let Some(loop_start) = run.story.loop_start.filter(|&start| states.get(start) != states.last()) else {
        return Ok(());
    };
    let at_loop = |error: Error| run.ending.place.iter().fold(error, |error, place| place.blame(error, ""));
    let subject = format!("the loop of `{}` closes only under the cfg's VIEW", run.plan.name());
    let engine = engine
        .ok_or_else(|| at_loop(Error::no_verdict(format!("{subject}, and the embedded engine cannot repeat it"))))?;
    let Some(round) = engine.failing_round(&run.plan, &states, loop_start).map_err(at_loop)? else {
        run.notes.push(format!(
            "the loop closes only under the cfg's VIEW; the spec itself took {ROUNDS_UNDER_A_VIEW} rounds of it"
        ));
        return Ok(());
    };
    let (message, help) = (
        format!("{subject}, and the spec cannot take round {round} alike"),
        "the VIEW hides something that steps, fairness or properties depend on",
    );
    if run.search.is_some() {
        return Err(at_loop(Error::no_verdict(message)).help(help));
    }
    let failure = at_loop(Error::input(message)).help(help).into();
    run.failures.insert(0, failure);
    Ok(())
}

pub fn explain(engine: &mut VariantEngine, run: &mut Run) {
    let states: Vec<State> = run.story.states();
    let Some(reasons) = run.story.loop_start.and_then(|start| engine.lasso_reasons(&states, start).ok()) else {
        return;
    };
    match (run.ending.outcome, reasons.unfairness) {
        (Outcome::Unfair, Some(unfairness)) => {
            let condition = std::iter::successors(Some(&unfairness), |reason: &&Reason| reason.because.first()).last();
            let sentence = run.ending.sentence(&run.plan);
            for failure in run.failures.iter_mut().filter(|failure| failure.what.message().contains(&sentence)) {
                failure.what = condition.iter().fold(failure.what.clone(), |error, condition| {
                    error.label(&condition.span, "the loop does not meet this")
                });
            }
            run.unfairness = Some(unfairness);
        }
        (Outcome::Violates, None) if !reasons.violations.is_empty() => {
            let broken: Vec<usize> = reasons.violations.iter().map(|(check, _)| *check).collect();
            run.story.moments.last_mut().into_iter().for_each(|last| last.broken.clone_from(&broken));
            let named = reasons
                .violations
                .into_iter()
                .map(|(check, reason)| (run.plan.variant.checks[check].name.clone(), reason));
            run.reasons.extend(named);
        }
        _ => {}
    }
}
