//! What a passing witness shows beyond its declared outcomes. A shorter one must show all of it too.

use base::{Result, Span};
use eval::{At, Vacuity};
use rustc_hash::FxHashSet;
use value::State;

use crate::witness::engine::VariantEngine;
use crate::witness::plan::{MarkKind, Outcome, Part, Route, Step};
use crate::witness::script::StatementId;
use crate::witness::verdict::Run;

/// Of one run.
#[derive(Default)]
pub struct Guarantees {
    /// The assertions that it gets to.
    reached: FxHashSet<StatementId>,
    /// Each step that it cannot take, with what refuses it.
    refusals: Vec<(String, Part, Option<Span>)>,
    /// The condition that rules its loop out.
    unmet_fairness: Option<Span>,
    /// The parts of invariants that were never put to the test.
    untested: FxHashSet<Span>,
    /// Where the steps show nothing but that they lead somewhere, the states that they lead to.
    ends: Option<FxHashSet<State>>,
}

/// Whether the route's only purpose is to reach its final states. `runs` are the route's.
pub fn is_about_its_end(route: &Route, runs: &[Run]) -> bool {
    route.items.iter().any(crate::tools::author::dry_run::is_search)
        || runs.iter().all(|run| run.ending.outcome == Outcome::Holds)
}

impl Guarantees {
    pub fn of(run: &Run, engine: &mut VariantEngine, keeps_ends: bool) -> Result<Self> {
        let (plan, mut guarantees) = (&run.plan, Self::default());
        let mut states_at = vec![Vec::new(); plan.points.len()];
        run.graph.iter().for_each(|(_, visit, _)| states_at[visit.point].push(&visit.state));
        for (point, states) in plan.points.iter().zip(&states_at).filter(|(_, states)| !states.is_empty()) {
            for mark in point.marks.iter().filter(|mark| !matches!(mark.kind, MarkKind::Scene(_))) {
                guarantees.reached.insert(mark.place.id);
                if let MarkKind::Cannot(step, _) = &mark.kind {
                    guarantees.add_refusal(engine, step, states)?;
                }
            }
        }
        if let Some(step) = run.blocked_step() {
            let states: Vec<&State> = run.ending.nodes.iter().map(|&node| &run.graph.visit(node).state).collect();
            guarantees.add_refusal(engine, step, &states)?;
        }
        if let (Outcome::Unfair, Some(loop_start)) = (run.ending.outcome, run.story.loop_start) {
            let unfairness = engine.lasso_reasons(&run.story.states(), loop_start)?.unfairness;
            guarantees.unmet_fairness = unfairness.map(|reason| crate::witness::stepper::cause(&reason).span.written());
        }
        let kept =
            plan.variant.checks.iter().enumerate().filter(|(position, _)| !run.ending.violated.contains(position));
        for (position, check) in kept {
            let Some(invariant) = &check.always else { continue };
            let vacuity = Vacuity::new(&engine.model, &invariant.expr)?;
            for (_, visit, _) in run.graph.iter().filter(|(.., node)| !node.facts.broken.contains(&position)) {
                vacuity.observe(&mut engine.evaluator, At::state(&visit.state));
            }
            guarantees.untested.extend(vacuity.unmet().into_iter().map(|unmet| unmet.span));
        }
        guarantees.ends = keeps_ends.then(|| states_at[plan.last()].iter().copied().cloned().collect());
        Ok(guarantees)
    }

    pub fn covers(&self, other: &Self) -> bool {
        self.reached.is_superset(&other.reached)
            && self.refusals == other.refusals
            && self.unmet_fairness == other.unmet_fairness
            && self.untested.is_subset(&other.untested)
            && self.ends == other.ends
    }

    pub fn ends(&self) -> Option<&FxHashSet<State>> {
        self.ends.as_ref()
    }

    fn add_refusal(&mut self, engine: &mut VariantEngine, step: &Step, states: &[&State]) -> Result<()> {
        let (_, part, reason) = engine.refusal(step, states)?;
        let cause = reason.map(|reason| crate::witness::stepper::cause(&reason).span.written());
        self.refusals.push((step.text.clone(), part, cause));
        Ok(())
    }
}
