//! Dropping the guards of a fix one at a time, to see which of them the witnesses need.

mod guards;
pub mod summary;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use base::{Error, ErrorKind, Name, Result, Span, Status, did_you_mean};
use guards::Guard;
use system::interrupt;
use tla::Loader;

use crate::host::files;
use crate::witness::check::{Checker, Engines};
use crate::witness::plan::{ItemKind, LoadOptions, Variant, Witness};
use crate::witness::script::Script;

/// Without a guard, a search may never end. Each gets at least this long, and a multiple of its witness's time.
const LEAST_BUDGET: Duration = Duration::from_secs(5);
const BUDGET_FACTOR: u32 = 10;

pub struct Choice {
    /// Empty for those that a fix changes.
    pub actions: Vec<String>,
    pub is_all: bool,
    /// For each search that has none of its own.
    pub budget: Option<Duration>,
}

/// One guard, dropped.
pub struct Mutant {
    pub action: Name,
    /// As it is written.
    pub guard: Span,
    /// One for each witness and variant that has this guard.
    pub trials: Vec<Trial>,
}

pub struct Trial {
    pub witness: PathBuf,
    pub variant: Name,
    /// What keeps the witness from passing, if anything does.
    pub fault: Option<Error>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Need {
    Needed,
    Unneeded,
    /// No witness fails, and one has no verdict.
    Undecided,
}

/// A variant with the fix, in a witness that passes.
struct Subject {
    witness: Arc<Witness>,
    variant: Arc<Variant>,
    guards: Vec<Guard>,
    budget: Duration,
}

impl Trial {
    /// An evaluation error counts: the guard kept it from happening.
    pub fn notices(&self) -> bool {
        self.fault.as_ref().is_some_and(|fault| fault.kind() == ErrorKind::BadInput)
    }
}

impl Mutant {
    pub fn need(&self) -> Need {
        match self.trials.iter().any(Trial::notices) {
            true => Need::Needed,
            false if self.trials.iter().any(|trial| trial.fault.is_some()) => Need::Undecided,
            false => Need::Unneeded,
        }
    }
}

pub fn status(mutants: &[Mutant]) -> Status {
    let each = mutants.iter().map(|mutant| match mutant.need() {
        Need::Needed => Status::Pass,
        Need::Unneeded => Status::Fail,
        Need::Undecided => Status::NoVerdict,
    });
    each.fold(Status::Pass, Status::and)
}

/// Mutates the checker's variants, or else all but the first of each witness.
pub fn mutate(checker: &Checker, scripts: &[PathBuf], choice: &Choice) -> Result<Vec<Mutant>> {
    let mut subjects = Vec::new();
    for script in scripts {
        subjects.extend(Subject::all_of(checker, script, choice)?);
    }
    let chosen = choose(&subjects, choice)?;
    let mut mutants = Vec::new();
    for (number, guard) in chosen.iter().enumerate() {
        let mut trials = Vec::new();
        for subject in &subjects {
            let Some(own) = subject.guards.iter().find(|own| place(own) == place(guard)) else { continue };
            let witness = subject.witness.script.file().path.clone();
            (checker.progress)(&format!("guard {} of {}: {}", number + 1, chosen.len(), witness.display()));
            let fault = subject.without(own, checker)?;
            interrupt::check()?;
            trials.push(Trial { witness, variant: subject.variant.name.clone(), fault });
        }
        mutants.push(Mutant { action: guard.action.clone(), guard: guard.span.written(), trials });
    }
    Ok(mutants)
}

/// The same for one guard, by whatever path each witness names its file.
fn place(guard: &Guard) -> (PathBuf, usize) {
    let written = guard.span.written();
    (files::real(&written.file.path), written.range().start)
}

fn choose<'a>(subjects: &'a [Subject], choice: &Choice) -> Result<Vec<&'a Guard>> {
    let mut all: Vec<&Guard> = subjects.iter().flat_map(|subject| &subject.guards).collect();
    if let Some(unknown) = choice.actions.iter().find(|name| all.iter().all(|guard| *guard.action != ***name)) {
        let nearest = did_you_mean(unknown, all.iter().map(|guard| &*guard.action));
        return Err(Error::input(format!("`next` has no action `{unknown}` with a guard")).maybe_help(nearest));
    }
    let has_fix = subjects.iter().any(|subject| subject.witness.variants[0].name != subject.variant.name);
    all.retain(|guard| match &choice.actions[..] {
        [] => choice.is_all || !has_fix || guard.is_in_changed_action,
        named => named.iter().any(|name| **name == *guard.action),
    });
    all.sort_by_cached_key(|guard| place(guard));
    all.dedup_by_key(|guard| place(guard));
    if all.is_empty() {
        let error = Error::input("there is no guard to drop: the fix changes no action that has one");
        return Err(error.help("name an action with --action, or take them all with --all"));
    }
    Ok(all)
}

