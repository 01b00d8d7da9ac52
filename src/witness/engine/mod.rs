//! The embedded engine set up for one variant, which evaluates the planner's terms.

mod actions;
mod checkpoint;
#[cfg(test)]
mod configured;
mod explore;
mod liveness;
mod ordered;
mod postconditions;
mod replay;
mod starts;
mod stepping;
mod system;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use ::search::{Search, SearchResult, Strategy, WorkerPool};
pub use actions::{ActionCall, Move, call_text};
use base::Result;
use eval::Reason;
use eval::{At, Evaluator, Formula, Model, RunSettings, SimulationSettings};
use rustc_hash::FxHashMap;
use tla::Expr;
use value::{State, Value};

pub use self::system::{Observer, SearchFormulas};
use crate::witness::plan::{Code, Part, Plan, Step, Term, Variant, simulation};

pub struct VariantEngine {
    pub variant: Arc<Variant>,
    pub model: Arc<Model>,
    pub evaluator: Evaluator,
    /// By the address of the expression, which is kept so that no other can take it.
    formulas: FxHashMap<usize, (Expr, Formula)>,
    actions: actions::ActionTable,
    /// One for each worker, kept so that the next search starts with their memo tables.
    pub search_evaluators: Vec<Evaluator>,
    /// The one that evaluated the postconditions.
    after_search: Option<Evaluator>,
}

impl VariantEngine {
    pub fn new(variant: &Arc<Variant>) -> Result<Self> {
        Self::for_run(variant, RunSettings { checks_deadlock: variant.config_checks_deadlock, simulation: None })
    }

    /// `TLCGet("config")` then describes the plan's search.
    pub fn for_plan(plan: &Plan) -> Result<Self> {
        let Some((explore, _)) = plan.search() else { return Self::new(&plan.variant) };
        let simulation = simulation(explore);
        let simulation =
            simulation.map(|walks| SimulationSettings { depth: explore.depth, walks: walks.traces, seed: walks.rng });
        Self::for_run(&plan.variant, RunSettings { checks_deadlock: plan.search_checks_deadlock(), simulation })
    }

    fn for_run(variant: &Arc<Variant>, settings: RunSettings) -> Result<Self> {
        let model = Model::for_run(variant.spec.clone(), &variant.bindings, variant.limits, settings)?;
        model.check_assumptions().map_err(|error| error.label(&variant.span, "with these constants"))?;
        let mut evaluator = Evaluator::new(&model);
        evaluator.match_steps_by_value();
        Ok(Self {
            variant: variant.clone(),
            evaluator,
            model,
            formulas: FxHashMap::default(),
            actions: Default::default(),
            search_evaluators: Vec::new(),
            after_search: None,
        })
    }

    pub fn search(
        &mut self,
        formulas: &SearchFormulas,
        search: &Search,
        strategy: &dyn Strategy,
        pool: &WorkerPool,
        observer: &dyn Observer,
    ) -> Result<SearchResult> {
        if formulas.in_order {
            return self.search_in_order(formulas, search, (strategy, pool), observer);
        }
        formulas.search((&self.model, &mut self.search_evaluators), search, strategy, pool, observer)
    }

    pub fn formula(&mut self, term: &Term) -> Result<Formula> {
        let address = Arc::as_ptr(&term.expr.kind) as usize;
        if let Some((_, formula)) = self.formulas.get(&address) {
            return Ok(formula.clone());
        }
        let formula = self.model.compile(&term.expr)?;
        self.formulas.insert(address, (term.expr.clone(), formula.clone()));
        Ok(formula)
    }

    /// For text that is needed once.
    pub fn compile(&self, code: Code) -> Result<Formula> {
        self.model.compile(&Term::new(&self.variant.spec, code)?.expr)
    }

    pub fn value(&mut self, term: &Term, at: At) -> Result<Value> {
        let formula = self.formula(term)?;
        self.evaluator.value(&formula, at)
    }

    pub fn truth(&mut self, term: &Term, at: At) -> Result<bool> {
        let formula = self.formula(term)?;
        self.evaluator.truth(&formula, at)
    }

    pub fn is_enabled(&mut self, term: &Term, state: &State) -> Result<bool> {
        let formula = self.formula(term)?;
        self.evaluator.enabled(&formula, At::state(state))
    }

    pub fn why_false(&mut self, term: &Term, at: At) -> Option<Reason> {
        let formula = self.formula(term).ok()?;
        self.evaluator.why_false(&formula, at)
    }

    /// Of these states, in none of which the step is enabled: the one in which it gets furthest, the part that
    /// refuses it there, and why.
    pub fn refusal(&mut self, step: &Step, states: &[&State]) -> Result<(usize, Part, Option<Reason>)> {
        let mut left: Vec<usize> = (0..states.len()).collect();
        for part in Part::ALL {
            let formula = self.compile(Code::all(step.parts.up_to(part, &self.variant)))?;
            let mut passing = Vec::new();
            for &position in &left {
                if part != Part::Giving && self.evaluator.enabled(&formula, At::state(states[position]))? {
                    passing.push(position);
                }
            }
            if let (Some(&first), true) = (left.first(), passing.is_empty()) {
                return Ok((first, part, self.evaluator.why_disabled(&formula, At::state(states[first]))));
            }
            left = passing;
        }
        Ok((0, Part::Action, None))
    }

    /// Arguments with which this pair of states is the step.
    pub fn arguments(&mut self, step: &Step, from: &State, to: &State) -> Option<Vec<Value>> {
        let Some(term) = step.possible_arguments(&self.variant) else { return Some(Vec::new()) };
        let tuples = self.value(term, At::step(from, to)).ok()?;
        Some(tuples.as_set()?.first()?.as_tuple()?.to_vec())
    }
}
