//! The outcome of a script that ends in a `forever`.

use base::{Error, Result};
use value::{ChangeKind, State, diff};

use super::ending::Ending;
use super::story::Story;
use crate::witness::plan::{Outcome, Plan};
use crate::witness::record::{LoopRecord, RunGraph};

const MOST_DIFFERENCES: usize = 6;
const LONGEST_VALUE: usize = 60;

/// Changes the ending of runs that take every step, and gives the story of the loop.
pub(super) fn conclude(plan: &Plan, graph: &RunGraph, ending: &mut Ending) -> Option<Story> {
    let (forever, record) = plan.forever.as_ref().zip(graph.loop_record.as_ref())?;
    ending.outcome = match record {
        LoopRecord::Open => Outcome::DoesNotClose,
        LoopRecord::Unfair(_) => Outcome::Unfair,
        LoopRecord::Fair(_) => Outcome::Holds,
        LoopRecord::Violating(_) => Outcome::Violates,
    };
    (ending.place, ending.statement, ending.violated) =
        (Some(forever.place.clone()), forever.statement, record.violated());
    ending.is_of_loop = true;
    let Some(lasso) = record.lasso() else {
        ending.nodes.sort_by_cached_key(|&end| differences(plan, graph, end).len());
        return None;
    };
    let mut story = Story::around(plan, graph, lasso);
    story.moments.last_mut()?.broken = ending.violated.iter().copied().take(1).collect();
    (ending.step, ending.nodes) = (story.moments.len() - 1, vec![*lasso.cycle.last()?]);
    Some(story)
}

/// With what differs on the run that comes closest.
pub(super) fn open_loop(plan: &Plan, graph: &RunGraph, ending: &Ending) -> Option<Error> {
    let (end, place) = ending.node().zip(ending.place.as_ref()).filter(|_| ending.outcome == Outcome::DoesNotClose)?;
    let mut lines = differences(plan, graph, end);
    if lines.len() > MOST_DIFFERENCES {
        let more = format!("and {} more", lines.len() + 1 - MOST_DIFFERENCES);
        lines.splice(MOST_DIFFERENCES - 1.., [more]);
    }
    let error = Error::input(format!("the loop of `{}` does not close: {}", plan.name(), lines.join("; ")));
    Some(
        place
            .blame(error, "")
            .help("its steps must lead back to the state at its start; add steps, or move some above it"),
    )
}

fn differences(plan: &Plan, graph: &RunGraph, end: usize) -> Vec<String> {
    let first_point = plan.forever.as_ref().map_or(0, |forever| forever.start);
    let start = graph.back_from(end).take_while(|&node| graph.visit(node).point >= first_point).last().unwrap_or(end);
    let [start, end]: [&State; 2] = [start, end].map(|node| &graph.visit(node).state);
    let mut lines = Vec::new();
    for (name, (before, after)) in plan.variant.variables().iter().zip(start.values().iter().zip(end.values())) {
        for change in diff(before, after) {
            let short = |value: &value::Value| value.abridged(LONGEST_VALUE);
            let listed = |verb: &str, members: &[value::Value]| {
                (!members.is_empty())
                    .then(|| format!("{verb} {}", members.iter().take(3).map(short).collect::<Vec<_>>().join(", ")))
            };
            let what = match &change.kind {
                ChangeKind::Replaced { before, after } => {
                    format!("is {} at its start and {} at its end", short(before), short(after))
                }
                ChangeKind::Added(value) => format!("is absent at its start and {} at its end", short(value)),
                ChangeKind::Removed(value) => format!("is {} at its start and absent at its end", short(value)),
                ChangeKind::Members { added, removed } => {
                    listed("gains", added).into_iter().chain(listed("loses", removed)).collect::<Vec<_>>().join(" and ")
                }
            };
            lines.push(format!("{name}{} {what}", change.path_text()));
        }
    }
    lines
}

/// Fails if the engines differ on the loop. They may well show different behaviours for one outcome.
pub(super) fn check_agreement(plan: &Plan, embedded: &RunGraph, tlc: &RunGraph) -> Result<()> {
    let told = |graph: &RunGraph| match &graph.loop_record {
        None => "is not reached".to_owned(),
        Some(LoopRecord::Open) => "does not close".to_owned(),
        Some(LoopRecord::Unfair(_)) => "is unfair".to_owned(),
        Some(LoopRecord::Fair(_)) => "violates nothing".to_owned(),
        Some(record) => {
            let names: Vec<&str> =
                record.violated().into_iter().map(|check| &*plan.variant.checks[check].name).collect();
            format!("violates {}", names.join(", "))
        }
    };
    let (embedded, tlc) = (told(embedded), told(tlc));
    let Some(forever) = plan.forever.as_ref().filter(|_| embedded != tlc) else { return Ok(()) };
    let message = format!(
        "the engines disagree on the loop of `{}`: it {embedded} for the embedded engine, and {tlc} for TLC",
        plan.name()
    );
    Err(Error::no_verdict(message).at(&forever.place.span))
}