impl Subject {
    fn all_of(checker: &Checker, script: &std::path::Path, choice: &Choice) -> Result<Vec<Self>> {
        let (witness, started) = (checker.load_file(script)?, Instant::now());
        if let Some(fault) = first_fault(checker, witness.clone())? {
            let error = Error::input(format!("{} does not pass as it is: {}", script.display(), fault.message()));
            return Err(error.help("fix it first; `tlawitness run` says more"));
        }
        let budget = choice.budget.unwrap_or(LEAST_BUDGET + started.elapsed() * BUDGET_FACTOR);
        let is_chosen = |(position, variant): &(usize, &Arc<Variant>)| match &checker.variants[..] {
            [] => *position > 0 || witness.variants.len() == 1,
            named => named.iter().any(|name| **name == *variant.name),
        };
        let subject = |(position, variant): (usize, &Arc<Variant>)| {
            let guards = guards::guards(variant, (position > 0).then(|| &*witness.variants[0]));
            Self { witness: witness.clone(), variant: variant.clone(), guards, budget }
        };
        Ok(witness.variants.iter().enumerate().filter(is_chosen).map(subject).collect())
    }

    /// The other variants keep the guard, and the steps that a `seek` found stay as they are.
    fn without(&self, guard: &Guard, usual: &Checker) -> Result<Option<Error>> {
        let LoadOptions { limits, libraries, sources, .. } = &usual.load_options;
        let loader = Loader::new(system::host(), *limits).reading(guard.dropped(), guard.span.file.clone());
        let load_options = LoadOptions {
            loader,
            libraries: libraries.clone(),
            sources: sources.clone(),
            ..crate::host::load_options(*limits)
        };
        let mut witness = match Witness::load(
            Script::parse(&system::System, self.witness.script.file().clone(), limits)?,
            &load_options,
        ) {
            Ok(witness) => witness,
            Err(error) => return Ok(Some(Error::no_verdict(format!("it cannot be dropped: {}", error.message())))),
        };
        for (own, original) in witness.variants.iter_mut().zip(&self.witness.variants) {
            if own.name != self.variant.name {
                *own = original.clone();
            }
        }
        witness.routes.clone_from(&self.witness.routes);
        for item in witness.routes.iter_mut().flat_map(|route| &mut route.items) {
            if let ItemKind::Explore(settings) = &mut item.kind
                && !settings.is_simulation()
            {
                settings.budget.get_or_insert(self.budget);
            }
        }
        let variants = vec![self.variant.name.to_string()];
        let checker = Checker { variants, pool: usual.pool.clone(), ..Checker::new(load_options, Engines::embedded()) };
        Ok(first_fault(&checker, Arc::new(witness)).unwrap_or_else(Some))
    }
}

/// A definite failure is preferred to a missing verdict.
fn first_fault(checker: &Checker, witness: Arc<Witness>) -> Result<Option<Error>> {
    let verdict = checker.check(witness)?;
    let failures = verdict.runs.iter().flat_map(|run| &run.failures).chain(&verdict.failures);
    Ok(failures.map(|failure| &failure.what).min_by_key(|fault| fault.kind() != ErrorKind::BadInput).cloned())
}
