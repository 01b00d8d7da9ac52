//! The one outcome of a variant in a branch, and whether it is the declared one.

use std::sync::Arc;

use base::{Error, Result, counted};

use super::assertions;
use crate::witness::plan::{Declared, Outcome, Place, Plan, Transition};
use crate::witness::record::{Node, RunGraph, RunPosition};

pub struct Ending {
    pub outcome: Outcome,
    /// The violating step, or the one not taken, else the number taken.
    pub step: usize,
    /// The statement at which the outcome occurs. The start has none.
    pub place: Option<Arc<Place>>,
    /// Positions in the variant's checks, ascending.
    pub violated: Vec<usize>,
    /// The nodes at which it occurs, with the one to report first. There are none without an initial state.
    pub nodes: Vec<usize>,
    /// As in [`crate::witness::plan::Item::statement`].
    pub statement: usize,
    /// Whether it is the outcome of a behaviour that ends in a loop, or stutters for ever.
    pub is_of_loop: bool,
}

impl Ending {
    pub fn of(plan: &Plan, graph: &RunGraph) -> Result<Self> {
        let earliest = |wanted: &dyn Fn(&RunPosition, &Node) -> bool| {
            let mut nodes: Vec<usize> =
                graph.iter().filter(|(_, visit, node)| wanted(visit, node)).map(|(number, ..)| number).collect();
            let steps = nodes.iter().map(|&node| graph.visit(node).steps).min();
            nodes.retain(|&node| Some(graph.visit(node).steps) == steps);
            steps.map(|steps| (steps, nodes))
        };
        let broken = earliest(&|_, node| !node.facts.broken.is_empty());
        let deadlocked = earliest(&|_, node| node.facts.deadlocked);
        let (outcome, (step, nodes)) = match (broken, deadlocked) {
            (Some(broken), Some(deadlocked)) if deadlocked.0 < broken.0 => (Outcome::Deadlocks, deadlocked),
            (Some(broken), _) => (Outcome::Violates, broken),
            (None, Some(deadlocked)) => (Outcome::Deadlocks, deadlocked),
            (None, None) => match earliest(&|visit, _| visit.point == plan.last()) {
                Some(finished) => (Outcome::Holds, finished),
                None => return Self::stuck(plan, graph),
            },
        };
        let mut violated: Vec<usize> =
            nodes.iter().flat_map(|&node| graph.node(node).facts.broken.iter().copied()).collect();
        violated.sort_unstable();
        violated.dedup();
        let mut ending = Self { outcome, step, place: None, violated, nodes, statement: 0, is_of_loop: false };
        let declared = plan.declared.as_ref().map(|declared| declared.statement);
        let statement = |point: Option<usize>| point.map_or(0, |point| plan.points[point].statement);
        // Among runs with the same outcome, prefer one inside the declared statement, with the most broken checks.
        let rank = |&node: &usize| {
            let is_inside = Some(statement(last_step(graph, node))) == declared;
            let merit = (is_inside, graph.node(node).facts.broken.len(), !graph.node(node).goes_on);
            (std::cmp::Reverse(merit), graph.visit(node))
        };
        if outcome == Outcome::Holds && plan.search().is_some() {
            // A search may have a million starts, and only the first of them is shown.
            ending.nodes.select_nth_unstable_by_key(0, rank);
        } else {
            ending.nodes.sort_by_cached_key(rank);
        }
        let point = last_step(graph, ending.nodes[0]);
        (ending.place, ending.statement) = (point.and_then(|point| plan.points[point].place.clone()), statement(point));
        Ok(ending)
    }

    /// Nothing is broken, and no run takes every step.
    fn stuck(plan: &Plan, graph: &RunGraph) -> Result<Self> {
        let ends: Vec<(usize, &RunPosition)> =
            graph.iter().filter(|(.., node)| !node.goes_on).map(|(number, visit, _)| (number, visit)).collect();
        let outer_loops = outer_loops(plan);
        let stage = |visit: &RunPosition| outer_loops[visit.point];
        // Inside a loop, more steps are further. After it, the shortest run counts, as it does for a violation.
        let progress = |visit: &RunPosition| {
            let is_in_loop =
                stage(visit) != visit.point || matches!(plan.points[visit.point].transition, Transition::Loop { .. });
            (stage(visit), if is_in_loop { visit.steps as i64 } else { -(visit.steps as i64) }, visit.point)
        };
        let Some(furthest) = ends.iter().map(|(_, visit)| progress(visit)).max() else {
            return Ok(Self {
                outcome: if plan.variant.is_model_check { Outcome::Holds } else { Outcome::Blocks },
                step: 0,
                place: None,
                violated: Vec::new(),
                nodes: Vec::new(),
                statement: 0,
                is_of_loop: false,
            });
        };
        for (_, visit) in ends.iter().filter(|(_, visit)| stage(visit) == furthest.0) {
            if let Transition::Loop { max, .. } = plan.points[visit.point].transition {
                let message =
                    format!("no run of `{}` gets out of this loop within {}", plan.name(), counted(max, "round"));
                let error = Error::no_verdict(message).help("if it needs more, add or raise its `max`");
                return Err(plan.blame_exit(visit.point, visit.steps, error));
            }
        }
        let (steps, point) = (furthest.1.unsigned_abs() as usize, furthest.2);
        let mut nodes: Vec<usize> = ends
            .iter()
            .filter(|(_, visit)| visit.point == point && (visit.steps == steps || furthest.1 <= 0))
            .map(|(node, _)| *node)
            .collect();
        nodes.sort_by_key(|&node| graph.visit(node));
        let (place, statement) = (plan.points[point].place.clone(), plan.points[point].statement);
        Ok(Self {
            outcome: Outcome::Blocks,
            step: steps + 1,
            place,
            violated: Vec::new(),
            nodes,
            statement,
            is_of_loop: false,
        })
    }

