//! Breadth-first search as TLC makes it with one worker, for models that depend on that order.
//!
//! Such a model sets registers or reads the search's statistics. Its steps cannot be taken a second time, so every state
//! is kept. Temporal properties are then checked on the graph that was kept.

mod recorded;

use std::ops::ControlFlow;
use std::sync::Arc;

use ::search::{Check, Extent, Group, Orbits, Progress, Search, SearchResult, Strategy, WorkerPool};
use base::{Cancellation, Result};
use eval::temporal::Mark;
use eval::{At, Evaluator, Formula, OrderedEvaluator, Statistics};
use rustc_hash::{FxHashMap, FxHashSet};
use tla::{Expr, ExprKind};
use value::{State, Value};

use super::system::Possibility;
use super::{Observer, SearchFormulas, VariantEngine};
use crate::witness::plan::SearchRequest;

/// Where TLC keeps the counts of the cfg's `_POSSIBLE` predicates.
const POSSIBLE_REGISTER: &str = "s:_possible";
const STATES_BETWEEN_REPORTS: usize = 1 << 12;

struct Node {
    state: State,
    parent: Option<usize>,
    depth: usize,
    /// Only in a search with temporal formulas, once it is expanded.
    expansion: Option<Box<Expansion>>,
}

struct Expansion {
    /// Each once, with whether the constraints admit the step.
    successors: Vec<(State, bool)>,
    marks: Vec<(usize, Mark)>,
    statistics: Statistics,
}

struct OrderedSearch<'a> {
    formulas: &'a SearchFormulas,
    search: &'a Search,
    observer: &'a dyn Observer,
    /// The observer's own, so that what it evaluates sets no register of the search.
    onlooker: Evaluator,
    orbits: Option<Orbits>,
    /// In the order in which they were found, so those that wait come last.
    nodes: Vec<Node>,
    /// The node of each key.
    keys: FxHashMap<u64, usize>,
    /// The node of each state that was admitted at a depth, by its fingerprint. Only with temporal formulas.
    numbers: FxHashMap<(u64, usize), usize>,
    statistics: Statistics,
    /// How often each possibility was true.
    counts: Vec<i32>,
    found: Vec<(Check, Vec<State>)>,
    broken: Vec<Check>,
}

impl SearchRequest<'_> {
    pub(super) fn depends_on_order(&self) -> Result<bool> {
        let (variant, step) = (&self.plan.variant, self.step()?);
        let (of_states, of_steps) = self.bounds();
        let checks = variant.checks.iter().flat_map(|check| check.always.iter().chain(&check.step));
        let searched = checks
            .chain(of_states)
            .chain(of_steps)
            .chain(&variant.bounds.view)
            .chain([&step])
            .chain(variant.temporal_terms());
        let after = self.postconditions.iter().flat_map(|&check| &variant.checks[check].after_search);
        // Only a search in order generates a state as often as TLC does.
        let counts_generated = |expr: &Expr| matches!(&*expr.kind, ExprKind::Str(name) if &**name == "generated");
        Ok(variant.reaches(&Vec::from_iter(searched.map(|term| &term.expr)), eval::depends_on_order)
            || variant.reaches(&Vec::from_iter(after.map(|term| &term.expr)), counts_generated))
    }
}

impl VariantEngine {
    /// Leaves its evaluator, with the registers, as the first of the search evaluators. `strategy` looks for loops.
    pub(super) fn search_in_order(
        &mut self,
        formulas: &SearchFormulas,
        search: &Search,
        (strategy, pool): (&dyn Strategy, &WorkerPool),
        observer: &dyn Observer,
    ) -> Result<SearchResult> {
        let (host, limits) = (self.model.spec().host().clone(), *self.model.limits());
        let cancellation = Cancellation::new(host.clone(), &limits).with_budget(search.budget);
        let group = search.symmetry.as_ref().map(|set| Group::generated_by(set, &*host, &limits)).transpose()?;
        let mut evaluator = OrderedEvaluator::new(&self.model);
        evaluator.evaluator.set_cancellation(cancellation.clone());
        let (nodes, keys, numbers, statistics, found, broken) = Default::default();
        let (onlooker, orbits) = (Evaluator::new(&self.model), group.map(|group| Orbits::new(Arc::new(group))));
        let counts = vec![0; formulas.possibilities.len()];
        let mut ordered = OrderedSearch {
            formulas,
            search,
            observer,
            onlooker,
            orbits,
            nodes,
            keys,
            numbers,
            statistics,
            counts,
            found,
            broken,
        };
        let ending = ordered.visit_all(&mut evaluator);
        let progress = ordered.progress();
        observer.progress(progress);
        host.check_interrupt()?;
        let extent =
            ending.or_else(|error| if cancellation.is_out_of_time() { Ok(Extent::Budget) } else { Err(error) })?;
        evaluator.set_statistics(ordered.statistics);
        self.search_evaluators = vec![evaluator.into_evaluator()];
        if extent != Extent::Complete || formulas.atoms.is_empty() {
            return Ok(SearchResult { extent, progress, found: ordered.found });
        }
        let expanded = ordered.nodes.iter().filter_map(|node| Some((&node.state, node.expansion.as_ref()?.statistics)));
        self.evaluator.recall_statistics(expanded);
        let extent = ordered.look_for_loops(strategy, pool, (&host, limits))?;
        Ok(SearchResult { extent, progress, found: ordered.found })
    }

