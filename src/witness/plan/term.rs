//! An expression that both engines evaluate.

use base::{Error, Result, Span};
use tla::{Expr, Level, Spec};

use super::Code;

/// TLA+ in the scope of a variant's root module, as text for TLC and as a tree for the embedded engine.
#[derive(Clone, Debug)]
pub struct Term {
    pub code: Code,
    pub expr: Expr,
}

impl Term {
    pub fn new(spec: &Spec, code: Code) -> Result<Self> {
        Ok(Self { expr: spec.expression(&code.clone().into_span())?, code })
    }

    /// A user's text, which must speak of one state. `what` names it in the error.
    pub fn of_state(spec: &Spec, text: &Span, what: &str) -> Result<Self> {
        let term = Self::new(spec, Code::of(text))?;
        if spec.level(&term.expr) > Level::State {
            return Err(not_of_one_state(what, text));
        }
        Ok(term)
    }

    /// Where it was written.
    pub fn span(&self) -> Span {
        self.expr.span.written()
    }
}

pub(super) fn not_of_one_state(what: &str, text: &Span) -> Error {
    let error = Error::input(format!("{what} is read in one state, so it cannot have primes or temporal operators"));
    error.at(text).help("to speak of the state after a step, use that step's `giving`")
}
