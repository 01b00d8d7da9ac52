//! A plan's `explore` on the embedded engine.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::search::{self, Check, Ending, Observer, Progress, Search};
use super::{At, Evaluator, Formula, Player};
use crate::base::Result;
use crate::plan::{Code, Quest, Term, Variant, code};
use crate::record::{Extent, Fault, Findings};
use crate::value::State;

impl Player {
    pub fn explore(&mut self, quest: &Quest, workers: usize, observer: &dyn Observer) -> Result<Findings> {
        let variant = &quest.plan.variant;
        let mut search = Search::new(quest.starts.clone(), self.formula(&quest.step()?)?);
        let mut faults = vec![(Check::Deadlock, Fault::Deadlock)];
        for (position, check) in variant.checks.iter().enumerate().filter(|(at, _)| !quest.known.contains(at)) {
            let as_searched = match (&check.always, &check.step) {
                (None, None) => continue,
                (Some(always), None) => Check::Invariant(push(&mut search.invariants, self.formula(always)?)),
                (always, Some(step)) => {
                    let after = always.iter().map(|always| code!["(", always.code, ")'"]);
                    let both = self.compile(Code::all(std::iter::once(step.code.clone()).chain(after)))?;
                    Check::Property(push(&mut search.properties, both))
                }
            };
            search.until.extend(quest.wanted.contains(&position).then_some(as_searched));
            faults.push((as_searched, Fault::Broken(position)));
        }
        let (of_states, of_steps) = quest.bounds();
        let mut all = |terms: Vec<&Term>| terms.into_iter().map(|term| self.formula(term)).collect::<Result<Vec<_>>>();
        (search.constraints, search.action_constraints) = (all(of_states)?, all(of_steps)?);
        search.view = variant.view().map(|view| self.compile(view)).transpose()?;
        search.symmetry = quest.symmetry.map(|symmetry| self.formula(symmetry)).transpose()?;
        search.walks = quest.walks.map(|walks| search::Walks { traces: walks.traces, rng: walks.rng });
        (search.deadlock, search.depth, search.budget) = (quest.deadlock, quest.depth, quest.budget);
        search.workers = workers;

        let mut watcher = Watcher { variant, observer, watches: Vec::new() };
        for &(number, watch) in &quest.watches {
            let formula = self.formula(&watch.term)?;
            watcher.watches.push(Watched { number, is_action: watch.is_action, formula, met: AtomicBool::new(false) });
        }
        let searched = search.run(&self.model, &watcher)?;
        let fault = |check: Check| faults.iter().find(|(known, _)| *known == check).map(|(_, fault)| *fault);
        Ok(Findings {
            extent: match searched.ending {
                Ending::Complete => Extent::Complete,
                Ending::Stopped => Extent::Stopped,
                Ending::Budget => Extent::Budget,
                Ending::Walked => Extent::Walked,
            },
            distinct: searched.distinct,
            found: searched.found.into_iter().filter_map(|(check, trace)| Some((fault(check)?, trace))).collect(),
            met: watcher.watches.iter().filter(|each| each.met.load(Relaxed)).map(|each| each.number).collect(),
        })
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

    fn step(&self, evaluator: &mut Evaluator, from: &State, to: &State) -> Result<()> {
        self.ask(evaluator, At::step(from, to))?;
        self.observer.step(evaluator, from, to)
    }
}
