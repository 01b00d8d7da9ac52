//! Has the embedded engine say why a run ends as it does. A verdict never rests on this.

use eval::At;

use crate::witness::engine::VariantEngine;
use crate::witness::engine::call_text;
use crate::witness::plan::{MarkKind, Outcome};
use crate::witness::verdict::{Refusal, Run, Story};

/// Of the runs that are stuck alike, so many are looked at for the one that gets furthest.
const MOST_STUCK: usize = 64;

pub fn explain(engine: &mut VariantEngine, run: &mut Run) {
    match run.ending.outcome {
        Outcome::Blocks => run.refusal = refusal(engine, run),
        Outcome::Violates => violation(engine, run),
        _ => {}
    }
    name_arguments(engine, &mut run.story);
    for failure in &mut run.failures {
        let Some((node, position)) = failure.mark else { continue };
        let visit = run.graph.visit(node);
        if let MarkKind::Expect(term) = &run.plan.points[visit.point].marks[position].kind {
            failure.reason = engine.why_false(term, At::state(&visit.state));
        }
        failure.story.iter_mut().for_each(|story| name_arguments(engine, story));
    }
}

/// Works out the arguments of the steps that leave some open, and writes them into the text.
fn name_arguments(engine: &mut VariantEngine, story: &mut Story) {
    for number in 1..story.moments.len() {
        let (from, to) = (story.moments[number - 1].state.clone(), story.moments[number].state.clone());
        let Some(taken) = story.moments[number].taken.as_mut().filter(|taken| taken.arguments.is_none()) else {
            continue;
        };
        let Some(step) = taken.step.clone().filter(|step| !step.is_explicit()) else { continue };
        taken.arguments = engine.arguments(&step, &from, &to);
        let filled = taken.arguments.as_ref().map(|arguments| call_text(&taken.action, arguments));
        // A whole message as an argument says less than the line that picked it.
        if let Some(filled) = filled.filter(|filled| filled.len() <= taken.text.len().max(48)) {
            taken.text = filled;
        }
    }
}

fn refusal(engine: &mut VariantEngine, run: &mut Run) -> Option<Refusal> {
    let step = run.blocked_step()?;
    let states: Vec<_> = run.ending.nodes.iter().take(MOST_STUCK).map(|&node| &run.graph.visit(node).state).collect();
    let (closest, part, reason) = engine.refusal(step, &states).ok()?;
    // Listing them costs as much as many steps, and matters only where the block is a surprise.
    let moves = if run.failures.is_empty() { Vec::new() } else { engine.moves(states[closest]).unwrap_or_default() };
    run.story = Story::to(&run.plan, &run.graph, run.ending.nodes[closest]);
    Some(Refusal { part, reason, enabled: moves.iter().map(|each| each.text()).collect() })
}

fn violation(engine: &mut VariantEngine, run: &mut Run) {
    let Some((last, earlier)) = run.story.moments.split_last() else { return };
    for &position in &last.broken {
        let check = &run.plan.variant.checks[position];
        let entry = match earlier.last() {
            Some(before) => (&check.step, At::step(&before.state, &last.state)),
            None => (&check.initial, At::state(&last.state)),
        };
        let parts = [(&check.always, At::state(&last.state)), entry];
        let reason = parts.into_iter().find_map(|(term, at)| engine.why_false(term.as_ref()?, at));
        run.reasons.extend(reason.map(|reason| (check.name.clone(), reason)));
    }
}
