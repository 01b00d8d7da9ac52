//! Compiled TLA+ formulas as a transition system, which is what the search strategies take.

use std::ops::ControlFlow;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, OnceLock};

use ::search::liveness::Labels;
use ::search::{
    Check, Checkpoint, Nearness, Progress, Search, SearchResult, SelectedVisitor, Selection, Strategy,
    TransitionSystem, WorkerPool,
};
use base::{Cancellation, Result};
use eval::actions::{self, Actions};
use eval::temporal::{Atoms, Mark};
use eval::{At, Evaluator, Formula, Model};
use value::{State, Value};

/// A predicate that must be true in some state or of some step.
#[derive(Clone)]
pub struct Possibility {
    pub name: Value,
    pub formula: Formula,
    pub is_action: bool,
}

#[derive(Clone)]
pub struct SearchFormulas {
    pub next: Formula,
    pub invariants: Vec<Formula>,
    /// Each is a `[A]_v`.
    pub properties: Vec<Formula>,
    pub constraints: Vec<Formula>,
    pub action_constraints: Vec<Formula>,
    pub view: Option<Formula>,
    /// Of the temporal formulas, in a search for loops.
    pub atoms: Arc<Atoms>,
    /// `TLCGet("level")` in the states where the search starts.
    pub first_level: usize,
    /// Whether an exhaustive search must keep to the order of TLC with one worker.
    pub in_order: bool,
    /// Only a search in order counts them.
    pub possibilities: Vec<Possibility>,
}

/// Called from all workers at once. It also sees the states and steps that are checked but lie outside the constraints.
pub trait Observer: Sync {
    /// Several times a second.
    fn progress(&self, _progress: Progress) {}

    /// Where an `explore` is to be saved, with the flags in which this observer keeps what it has met.
    fn checkpoint(&self) -> Option<(&dyn Checkpoint, Vec<&AtomicBool>)> {
        None
    }

    fn state(&self, _evaluator: &mut Evaluator, _state: &State) -> Result<()> {
        Ok(())
    }

    /// Whether [`Self::step`] could still learn anything.
    fn watches_steps(&self) -> bool {
        true
    }

    fn step(&self, _evaluator: &mut Evaluator, _from: &State, _to: &State) -> Result<()> {
        Ok(())
    }
}

impl Observer for () {}

/// One worker's instance.
struct SpecSystem<'a> {
    formulas: &'a SearchFormulas,
    /// The conjunction of the invariants. Most states meet it, and then need no more than one evaluation.
    all_invariants: Option<&'a Formula>,
    /// Those of `next`. Only a hunt needs them.
    actions: &'a OnceLock<Actions>,
    variables: usize,
    evaluator: &'a mut Evaluator,
    observer: &'a dyn Observer,
}

impl SearchFormulas {
    /// Checks nothing, and bounds nothing.
    pub fn new(next: Formula) -> Self {
        let (invariants, properties, constraints, action_constraints, atoms) = Default::default();
        Self {
            next,
            invariants,
            properties,
            constraints,
            action_constraints,
            view: None,
            atoms,
            first_level: 1,
            in_order: false,
            possibilities: Vec::new(),
        }
    }

    /// `evaluators` is filled up to one for each worker, and can serve the next search of this model.
    pub fn search(
        &self,
        (model, evaluators): (&Arc<Model>, &mut Vec<Evaluator>),
        search: &Search,
        strategy: &dyn Strategy,
        pool: &WorkerPool,
        observer: &dyn Observer,
    ) -> Result<SearchResult> {
        evaluators.resize_with(pool.size(), || Evaluator::new(model));
        let (actions, variables) = (&OnceLock::new(), model.variables().len());
        let conjunction = Formula::conjunction(&self.invariants, model);
        let all_invariants = conjunction.as_ref();
        let system = |evaluator| SpecSystem { formulas: self, all_invariants, actions, variables, evaluator, observer };
        let mut systems: Vec<_> = evaluators.iter_mut().map(system).collect();
        let systems = systems.iter_mut().map(|system| system as &mut dyn TransitionSystem).collect();
        let environment = (model.spec().host(), *model.limits());
        search.run(strategy, pool, systems, environment, &|progress| observer.progress(progress))
    }
}

