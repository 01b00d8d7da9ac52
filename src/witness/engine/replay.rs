//! Following every run of a plan on the embedded engine.

use base::{Error, Result};
use eval::At;

use super::VariantEngine;
use crate::witness::plan::{MarkKind, Plan, Transition};
use crate::witness::record::{Edge, Facts, RunGraph, RunPosition};

impl VariantEngine {
    /// The scripted steps alone: a search at the end is left to the caller.
    pub fn replay(&mut self, plan: &Plan) -> Result<RunGraph> {
        let mut graph = RunGraph::default();
        self.start(plan, &mut graph).map_err(|error| blame_start(plan, error))?;
        let mut node = 0;
        while node < graph.len() {
            self.evaluator.poll()?;
            let visit = graph.visit(node).clone();
            let facts = self.facts(plan, &visit).map_err(|error| blame_arrival(plan, &graph, node, error))?;
            let is_broken = !facts.broken.is_empty();
            graph.describe(node, facts);
            self.leave(plan, &visit, node, is_broken, &mut graph)
                .map_err(|error| plan.blame_exit(visit.point, visit.steps, error))?;
            node += 1;
        }
        graph.loop_record = self.loop_record(plan, &graph)?;
        Ok(graph)
    }

    fn start(&mut self, plan: &Plan, graph: &mut RunGraph) -> Result<()> {
        let limits = plan.replay_limits();
        let states = self.initial_states(limits.max_runs)?;
        graph.reserve(states.len());
        for state in states {
            let broken_on_entry = self.broken_by_start(&state)?;
            let visit = RunPosition { broken_on_entry, ..RunPosition::start(state, plan.loop_depth) };
            graph.meet(visit, None, &limits)?;
        }
        Ok(())
    }

    fn facts(&mut self, plan: &Plan, visit: &RunPosition) -> Result<Facts> {
        let (variant, at) = (&plan.variant, At::state(&visit.state));
        let broken = self.broken_in(&visit.state, visit.steps, &visit.broken_on_entry)?;
        let mut facts = Facts { broken, ..Facts::default() };
        facts.deadlocked =
            plan.checks_deadlock && facts.broken.is_empty() && !self.is_enabled(&variant.next, &visit.state)?;
        for (position, mark) in plan.points[visit.point].marks.iter().enumerate() {
            let is_met = match &mark.kind {
                MarkKind::Expect(term) => self.truth(term, at),
                MarkKind::Cannot(step, _) => self.is_enabled(step.evaluated(), &visit.state).map(|enabled| !enabled),
                _ => continue,
            };
            if !is_met.map_err(|error| mark.place.blame(error, "while checking this"))? {
                facts.failed.push(position);
            }
        }
        facts.reached = self.watched(plan, visit.point, at)?;
        Ok(facts)
    }

    fn leave(
        &mut self,
        plan: &Plan,
        visit: &RunPosition,
        node: usize,
        is_broken: bool,
        graph: &mut RunGraph,
    ) -> Result<()> {
        let limits = &plan.variant.limits;
        let mut onward = visit.clone();
        match &plan.points[visit.point].transition {
            Transition::Step { step, to, .. } if !is_broken => {
                for state in self.step_successors(step, &visit.state, visit.steps)? {
                    let at = At::step(&visit.state, &state);
                    let broken_on_entry = self.broken_by_step(&visit.state, &state, visit.steps)?;
                    let edge = Edge { node, fired: self.watched(plan, visit.point, at)? };
                    let rounds = visit.rounds.clone();
                    graph.meet(
                        RunPosition { steps: visit.steps + 1, point: *to, rounds, state, broken_on_entry },
                        Some(edge),
                        limits,
                    )?;
                }
                return Ok(());
            }
            Transition::Loop { condition, max, after, depth } => {
                if !self.truth(condition, At::state(&visit.state))? {
                    (onward.point, onward.rounds[*depth]) = (*after, 0);
                } else if visit.rounds[*depth] < *max {
                    (onward.point, onward.rounds[*depth]) = (visit.point + 1, visit.rounds[*depth] + 1);
                } else {
                    return Ok(());
                }
            }
            Transition::Jump { to } => onward.point = *to,
            Transition::Step { .. } | Transition::Explore { .. } | Transition::End => return Ok(()),
        }
        graph.meet(onward, Some(Edge { node, fired: Vec::new() }), limits).map(drop)
    }

    fn watched(&mut self, plan: &Plan, point: usize, at: At) -> Result<Vec<usize>> {
        let mut met = Vec::new();
        for (number, watch) in plan.watches_at(point, at.next.is_some()) {
            if self.truth(&watch.term, at)? {
                met.push(number);
            }
        }
        Ok(met)
    }
}

fn blame_start(plan: &Plan, error: Error) -> Error {
    error.label(&plan.variant.init.span(), format!("in the initial states of `{}`", plan.variant.name))
}

fn blame_arrival(plan: &Plan, graph: &RunGraph, node: usize, error: Error) -> Error {
    let from = graph.node(node).from.first().map(|edge| graph.visit(edge.node));
    match from.and_then(|from| plan.points[from.point].place.as_ref()) {
        Some(place) => {
            error.label(&place.span, format!("after step {} of `{}`", graph.visit(node).steps, plan.variant.name))
        }
        None => blame_start(plan, error),
    }
}
