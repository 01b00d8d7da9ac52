//! One engine's record against the other's.

use base::{Error, Result};
use value::{Change, ChangeKind, diff};

use crate::witness::plan::Plan;
use crate::witness::record::{RunGraph, RunPosition};

pub(super) const HELP: &str = "there is no verdict; `--engine embedded` and `--engine tlc` show what each finds. A CHOOSE among \
                    several strings or model values is the usual cause; any other is a fault to report";

pub fn check_agreement(plan: &Plan, embedded: &RunGraph, tlc: &RunGraph) -> Result<()> {
    let sides = [(embedded, tlc, "the embedded engine", "TLC"), (tlc, embedded, "TLC", "the embedded engine")];
    let mut first: Option<(&RunPosition, String)> = None;
    for (own, other, own_name, other_name) in sides {
        for (_, visit, node) in own.iter() {
            if first.as_ref().is_some_and(|(earliest, _)| earliest.steps <= visit.steps) {
                continue;
            }
            let difference = match other.find(visit).map(|found| &other.node(found).facts) {
                Some(facts) if *facts == node.facts => continue,
                Some(facts) if facts.broken != node.facts.broken => {
                    let odd = |check: &usize| facts.broken.contains(check) != node.facts.broken.contains(check);
                    let check = (0..plan.variant.checks.len()).find(odd).unwrap_or_default();
                    let finder = if node.facts.broken.contains(&check) { own_name } else { other_name };
                    format!("only {finder} finds {} broken", plan.variant.checks[check].name)
                }
                Some(_) => "they reach the same state, and differ on what is true or enabled in it".to_owned(),
                None => first_difference(plan, visit, own, other).map_or_else(
                    || format!("only {own_name} gets there"),
                    |(path, own, other)| format!("{path} is {own} for {own_name}, and {other} for {other_name}"),
                ),
            };
            first = Some((visit, difference));
        }
    }
    let Some((visit, difference)) = first else { return super::lasso::check_agreement(plan, embedded, tlc) };
    let message = format!("the engines disagree on `{}` at step {}: {difference}", plan.name(), visit.steps);
    let place =
        plan.points[visit.point.saturating_sub(1)].place.as_ref().map_or(&plan.variant.span, |place| &place.span);
    Err(Error::no_verdict(message).at(place).help(HELP))
}

/// Against the nearest state that the other engine alone has at the same place: a path, and the two values.
fn first_difference(
    plan: &Plan,
    visit: &RunPosition,
    own: &RunGraph,
    other: &RunGraph,
) -> Option<(String, String, String)> {
    let rivals = other
        .iter()
        .filter(|(_, rival, _)| (rival.point, rival.steps) == (visit.point, visit.steps) && own.find(rival).is_none());
    let changes =
        rivals.map(|(_, rival, _)| diff(visit.state.as_value(), rival.state.as_value())).min_by_key(Vec::len)?;
    let Change { mut path, kind } = changes.into_iter().next()?;
    let variable = &plan.variant.variables()[usize::try_from(path.remove(0).as_int()?).ok()? - 1];
    let (own, other) = match &kind {
        ChangeKind::Replaced { before, after } => (before.abridged(200), after.abridged(200)),
        ChangeKind::Added(value) => ("absent".into(), value.abridged(200)),
        ChangeKind::Removed(value) => (value.abridged(200), "absent".into()),
        ChangeKind::Members { added, removed } => match (removed.first(), added.first()) {
            (Some(member), _) => (format!("a set with {}", member.abridged(200)), "one without".into()),
            (None, member) => (format!("a set without {}", member?.abridged(200)), "one with it".into()),
        },
    };
    Some((format!("{variable}{}", Change { path, kind }.path_text()), own, other))
}
