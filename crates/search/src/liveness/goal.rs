//! What a search for loops looks for, and the lassos that it finds.

use base::{Cancellation, Error, Result};
use parking_lot::Mutex;
use value::State;

use super::components::satisfying_path;
use super::formula::Formula;
use super::graph::{Edge, Graph, Path};
use super::letter::Letter;
use super::states::{Expansion, StateGraph};
use crate::workers::Worker;

/// How often a loop that closes only under the view is taken on the states themselves.
const ROUNDS_UNDER_A_VIEW: usize = 8;
/// Shortening takes cubic time.
const LONGEST_PATH_TO_SHORTEN: usize = 300;

pub struct Goal {
    /// For each property: fairness, and its negation.
    violations: Vec<Formula>,
    property_atoms: Vec<Vec<usize>>,
    found: Mutex<Vec<Lasso>>,
}

/// A fair behaviour that violates a property. Each step is one of the system's, from a start.
#[derive(Clone, Debug)]
pub struct Lasso {
    pub property: usize,
    /// The last is that at `loop_start` again, or has its view.
    pub states: Vec<State>,
    /// The position of the last state, if the behaviour stutters there.
    pub loop_start: usize,
    /// One for each step, or for the stuttering.
    pub letters: Vec<Letter>,
    /// An atom without a value on which the violation depends, so that this is an error and no violation.
    pub undefined: Option<usize>,
}

impl Goal {
    pub fn new(fairness: &Formula, properties: &[Formula]) -> Self {
        let violation = |property: &Formula| Formula::all([fairness.clone(), property.negated()]);
        let property_atoms = properties.iter().map(Formula::atoms).collect();
        Self { violations: properties.iter().map(violation).collect(), property_atoms, found: Mutex::default() }
    }

    /// Those found since this was last called, the shortest first. At most one for each property.
    pub fn take_lassos(&self) -> Vec<Lasso> {
        let mut lassos = std::mem::take(&mut *self.found.lock());
        lassos.sort_by_key(|lasso| (lasso.states.len(), lasso.property));
        lassos
    }

    pub(super) fn property_atoms(&self, property: usize) -> &[usize] {
        &self.property_atoms[property]
    }

    /// The properties that have no lasso yet.
    pub(super) fn open(&self) -> Vec<usize> {
        let found = self.found.lock();
        (0..self.violations.len()).filter(|&property| found.iter().all(|lasso| lasso.property != property)).collect()
    }

    pub(super) fn is_any_violated(&self) -> bool {
        !self.found.lock().is_empty()
    }

    pub(super) fn note(&self, lasso: Lasso) {
        let mut found = self.found.lock();
        if found.iter().all(|known| known.property != lasso.property) {
            found.push(lasso);
        }
    }

    /// `start` gives the state of a node among the graph's starts.
    pub(super) fn lasso(
        &self,
        property: usize,
        states: &StateGraph,
        start: &dyn Fn(u32) -> State,
        (worker, cancellation): (&mut Worker, &Cancellation),
    ) -> Result<Option<Lasso>> {
        let (violation, graph) = (&self.violations[property], &states.graph);
        let Some(path) = satisfying_path(graph, violation, cancellation)? else { return Ok(None) };
        let path = shortened(without_stuttering(&path, graph), violation, graph);
        if !path.allows(violation, graph) {
            let error = Error::unsupported("whether the property is violated depends on steps that change nothing");
            return Err(error.help("an action must stand as `[][A]_vars` or `<><<A>>_vars`"));
        }
        // A finding is worth its trace even when the budget is used up. `Worker::attempt` still heeds the budget.
        worker.system.set_cancellation(cancellation.clone());
        let mut lasso = replay(property, &path, states, start(path.start), worker)?;
        if path.allows(&violation.negated(), graph) {
            let atoms = violation.atoms();
            lasso.undefined = lasso.letters.iter().flat_map(Letter::undefined).find(|atom| atoms.contains(atom));
        }
        Ok(Some(lasso))
    }
}

fn stutters(graph: &Graph, path: &Path, position: usize) -> bool {
    graph.edges(path.node(position))[0] == path.edges[position]
}

