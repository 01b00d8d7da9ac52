//! A shortest path from some runs to a goal.

use std::time::Duration;

use ::search::hunt::Hunt;
use ::search::{Extent, Progress, Search, SearchResult, WorkerPool};
use base::{Error, ErrorKind, Result, Span, counted};
use eval::{At, Formula};
use value::State;

use super::{FoundPath, Goal, SeekCache};
use crate::witness::engine::{Observer, SearchFormulas};
use crate::witness::plan::{Code, Term, code};
use crate::witness::stepper::{AllowedAction, Frontier, Stepper};

/// A search's workers, budget and cache, and where its progress goes.
#[derive(Clone, Copy)]
pub struct SeekOptions<'a> {
    pub pool: &'a WorkerPool,
    pub budget: Option<Duration>,
    pub cache: Option<&'a SeekCache>,
    pub progress: &'a (dyn Fn(&str) + Sync),
}

struct Reporter<'a>(SeekOptions<'a>, &'a Span);

impl Observer for Reporter<'_> {
    fn progress(&self, Progress { distinct, depth, .. }: Progress) {
        (self.0.progress)(&format!("{}: seeking, {} to depth {depth}", self.1.written(), counted(distinct, "state")));
    }
}

impl Stepper {
    pub fn seek(&mut self, runs: &Frontier, goal: &Goal, seek_options: SeekOptions) -> Result<FoundPath> {
        match seek_options.cache {
            Some(cache) => cache.recall(&**self.variant().spec.host(), self.key(runs, goal), goal, || {
                self.path(runs, goal, seek_options)
            }),
            None => self.path(runs, goal, seek_options),
        }
    }

    fn path(&mut self, runs: &Frontier, goal: &Goal, seek_options: SeekOptions) -> Result<FoundPath> {
        let variant = self.variant();
        let wanted = Term::of_state(&variant.spec, goal.text, "the goal of a `seek`")?;
        let allowed: Vec<AllowedAction> = goal.using.iter().map(|call| self.allowed(call)).collect::<Result<_>>()?;
        let mut starts = Vec::new();
        for state in runs.states() {
            if !self.engine.truth(&wanted, At::state(state))? {
                starts.push(state.clone());
            }
        }
        if starts.is_empty() {
            return Ok(FoundPath {
                steps: Vec::new(),
                is_certain: !runs.are_past_violation && self.all_meet(runs, &wanted)?,
            });
        }
        let is_met_by_some = starts.len() < runs.states().len();
        let search = Search { starts, depth: Some(goal.within), budget: seek_options.budget, ..Search::default() };
        let formulas = SearchFormulas { first_level: runs.steps + 1, ..self.formulas_to(&wanted, &allowed)? };
        match self.trace(formulas, &search, &Reporter(seek_options, goal.text)) {
            Ok(trace) => self
                .lines_to(runs, &trace, &wanted, &allowed)
                .map(|(steps, is_certain)| FoundPath { steps, is_certain }),
            Err(error) if is_met_by_some && error.kind() == ErrorKind::Failed => Ok(FoundPath::default()),
            Err(error) => Err(error),
        }
    }

    /// Views and symmetry are left out, since either could hide what the goal speaks of.
    fn formulas_to(&mut self, wanted: &Term, allowed: &[AllowedAction]) -> Result<SearchFormulas> {
        let variant = self.variant();
        let bounds = &variant.bounds;
        let steps = match allowed {
            [] => variant.every_step(),
            _ => vec![Code::any(allowed.iter().map(|each| each.term.code.clone()))],
        };
        let allowed = bounds.action_constraints.iter().map(|term| code![term.code.as_operand(), " = TRUE"]);
        let next = self.engine.compile(Code::all(steps.into_iter().chain(allowed)))?;
        let arrived = Code::all(bounds.constraints.iter().chain([wanted]).map(|term| term.code.clone()));
        Ok(SearchFormulas {
            invariants: vec![self.engine.compile(code!["~", arrived.as_operand()])?],
            constraints: self.formulas(bounds.constraints.iter())?,
            ..SearchFormulas::new(next)
        })
    }

