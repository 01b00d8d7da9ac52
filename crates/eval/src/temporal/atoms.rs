//! The state predicates and steps that temporal formulas are made of, and their truth in a state.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use base::{Error, ErrorKind, Result, Span};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use value::{State, Value};

use crate::{At, Evaluator, Formula, Model, Reason};

/// An action is tested on each step instead of being run, once it has so many more successors than the spec.
const SPARE_SUCCESSORS: usize = 64;

#[derive(Default)]
pub struct Atoms {
    /// Each with the first error that it gave.
    atoms: Vec<(Atom, OnceLock<Error>)>,
    numbers: FxHashMap<(String, Vec<Value>), usize>,
    abstract_models: Vec<Arc<AbstractModel>>,
}

/// What [`Atoms::label`] says of an atom that is not false.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    TrueInState,
    /// It cannot be evaluated in this state, which is an error only if a verdict depends on it.
    Undefined,
    /// Of the step to the successor at this position.
    TrueOfStep(usize),
}

pub(super) enum Atom {
    Predicate(Closure, Option<Abstraction>),
    Step(StepAtom),
    /// Decided together with its step.
    Enabled,
}

/// A formula with values for its parameters.
pub(super) struct Closure {
    pub formula: Formula,
    pub arguments: Vec<Value>,
}

/// `<<A>>_v`
pub(super) struct StepAtom {
    action: Closure,
    /// Where `A` is the next-state action: `v' # v`, which is all that is left to test.
    changes: Option<Closure>,
    /// The atom and the formula of its `ENABLED`.
    enabled: Option<(usize, Closure)>,
    /// Whether the action gives every variable a value. One run then answers for all steps, and for `ENABLED`.
    can_run: AtomicBool,
}

/// Where a predicate speaks of the variables of an instanced module.
pub(super) struct Abstraction {
    /// The tuple of their values.
    pub mapping: Closure,
    pub model: Arc<AbstractModel>,
}

pub(super) struct AbstractModel {
    pub model: Arc<Model>,
    idle: Mutex<Vec<Evaluator>>,
}

impl Atoms {
    pub fn len(&self) -> usize {
        self.atoms.len()
    }

    pub fn is_empty(&self) -> bool {
        self.atoms.is_empty()
    }

    pub fn is_step(&self, atom: usize) -> bool {
        matches!(self.atoms[atom].0, Atom::Step(_))
    }

    /// Why this atom was [`Mark::Undefined`].
    pub fn error(&self, atom: usize) -> Option<&Error> {
        self.atoms[atom].1.get()
    }

    /// Marks the atoms of a state and of its steps. No `<<A>>_v` is true of the step that stutters.
    pub fn label(
        &self,
        evaluator: &mut Evaluator,
        state: &State,
        successors: &[State],
        mark: &mut dyn FnMut(usize, Mark),
    ) -> Result<()> {
        for (number, (atom, first_error)) in self.atoms.iter().enumerate() {
            match atom {
                Atom::Predicate(predicate, abstraction) => {
                    match read(evaluator, abstraction.as_ref(), state, |on, state| {
                        predicate.truth(on, At::state(state))
                    }) {
                        Ok(Ok(true)) => mark(number, Mark::TrueInState),
                        Ok(Ok(false)) => {}
                        Ok(Err(error)) | Err(error) if error.kind() == ErrorKind::BadInput => {
                            first_error.get_or_init(|| error);
                            mark(number, Mark::Undefined);
                        }
                        Ok(Err(error)) | Err(error) => return Err(error),
                    }
                }
                Atom::Step(step) => {
                    let mut taken = |position| mark(number, Mark::TrueOfStep(position));
                    let is_enabled = step.label(evaluator, state, successors, &mut taken)?;
                    if let Some((enabled, _)) = step.enabled.as_ref().filter(|_| is_enabled) {
                        mark(*enabled, Mark::TrueInState);
                    }
                }
                Atom::Enabled => {}
            }
        }
        Ok(())
    }

    /// Nothing if it is true, or is no state predicate.
    pub fn why_false(&self, evaluator: &mut Evaluator, atom: usize, state: &State) -> Option<Reason> {
        let Atom::Predicate(Closure { formula, arguments }, abstraction) = &self.atoms[atom].0 else { return None };
        let explain = |on: &mut Evaluator, state: &State| on.why_false(formula, At::state(state).with(arguments));
        read(evaluator, abstraction.as_ref(), state, explain).ok()?
    }