    /// Whether the last search met it.
    pub(super) fn was_possible(&self, possibility: &Possibility) -> bool {
        let counts = self.search_evaluators.first().and_then(|evaluator| evaluator.register(POSSIBLE_REGISTER));
        counts.is_some_and(|counts| counts.applied_to(&possibility.name).and_then(Value::as_int) > Some(0))
    }
}

impl OrderedSearch<'_> {
    fn visit_all(&mut self, evaluator: &mut OrderedEvaluator) -> Result<Extent> {
        for start in &self.search.starts {
            self.statistics.initial += 1;
            self.offer(evaluator, None, start)?;
        }
        let mut path = Vec::new();
        for number in 0.. {
            if self.search.is_answered(&self.broken) {
                return Ok(Extent::Stopped);
            } else if number == self.nodes.len() {
                break;
            } else if evaluator.wants_exit() {
                return Ok(Extent::Budget);
            } else if number % STATES_BETWEEN_REPORTS == 0 {
                self.observer.progress(self.progress());
            }
            self.follow_path(number, &mut path, &mut evaluator.path());
            self.expand(evaluator, number)?;
        }
        Ok(Extent::Complete)
    }

    /// Makes the path lead to this node. Neighbours in the queue share most of theirs.
    fn follow_path(&self, last: usize, numbers: &mut Vec<usize>, states: &mut Vec<State>) {
        let new = self.ancestors(last).take_while(|&number| numbers.get(self.nodes[number].depth) != Some(&number));
        let new: Vec<usize> = new.collect();
        numbers.truncate(self.nodes[last].depth + 1 - new.len());
        states.truncate(numbers.len());
        numbers.extend(new.iter().rev());
        states.extend(new.iter().rev().map(|&number| self.nodes[number].state.clone()));
    }

    fn ancestors(&self, last: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(last), |&number| self.nodes[number].parent)
    }

    fn expand(&mut self, evaluator: &mut OrderedEvaluator, number: usize) -> Result<()> {
        let (state, depth) = (self.nodes[number].state.clone(), self.nodes[number].depth);
        let (formulas, is_last_level) = (self.formulas, self.search.depth == Some(depth));
        let level = formulas.first_level + depth;
        self.statistics.queue -= 1;
        if is_last_level && !self.search.deadlock && formulas.atoms.is_empty() {
            return Ok(());
        }
        evaluator.evaluator.poll()?;
        evaluator.evaluator.set_seed(state.fingerprint());
        evaluator.set_statistics(self.statistics);
        let (mut successors, mut distinct, mut failure) = (Vec::new(), FxHashSet::default(), None);
        evaluator.each_successor(&formulas.next, (&state, level), &mut |successor| {
            let offered = if is_last_level { Ok(false) } else { self.offer(evaluator, Some(number), &successor) };
            if distinct.insert(successor.fingerprint()) {
                successors.push((successor, matches!(offered, Ok(true))));
            }
            let goes_on = offered.is_ok() && !self.search.is_answered(&self.broken);
            failure = offered.err();
            if goes_on { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        })?;
        failure.map_or(Ok(()), Err)?;
        if successors.is_empty() && self.search.deadlock {
            self.note(Check::Deadlock, self.nodes[number].parent, &state);
        }
        if !formulas.atoms.is_empty() {
            // As in TLC, a temporal formula sees the statistics after the state's successors are queued.
            successors.retain(|(successor, _)| *successor != state);
            let (states, mut marks) = (Vec::from_iter(successors.iter().map(|(state, _)| state.clone())), Vec::new());
            evaluator.evaluator.set_level(level);
            formulas
                .atoms
                .label(&mut evaluator.evaluator, &state, &states, &mut |atom, mark| marks.push((atom, mark)))?;
            self.nodes[number].expansion = Some(Box::new(Expansion { successors, marks, statistics: self.statistics }));
        }
        Ok(())
    }

    /// Takes a new state through the steps that TLC takes it through. False if the constraints do not admit it.
    fn offer(&mut self, evaluator: &OrderedEvaluator, parent: Option<usize>, state: &State) -> Result<bool> {
        let (formulas, from) = (self.formulas, parent.map(|parent| self.nodes[parent].state.clone()));
        let depth = parent.map_or(0, |parent| self.nodes[parent].depth + 1);
        let (level, step) = (formulas.first_level + depth, from.as_ref().map(|from| At::step(from, state)));
        self.statistics.generated += 1;
        evaluator.set_statistics(self.statistics);
        let is_admitted = self.admits(evaluator, false, At::state(state), level)?
            && step.map_or(Ok(true), |step| self.admits(evaluator, true, step, level - 1))?;
        let mut is_new = false;
        if is_admitted {
            let (key, number) = (self.key(evaluator, state, level)?, self.nodes.len());
            let known = *self.keys.entry(key).or_insert(number);
            is_new = known == number;
            if !formulas.atoms.is_empty() {
                self.numbers.insert((state.fingerprint(), depth), known);
            }
        }
        if is_new {
            self.nodes.push(Node { state: state.clone(), parent, depth, expansion: None });
            self.statistics.distinct += 1;
            self.statistics.diameter = depth as u64 + 1;
            evaluator.set_statistics(self.statistics);
        }
        if is_new || !is_admitted {
            self.check(
                evaluator,
                (&formulas.invariants, Check::Invariant),
                (At::state(state), level),
                (parent, state),
            )?;
            self.onlooker.set_level(level);
            self.observer.state(&mut self.onlooker, state)?;
        }
        if let Some((step, from)) = step.zip(from.as_ref()) {
            // A step that changes nothing meets every `[A]_v`.
            if from != state {
                self.check(evaluator, (&formulas.properties, Check::Property), (step, level - 1), (parent, state))?;
            }
            self.onlooker.set_level(level - 1);
            self.observer.step(&mut self.onlooker, from, state)?;
        }
        self.statistics.queue += u64::from(is_new);
        evaluator.set_statistics(self.statistics);
        Ok(is_admitted)
    }

    /// What the constraints admit is also counted for the possibilities.
    fn admits(&mut self, evaluator: &OrderedEvaluator, is_step: bool, at: At, level: usize) -> Result<bool> {
        let SearchFormulas { constraints, action_constraints, possibilities, .. } = self.formulas;
        for constraint in if is_step { action_constraints } else { constraints } {
            if !evaluator.truth(constraint, at, level)? {
                return Ok(false);
            }
        }
        for (position, possibility) in possibilities.iter().enumerate().filter(|(_, each)| each.is_action == is_step) {
            self.counts[position] +=
                i32::from(evaluator.truth(&possibility.formula, at, level)? && self.counts[position] < i32::MAX);
            let counts =
                possibilities.iter().zip(&self.counts).map(|(each, &count)| (each.name.clone(), Value::int(count)));
            evaluator.set_register(POSSIBLE_REGISTER, Value::function(counts));
        }
        Ok(true)
    }

    fn key(&mut self, evaluator: &OrderedEvaluator, state: &State, level: usize) -> Result<u64> {
        let view =
            self.formulas.view.as_ref().map(|view| evaluator.value(view, At::state(state), level)).transpose()?;
        let value = view.as_ref().unwrap_or(state.as_value());
        Ok(self.orbits.as_mut().map_or_else(|| value.fingerprint(), |orbits| orbits.key(value)))
    }

    fn check(
        &mut self,
        evaluator: &OrderedEvaluator,
        (formulas, kind): (&[Formula], fn(usize) -> Check),
        (at, level): (At, usize),
        (parent, state): (Option<usize>, &State),
    ) -> Result<()> {
        for (position, formula) in formulas.iter().enumerate() {
            if !self.broken.contains(&kind(position)) && !evaluator.truth(formula, at, level)? {
                self.note(kind(position), parent, state);
            }
        }
        Ok(())
    }

    fn note(&mut self, check: Check, parent: Option<usize>, state: &State) {
        if !self.broken.contains(&check) {
            let before = parent.into_iter().flat_map(|parent| self.ancestors(parent));
            let mut trace: Vec<State> =
                [state].into_iter().chain(before.map(|number| &self.nodes[number].state)).cloned().collect();
            trace.reverse();
            self.broken.push(check);
            self.found.push((check, trace));
        }
    }

    fn progress(&self) -> Progress {
        let Statistics { distinct, generated, diameter, queue, .. } = self.statistics;
        Progress {
            distinct,
            generated,
            depth: diameter.saturating_sub(1) as usize,
            queued: queue,
            ..Progress::default()
        }
    }
}
