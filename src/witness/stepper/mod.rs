//! Takes the runs of one variant forward a statement at a time, and writes a step between two states as a script would.

mod distinguish;
mod naming;

use std::sync::Arc;

use base::{Error, Result};
use eval::At;
use eval::Reason;
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use value::State;

pub use self::naming::{AllowedAction, written_call};
use crate::witness::engine::VariantEngine;
use crate::witness::plan::{Item, ItemKind, Place, Step, Term, Variant};
use crate::witness::script::Call;

/// It steps one variant, and writes only lines that every variant can read.
pub struct Stepper {
    pub engine: VariantEngine,
    pub variants: Vec<Arc<Variant>>,
    pub steps: FxHashMap<String, Arc<Step>>,
    evaluates_checks: bool,
}

#[derive(Clone, Default)]
pub struct Frontier {
    pub arrivals: Vec<Arrival>,
    /// The largest number, if loops let runs differ in length.
    pub steps: usize,
    /// Whether they all ended at an earlier violation, and are followed only for the sake of the other variants.
    pub are_past_violation: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Arrival {
    pub state: State,
    /// Positions in the variant's checks.
    pub broken: Vec<usize>,
}

type Arrivals = IndexSet<Arrival, FxBuildHasher>;

impl Frontier {
    pub fn at(state: &State) -> Self {
        Self::default().with([Arrival { state: state.clone(), broken: Vec::new() }])
    }

    /// The states from which the next step is taken.
    pub fn states(&self) -> Vec<&State> {
        let takes_any = self.are_all_broken();
        let going = self.arrivals.iter().filter(|arrival| takes_any || arrival.broken.is_empty());
        going.map(|arrival| &arrival.state).collect()
    }

    pub fn are_all_broken(&self) -> bool {
        self.arrivals.iter().all(|arrival| !arrival.broken.is_empty())
    }

    fn with(&self, arrivals: impl IntoIterator<Item = Arrival>) -> Self {
        Self { arrivals: arrivals.into_iter().collect(), ..*self }
    }
}

impl Stepper {
    pub fn new(variants: &[Arc<Variant>], position: usize) -> Result<Self> {
        Ok(Self {
            engine: VariantEngine::new(&variants[position])?,
            variants: variants.to_vec(),
            steps: FxHashMap::default(),
            evaluates_checks: true,
        })
    }

    /// No run ends at a violation, and steps cost far less.
    pub fn without_checks(self) -> Self {
        Self { evaluates_checks: false, ..self }
    }

    pub fn variant(&self) -> Arc<Variant> {
        self.engine.variant.clone()
    }

    pub fn start(&mut self) -> Result<Frontier> {
        let variant = self.variant();
        let mut arrivals = Arrivals::default();
        for state in self.engine.initial_states(variant.limits.max_runs)? {
            self.arrive(&mut arrivals, None, state, 0)?;
        }
        if arrivals.is_empty() {
            let error = Error::failed(format!("`{}` has no initial state", variant.name)).at(&variant.init.span());
            return Err(error.help("its `init` is false with these constants"));
        }
        Ok(Frontier::default().with(arrivals))
    }

    /// Takes the steps and loops among the items. It is a failure if no run gets past one.
    pub fn follow(&mut self, mut runs: Frontier, items: &[Item]) -> Result<Frontier> {
        for statement in statements(items) {
            let after = self.pass(runs.clone(), statement)?;
            if after.arrivals.is_empty() {
                return Err(self.blocked(&runs, &statement[0])?);
            }
            runs = after;
        }
        Ok(runs)
    }

    /// There may be no run left.
    pub fn take(&mut self, runs: &Frontier, step: &Step) -> Result<Frontier> {
        let mut arrivals = Arrivals::default();
        for from in runs.states() {
            for state in self.engine.step_successors(step, from, runs.steps)? {
                self.arrive(&mut arrivals, Some(from), state, runs.steps + 1)?;
            }
        }
        let are_past_violation = runs.are_past_violation || runs.are_all_broken();
        Ok(Frontier { arrivals: arrivals.into_iter().collect(), steps: runs.steps + 1, are_past_violation })
    }

    pub fn step(&mut self, call: &Call) -> Result<Arc<Step>> {
        if let Some(step) = self.steps.get(call.span.text()) {
            return Ok(step.clone());
        }
        let step = Arc::new(self.engine.variant.step(call)?);
        self.steps.insert(call.span.text().to_owned(), step.clone());
        Ok(step)
    }

    /// Each once.
    pub fn successors(&mut self, step: &Step, from: &State) -> Result<Vec<State>> {
        let formula = self.engine.formula(step.evaluated())?;
        self.engine.distinct_successors(&formula, At::state(from))
    }

