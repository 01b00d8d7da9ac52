//! Temporal formulas, with their quantifiers expanded and their atoms compiled.

mod atoms;
mod expand;

pub use atoms::{Atoms, Mark};
use base::Span;
use value::Value;

#[derive(Clone, Debug)]
pub struct Temporal {
    pub form: Form,
    pub span: Span,
    /// The values of the quantifiers around it, by the names that the spec has for them.
    pub bound: Vec<(String, Value)>,
}

/// Atoms are positions in the [`Atoms`] that expanded the formula.
#[derive(Clone, Debug)]
pub enum Form {
    Constant(bool),
    /// A state predicate, or `<<A>>_v`.
    Atom(usize),
    Not(Box<Temporal>),
    And(Vec<Temporal>),
    Or(Vec<Temporal>),
    Implies(Box<[Temporal; 2]>),
    Always(Box<Temporal>),
    Eventually(Box<Temporal>),
    LeadsTo(Box<[Temporal; 2]>),
    /// `WF` or `SF`.
    Fair {
        is_strong: bool,
        enabled: usize,
        taken: usize,
    },
}
