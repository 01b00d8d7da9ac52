//! The rules against an empty pass, which need all the variants of a branch.

use base::Error;
use rustc_hash::FxHashSet;

use super::{Failure, Run};
use crate::witness::plan::{ItemKind, MarkKind, Outcome, Place, Route, Transition};
use crate::witness::script::StatementId;

/// `runs` has one for each variant of the route. Failures of one run are returned with its position.
pub fn check_across(route: &Route, runs: &[&Run]) -> Vec<(Option<usize>, Failure)> {
    let mut failures = super::search::check_missed_requirements(runs);
    for (position, run) in runs.iter().enumerate() {
        failures.extend(
            [checks_nothing(run), blocks_everywhere(run, runs)]
                .into_iter()
                .flatten()
                .map(|error| (Some(position), error.into())),
        );
    }
    // The lines after a failure are expected to be unreached.
    if failures.is_empty() && runs.iter().all(|run| run.failures.is_empty() && !run.plan.variant.is_model_check) {
        failures.extend(unreached(route, runs).map(|error| (None, error.into())));
    }
    failures
}

fn checks_nothing(Run { plan, .. }: &Run) -> Option<Error> {
    let marks = plan.points.iter().flat_map(|point| &point.marks);
    let mut marks = marks.chain(plan.search().map_or(&[][..], |(_, requirements)| requirements));
    let asserts =
        marks.any(|mark| !matches!(mark.kind, MarkKind::Scene(_) | MarkKind::Seed(_) | MarkKind::RequireStates { .. }));
    let (has_steps, searches) = (plan.last() > 0, plan.search().is_some());
    let declared = plan.declared.as_ref().map(|declared| declared.outcome);
    let declares_fault = declared.is_some_and(|outcome| !matches!(outcome, Outcome::Holds | Outcome::FindsNothing));
    let checks = plan.variant.checks.iter().any(|check| searches || check.after_search.is_none());
    let checks = checks || plan.checks_deadlock || plan.search_checks_deadlock();
    let (message, help) = if asserts || declares_fault || plan.variant.is_model_check {
        return None;
    } else if !has_steps && !searches {
        ("has no step, assertion or search", "add steps, or an `explore` to check every reachable state")
    } else if checks || !searches && declared.is_some() {
        // With steps alone, `then holds` says that they can be taken.
        return None;
    } else {
        ("checks nothing", "add an `invariant`, a `property`, an `expect` or a `cannot`")
    };
    Some(
        Error::input(format!("`{}` {message}, so a pass would be empty", plan.name()))
            .at(&plan.variant.span)
            .help(help),
    )
}

fn blocks_everywhere(run: &Run, runs: &[&Run]) -> Option<Error> {
    let declared = run.plan.declared.as_ref().filter(|declared| declared.outcome == Outcome::Blocks)?;
    let stuck = run.graph.visit(run.ending.node().filter(|_| run.ending.outcome == Outcome::Blocks)?);
    // In a loop, it is not enough to take the same line in an earlier round and be stuck later too.
    let takes_it = |other: &&Run| {
        let gets_past =
            other.graph.iter().any(|(_, visit, _)| other.plan.points[visit.point].statement > run.ending.statement);
        let takes = |visit: &crate::witness::record::RunPosition| {
            visit.point == stuck.point && (gets_past || visit.steps >= stuck.steps)
        };
        other.graph.iter().any(|(_, visit, node)| node.goes_on && takes(visit))
    };
    if runs.iter().any(takes_it) {
        return None;
    }
    let message = format!("{}, and no other variant takes that step", run.ending.sentence(&run.plan));
    let help = if runs.len() == 1 {
        "with one variant, write `cannot` before the step"
    } else {
        "a step that nothing takes may simply be wrong"
    };
    Some(run.ending.place.as_ref()?.blame(Error::input(message), "").label(&declared.span, "declared here").help(help))
}

/// The first step or assertion that no variant gets to.
fn unreached(route: &Route, runs: &[&Run]) -> Option<Error> {
    let mut reached: FxHashSet<StatementId> = FxHashSet::default();
    for Run { plan, graph, search, .. } in runs {
        let (mut seen, mut tried) = (vec![false; plan.points.len()], vec![false; plan.points.len()]);
        for (_, visit, node) in graph.iter() {
            seen[visit.point] = true;
            tried[visit.point] |= node.facts.broken.is_empty() || search.is_some();
        }
        for (number, point) in plan.points.iter().enumerate().filter(|(number, _)| seen[*number]) {
            let after = if let (Transition::Explore { requirements, .. }, true) = (&point.transition, tried[number]) {
                &requirements[..]
            } else {
                &[]
            };
            let places = point
                .marks
                .iter()
                .chain(after)
                .map(|mark| &mark.place)
                .chain(point.place.iter().filter(|_| tried[number]));
            reached.extend(places.flat_map(|place| place.call_chain()).map(|place| place.id));
        }
    }
    let required = route
        .items
        .iter()
        .filter(|item| matches!(item.kind, ItemKind::Step { .. } | ItemKind::Assertion { .. } | ItemKind::Explore(_)));
    let is_unreached = |place: &&Place| place.call_chain().any(|place| !reached.contains(&place.id));
    let first =
        required.map(|item| &*item.place).chain(route.skipped.iter().map(|place| &**place)).find(is_unreached)?;
    let branch = route.branch.as_ref().map_or(String::new(), |branch| format!(" in the branch `{branch}`"));
    let help = "a run ends at its first violation or where it blocks, and a loop may have no rounds; remove the line, or let a variant get here";
    Some(first.blame(Error::input(format!("no variant gets to this line{branch}, so it shows nothing")), "").help(help))
}