    /// The number of the atom with this text and these arguments.
    pub(super) fn add(&mut self, text: &str, closure: Closure, atom: impl FnOnce(Closure) -> Atom) -> usize {
        *self.numbers.entry((text.to_owned(), closure.arguments.clone())).or_insert_with(|| {
            self.atoms.push((atom(closure), OnceLock::new()));
            self.atoms.len() - 1
        })
    }

    pub(super) fn enabled_of(&mut self, step: usize, enabled: Closure) -> usize {
        let fresh = self.atoms.len();
        let Atom::Step(step) = &mut self.atoms[step].0 else { unreachable!("only a step is enabled") };
        let number = step.enabled.get_or_insert((fresh, enabled)).0;
        if number == fresh {
            self.atoms.push((Atom::Enabled, OnceLock::new()));
        }
        number
    }

    /// The model with these names as its variables.
    pub(super) fn abstract_model(
        &mut self,
        concrete: &Model,
        variables: &[(String, String)],
        span: &Span,
    ) -> Result<Arc<AbstractModel>> {
        let names = || variables.iter().map(|(name, _)| name.as_str());
        let has_them = |known: &&Arc<AbstractModel>| known.model.variables().iter().map(|name| &**name).eq(names());
        if let Some(known) = self.abstract_models.iter().find(has_them) {
            return Ok(known.clone());
        }
        let spec = Arc::new(concrete.spec().with_variables(names(), span));
        let model = Model::new(spec, concrete.bindings(), *concrete.limits())?;
        let model = Arc::new(AbstractModel { model, idle: Mutex::default() });
        self.abstract_models.push(model.clone());
        Ok(model)
    }
}

/// Runs `task` on the state that a predicate speaks of.
fn read<T>(
    evaluator: &mut Evaluator,
    abstraction: Option<&Abstraction>,
    state: &State,
    task: impl FnOnce(&mut Evaluator, &State) -> T,
) -> Result<T> {
    let Some(Abstraction { mapping, model }) = abstraction else { return Ok(task(evaluator, state)) };
    let values = evaluator.value(&mapping.formula, At::state(state).with(&mapping.arguments))?;
    let idle = model.idle.lock().pop();
    let mut inner = idle.unwrap_or_else(|| Evaluator::new(&model.model));
    let result = task(&mut inner, &State::new(values.as_tuple().unwrap_or_default().to_vec()));
    model.idle.lock().push(inner);
    Ok(result)
}

impl Closure {
    fn truth(&self, evaluator: &mut Evaluator, at: At) -> Result<bool> {
        evaluator.truth(&self.formula, at.with(&self.arguments))
    }
}

impl StepAtom {
    pub fn new(action: Closure, changes: Option<Closure>) -> Self {
        Self { action, changes, enabled: None, can_run: AtomicBool::new(true) }
    }

    /// Tells `taken` of each step that this is true of. Says whether it is enabled, if that has an atom.
    fn label(
        &self,
        evaluator: &mut Evaluator,
        state: &State,
        successors: &[State],
        taken: &mut dyn FnMut(usize),
    ) -> Result<bool> {
        if self.changes.is_none()
            && self.can_run.load(Relaxed)
            && let Some(own) = self.run(evaluator, state, successors.len() + SPARE_SUCCESSORS)?
        {
            if !own.is_empty() {
                (0..successors.len()).filter(|&position| own.contains(&successors[position])).for_each(taken);
            }
            return Ok(!own.is_empty());
        }
        let (test, mut is_taken) = (self.changes.as_ref().unwrap_or(&self.action), false);
        for (position, next) in successors.iter().enumerate() {
            if next != state && test.truth(evaluator, At::step(state, next))? {
                is_taken = true;
                taken(position);
            }
        }
        match &self.enabled {
            Some((_, enabled)) if !is_taken && self.changes.is_none() => enabled.truth(evaluator, At::state(state)),
            _ => Ok(is_taken),
        }
    }

    /// The action's own successors, unless they cannot be listed or are too many.
    fn run(&self, evaluator: &mut Evaluator, state: &State, most: usize) -> Result<Option<Vec<State>>> {
        let (mut own, at) = (Vec::new(), At::state(state).with(&self.action.arguments));
        let ran = evaluator.list_successors(&self.action.formula, at, most, &mut own);
        if ran.is_ok() && own.len() <= most {
            return Ok(Some(own));
        }
        evaluator.poll()?;
        self.can_run.store(false, Relaxed);
        Ok(None)
    }
}
