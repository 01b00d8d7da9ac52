//! The invariants and properties that a variant checks.

use base::{Error, Name, Result, Span};
use tla::liveness::Temporal;
use tla::{Binding, Config, Level, Spec, Word};

use super::bindings::unknown;
use super::declared::Declared;
use super::{Code, Term, code};

/// What `unchecked` takes for the deadlock check of a cfg.
pub const DEADLOCK: &str = "deadlock";

/// An invariant has `always` alone, and a postcondition `after_search`. A property has any of the other parts.
#[derive(Debug)]
pub struct Check {
    pub name: Name,
    /// Where the script or the cfg names it.
    pub span: Span,
    pub is_property: bool,
    /// It lies under a `\A`, so its parts say what TLC cannot take as written.
    pub quantified: bool,
    pub initial: Option<Term>,
    pub always: Option<Term>,
    /// `[A]_v`
    pub step: Option<Term>,
    /// A postcondition. One that reads variables is from `_POSSIBLE`, and must have been true somewhere.
    pub after_search: Option<Term>,
    pub liveness: Option<Liveness>,
}

/// The part of a property that only an infinite run can decide.
#[derive(Debug)]
pub struct Liveness {
    pub formula: Temporal,
    /// The whole property.
    pub property: Term,
    first_conjunct: Span,
}

impl Check {
    pub(super) fn has_safety_part(&self) -> bool {
        self.initial.is_some() || self.always.is_some() || self.step.is_some()
    }

    pub(super) fn refusal_of_finite_runs(&self) -> Option<Error> {
        let (Self { name, span, .. }, liveness) = (self, self.liveness.as_ref()?);
        let message =
            format!("the property `{name}` cannot be checked: a finite run says nothing of liveness or fairness");
        let help = format!("end the script with `forever` or `explore`, or add `unchecked {name}` to leave it out");
        Some(Error::input(message).at(span).label(&liveness.first_conjunct, "this part").help(help))
    }
}

/// Those that are checked, and the names of those that are left out.
pub fn gather(
    declared: &Declared,
    config: &Config,
    spec: &Spec,
    bindings: &[Binding],
) -> Result<(Vec<Check>, Vec<Name>)> {
    let words = |from_config: &[Word], own: &[&Span], is_property: bool| -> Vec<(Span, bool)> {
        let all = from_config.iter().map(|word| &word.span).chain(own.iter().copied());
        all.map(|span| (span.clone(), is_property)).collect()
    };
    let invariants = words(&config.invariants, &declared.invariants, false);
    let mut unchecked: Vec<Name> = Vec::new();
    for name in declared.unchecked.iter().map(|name| Name::from(name.text())) {
        if !unchecked.contains(&name) {
            unchecked.push(name);
        }
    }
    let mut checks: Vec<Check> = Vec::new();
    for (name, is_property) in invariants.into_iter().chain(words(&config.properties, &declared.properties, true)) {
        let mut met = checks.iter().map(|check| &check.name).chain(&unchecked);
        if met.any(|met| **met == *name.text()) {
            continue;
        }
        if spec.lookup(name.text()).is_none() {
            return Err(unknown(if is_property { "property" } else { "invariant" }, name.text(), &name, spec));
        }
        let term = Term::new(spec, Code::of(&name))?;
        let mut check = Check {
            name: name.text().into(),
            span: name.clone(),
            is_property,
            quantified: false,
            initial: None,
            always: None,
            step: None,
            after_search: None,
            liveness: None,
        };
        if is_property {
            add_parts(&mut check, &term, declared.properties.contains(&&name), spec, bindings)?;
        } else if spec.level(&term.expr) > Level::State {
            let error = Error::input(format!("`{}` is not an invariant: it speaks of more than one state", check.name));
            return Err(error.at(&name).help("an action property `[][A]_v` goes on a `property` line"));
        } else {
            check.always = Some(term);
        }
        checks.push(check);
    }
    let possible = config.possible.iter().map(|word| (word, Level::Action));
    let after = config.postconditions.iter().map(|word| (word, Level::Constant)).chain(possible);
    for (Word { name, span }, most) in after.filter(|(word, _)| !unchecked.contains(&word.name)) {
        if spec.lookup(name).is_none() {
            return Err(unknown("postcondition", name, span, spec));
        }
        let term = Term::new(spec, Code::of(span))?;
        if spec.level(&term.expr) == Level::Temporal {
            let error = Error::input(format!("`{name}` is a temporal formula")).at(span);
            return Err(error.help("name it under PROPERTIES"));
        }
        if spec.level(&term.expr) > most {
            let error = Error::input(format!("the postcondition `{name}` reads a variable")).at(span);
            return Err(error.help("it is evaluated after the search, where there is no state"));
        }
        let (name, span, (initial, always, step)) = (name.clone(), span.clone(), Default::default());
        checks.push(Check {
            name,
            span,
            is_property: false,
            quantified: false,
            initial,
            always,
            step,
            after_search: Some(term),
            liveness: None,
        });
    }
    Ok((checks, unchecked))
}

fn add_parts(check: &mut Check, term: &Term, is_own: bool, spec: &Spec, bindings: &[Binding]) -> Result<()> {
    let Check { name, span, .. } = check;
    let refusal = |why: &str| Error::input(format!("the property `{name}` cannot be checked: {why}")).at(span);
    let leave_out = format!("add `unchecked {name}` to leave it out");
    if spec.level(&term.expr) == Level::Action {
        return Err(refusal("it is an action").help(format!("`define` a property `[][{name}]_vars`, or {leave_out}")));
    }
    let parts = spec.temporal_parts(&term.expr, bindings)?;
    if is_own && parts.steps.is_empty() && parts.always.is_empty() && parts.rest.is_empty() {
        return Err(refusal("it is not of the form `[][A]_v`").help("a state predicate goes on an `invariant` line"));
    }
    let joined = |texts: Vec<&String>| {
        let whole = Code::all(texts.iter().map(|text| code![text])).written_at(span);
        (!texts.is_empty()).then(|| Term::new(spec, whole)).transpose()
    };
    let initial = joined(parts.initial.iter().map(|part| &part.text).collect())?;
    let always = joined(parts.always.iter().map(|part| &part.text).collect())?;
    let step = joined(parts.steps.iter().map(|part| &part.square).collect())?;
    (check.initial, check.always, check.step, check.quantified) = (initial, always, step, parts.quantified);
    check.liveness = parts.rest.first().map(|first| Liveness {
        formula: spec.liveness_part(&term.expr, bindings),
        property: term.clone(),
        first_conjunct: first.clone(),
    });
    Ok(())
}