    pub fn node(&self) -> Option<usize> {
        self.nodes.first().copied()
    }

    /// As in "`fixed` blocks at step 4".
    pub fn sentence(&self, plan: &Plan) -> String {
        let at = if self.step == 0 { "at the start".to_owned() } else { format!("at step {}", self.step) };
        match self.outcome {
            Outcome::Violates if self.violated.iter().all(|check| plan.postconditions().contains(check)) => {
                format!("`{}` violates the postcondition {}", plan.name(), names(plan, &self.violated))
            }
            Outcome::Violates if self.is_of_loop => {
                format!("`{}` violates {} in a loop", plan.name(), names(plan, &self.violated))
            }
            Outcome::DoesNotClose => format!("the loop of `{}` does not close", plan.name()),
            Outcome::Holds if self.is_of_loop => format!("`{}` holds in a fair loop", plan.name()),
            Outcome::Violates => format!("`{}` violates {} {at}", plan.name(), names(plan, &self.violated)),
            Outcome::Unfair => format!("`{}` rules the loop out as unfair", plan.name()),
            Outcome::Deadlocks | Outcome::Blocks => format!("`{}` {} {at}", plan.name(), self.outcome.as_str()),
            Outcome::Holds | Outcome::FindsNothing if plan.search().is_some() => {
                format!("`{}` {} {}", plan.name(), self.outcome.as_str(), plan.bound()).trim_end().to_owned()
            }
            Outcome::Holds | Outcome::FindsNothing => {
                format!("`{}` holds for {}", plan.name(), counted(self.step, "step"))
            }
        }
    }

    /// How it differs from what is declared, if it does.
    pub(super) fn check(&self, plan: &Plan, graph: &RunGraph) -> Option<Error> {
        if plan.variant.is_model_check {
            let fault = self.sentence(plan).replacen(&format!("`{}`", plan.name()), "the model", 1);
            let places = self.violated.iter().map(|&check| &plan.variant.checks[check].span);
            let error = places.fold(Error::input(fault), Error::at);
            return matches!(self.outcome, Outcome::Violates | Outcome::Deadlocks).then_some(error);
        }
        if graph.is_empty() {
            let error = Error::input(format!("`{}` has no initial state", plan.name())).at(&plan.variant.init.span());
            return Some(error.at(&plan.variant.span).help("its `init` is false with these constants"));
        }
        let differs = |but: String, help: &str| {
            let error = Error::input(format!("{}, {but}", self.sentence(plan)));
            let error = self.place.as_ref().map_or(error.clone(), |place| place.blame(error, ""));
            let error =
                plan.declared.as_ref().map_or(error.clone(), |declared| error.label(&declared.span, "declared here"));
            Some(if error.labels().is_empty() { error.at(&plan.variant.span) } else { error }.help(help))
        };
        let advice = match self.outcome {
            Outcome::Unfair => {
                "the loop must take that action too, or disable it; if this is meant, say so with `then`"
            }
            Outcome::Blocks => "a step above may be missing or out of order, or have the wrong arguments",
            _ => "fix the steps or the spec; if this is meant, say so with `then`",
        };
        let Some(declared) = &plan.declared else {
            return (self.outcome != Outcome::Holds)
                .then(|| differs("and no `then` declares it".into(), advice))
                .flatten();
        };
        if declared.outcome != self.outcome || declared.violated != self.violated {
            return differs(format!("but is declared to {}", infinitive(plan, declared)), advice);
        }
        if !matches!(self.outcome, Outcome::Holds | Outcome::FindsNothing) && declared.statement != self.statement {
            let help = "a `then` belongs to the nearest step, macro call, loop or `explore` above it";
            return differs("but not in the statement that its `then` belongs to".into(), help);
        }
        let through = declared.through.filter(|_| plan.search().is_none())?;
        if assertions::is_met(plan, graph, through, &graph.ancestors(&self.nodes)) {
            return None;
        }
        differs(format!("but not through {}", plan.watches[through].text), "no step of that run is one of this action")
    }
}

/// The point of the last step on the path to a node.
fn last_step(graph: &RunGraph, node: usize) -> Option<usize> {
    let steps = graph.visit(node).steps;
    let mut back = graph.back_from(node).map(|node| graph.visit(node));
    back.find(|visit| visit.steps < steps).map(|visit| visit.point)
}

/// For each point, the test of the outermost loop around it, or else the point itself.
fn outer_loops(plan: &Plan) -> Vec<usize> {
    let mut stages: Vec<usize> = (0..plan.points.len()).collect();
    for (test, point) in plan.points.iter().enumerate() {
        if let Transition::Loop { after, depth: 0, .. } = point.transition {
            stages[test..after].fill(test);
        }
    }
    stages
}

fn names(plan: &Plan, checks: &[usize]) -> String {
    checks.iter().map(|&check| &*plan.variant.checks[check].name).collect::<Vec<_>>().join(", ")
}

fn infinitive(plan: &Plan, declared: &Declared) -> String {
    match declared.outcome {
        Outcome::Violates => format!("violate {}", names(plan, &declared.violated)),
        Outcome::Deadlocks => "deadlock".into(),
        Outcome::Blocks => "block".into(),
        Outcome::Unfair => "rule the loop out as unfair".into(),
        Outcome::DoesNotClose => "leave its loop open".into(),
        Outcome::Holds => "hold".into(),
        Outcome::FindsNothing => "find nothing".into(),
    }
}
