//! A few runs that between them show every outcome of every action of a model, to test an implementation with.

mod graph;

use std::collections::VecDeque;

use base::{Error, Result, counted};
use graph::{ActionNames, Edge, Graph, Outcome};
use value::State;

use crate::tools::trace::RunItem;
use crate::witness::engine::VariantEngine;

pub struct Coverage {
    pub runs: Vec<(State, Vec<RunItem>)>,
    pub never_taken: Vec<String>,
    /// Whether every reachable state was looked at.
    pub is_complete: bool,
    states: usize,
    steps: usize,
    refusals: usize,
}

/// Extends each run to the nearest outcome that no run has yet, until none can be reached from its end.
struct Planner<'a> {
    graph: &'a Graph,
    is_covered: Vec<bool>,
}

impl Coverage {
    /// Looks at the steps of at most so many states, breadth first.
    pub fn of(engine: &mut VariantEngine, most_states: usize, progress: &dyn Fn(&str)) -> Result<Self> {
        let names = ActionNames::of(engine);
        let graph = Graph::explore(engine, &names, most_states, progress)?;
        let mut planner = Planner { graph: &graph, is_covered: vec![false; graph.outcomes.len()] };
        let mut runs = Vec::new();
        while let Some(run) = planner.next_run() {
            engine.evaluator.poll()?;
            runs.push(run);
        }
        if runs.is_empty() {
            let error = Error::input("the model has no step to cover");
            return Err(error.help("it needs an initial state that violates nothing, and a named action in `next`"));
        }
        let is_taken = |name: &String| {
            graph
                .outcomes
                .iter()
                .any(|outcome| matches!(outcome, Outcome::Taken(own, _) | Outcome::Case(own) if own == name))
        };
        let refusals = graph.outcomes.iter().filter(|outcome| matches!(outcome, Outcome::Refused(..))).count();
        Ok(Self {
            never_taken: names.steps.union(&names.inner).filter(|name| !is_taken(name)).cloned().collect(),
            is_complete: graph.expanded == graph.nodes.len(),
            states: graph.expanded,
            steps: runs.iter().flat_map(|(_, items)| items).filter(|item| matches!(item, RunItem::Step(..))).count(),
            refusals,
            runs,
        })
    }

    pub fn summary(&self) -> String {
        let (extent, states) = (if self.is_complete { "all" } else { "the first" }, counted(self.states, "state"));
        let (steps, refusals) = (counted(self.steps, "step"), counted(self.refusals, "refusal"));
        let missing = if self.never_taken.is_empty() {
            "every action is taken".into()
        } else {
            format!("never taken: {}", self.never_taken.join(", "))
        };
        format!("{steps} and {refusals}, chosen from {extent} {states}; {missing}")
    }
}

impl<'a> Planner<'a> {
    fn next_run(&mut self) -> Option<(State, Vec<RunItem>)> {
        let state = |node: usize| self.graph.nodes.get_index(node).map(|(state, _)| state.clone());
        let (start, mut path) = self.nearest(0..self.graph.starts)?;
        let (mut items, mut node) = (Vec::new(), start);
        loop {
            self.add_refusals(node, &mut items);
            for edge in path {
                edge.outcomes.iter().for_each(|&outcome| self.is_covered[outcome] = true);
                items.push(RunItem::Step(edge.call.clone(), state(edge.to)?));
                node = edge.to;
                if edge.is_last {
                    return Some((state(start)?, items));
                }
                self.add_refusals(node, &mut items);
            }
            let Some((_, onward)) = self.nearest(node..node + 1) else { return Some((state(start)?, items)) };
            path = onward;
        }
    }

    fn add_refusals(&mut self, node: usize, items: &mut Vec<RunItem>) {
        for (outcome, call) in &self.graph.nodes[node].refusals {
            if !std::mem::replace(&mut self.is_covered[*outcome], true) {
                items.push(RunItem::Refused(call.clone()));
            }
        }
    }

    /// The shortest path from one of these nodes to something new, and its first node. A path that ends the run is
    /// the last resort.
    fn nearest(&self, from: std::ops::Range<usize>) -> Option<(usize, Vec<&'a Edge>)> {
        let nodes = &self.graph.nodes;
        let mut reached_by: Vec<Option<(usize, &Edge)>> = vec![None; nodes.len()];
        let (mut queue, mut found) = (VecDeque::from_iter(from.clone()), None);
        while let Some(node) = queue.pop_front() {
            let new_edges =
                nodes[node].edges.iter().filter(|edge| edge.outcomes.iter().any(|&outcome| !self.is_covered[outcome]));
            let new_edge = new_edges.min_by_key(|edge| edge.is_last);
            let has_new_refusal = nodes[node].refusals.iter().any(|(outcome, _)| !self.is_covered[*outcome]);
            if has_new_refusal || new_edge.is_some_and(|edge| !edge.is_last) {
                found = Some((node, new_edge.filter(|edge| !edge.is_last)));
                break;
            }
            found = found.or(new_edge.map(|edge| (node, Some(edge))));
            for edge in nodes[node].edges.iter().filter(|edge| !edge.is_last && !from.contains(&edge.to)) {
                if reached_by[edge.to].is_none() {
                    reached_by[edge.to] = Some((node, edge));
                    queue.push_back(edge.to);
                }
            }
        }
        let (mut node, last) = found?;
        let mut path = Vec::from_iter(last);
        while let Some((before, edge)) = reached_by[node] {
            path.push(edge);
            node = before;
        }
        path.reverse();
        Some((node, path))
    }
}