impl<'a> SpecSystem<'a> {
    fn actions(&self) -> &'a Actions {
        self.actions.get_or_init(|| Actions::new(&self.formulas.next, &[]))
    }

    fn at_depth(&mut self, depth: usize) -> Result<&mut Evaluator> {
        self.evaluator.poll()?;
        self.evaluator.set_level(self.formulas.first_level + depth);
        Ok(self.evaluator)
    }

    fn are_true(&mut self, formulas: &[Formula], at: At, depth: usize) -> Result<bool> {
        for formula in formulas {
            if !self.at_depth(depth)?.truth(formula, at)? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

impl TransitionSystem for SpecSystem<'_> {
    fn set_cancellation(&mut self, cancellation: Cancellation) {
        self.evaluator.set_cancellation(cancellation);
    }

    fn successors(&mut self, state: &State, depth: usize, seed: u64, into: &mut Vec<State>) -> Result<()> {
        let next = &self.formulas.next;
        let evaluator = self.at_depth(depth)?;
        evaluator.set_seed(seed);
        evaluator.each_successor(next, At::state(state), &mut |successor| {
            into.push(successor);
            ControlFlow::Continue(())
        })
    }

    fn quick_successors(&mut self, state: &State, depth: usize, seed: u64, into: &mut Vec<State>) -> Result<()> {
        let next = &self.formulas.next;
        let evaluator = self.at_depth(depth)?;
        evaluator.set_seed(seed);
        evaluator.list_successors(next, At::state(state), usize::MAX, into)
    }

    fn label(&mut self, state: &State, depth: usize, successors: &[State], labels: &mut Labels) -> Result<()> {
        let atoms = &self.formulas.atoms;
        label(atoms, self.at_depth(depth)?, state, successors, labels)
    }

    fn alternatives(&self) -> usize {
        self.actions().alternatives().len()
    }

    fn selected_successors(
        &mut self,
        state: &State,
        depth: usize,
        Selection { ranks, shuffle, is_reversed, may_bind }: Selection,
        visit: SelectedVisitor,
    ) -> Result<()> {
        let actions = self.actions();
        let evaluator = self.at_depth(depth)?;
        evaluator.set_seed(state.fingerprint());
        let selection = actions::Selection { ranks, shuffle, is_reversed, may_bind };
        evaluator.each_selected_successor(actions, At::state(state), selection, visit)
    }

    fn invariant_variables(&self) -> Vec<Vec<usize>> {
        let read_by = |invariant: &Formula| (0..self.variables).filter(|&variable| invariant.reads(variable)).collect();
        self.formulas.invariants.iter().map(read_by).collect()
    }

    fn nearness(&mut self, invariant: usize, state: &State, depth: usize) -> Nearness {
        self.evaluator.set_level(self.formulas.first_level + depth);
        let measured = self.evaluator.nearness_to_false(&self.formulas.invariants[invariant], At::state(state));
        Nearness { distance: measured.distance, pattern: measured.pattern }
    }

    fn has_view(&self) -> bool {
        self.formulas.view.is_some()
    }

    fn view(&mut self, state: &State, depth: usize) -> Result<Value> {
        let Some(view) = &self.formulas.view else { return Ok(state.as_value().clone()) };
        self.at_depth(depth)?.value(view, At::state(state))
    }

    fn admits(&mut self, state: &State, depth: usize, parent: Option<&State>) -> Result<bool> {
        let SearchFormulas { constraints, action_constraints, .. } = self.formulas;
        Ok(self.are_true(constraints, At::state(state), depth)?
            && parent
                .map_or(Ok(true), |parent| self.are_true(action_constraints, At::step(parent, state), depth - 1))?)
    }

    fn check_state(
        &mut self,
        state: &State,
        depth: usize,
        known: &[Check],
        broken: &mut dyn FnMut(Check),
    ) -> Result<()> {
        let (invariants, observer) = (&self.formulas.invariants, self.observer);
        let all = self.all_invariants.filter(|_| known.is_empty());
        let evaluator = self.at_depth(depth)?;
        let are_met = all.is_some_and(|all| matches!(evaluator.truth(all, At::state(state)), Ok(true)));
        for (index, invariant) in invariants.iter().enumerate().filter(|_| !are_met) {
            let check = Check::Invariant(index);
            if !known.contains(&check) && !evaluator.truth(invariant, At::state(state))? {
                broken(check);
            }
        }
        observer.state(evaluator, state)
    }

    fn checks_steps(&self) -> bool {
        !self.formulas.properties.is_empty() || self.observer.watches_steps()
    }

    fn check_step(
        &mut self,
        [from, to]: [&State; 2],
        depth: usize,
        known: &[Check],
        broken: &mut dyn FnMut(Check),
    ) -> Result<()> {
        let (properties, observer) = (&self.formulas.properties, self.observer);
        let evaluator = self.at_depth(depth)?;
        // A step that changes nothing meets every `[A]_v`.
        for (index, property) in properties.iter().enumerate().filter(|_| from != to) {
            let check = Check::Property(index);
            if !known.contains(&check) && !evaluator.truth(property, At::step(from, to))? {
                broken(check);
            }
        }
        observer.step(evaluator, from, to)
    }
}

pub(super) fn label(
    atoms: &Atoms,
    on: &mut Evaluator,
    state: &State,
    next: &[State],
    labels: &mut Labels,
) -> Result<()> {
    atoms.label(on, state, next, &mut |atom, mark| match mark {
        Mark::TrueInState => labels.true_in_state(atom),
        Mark::Undefined => labels.undefined(atom),
        Mark::TrueOfStep(successor) => labels.true_of_step(atom, successor),
    })
}
