//! What a `seek` asks for, and what it finds.

use base::Span;

use crate::witness::script::Call;

pub struct Goal<'a> {
    pub text: &'a Span,
    pub within: usize,
    /// Empty for any step of `next`.
    pub using: &'a [Call],
}

#[derive(Clone, Default)]
pub struct FoundPath {
    /// Each is a line of a script.
    pub steps: Vec<String>,
    /// Whether runs get to its end, and the goal is true on all of them.
    pub is_certain: bool,
}
