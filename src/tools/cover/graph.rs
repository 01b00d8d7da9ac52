//! The states nearest to the start, with what each step and each refusal in them would show of an action.

use base::{Result, Span, counted};
use eval::At;
use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;
use value::State;

use crate::witness::engine::{ActionCall, VariantEngine};
use crate::witness::stepper::cause;

const STATES_BETWEEN_REPORTS: usize = 256;

#[derive(PartialEq, Eq, Hash)]
pub enum Outcome {
    /// The action is taken, and changes just these variables, which tells most of its branches apart.
    Taken(String, Vec<usize>),
    /// A case inside another action is taken.
    Case(String),
    /// The action is refused, and the condition at this place is the first that is false.
    Refused(String, String),
}

#[derive(Default)]
pub struct Graph {
    /// Breadth first, so the initial states come first.
    pub nodes: IndexMap<State, Node, FxBuildHasher>,
    pub starts: usize,
    pub outcomes: IndexSet<Outcome>,
    /// How many of the nodes were looked at.
    pub expanded: usize,
}

#[derive(Default)]
pub struct Node {
    depth: usize,
    pub edges: Vec<Edge>,
    /// Each with a position among the outcomes.
    pub refusals: Vec<(usize, ActionCall)>,
}

pub struct Edge {
    pub call: ActionCall,
    pub to: usize,
    pub outcomes: Vec<usize>,
    /// Whether it violates a check, which ends a script's run.
    pub is_last: bool,
}

/// The actions of a variant, by their place in `next`.
pub struct ActionNames {
    /// Those by which steps go, without the ones that only group others.
    pub steps: IndexSet<String>,
    pub inner: IndexSet<String>,
}

impl ActionNames {
    pub fn of(engine: &VariantEngine) -> Self {
        let cases = engine.variant.action_cases();
        let is_group = |at: usize| cases.iter().any(|case| case.names_steps && case.parent == Some(at));
        let named = |is_step: bool| {
            let wanted = cases.iter().enumerate().filter(|(at, case)| case.names_steps == is_step && !is_group(*at));
            wanted.map(|(_, case)| case.name.clone()).collect()
        };
        Self { steps: named(true), inner: named(false) }
    }
}

impl Graph {
    pub fn explore(
        engine: &mut VariantEngine,
        names: &ActionNames,
        most: usize,
        progress: &dyn Fn(&str),
    ) -> Result<Self> {
        let mut graph = Self::default();
        for state in engine.initial_states(engine.variant.limits.max_runs)? {
            let on_entry = engine.broken_by_start(&state)?;
            if engine.broken_in(&state, 0, &on_entry)?.is_empty() {
                graph.nodes.insert(state, Node::default());
            }
        }
        graph.starts = graph.nodes.len();
        while let Some((state, node)) = graph.nodes.get_index(graph.expanded).filter(|_| graph.expanded < most) {
            let (state, depth) = (state.clone(), node.depth);
            if engine.broken_in(&state, depth, &[])?.is_empty() && is_within_constraints(engine, &state)? {
                let refusals = graph.refusals(engine, names, &state)?;
                graph.nodes[graph.expanded] = Node { depth, refusals, edges: Vec::new() };
                let (position, edges) = (graph.expanded, graph.edges(engine, names, &state, depth)?);
                graph.nodes[position].edges = edges;
            }
            graph.expanded += 1;
            if graph.expanded.is_multiple_of(STATES_BETWEEN_REPORTS) {
                progress(&format!(
                    "{} in {}",
                    counted(graph.outcomes.len(), "outcome"),
                    counted(graph.expanded, "state")
                ));
            }
        }
        Ok(graph)
    }

    fn edges(
        &mut self,
        engine: &mut VariantEngine,
        names: &ActionNames,
        state: &State,
        depth: usize,
    ) -> Result<Vec<Edge>> {
        let (mut edges, mut cases, variant) = (Vec::new(), Vec::new(), engine.variant.clone());
        for name in &names.inner {
            cases.extend(engine.moves_of(name, state)?);
        }
        for each in engine.moves(state)? {
            for to in each.successors {
                engine.set_steps(depth);
                if !variant.bounds.action_constraints.iter().try_fold(true, |all, term| {
                    Ok::<_, base::Error>(all && engine.truth(term, At::step(state, &to))?)
                })? {
                    continue;
                }
                let changed = (0..state.values().len()).filter(|&at| state.values()[at] != to.values()[at]).collect();
                let inner = cases.iter().filter(|case| case.successors.binary_search(&to).is_ok());
                let outcomes = inner
                    .map(|case| Outcome::Case(case.call.action.clone()))
                    .chain([Outcome::Taken(each.call.action.clone(), changed)]);
                let outcomes = outcomes.map(|outcome| self.outcomes.insert_full(outcome).0).collect();
                let on_entry = engine.broken_by_step(state, &to, depth)?;
                let is_last = !engine.broken_in(&to, depth + 1, &on_entry)?.is_empty();
                let entry = self.nodes.entry(to);
                edges.push(Edge { call: each.call.clone(), to: entry.index(), outcomes, is_last });
                entry.or_insert_with(|| Node { depth: depth + 1, ..Node::default() });
            }
        }
        Ok(edges)
    }

    fn refusals(
        &mut self,
        engine: &mut VariantEngine,
        names: &ActionNames,
        state: &State,
    ) -> Result<Vec<(usize, ActionCall)>> {
        let mut refusals: Vec<(usize, ActionCall)> = Vec::new();
        for name in &names.steps {
            let Some(action) = engine.action(name) else { continue };
            for arguments in engine.action_arguments(&action, state)?.unwrap_or_default() {
                let Some(reason) = engine.evaluator.why_disabled(&action.step, At::state(state).with(&arguments))
                else {
                    continue;
                };
                let (outcome, _) =
                    self.outcomes.insert_full(Outcome::Refused(name.clone(), place(&cause(&reason).span)));
                if refusals.iter().all(|(known, _)| *known != outcome) {
                    refusals.push((outcome, ActionCall { action: name.clone(), arguments }));
                }
            }
        }
        Ok(refusals)
    }
}

fn is_within_constraints(engine: &mut VariantEngine, state: &State) -> Result<bool> {
    let variant = engine.variant.clone();
    variant.bounds.constraints.iter().try_fold(true, |all, term| Ok(all && engine.truth(term, At::state(state))?))
}

fn place(span: &Span) -> String {
    format!("{span}:{}", span.column())
}
