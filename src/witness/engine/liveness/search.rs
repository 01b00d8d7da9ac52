//! An `explore` that also looks for fair behaviours which violate a liveness property.

use ::search::liveness::{Exhaustive, Exit, Goal, Prefix, RandomLoops};
use ::search::{Check, Extent, Search, SearchResult, WorkerPool};
use base::{Error, Result};
use value::State;

use super::formulas::TemporalFormulas;
use crate::witness::engine::{Observer, SearchFormulas, VariantEngine};
use crate::witness::plan::SearchRequest;
use crate::witness::record::Fault;

/// For a random search that has no budget.
const USUAL_ROUNDS: u64 = 64;
/// On average.
const STATES_IN_A_ROUND: u64 = 1000;

/// The search that would be made if there were no liveness property.
pub struct SafetySearch<'a> {
    pub formulas: &'a SearchFormulas,
    pub search: &'a Search,
    /// What each of its checks stands for.
    pub faults: &'a [(Check, Fault)],
    pub pool: &'a WorkerPool,
    pub observer: &'a dyn Observer,
}

/// For a search that is not breadth first.
#[derive(Clone, Copy)]
pub struct Randomness {
    pub rng: u64,
    /// A budget in states.
    pub states: Option<u64>,
}

#[derive(Default)]
pub struct Lassos {
    pub found: Vec<(Fault, Vec<State>)>,
    pub lacks_fair_behaviour: bool,
}

/// The liveness part of a search.
struct LoopSearch {
    formulas: TemporalFormulas,
    goal: Goal,
    /// The positions, among the formulas' properties, of those that must be found violated.
    wanted: Vec<usize>,
    steps_before: usize,
}

impl VariantEngine {
    /// `check_safety` makes the search for safety alone. A breadth-first search does both at once. A random one gives
    /// half of its budget to each, or all of it to loops if nothing else is wanted.
    pub(in crate::witness::engine) fn search_with_liveness(
        &mut self,
        request: &SearchRequest,
        safety: &SafetySearch,
        randomness: Option<Randomness>,
        check_safety: impl FnOnce(&mut Self, &Search) -> Result<SearchResult>,
    ) -> Result<(SearchResult, Lassos)> {
        let Some(loops) = self.loop_search(request, randomness.is_some())? else {
            return Ok((check_safety(self, safety.search)?, Lassos::default()));
        };
        let Some(randomness) = randomness else { return loops.exhaustively(self, safety) };
        if !loops.wanted.is_empty() && safety.search.until.is_empty() {
            return loops.at_random(self, safety, randomness);
        }
        let halved = Search { budget: safety.search.budget.map(|budget| budget / 2), ..safety.search.clone() };
        let (mut result, rest) = (check_safety(self, &halved)?, SafetySearch { search: &halved, ..*safety });
        let is_broken = |check: usize| result.found.iter().any(|(broken, _)| safety.half_of(check) == Some(*broken));
        let is_open = |&property: &usize| !is_broken(loops.formulas.properties[property].0);
        if !result.found.is_empty() && !loops.wanted.iter().any(is_open) {
            return Ok((result, Lassos::default()));
        }
        if result.extent == Extent::Complete {
            return loops.exhaustively(self, &rest);
        }
        let (random, lassos) = loops.at_random(self, &rest, randomness)?;
        if random.extent == Extent::Stopped || result.extent == Extent::Stopped {
            let is_answered = result.extent == Extent::Stopped || halved.until.is_empty();
            result.extent = if is_answered { random.extent } else { result.extent };
        }
        Ok((result, lassos))
    }

    /// Nothing if the request has no liveness property. A random search is given only those that are wanted, if any is.
    fn loop_search(&mut self, request: &SearchRequest, is_random: bool) -> Result<Option<LoopSearch>> {
        let (variant, mut checks) = (&request.plan.variant, request.liveness_checks());
        checks.retain(|check| !is_random || request.wanted.is_empty() || request.wanted.contains(check));
        if checks.is_empty() {
            return Ok(None);
        }
        let labels_all_of_next = request.scripted.is_empty() && request.after_next().is_empty();
        let formulas = self.temporal_formulas(&checks, labels_all_of_next.then(|| variant.next.code.text()))?;
        let mut goal = formulas.goal();
        goal.prefix = self.prefix(request, &formulas)?;
        let wanted = (0..checks.len()).filter(|&property| request.wanted.contains(&checks[property])).collect();
        Ok(Some(LoopSearch { formulas, goal, wanted, steps_before: request.steps_before }))
    }

