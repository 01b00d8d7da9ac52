//! The behaviours that take a script's steps, and then those of its `forever` again and again.

use std::collections::hash_map::Entry;

use ::search::liveness::{Formula, Graph, Letter, satisfying_path};
use base::{Error, Result};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashMap;
use value::Value;

use super::formulas::{TemporalFormulas, normal_form};
use crate::witness::engine::VariantEngine;
use crate::witness::plan::Plan;
use crate::witness::record::{LoopRecord, RunGraph, RunLasso};

/// A node of the run graph. Inside the loop it has a copy for each state that the loop may have started in.
type NodeCopy = (usize, Option<usize>);

/// The runs that close the loop, with an edge from each end of the loop back to its start.
#[derive(Default)]
struct Behaviours {
    copies: IndexSet<NodeCopy>,
    edges: Vec<Vec<u32>>,
}

impl VariantEngine {
    /// Nothing unless the plan has a loop, and the outcome depends on it.
    pub(in crate::witness::engine) fn loop_record(
        &mut self,
        plan: &Plan,
        runs: &RunGraph,
    ) -> Result<Option<LoopRecord>> {
        let Some(forever) = plan.forever.as_ref().filter(|_| runs.finishes_cleanly(plan.last())) else {
            return Ok(None);
        };
        let record =
            self.behaviours(plan, forever.start, runs).and_then(|behaviours| self.judge(plan, runs, &behaviours));
        record.map(Some).map_err(|error| forever.place.blame(error, &format!("in the loop of `{}`", plan.variant.name)))
    }

    fn behaviours(&mut self, plan: &Plan, start: usize, runs: &RunGraph) -> Result<Behaviours> {
        let view = plan.view().map(|view| self.compile(view)).transpose()?;
        let mut by_state = IndexMap::<Value, (Vec<usize>, Vec<usize>)>::new();
        for (number, visit, node) in runs.iter() {
            let is_start = visit.point == start && node.from.iter().any(|edge| runs.visit(edge.node).point < start);
            if is_start || visit.point == plan.last() {
                let (starts, ends) = by_state.entry(self.viewed(view.as_ref(), &visit.state)?).or_default();
                starts.extend(is_start.then_some(number));
                ends.extend((visit.point == plan.last()).then_some(number));
            }
        }
        let mut behaviours = Behaviours::default();
        for (state, (starts, ends)) in by_state.values().enumerate().filter(|(_, (starts, _))| !starts.is_empty()) {
            let copy = |node: usize| (node, (runs.visit(node).point >= start).then_some(state));
            for node in runs.ancestors(ends) {
                self.evaluator.poll()?;
                for from in runs.node(node).from.iter().map(|edge| edge.node) {
                    let enters_loop = copy(from).1 != copy(node).1;
                    if !enters_loop || starts.contains(&node) {
                        behaviours.connect(copy(from), copy(node));
                    }
                }
            }
            ends.iter().for_each(|&end| starts.iter().for_each(|&start| behaviours.connect(copy(end), copy(start))));
            let most = plan.variant.limits.max_runs;
            if behaviours.copies.len() > most {
                return Err(Error::limit(format!("the script's runs have more than {most} states"), "--max-runs"));
            }
        }
        Ok(behaviours)
    }

    fn judge(&mut self, plan: &Plan, runs: &RunGraph, behaviours: &Behaviours) -> Result<LoopRecord> {
        let formulas = self.temporal_formulas(&plan.variant.liveness_checks(), None)?;
        let (graph, cancellation) = (self.labelled(plan, runs, behaviours, &formulas)?, self.model.cancellation());
        let lasso = |formula: &Formula| -> Result<Option<RunLasso>> {
            let Some(path) = satisfying_path(&graph, formula, &cancellation)? else { return Ok(None) };
            if path.allows(&formula.negated(), &graph) {
                let (letters, atoms) = (path.letters(&graph), formula.atoms());
                let undefined = letters.iter().flat_map(Letter::undefined).find(|atom| atoms.contains(atom));
                return Err(formulas.undefined(undefined.unwrap_or_default()));
            }
            let mut prefix: Vec<usize> =
                (0..path.edges.len()).map(|at| behaviours.copies[path.node(at) as usize].0).collect();
            let cycle = prefix.split_off(path.loop_start);
            Ok(Some(RunLasso::new(prefix, cycle, |node| runs.visit(node).point == plan.last())))
        };
        let Some(closed) = lasso(&Formula::constant(true))? else { return Ok(LoopRecord::Open) };
        let fairness = normal_form(&formulas.fairness);
        let Some(fair) = lasso(&fairness)? else { return Ok(LoopRecord::Unfair(closed)) };
        let mut violations = Vec::new();
        for (check, property) in &formulas.properties {
            let violation = Formula::all([fairness.clone(), normal_form(property).negated()]);
            violations.extend(lasso(&violation)?.map(|lasso| (*check, lasso)));
        }
        Ok(if violations.is_empty() { LoopRecord::Fair(fair) } else { LoopRecord::Violating(violations) })
    }

    fn labelled(
        &mut self,
        plan: &Plan,
        runs: &RunGraph,
        behaviours: &Behaviours,
        formulas: &TemporalFormulas,
    ) -> Result<Graph> {
        let (mut graph, mut letters) = (Graph::default(), FxHashMap::<(usize, usize), Letter>::default());
        for ((&(node, _), targets), number) in behaviours.copies.iter().zip(&behaviours.edges).zip(0..) {
            let (visit, mut edges) = (runs.visit(node), Vec::new());
            for &target in targets {
                let to = behaviours.copies[target as usize].0;
                if let Entry::Vacant(letter) = letters.entry((node, to)) {
                    // Going back to the start of the loop is no step of the spec.
                    let next = (visit.point != plan.last()).then(|| &runs.visit(to).state);
                    letter.insert(formulas.letter(&mut self.evaluator, visit.steps, &visit.state, next)?);
                }
                edges.push((target, letters[&(node, to)].clone()));
            }
            graph.connect(number, edges)?;
            graph.starts.extend(runs.node(node).from.is_empty().then_some(number));
        }
        Ok(graph)
    }
}

impl Behaviours {
    fn connect(&mut self, from: NodeCopy, to: NodeCopy) {
        let (from, to) = (self.copies.insert_full(from).0, self.copies.insert_full(to).0 as u32);
        self.edges.resize_with(self.copies.len(), Vec::new);
        if !self.edges[from].contains(&to) {
            self.edges[from].push(to);
        }
    }
}