    /// A run ends at its first violation, so a path without one is preferred. The checks cost more than the
    /// search and are seldom broken, so the first search leaves them out.
    fn trace(&mut self, mut formulas: SearchFormulas, search: &Search, reporter: &Reporter) -> Result<Vec<State>> {
        let (variant, within) = (self.variant(), search.depth.unwrap_or_default());
        let fallback = match self.run(&formulas, search, reporter) {
            Ok(mut searched) => {
                let (_, trace) = searched.found.pop().ok_or_else(|| self.unreachable(&searched, within, reporter.1))?;
                match self.first_violation(&trace, formulas.first_level - 1)? {
                    None => return Ok(trace),
                    Some(_) if self.variants.len() > 1 => Ok(trace),
                    Some(names) => {
                        let message = format!(
                            "this `seek` finds no path within {}: a run ends at its first violation",
                            counted(within, "step")
                        );
                        let help = format!("{names} is broken before the goal is reached; seek the violation itself");
                        Err(Error::failed(message).at(reporter.1).help(help))
                    }
                }
            }
            Err(error) if error.kind() == ErrorKind::BadInput && !variant.checks.is_empty() => Err(error),
            Err(error) => return Err(error),
        };
        formulas.constraints.extend(self.formulas(variant.checks.iter().flat_map(|check| &check.always))?);
        formulas.action_constraints = self.formulas(variant.checks.iter().flat_map(|check| &check.step))?;
        self.run(&formulas, search, reporter)?.found.pop().map_or(fallback, |(_, trace)| Ok(trace))
    }

    fn run(&mut self, formulas: &SearchFormulas, search: &Search, reporter: &Reporter) -> Result<SearchResult> {
        let searched = self.engine.search(formulas, search, &Hunt::as_fallback(), reporter.0.pool, reporter)?;
        if searched.extent == Extent::Budget {
            let message = format!("this `seek` was given up after {}", counted(searched.progress.distinct, "state"));
            return Err(Error::no_verdict(message).at(reporter.1).help("`tlawitness fill` searches to the end"));
        }
        Ok(searched)
    }

    fn formulas<'a>(&mut self, terms: impl Iterator<Item = &'a Term>) -> Result<Vec<Formula>> {
        terms.map(|term| self.engine.formula(term)).collect()
    }

    /// What is first broken before the last state of a trace that starts after so many steps.
    fn first_violation(&mut self, trace: &[State], steps: usize) -> Result<Option<String>> {
        for (position, state) in trace.iter().enumerate().take(trace.len() - 1) {
            let on_entry =
                trace[..position].last().map(|before| self.engine.broken_by_step(before, state, steps + position - 1));
            let broken = self.engine.broken_in(state, steps + position, &on_entry.transpose()?.unwrap_or_default())?;
            if !broken.is_empty() {
                return Ok(Some(self.broken_names(&broken)));
            }
        }
        Ok(None)
    }

    fn unreachable(&self, searched: &SearchResult, within: usize, goal: &Span) -> Error {
        let (variant, states) = (&self.engine.variant, counted(searched.progress.distinct, "state"));
        let bounds = &variant.bounds;
        let is_bounded = !bounds.constraints.is_empty() || !bounds.action_constraints.is_empty();
        let inside = if is_bounded { " inside the constraints" } else { "" };
        let help = if searched.progress.depth < within {
            format!("more steps will not help: it is false in all that can be reached{inside}, which is {states}")
        } else {
            format!(
                "it is false in all {states} within that many steps{inside}; raise `within`, or add a waypoint before it"
            )
        };
        let message = format!("this `seek` finds no path within {} in `{}`", counted(within, "step"), variant.name);
        Error::failed(message).at(goal).help(help)
    }
}
