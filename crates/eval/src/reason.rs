//! Why a formula is false, and which parts of a true one were never put to the test.

use base::Span;
use value::Value;

/// A part of a formula that is to blame, with the smaller parts that are to blame for it.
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
    /// No disjunct or member will do. The closest come first, and so many are left out.
    Alternatives { omitted: usize },
}

/// A part of an invariant that made it true for free in every state.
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
