//! What keeps a pass from being empty, which takes all the variants of a branch to judge.

use base::Error;
use rustc_hash::FxHashSet;

use super::{Failure, Run};
use crate::witness::plan::{ItemKind, MarkKind, Outcome, Place, Route, Transition};
use crate::witness::script::StatementId;

/// `runs` has one for each variant of the route. Failures of one run are returned with its position.
pub fn check_across(route: &Route, runs: &[&Run]) -> Vec<(Option<usize>, Failure)> {
    let mut failures = super::search::check_excuses(runs);
    for (position, run) in runs.iter().enumerate() {
        failures.extend(
            [idle(run), blocks_everywhere(run, runs)].into_iter().flatten().map(|error| (Some(position), error.into())),
        );
    }
    // Whatever follows a failure is out of reach as a matter of course.
    if failures.is_empty() && runs.iter().all(|run| run.failures.is_empty()) {
        failures.extend(unreached(route, runs).map(|error| (None, error.into())));
    }
    failures
}

fn idle(Run { plan, .. }: &Run) -> Option<Error> {
    let marks = plan
        .points
        .iter()
        .flat_map(|point| &point.marks)
        .chain(plan.search().map_or(&[][..], |(_, requirements)| requirements));
    let asserts = marks.into_iter().any(|mark| !matches!(mark.kind, MarkKind::Scene(_) | MarkKind::Seed(_)));
    let declares = plan.declared.is_some() && (plan.points.len() > 1 || plan.search().is_some());
    if asserts || declares || plan.checks_deadlock || !plan.variant.checks.is_empty() {
        return None;
    }
    let error =
        Error::input(format!("`{}` checks nothing, so a pass would be empty", plan.name())).at(&plan.variant.span);
    Some(error.help("add an `invariant`, a `property`, an `expect` or a `then`"))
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
            reached.extend(places.flat_map(|place| place.outwards()).map(|place| place.id));
        }
    }
    let owed = route
        .items
        .iter()
        .filter(|item| matches!(item.kind, ItemKind::Step { .. } | ItemKind::Assertion { .. } | ItemKind::Explore(_)));
    let is_unreached = |place: &&Place| place.outwards().any(|place| !reached.contains(&place.id));
    let first = owed.map(|item| &*item.place).chain(route.skipped.iter().map(|place| &**place)).find(is_unreached)?;
    let branch = route.branch.as_ref().map_or(String::new(), |branch| format!(" in the branch `{branch}`"));
    let help = "a run ends at its first violation or where it blocks, and a loop may have no rounds; remove the line, or let a variant get here";
    Some(first.blame(Error::input(format!("no variant gets to this line{branch}, so it shows nothing")), "").help(help))
}
