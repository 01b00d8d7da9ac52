//! Successors that say which action took the step, and with which arguments.
//!
//! [`Actions`] mirrors the top of a compiled next-state relation: its disjunctions, `\E`s, calls and conditions. Each
//! way down that tree ends in one *alternative*. Following all of them gives the successors that the relation gives, in
//! the same order. Following only some saves building the others.

mod guards;
#[cfg(test)]
mod tests;
mod traversal;
mod tree;

use std::ops::ControlFlow;

use base::{Result, Span};
use tla::CallSite;
use value::{State, Value};

use self::traversal::{Found, Traversal};
use self::tree::Branch;
use crate::{At, Evaluator, Formula};

pub struct Actions {
    next: Formula,
    root: Branch,
    alternatives: Vec<Alternative>,
}

/// One way down the tree.
#[derive(Clone, Debug)]
pub struct Alternative {
    /// The call that names it: the innermost one that is a choice of a disjunction, else the first. Without a call,
    /// its own formula.
    pub span: Span,
    /// Whether `span` is that of a call.
    pub is_call: bool,
}

/// A call on the way to a successor.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ActionCall {
    /// Its position among the sites that [`Actions::new`] was given.
    pub site: usize,
    /// None for an argument that has no value in this step, such as an operator.
    pub arguments: Vec<Option<Value>>,
}

/// Which alternatives to follow, and in what order.
#[derive(Clone, Copy)]
pub struct Selection<'a> {
    /// One for each alternative. Lower ranks are tried first, and `u32::MAX` never.
    pub ranks: &'a [u32],
    /// With a seed, each `\E` takes its members in a shuffled order.
    pub shuffle: Option<u64>,
    /// Without a seed, whether each `\E` starts with its last member.
    pub is_reversed: bool,
    /// Whether an `\E` may bind a value, given how many values are bound outside it.
    pub may_bind: &'a dyn Fn(usize, &Value) -> bool,
}

/// Is given an alternative, the values that its `\E`s bound, and the successor. From then on, only alternatives of a
/// lower rank than the one that it returns are entered.
pub type SelectedVisitor<'a> = &'a mut dyn FnMut(usize, &[Value], State) -> u32;

impl Actions {
    /// `sites` are those of the expression that `next` was compiled from. They are needed only for [`ActionCall`]s.
    pub fn new(next: &Formula, sites: &[CallSite]) -> Self {
        let (root, alternatives) = tree::grow(&next.0, sites);
        Self { next: next.clone(), root, alternatives }
    }

    pub fn alternatives(&self) -> &[Alternative] {
        &self.alternatives
    }
}

impl Evaluator {
    /// As [`Self::each_successor`], with the calls that lead to each, the outermost first. Of several actions that are
    /// conjoined, the calls are those of the one with the most alternatives. They end at `\cdot` and at an action that
    /// a `LET` defines.
    pub fn each_labelled_successor(
        &mut self,
        actions: &Actions,
        at: At,
        visit: &mut dyn FnMut(&[ActionCall], State) -> ControlFlow<()>,
    ) -> Result<()> {
        let ranks = vec![0; actions.alternatives.len()];
        let selection = Selection { ranks: &ranks, shuffle: None, is_reversed: false, may_bind: &|_, _| true };
        let mut found = |found: Found| if visit(found.calls(), found.state).is_break() { 0 } else { u32::MAX };
        self.run(at, |context, env| Traversal::run(context, env, actions, selection, true, &mut found))
    }

    pub fn each_selected_successor(
        &mut self,
        actions: &Actions,
        at: At,
        selection: Selection,
        visit: SelectedVisitor,
    ) -> Result<()> {
        let mut found = |found: Found| visit(found.alternative, found.bound, found.state);
        self.run(at, |context, env| Traversal::run(context, env, actions, selection, false, &mut found))
    }
}
