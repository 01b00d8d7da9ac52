//! Why a formula is false, and which parts of a true one were only vacuously true.

use base::Span;
use value::Value;

/// A responsible part of a formula, with the smaller parts that are responsible for it.
#[derive(Clone, Debug)]
pub struct Reason {
    pub span: Span,
    pub blame: Blame,
    /// Bound names, arguments and operands as they are written, with their values.
    pub values: Vec<(String, Value)>,
    pub because: Vec<Reason>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blame {
    /// The formula itself is false.
    False,
    /// The reason lies in the body of the operator that is applied here.
    Call,
    /// A quantifier fails for these values.
    Case,
    /// No disjunct or member satisfies it. The closest come first, and `omitted` counts those left out.
    Alternatives { omitted: usize },
    /// A part of a temporal formula, on a behaviour that ends in a loop.
    Temporal(Lapse),
}

/// Each number counts the steps taken before a state. `is_of_step` says that the formula is about the step from it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lapse {
    /// The formula is true there, and what must follow from it does not.
    Owed { since: usize },
    /// The formula is a goal that is never true from there on.
    Never { from: usize, is_of_step: bool },
    /// If it `recurs`, the state lies in the loop.
    False { after: usize, is_of_step: bool, recurs: bool },
    /// The formula is a `WF` or `SF`, whose action is enabled there and is never taken in the loop.
    NotTaken { is_strong: bool, after: usize },
}

/// A part of an invariant that was vacuously true in every state.
#[derive(Clone, Debug)]
pub struct Unmet {
    pub span: Span,
    pub kind: UnmetKind,
    /// A predicate in the root module's scope that is true where this part is put to the test, if one can be written.
    pub reaches: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnmetKind {
    /// The condition of an implication was never true.
    Condition,
    /// The set of a `\A` never had a member.
    EmptySet,
}
