//! `expect`, `cannot`, `seed` and `require` among the scripted steps.

use base::{Error, counted};
use rustc_hash::FxHashSet;
use value::{State, diff};

use super::{Failure, Seed, Story};
use crate::witness::plan::{Mark, MarkKind, Plan};
use crate::witness::record::RunGraph;

/// `told` is the story of the run's outcome.
pub fn check(plan: &Plan, graph: &RunGraph, told: &Story) -> (Vec<Failure>, Vec<Seed>) {
    let mut nodes_at = vec![Vec::new(); plan.points.len()];
    graph.iter().for_each(|(node, visit, _)| nodes_at[visit.point].push(node));
    let (mut failures, mut seeds, mut failed) = (Vec::new(), Vec::new(), FxHashSet::default());
    for (point, nodes) in
        plan.points.iter().zip(&mut nodes_at).filter(|(point, nodes)| !point.marks.is_empty() && !nodes.is_empty())
    {
        nodes.sort_by_key(|&node| graph.visit(node));
        for (position, mark) in point.marks.iter().enumerate() {
            let here = Here { plan, graph, nodes, mark };
            let failure = match &mark.kind {
                // A line in a loop is reported once.
                _ if failed.contains(&mark.place.id)
                    && !matches!(mark.kind, MarkKind::Require(_) | MarkKind::Forbid(_)) =>
                {
                    None
                }
                MarkKind::Expect(_) | MarkKind::Cannot(_, _) => here.falsehood(position, told),
                MarkKind::Seed(name) => {
                    let (visit, ambiguity) = (graph.visit(nodes[0]), here.ambiguity(name));
                    seeds.extend(ambiguity.is_none().then(|| Seed {
                        name: name.clone(),
                        steps: visit.steps,
                        state: visit.state.clone(),
                    }));
                    ambiguity
                }
                MarkKind::RequireStates { count, is_exact } => here.miscount(*count, *is_exact),
                MarkKind::Forbid(watch) => here.fired(*watch),
                MarkKind::Require(watch) => here.unmet(*watch),
                MarkKind::Scene(_) => None,
            };
            failed.extend(failure.is_some().then_some(mark.place.id));
            failures.extend(failure);
        }
    }
    (failures, seeds)
}

/// Whether a watch is true of one of these nodes, or of a step to one that changes the spec's variables.
pub fn is_met(plan: &Plan, graph: &RunGraph, watch: usize, nodes: &[usize]) -> bool {
    let differ = |from: &State, to: &State| plan.variant.changes(from, to);
    nodes.iter().any(|&node| {
        let (state, node) = (&graph.visit(node).state, graph.node(node));
        node.facts.reached.contains(&watch)
            || node.from.iter().any(|edge| edge.fired.contains(&watch) && differ(&graph.visit(edge.node).state, state))
    })
}

/// As in "3 states, fewer than 5". Nothing if the number is as required.
pub fn miscount(found: u64, count: usize, is_exact: bool) -> Option<String> {
    let is_right = if is_exact { found == count as u64 } else { found >= count as u64 };
    (!is_right).then(|| format!("{}, {} {count}", counted(found, "state"), if is_exact { "not" } else { "fewer than" }))
}

/// A mark, with the nodes that get to it.
struct Here<'a> {
    plan: &'a Plan,
    graph: &'a RunGraph,
    nodes: &'a [usize],
    mark: &'a Mark,
}

impl Here<'_> {
    fn failure(&self, message: String, help: impl Into<String>) -> Failure {
        self.mark.place.blame(Error::input(message), "").help(help).into()
    }

    fn falsehood(&self, position: usize, told: &Story) -> Option<Failure> {
        let node = *self.nodes.iter().find(|&&node| self.graph.node(node).facts.failed.contains(&position))?;
        let (name, steps) = (self.plan.name(), self.graph.visit(node).steps);
        let when = if steps == 0 { "at the start".to_owned() } else { format!("after step {steps}") };
        let message = match &self.mark.kind {
            MarkKind::Cannot(step, _) => format!("`{name}` can take {} {when}, against this `cannot`", step.text),
            _ => format!("this `expect` is false in `{name}` {when}"),
        };
        let help = if self.nodes.len() > 1 {
            "it must be true on every run that gets here; `where` and `giving` narrow the runs"
        } else {
            "fix it or the steps above; `only VARIANT` before it limits it to some variants"
        };
        let story = Story::to(self.plan, self.graph, node);
        let is_told = story.moments.iter().map(|moment| &moment.state).eq(told
            .moments
            .iter()
            .take(steps + 1)
            .map(|moment| &moment.state));
        Some(Failure {
            mark: Some((node, position)),
            story: (!is_told).then_some(story),
            ..self.failure(message, help)
        })
    }

    fn ambiguity(&self, name: &str) -> Option<Failure> {
        let mut states = self.nodes.iter().map(|&node| &self.graph.visit(node).state);
        let first = states.next()?;
        let other = states.find(|state| *state != first)?;
        let mut pairs = self.plan.variant.variables().into_iter().zip(first.values().iter().zip(other.values()));
        let path = pairs
            .find_map(|(name, (first, other))| Some(format!("{name}{}", diff(first, other).first()?.path_text())))?;
        let message = format!(
            "the seed `{name}` is not one state in `{}`: the runs that get here differ in {path}",
            self.plan.name()
        );
        Some(self.failure(message, "narrow them with `init`, `where` or `giving`"))
    }

    fn miscount(&self, count: usize, is_exact: bool) -> Option<Failure> {
        let states: FxHashSet<&State> =
            self.graph.ancestors(self.nodes).into_iter().map(|node| &self.graph.visit(node).state).collect();
        let message =
            format!("the steps of `{}` meet {}", self.plan.name(), miscount(states.len() as u64, count, is_exact)?);
        Some(self.failure(message, "to count the states of a search, put this after its `explore`"))
    }

    fn fired(&self, number: usize) -> Option<Failure> {
        let message = format!("{} fires in `{}`", self.plan.watches[number].text, self.plan.name());
        is_met(self.plan, self.graph, number, &self.graph.ancestors(self.nodes))
            .then(|| self.failure(message, "a step above is one of this action"))
    }

    fn unmet(&self, number: usize) -> Option<Failure> {
        let (watch, name) = (&self.plan.watches[number], self.plan.name());
        let (message, help) = if watch.is_action {
            (format!("{} never fires in `{name}`", watch.text), "no step above is one of it that changes the state")
        } else {
            (format!("`{name}` never reaches {}", watch.text), "it is false in every state up to here")
        };
        (!is_met(self.plan, self.graph, number, &self.graph.ancestors(self.nodes))).then(|| self.failure(message, help))
    }
}