    /// The names of the checks, as a list.
    pub fn broken_names(&self, broken: &[usize]) -> String {
        broken.iter().map(|&check| &*self.engine.variant.checks[check].name).collect::<Vec<_>>().join(", ")
    }

    /// Takes the steps and loops among the items. There may be no run left.
    pub fn pass(&mut self, mut runs: Frontier, items: &[Item]) -> Result<Frontier> {
        for statement in statements(items) {
            let item = &statement[0];
            let after = match &item.kind {
                ItemKind::Step { call, .. } => self.step(call).and_then(|step| self.take(&runs, &step)),
                ItemKind::While { condition, max } => Term::of_state(&self.engine.variant.spec, condition, "`while`")
                    .and_then(|condition| self.rounds(runs, &condition, *max, &statement[1..])),
                _ => Ok(runs),
            };
            runs = after.map_err(|error| item.place.blame(error, ""))?;
        }
        Ok(runs)
    }

    /// Whether the predicate is true on all the runs.
    pub fn all_meet(&mut self, runs: &Frontier, wanted: &Term) -> Result<bool> {
        for arrival in &runs.arrivals {
            if !self.engine.truth(wanted, At::state(&arrival.state))? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn rounds(&mut self, mut runs: Frontier, condition: &Term, max: usize, body: &[Item]) -> Result<Frontier> {
        let (mut left, mut last) = (Arrivals::default(), runs.with([]));
        for round in 0..=max {
            self.engine.evaluator.poll()?;
            let mut staying = Vec::new();
            for arrival in std::mem::take(&mut runs.arrivals) {
                if self.engine.truth(condition, At::state(&arrival.state))? {
                    staying.push(arrival);
                } else {
                    left.insert(arrival);
                    last = runs.with([]);
                }
            }
            if staying.is_empty() {
                break;
            }
            if round < max {
                runs = self.pass(runs.with(staying), body)?;
            } else if left.is_empty() {
                let error = Error::no_verdict(format!("no run gets out of this loop within {max} rounds"));
                return Err(error.help("if it needs more, add or raise its `max`"));
            }
        }
        Ok(last.with(left))
    }

    /// `steps` counts the step from `from`.
    fn arrive(&mut self, arrivals: &mut Arrivals, from: Option<&State>, state: State, steps: usize) -> Result<()> {
        let (variant, mut broken) = (self.variant(), Vec::new());
        if self.evaluates_checks {
            let on_entry = match from {
                Some(from) => self.engine.broken_by_step(from, &state, steps - 1),
                None => self.engine.broken_by_start(&state),
            };
            broken = self.engine.broken_in(&state, steps, &on_entry?)?;
        }
        arrivals.insert(Arrival { state, broken });
        if arrivals.len() <= variant.limits.max_runs {
            return Ok(());
        }
        Err(Error::limit(format!("the script's runs have more than {} states", variant.limits.max_runs), "--max-runs"))
    }

    fn blocked(&mut self, runs: &Frontier, item: &Item) -> Result<Error> {
        let name = &self.variant().name;
        let Place { span, .. } = &*item.place;
        let ItemKind::Step { call, .. } = &item.kind else {
            return Ok(Error::failed(format!("`{name}` blocks in this loop")).at(span));
        };
        let step = self.step(call)?;
        let (_, part, reason) = self.engine.refusal(&step, &runs.states())?;
        let message = format!("`{name}` blocks at step {}, {}", runs.steps + 1, step.text);
        let error = item.place.blame(Error::failed(message), &format!("refused by its {}", part.as_str()));
        let error = reason.iter().fold(error, with_cause);
        Ok(error.help("a step above may be missing or out of order, or have the wrong arguments"))
    }
}

/// The items one at a time, but each `while` as a whole.
pub fn statements(items: &[Item]) -> impl Iterator<Item = &[Item]> {
    let mut depth = 0;
    items.split_inclusive(move |item| {
        depth += i32::from(matches!(item.kind, ItemKind::While { .. }));
        depth -= i32::from(matches!(item.kind, ItemKind::EndWhile));
        depth <= 0
    })
}

/// The innermost false conjunct of the closest alternative.
pub fn cause(reason: &Reason) -> &Reason {
    reason.because.first().map_or(reason, cause)
}

fn with_cause(error: Error, reason: &Reason) -> Error {
    let cause = cause(reason);
    let values = cause.values.iter().map(|(name, value)| format!(", {name} = {}", value.abridged(60)));
    error.label(&cause.span, format!("false{}", values.collect::<String>()))
}