/// A loop of nothing else keeps one such step.
fn without_stuttering(path: &Path, graph: &Graph) -> Path {
    let kept = |range: std::ops::Range<usize>| -> Vec<Edge> {
        range.filter(|&position| !stutters(graph, path, position)).map(|position| path.edges[position]).collect()
    };
    let (prefix, mut cycle) = (kept(0..path.loop_start), kept(path.loop_start..path.edges.len()));
    if cycle.is_empty() {
        cycle.push(path.edges[path.loop_start]);
    }
    Path { start: path.start, loop_start: prefix.len(), edges: [prefix, cycle].concat() }
}

/// Where the path meets a node twice, it tries to loop there, or to leave out what lies between.
fn shortened(mut path: Path, formula: &Formula, graph: &Graph) -> Path {
    while path.edges.len() <= LONGEST_PATH_TO_SHORTEN {
        let (length, Path { start, edges, loop_start }) = (path.edges.len(), &path);
        let pairs = (1..=length).flat_map(|to| (0..to).map(move |from| (from, to)));
        let candidates = pairs.filter(|&(from, to)| path.node(from) == path.node(to)).flat_map(|(from, to)| {
            let looped = (to < length).then(|| (edges[..to].to_vec(), from));
            let cut_start = if to <= *loop_start { Some(loop_start - (to - from)) } else { None };
            let cut_start =
                cut_start.or((from >= *loop_start && to - from < length - loop_start).then_some(*loop_start));
            looped.into_iter().chain(cut_start.map(|start| ([&edges[..from], &edges[to..]].concat(), start)))
        });
        let mut candidates = candidates.map(|(edges, loop_start)| Path { start: *start, edges, loop_start });
        let Some(shorter) = candidates.find(|candidate| candidate.allows(formula, graph)) else { break };
        drop(candidates);
        path = shorter;
    }
    path
}

/// Takes the steps on the system. Under a view, the loop is repeated until the states themselves do, or for some rounds.
fn replay(property: usize, path: &Path, states: &StateGraph, start: State, worker: &mut Worker) -> Result<Lasso> {
    let (graph, has_view) = (&states.graph, worker.system.has_view());
    let mut lasso =
        Lasso { property, states: vec![start], loop_start: path.loop_start, letters: Vec::new(), undefined: None };
    let mut take = |lasso: &mut Lasso, position: usize| -> Result<()> {
        let (edge, depth) = (path.edges[position], lasso.states.len() - 1);
        let (state, letter) = (&lasso.states[depth], graph.letter(edge));
        if stutters(graph, path, position) {
            let mut expansion = Expansion::default();
            expansion.fill(worker, state, depth)?;
            if expansion.labels.of_stuttering() != *letter {
                return Err(not_repeatable(has_view));
            }
        } else {
            let next = states.follow(worker, (state, depth), edge.to, Some(letter))?;
            lasso.states.push(next.ok_or_else(|| not_repeatable(has_view))?);
        }
        lasso.letters.push(letter.clone());
        Ok(())
    };
    (0..path.loop_start).try_for_each(|position| take(&mut lasso, position))?;
    let round = path.edges.len() - path.loop_start;
    for _ in 0..ROUNDS_UNDER_A_VIEW {
        (path.loop_start..path.edges.len()).try_for_each(|position| take(&mut lasso, position))?;
        let (last, mut starts) = (lasso.states.last(), (path.loop_start..lasso.letters.len()).step_by(round));
        if let Some(loop_start) = starts.find(|&start| lasso.states.get(start) == last) {
            return Ok(Lasso { loop_start, ..lasso });
        }
    }
    lasso.states.truncate(path.edges.len() + 1);
    lasso.letters.truncate(path.edges.len());
    Ok(lasso)
}

fn not_repeatable(has_view: bool) -> Error {
    let error = Error::no_verdict("the search found a loop that violates a property, but the spec cannot repeat it");
    error.help(match has_view {
        true => "the VIEW merges states that differ in their steps, fairness or properties; search without it",
        false => "actions and properties must depend on the state alone, and not on TLCGet or the time",
    })
}