    fn prefix(&mut self, request: &SearchRequest, formulas: &TemporalFormulas) -> Result<Prefix> {
        let mut prefix = Prefix::default();
        for (scripted, node) in request.scripted.iter().zip(0..) {
            let mut letter =
                |next: Option<&State>| formulas.letter(&mut self.evaluator, scripted.steps, &scripted.state, next);
            if scripted.ends_script {
                prefix.exits.push(Exit { node, state: scripted.state.clone(), letter: letter(None)? });
            }
            let edges =
                scripted.successors.iter().map(|&to| Ok((to as u32, letter(Some(&request.scripted[to].state))?)));
            prefix.graph.connect(node, edges.collect::<Result<Vec<_>>>()?)?;
            prefix.graph.starts.extend(scripted.is_initial.then_some(node));
        }
        Ok(prefix)
    }
}

impl SafetySearch<'_> {
    /// The safety half of a check, if it has one.
    fn half_of(&self, check: usize) -> Option<Check> {
        self.faults.iter().find(|(_, fault)| *fault == Fault::Broken(check)).map(|(half, _)| *half)
    }
}

impl LoopSearch {
    /// Checks all that a breadth-first search does, too.
    fn exhaustively(&self, engine: &mut VariantEngine, safety: &SafetySearch) -> Result<(SearchResult, Lassos)> {
        let until: Vec<_> = self
            .wanted
            .iter()
            .map(|&property| (property, safety.half_of(self.formulas.properties[property].0)))
            .collect();
        let mut search = safety.search.clone();
        search.until.retain(|check| until.iter().all(|(_, half)| *half != Some(*check)));
        if safety.formulas.in_order && self.formulas.atoms.is_empty() {
            let error =
                Error::unsupported("a temporal property that reads no variable cannot be checked on this model");
            return Err(error.at(&self.formulas.properties[0].1.span));
        }
        let strategy = Exhaustive { goal: &self.goal, until };
        let result =
            engine.search(&self.labelling(safety.formulas), &search, &strategy, safety.pool, safety.observer)?;
        Ok((result, Lassos { found: self.found(engine)?, lacks_fair_behaviour: self.goal.lacks_fair_behaviour() }))
    }

    /// Proves nothing, and checks safety only on the lassos that it finds.
    fn at_random(
        &self,
        engine: &mut VariantEngine,
        safety: &SafetySearch,
        randomness: Randomness,
    ) -> Result<(SearchResult, Lassos)> {
        let SafetySearch { search, pool, observer, .. } = *safety;
        let rounds = randomness.states.map(|states| states.div_ceil(STATES_IN_A_ROUND));
        let rounds = rounds.or(search.budget.is_none().then_some(USUAL_ROUNDS));
        // Each search stops at one lasso.
        let searches = self.wanted.len().max(1);
        let search = Search { budget: search.budget.map(|budget| budget / searches as u32), ..search.clone() };
        let (formulas, strategy) = (
            SearchFormulas { in_order: false, ..self.labelling(safety.formulas) },
            RandomLoops { goal: &self.goal, rounds, rng: randomness.rng },
        );
        let mut result = engine.search(&formulas, &search, &strategy, pool, observer)?;
        for _ in 1..searches {
            if result.extent == Extent::Stopped {
                result = engine.search(&formulas, &search, &strategy, pool, observer)?;
            }
        }
        Ok((result, Lassos { found: self.found(engine)?, lacks_fair_behaviour: false }))
    }

    /// The lassos that were found. One that breaks a safety check on its way counts as a run to that fault.
    fn found(&self, engine: &mut VariantEngine) -> Result<Vec<(Fault, Vec<State>)>> {
        let mut found = Vec::new();
        for mut lasso in self.goal.take_lassos() {
            let check = self.formulas.properties[lasso.property].0;
            if let Some(atom) = lasso.undefined {
                return Err(self
                    .formulas
                    .undefined(atom)
                    .label(&engine.variant.checks[check].span, "while checking this"));
            }
            let mut fault = Fault::Lasso { check, loop_start: lasso.loop_start };
            for taken in 1..lasso.states.len() {
                let (from, to, steps) = (&lasso.states[taken - 1], &lasso.states[taken], self.steps_before + taken);
                let on_entry = engine.broken_by_step(from, to, steps - 1)?;
                if let Some(&broken) = engine.broken_in(to, steps, &on_entry)?.first() {
                    fault = Fault::Broken(broken);
                    lasso.states.truncate(taken + 1);
                    break;
                }
            }
            found.push((fault, lasso.states));
        }
        Ok(found)
    }

    fn labelling(&self, formulas: &SearchFormulas) -> SearchFormulas {
        SearchFormulas { atoms: self.formulas.atoms.clone(), ..formulas.clone() }
    }
}
