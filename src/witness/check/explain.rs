//! Has the embedded engine say why a run ends as it does. Only `because` makes a verdict rest on this.

use eval::At;
use value::{State, Value};

use crate::witness::engine::call_text;
use crate::witness::engine::{Move, VariantEngine};
use crate::witness::plan::{MarkKind, Outcome, Plan, Transition};
use crate::witness::verdict::{CannotReason, Refusal, Run, Story};

/// At most this many blocked runs are compared to find the one that gets furthest.
const MOST_STUCK: usize = 64;
/// So many steps after a repair are tried, to tell the better of two repairs.
const STEPS_TRIED: usize = 20;

pub fn explain(engine: &mut VariantEngine, run: &mut Run) {
    match run.ending.outcome {
        _ if run.story.loop_start.is_some() => super::lasso::explain(engine, run),
        Outcome::Blocks => run.refusal = refusal(engine, run),
        Outcome::Violates => violation(engine, run),
        _ => {}
    }
    name_arguments(engine, &mut run.story);
    run.cannot_reasons = cannot_reasons(engine, run);
    run.aliases = aliases(engine, run).unwrap_or_default();
    for failure in &mut run.failures {
        let Some((node, position)) = failure.mark else { continue };
        let visit = run.graph.visit(node);
        engine.set_steps(visit.steps);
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
        if let Some((names, tuples)) = step.picked_values(&engine.variant) {
            let tuples = engine.value(&tuples, At::step(&from, &to)).ok();
            let first = tuples.as_ref().and_then(|tuples| tuples.as_set()?.first()?.as_tuple()).unwrap_or_default();
            let is_shown =
                |value: &Value| taken.text != step.text && taken.arguments.iter().flatten().any(|shown| shown == value);
            taken.picked = names.into_iter().zip(first.iter().cloned()).filter(|(_, value)| !is_shown(value)).collect();
        }
    }
}

fn refusal(engine: &mut VariantEngine, run: &mut Run) -> Option<Refusal> {
    let step = run.blocked_step()?;
    let states: Vec<_> = run
        .ending
        .nodes
        .iter()
        .map(|&node| run.graph.visit(node))
        .take_while(|visit| visit.steps + 1 == run.ending.step)
        .take(MOST_STUCK)
        .map(|visit| &visit.state)
        .collect();
    engine.set_steps(run.ending.step.saturating_sub(1));
    let (closest, part, reason) = engine.refusal(step, &states).ok()?;
    // Listing them costs as much as many steps, and matters only where the block is a surprise.
    let moves = if run.failures.is_empty() { Vec::new() } else { engine.moves(states[closest]).unwrap_or_default() };
    let stuck = run.ending.nodes[closest];
    run.story = Story::to(&run.plan, &run.graph, stuck);
    if let Some(advice) = (!run.failures.is_empty()).then(|| repair(engine, run, stuck, &moves)).flatten() {
        let is_about_block = |what: &base::Error| what.message().contains(&run.ending.sentence(&run.plan));
        let about_block = run.failures.iter_mut().filter(|failure| {
            run.plan.declared.as_ref().is_none_or(|declared| declared.outcome != Outcome::Blocks)
                && is_about_block(&failure.what)
        });
        about_block.for_each(|failure| failure.what = failure.what.clone().help(&advice));
    }
    Some(Refusal { part, reason, enabled: moves.iter().map(|each| each.call.text()).collect() })
}

/// The one step to insert or drop that lets the script go furthest, if any lets it go on.
fn repair(engine: &mut VariantEngine, run: &Run, stuck: usize, enabled: &[Move]) -> Option<String> {
    let (plan, here) = (&*run.plan, run.graph.visit(stuck));
    let line = |point: usize| plan.points[point].place.as_ref().map(|place| place.span.line());
    let mut repairs: Vec<(usize, String)> = Vec::new();
    for each in enabled.iter().take(MOST_STUCK) {
        let advice = format!("inserting `{}` before it lets the script go on", each.call.text());
        repairs.push((steps_taken(engine, plan, here.point, each.successors.clone()), advice));
    }
    let before = run.graph.back_from(stuck).map(|node| run.graph.visit(node)).find(|visit| visit.steps < here.steps);
    if let Some(before) = before {
        let advice = format!("dropping the step at line {} lets the script go on", line(before.point)?);
        repairs.push((steps_taken(engine, plan, here.point, vec![before.state.clone()]), advice));
    }
    let rest = steps_taken(engine, plan, here.point + 1, vec![here.state.clone()]);
    repairs.push((rest, "dropping this step lets the script go on".to_owned()));
    repairs
        .into_iter()
        .filter(|(steps, _)| *steps > 0)
        .min_by_key(|(steps, _)| std::cmp::Reverse(*steps))
        .map(|(_, advice)| advice)
}

/// How many of the plain steps from this point on can be taken from these states.
fn steps_taken(engine: &mut VariantEngine, plan: &Plan, point: usize, mut states: Vec<State>) -> usize {
    let taken = plan.points.iter().skip(point).take(STEPS_TRIED).zip(point..).take_while(|(point, steps)| {
        let Transition::Step { step, .. } = &point.transition else { return false };
        let successors = states
            .iter()
            .take(MOST_STUCK)
            .flat_map(|state| engine.step_successors(step, state, *steps).unwrap_or_default());
        states = successors.collect();
        !states.is_empty()
    });
    taken.count()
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
        engine.set_steps(earlier.len());
        let reason = parts.into_iter().find_map(|(term, at)| engine.why_false(term.as_ref()?, at));
        let reason = reason.or_else(|| engine.why_false_after_search(check.after_search.as_ref()?));
        run.reasons.extend(reason.map(|reason| (check.name.clone(), reason)));
    }
}

fn cannot_reasons(engine: &mut VariantEngine, run: &Run) -> Vec<CannotReason> {
    let mut reasons = Vec::new();
    for node in run.ending.node().map_or_else(Vec::new, |node| run.graph.path_to(node)) {
        let visit = run.graph.visit(node);
        for (position, mark) in run.plan.points[visit.point].marks.iter().enumerate() {
            let MarkKind::Cannot(step, _) = &mark.kind else { continue };
            if reasons.len() < MOST_STUCK && !run.graph.node(node).facts.failed.contains(&position) {
                let Ok((_, part, reason)) = engine.refusal(step, &[&visit.state]) else { continue };
                let refusal = Refusal { part, reason, enabled: Vec::new() };
                reasons.push(CannotReason { steps: visit.steps, step: step.clone(), refusal });
            }
        }
    }
    reasons
}

/// As in TLC, each is read in a state and the next one, and the last as if the run stuttered there.
fn aliases(engine: &mut VariantEngine, run: &mut Run) -> Option<Vec<Value>> {
    let alias = run
        .plan
        .variant
        .alias
        .as_ref()
        .filter(|_| run.search.as_ref().is_some_and(|made| !made.findings.found.is_empty()))?;
    let moments = &run.story.moments;
    let each = moments.iter().enumerate().map(|(steps, moment)| {
        engine.set_steps(steps);
        engine.value(alias, At::step(&moment.state, &moments.get(steps + 1).unwrap_or(moment).state))
    });
    let values: base::Result<Vec<_>> = each.collect();
    values.map_err(|error| run.notes.push(format!("the cfg's ALIAS is not shown: {}", error.message()))).ok()
}
