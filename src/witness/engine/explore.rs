//! A plan's `explore` on the embedded engine.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use ::search::{BreadthFirst, Check, Extent, Progress, Resumable, Search, Strategy, WorkerPool};
use base::{Error, Result};
use eval::{At, Evaluator, Formula};
use value::State;

use super::checkpoint::SearchCheckpoint;
use super::liveness::{Randomness, SafetySearch};
use super::{Observer, SearchFormulas, VariantEngine};
use crate::witness::plan::{Code, SearchRequest, Term, Variant, code};
use crate::witness::record::{Fault, Findings};

impl VariantEngine {
    pub fn explore(&mut self, request: &SearchRequest, pool: &WorkerPool, observer: &dyn Observer) -> Result<Findings> {
        let variant = &request.plan.variant;
        let mut formulas = SearchFormulas::new(self.formula(&request.step()?)?);
        let mut search = Search { starts: request.starts.clone(), ..Search::default() };
        let mut faults = vec![(Check::Deadlock, Fault::Deadlock)];
        for (position, check) in variant.checks.iter().enumerate().filter(|(at, _)| !request.known.contains(at)) {
            let as_searched = match (&check.always, &check.step) {
                (None, None) => continue,
                (Some(always), None) => Check::Invariant(push(&mut formulas.invariants, self.formula(always)?)),
                (always, Some(step)) => {
                    let after = always.iter().map(|always| code!["(", always.code, ")'"]);
                    let both = self.compile(Code::all(std::iter::once(step.code.clone()).chain(after)))?;
                    Check::Property(push(&mut formulas.properties, both))
                }
            };
            search.until.extend(request.wanted.contains(&position).then_some(as_searched));
            faults.push((as_searched, Fault::Broken(position)));
        }
        let (of_states, of_steps) = request.bounds();
        let mut all = |terms: Vec<&Term>| terms.into_iter().map(|term| self.formula(term)).collect::<Result<Vec<_>>>();
        (formulas.constraints, formulas.action_constraints) = (all(of_states)?, all(of_steps)?);
        formulas.view = request.view.clone().map(|view| self.compile(view)).transpose()?;
        search.symmetry = request.symmetry.map(|symmetry| self.value(symmetry, At::default())).transpose()?;
        (search.deadlock, search.depth, search.budget) = (request.deadlock, request.depth, request.budget);
        formulas.first_level = request.steps_before + 1;
        formulas.possibilities = self.possibilities(request)?;
        let needs_order =
            request.walks.is_none() && (!formulas.possibilities.is_empty() || request.depends_on_order()?);
        formulas.in_order = needs_order && request.hunt.is_none();
        if formulas.in_order && observer.checkpoint().is_some() {
            let error = Error::input("--checkpoint cannot save a search that uses registers or its own statistics");
            return Err(error.at(&variant.span).help("leave out --checkpoint"));
        }
        let strategy: &dyn Strategy = request.walks.as_ref().map_or(&BreadthFirst, |simulation| simulation);
        let strategy = request.hunt.as_deref().map_or(strategy, |hunt| hunt);

        let mut watcher = Watcher { variant, observer, watches: Vec::new() };
        for &(number, watch) in &request.watches {
            let formula = self.formula(&watch.term)?;
            watcher.watches.push(Watched { number, is_action: watch.is_action, formula, met: AtomicBool::new(false) });
        }
        let checkpoint = observer.checkpoint().map(|(file, mut flags)| {
            flags.extend(watcher.watches.iter().map(|watch| &watch.met));
            SearchCheckpoint::new(file, request, &self.model, flags)
        });
        let checkpoint = checkpoint.transpose()?;
        let resumable = checkpoint.as_ref().map(|checkpoint| Resumable(checkpoint));
        let strategy = resumable.as_ref().map_or(strategy, |resumable| resumable);
        let safety = SafetySearch { formulas: &formulas, search: &search, faults: &faults, pool, observer: &watcher };
        let randomness = request.walks.map(|walks| Randomness { rng: walks.rng, states: None });
        let randomness =
            randomness.or(request.hunt.as_ref().map(|hunt| Randomness { rng: hunt.rng(), states: hunt.states() }));
        let (searched, lassos) = self.search_with_liveness(request, &safety, randomness, |engine, search| {
            engine.search(&formulas, search, strategy, pool, &watcher)
        })?;
        if needs_order && !formulas.in_order && searched.extent == Extent::Complete {
            // A hunt has no one order, so its end proves nothing of such a model.
            return self.explore(&SearchRequest { hunt: None, ..request.clone() }, pool, observer);
        }
        let fault = |check: Check| faults.iter().find(|(known, _)| *known == check).map(|(_, fault)| *fault);
        let is_clean = searched.extent == Extent::Complete && searched.found.is_empty() && lassos.found.is_empty();
        let after =
            if is_clean { self.false_postconditions(request, &searched, formulas.in_order)? } else { Vec::new() };
        Ok(Findings {
            extent: searched.extent,
            distinct: searched.progress.distinct,
            found: searched
                .found
                .into_iter()
                .filter_map(|(check, trace)| Some((fault(check)?, trace)))
                .chain(after)
                .chain(lassos.found)
                .collect(),
            lacks_fair_behaviour: lassos.lacks_fair_behaviour,
            met: watcher.watches.iter().filter(|each| each.met.load(Relaxed)).map(|each| each.number).collect(),
        })
    }

    /// For their errors, which TLC meets before it checks that start.
    pub fn evaluate_constraints(&mut self, request: &SearchRequest, start: &State) -> Result<()> {
        self.set_steps(request.steps_before);
        for constraint in &request.plan.variant.bounds.constraints {
            if !self.truth(constraint, At::state(start))? {
                break;
            }
        }
        Ok(())
    }
}

fn push(formulas: &mut Vec<Formula>, formula: Formula) -> usize {
    formulas.push(formula);
    formulas.len() - 1
}

struct Watcher<'a> {
    variant: &'a Variant,
    observer: &'a dyn Observer,
    watches: Vec<Watched>,
}

struct Watched {
    number: usize,
    is_action: bool,
    formula: Formula,
    met: AtomicBool,
}

impl Watcher<'_> {
    fn ask(&self, evaluator: &mut Evaluator, at: At) -> Result<()> {
        let counts = || at.state.zip(at.next).is_none_or(|(from, to)| self.variant.changes(from, to));
        for watch in self.watches.iter().filter(|each| each.is_action == at.next.is_some()) {
            if !watch.met.load(Relaxed) && counts() && evaluator.truth(&watch.formula, at)? {
                watch.met.store(true, Relaxed);
            }
        }
        Ok(())
    }
}

impl Observer for Watcher<'_> {
    fn progress(&self, progress: Progress) {
        self.observer.progress(progress);
    }

    fn state(&self, evaluator: &mut Evaluator, state: &State) -> Result<()> {
        self.ask(evaluator, At::state(state))?;
        self.observer.state(evaluator, state)
    }

    fn watches_steps(&self) -> bool {
        self.watches.iter().any(|watch| watch.is_action && !watch.met.load(Relaxed)) || self.observer.watches_steps()
    }

    fn step(&self, evaluator: &mut Evaluator, from: &State, to: &State) -> Result<()> {
        self.ask(evaluator, At::step(from, to))?;
        self.observer.step(evaluator, from, to)
    }
}
