//! What a search for loops looks for, and the lassos that it finds.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use base::{Cancellation, Error, Result};
use parking_lot::Mutex;
use value::State;

use super::formula::Formula;
use super::graph::{Edge, Path};
use super::letter::Letter;
use super::states::{Expansion, Prefix, StateGraph};
use crate::workers::Worker;

/// How often a loop that closes only under the view is taken on the states themselves.
pub const ROUNDS_UNDER_A_VIEW: usize = 100;
/// Shortening takes cubic time.
const LONGEST_PATH_TO_SHORTEN: usize = 300;

pub struct Goal {
    pub prefix: Prefix,
    pub(super) fairness: Formula,
    /// For each property: fairness, and its negation.
    pub(super) violations: Vec<Formula>,
    property_atoms: Vec<Vec<usize>>,
    found: Mutex<Vec<Lasso>>,
    pub(super) lacks_fair_behaviour: AtomicBool,
}

/// A fair behaviour that violates a property. Each step is one of the system's, from a start.
#[derive(Clone, Debug)]
pub struct Lasso {
    pub property: usize,
    /// The last is that at `loop_start` again, or has its view.
    pub states: Vec<State>,
    /// The position of the last state, if the behaviour stutters there.
    pub loop_start: usize,
    /// The nodes of the prefix that lead to the first state, its exit last.
    pub prefix: Vec<u32>,
    /// An atom without a value on which the violation depends, so that this is an error and no violation.
    pub undefined: Option<usize>,
}

impl Goal {
    pub fn new(fairness: &Formula, properties: &[Formula]) -> Self {
        let violation = |property: &Formula| Formula::all([fairness.clone(), property.negated()]);
        let property_atoms = properties.iter().map(Formula::atoms).collect();
        let (violations, (prefix, found, lacks_fair_behaviour)) =
            (properties.iter().map(violation).collect(), Default::default());
        Self { prefix, fairness: fairness.clone(), violations, property_atoms, found, lacks_fair_behaviour }
    }

    /// Whether a complete search met no fair behaviour at all, so that the properties hold for nothing.
    pub fn lacks_fair_behaviour(&self) -> bool {
        self.lacks_fair_behaviour.load(Relaxed)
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

    /// From a path that satisfies the property's violation.
    pub(super) fn lasso(
        &self,
        (property, path): (usize, &Path),
        states: &StateGraph,
        (worker, cancellation): (&mut Worker, &Cancellation),
    ) -> Result<Lasso> {
        let (violation, graph) = (&self.violations[property], &states.graph);
        let path = shortened(without_stuttering(path, states), violation, states);
        if !path.allows(violation, graph) {
            let error = Error::unsupported("whether the property is violated depends on steps that change nothing");
            return Err(error.help("an action must stand as `[][A]_vars` or `<><<A>>_vars`"));
        }
        // A finding is worth its trace even when the budget is used up. `Worker::attempt` still heeds the budget.
        worker.system.set_cancellation(cancellation.clone());
        let mut lasso = replay(property, &path, states, worker)?;
        if path.allows(&violation.negated(), graph) {
            let atoms = violation.atoms();
            lasso.undefined = path.letters(graph).iter().flat_map(Letter::undefined).find(|atom| atoms.contains(atom));
        }
        Ok(lasso)
    }
}

fn stutters(states: &StateGraph, path: &Path, position: usize) -> bool {
    let node = path.node(position);
    node >= states.first && states.graph.edges(node)[0] == path.edges[position]
}

/// A loop of nothing else keeps one such step.
fn without_stuttering(path: &Path, states: &StateGraph) -> Path {
    let kept = |range: std::ops::Range<usize>| -> Vec<Edge> {
        range.filter(|&position| !stutters(states, path, position)).map(|position| path.edges[position]).collect()
    };
    let (prefix, mut cycle) = (kept(0..path.loop_start), kept(path.loop_start..path.edges.len()));
    if cycle.is_empty() {
        cycle.push(path.edges[path.loop_start]);
    }
    Path { start: path.start, loop_start: prefix.len(), edges: [prefix, cycle].concat() }
}

/// Where the path meets a node twice, it tries to loop there, or to leave out what lies between.
fn shortened(mut path: Path, formula: &Formula, states: &StateGraph) -> Path {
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
        let Some(shorter) = candidates.find(|candidate| candidate.allows(formula, &states.graph)) else { break };
        drop(candidates);
        path = shorter;
    }
    path
}

/// Takes the steps on the system. Under a view, the loop is repeated until the states themselves do, or for some rounds.
fn replay(property: usize, path: &Path, states: &StateGraph, worker: &mut Worker) -> Result<Lasso> {
    let has_view = worker.system.has_view();
    let mut take = |taken: &mut Vec<State>, position: usize| -> Result<()> {
        let (edge, depth) = (path.edges[position], taken.len() - 1);
        let (state, letter) = (&taken[depth], states.graph.letter(edge));
        if stutters(states, path, position) {
            let mut expansion = Expansion::default();
            expansion.fill(worker, state, depth)?;
            return (expansion.labels.of_stuttering() == *letter).then_some(()).ok_or_else(|| not_repeatable(has_view));
        }
        let next = states.follow(worker, (state, depth), edge.to, Some(letter))?;
        taken.push(next.ok_or_else(|| not_repeatable(has_view))?);
        Ok(())
    };
    let prefix: Vec<u32> = (0..).map(|position| path.node(position)).take_while(|&node| node < states.first).collect();
    let mut taken = vec![states.origins[prefix.last().unwrap_or(&path.start)].clone()];
    (prefix.len()..path.loop_start).try_for_each(|position| take(&mut taken, position))?;
    let mut round_starts = Vec::new();
    for _ in 0..ROUNDS_UNDER_A_VIEW {
        round_starts.push(taken.len() - 1);
        (path.loop_start..path.edges.len()).try_for_each(|position| take(&mut taken, position))?;
        if let Some(&loop_start) = round_starts.iter().find(|&&start| taken.get(start) == taken.last()) {
            return Ok(Lasso { property, states: taken, loop_start, prefix, undefined: None });
        }
    }
    taken.truncate(round_starts[1] + 1);
    Ok(Lasso { property, states: taken, loop_start: round_starts[0], prefix, undefined: None })
}

fn not_repeatable(has_view: bool) -> Error {
    let error = Error::no_verdict("the search found a loop that violates a property, but the spec cannot repeat it");
    error.help(match has_view {
        true => "the VIEW merges states that differ in their steps, fairness or properties; search without it",
        false => "actions and properties must depend on the state alone, and not on TLCGet or the time",
    })
}
