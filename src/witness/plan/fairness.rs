//! The conditions that an infinite run must meet to be a behaviour of a variant.

use base::{Error, Result, Span};
use tla::liveness::{Form, Temporal};
use tla::{Binding, Config, Level, Spec};

use super::{Code, Term, code};

pub struct Fairness {
    pub formula: Temporal,
    /// The formula that it is a part of, if there is one.
    pub source: Option<Term>,
}

/// What a variant's fairness is read from.
pub struct Sources<'a> {
    pub spec: &'a Spec,
    pub config: &'a Config,
    pub bindings: &'a [Binding],
    /// The script's `fairness` line.
    pub declared: Option<&'a Span>,
    /// The `spec` line.
    pub line: &'a Span,
}

impl Fairness {
    /// The script's line comes first, then the cfg's `SPECIFICATION`. Where the cfg names no behaviour, `Spec` goes
    /// with `Init` and `Next`.
    pub(super) fn read(sources: &Sources) -> Result<Self> {
        let Sources { spec, config, bindings, declared, line } = *sources;
        if let Some(text) = declared {
            return Self::declared(text, spec, bindings);
        }
        let usual = || {
            let own = spec.lookup("Spec").filter(|_| config.init.is_none() && config.next.is_none())?.symbol;
            let term = Term::new(spec, code!["Spec"].written_at(&own.span)).ok()?;
            (spec.level(&term.expr) == Level::Temporal).then_some(term)
        };
        let configured = config.specification.as_ref().map(|word| Term::new(spec, Code::of(&word.span)));
        let Some(term) = configured.transpose()?.or_else(usual) else {
            return Ok(Self { formula: Temporal::new(Form::And(Vec::new()), line), source: None });
        };
        // Where the steps come from elsewhere, this is an error only once a loop is judged.
        let formula =
            spec.fairness(&term.expr, bindings).unwrap_or_else(|error| Temporal::new(Form::Unsupported(error), line));
        Ok(Self { formula, source: Some(term) })
    }

    fn declared(text: &Span, spec: &Spec, bindings: &[Binding]) -> Result<Self> {
        let term = Term::new(spec, Code::of(text))?;
        let parts = spec.temporal_parts(&term.expr, bindings)?;
        let is_specification = !parts.initial.is_empty() && parts.steps.len() == 1;
        let has_no_safety = parts.steps.is_empty() && parts.initial.iter().all(|part| part.text == "TRUE");
        if !parts.always.is_empty() || !is_specification && !has_no_safety {
            let error = Error::input("this says more than fairness").at(text);
            return Err(
                error.help("give `WF` and `SF` conditions, a whole specification that has some, or TRUE for none")
            );
        }
        Ok(Self { formula: spec.fairness(&term.expr, bindings)?, source: Some(term) })
    }
}
