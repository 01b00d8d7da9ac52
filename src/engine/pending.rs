//! The signatures of the evaluator, until its bodies land.
#![allow(unused_variables)]

use std::cmp::Ordering;
use std::ops::{ControlFlow, Deref};
use std::sync::Arc;

use crate::base::{Error, Limits, Name, Result};
use crate::record::{Reason, Unmet};
use crate::tla::{Binding, Expr, Spec, Symbol};
use crate::value::{Function, Held, State, Value};

pub struct Model;
#[derive(Clone)]
pub struct Formula;
pub struct Evaluator;
pub struct Vacuity;
#[derive(Clone, Copy, Default)]
pub struct At<'a> {
    pub state: Option<&'a State>,
    pub next: Option<&'a State>,
    pub arguments: &'a [Value],
}
impl<'a> At<'a> {
    pub fn state(state: &'a State) -> Self {
        Self { state: Some(state), ..Self::default() }
    }
    pub fn step(state: &'a State, next: &'a State) -> Self {
        Self { next: Some(next), ..Self::state(state) }
    }
    pub fn with(self, arguments: &'a [Value]) -> Self {
        Self { arguments, ..self }
    }
}
impl Model {
    pub fn new(spec: Arc<Spec>, bindings: &[Binding], limits: Limits) -> Result<Arc<Model>> {
        todo!()
    }
    pub fn spec(&self) -> &Arc<Spec> {
        todo!()
    }
    pub fn limits(&self) -> &Limits {
        todo!()
    }
    pub fn variables(&self) -> &[Name] {
        todo!()
    }
    pub fn check_assumptions(self: &Arc<Self>) -> Result<()> {
        todo!()
    }
    pub fn compile(&self, expr: &Expr) -> Result<Formula> {
        todo!()
    }
    pub fn compile_with(&self, expr: &Expr, parameters: &[Arc<Symbol>]) -> Result<Formula> {
        todo!()
    }
}
impl Evaluator {
    pub fn new(model: &Arc<Model>) -> Self {
        todo!()
    }
    /// What `TLCGet("level")` gives from now on: 1 in an initial state.
    pub fn set_level(&mut self, level: usize) {
        todo!()
    }
    /// Restarts the numbers behind `RandomElement` and its like.
    pub fn set_seed(&mut self, seed: u64) {
        todo!()
    }
    pub fn value(&mut self, formula: &Formula, at: At) -> Result<Value> {
        todo!()
    }
    pub fn truth(&mut self, formula: &Formula, at: At) -> Result<bool> {
        todo!()
    }
    pub fn initial_states(&mut self, formula: &Formula) -> Result<Vec<State>> {
        todo!()
    }
    pub fn successors(&mut self, formula: &Formula, at: At) -> Result<Vec<State>> {
        todo!()
    }
    pub fn each_initial_state(
        &mut self,
        formula: &Formula,
        visit: &mut dyn FnMut(State) -> ControlFlow<()>,
    ) -> Result<()> {
        todo!()
    }
    pub fn each_successor(
        &mut self,
        formula: &Formula,
        at: At,
        visit: &mut dyn FnMut(State) -> ControlFlow<()>,
    ) -> Result<()> {
        todo!()
    }
    pub fn enabled(&mut self, formula: &Formula, at: At) -> Result<bool> {
        todo!()
    }
    pub fn why_disabled(&mut self, formula: &Formula, at: At) -> Option<Reason> {
        todo!()
    }
    pub fn why_false(&mut self, formula: &Formula, at: At) -> Option<Reason> {
        todo!()
    }
}
impl Vacuity {
    pub fn new(model: &Arc<Model>, invariant: &Expr) -> Result<Self> {
        todo!()
    }
    pub fn observe(&self, evaluator: &mut Evaluator, at: At) {
        todo!()
    }
    pub fn unmet(&self) -> Vec<Unmet> {
        todo!()
    }
}

/// An operator that is written in Rust. The evaluator adds the place of the call to its errors.
pub type Native = fn(&Call) -> Result<Value>;
/// One application of a [`Native`]. Arguments count from 0, and are evaluated each time that they are asked for.
pub struct Call<'a>(&'a ());
/// The members of a listed set, or the items of a sequence.
pub struct Items<'a>(Held<'a>);
/// A function, tuple or record.
pub struct Mapping<'a>(Held<'a>);
impl Deref for Items<'_> {
    type Target = [Value];
    fn deref(&self) -> &[Value] {
        todo!()
    }
}
impl Items<'_> {
    pub fn whole(&self) -> &Value {
        &self.0
    }
}
impl Mapping<'_> {
    pub fn view(&self) -> Function<'_> {
        todo!()
    }
    pub fn whole(&self) -> &Value {
        &self.0
    }
}
impl<'a> Call<'a> {
    pub fn name(&self) -> &str {
        todo!()
    }
    pub fn limits(&self) -> &Limits {
        todo!()
    }
    pub fn value(&self, argument: usize) -> Result<Value> {
        todo!()
    }
    pub fn truth(&self, argument: usize) -> Result<bool> {
        todo!()
    }
    pub fn int(&self, argument: usize) -> Result<i32> {
        todo!()
    }
    pub fn text(&self, argument: usize) -> Result<&'static str> {
        todo!()
    }
    pub fn set(&self, argument: usize) -> Result<Items<'a>> {
        todo!()
    }
    pub fn sequence(&self, argument: usize) -> Result<Items<'a>> {
        todo!()
    }
    pub fn function(&self, argument: usize) -> Result<Mapping<'a>> {
        todo!()
    }
    /// Membership in an argument, which is not listed for it.
    pub fn contains(&self, argument: usize, member: &Value) -> Result<bool> {
        todo!()
    }
    /// Applies an argument that is an operator.
    pub fn apply(&self, argument: usize, operands: &[&Value]) -> Result<Value> {
        todo!()
    }
    /// Applies an argument that is a predicate.
    pub fn test(&self, argument: usize, operands: &[&Value]) -> Result<bool> {
        todo!()
    }
    /// `=`, which refuses unlike values.
    pub fn equal(&self, left: &Value, right: &Value) -> Result<bool> {
        todo!()
    }
    /// TLC's order, in which it enumerates a set.
    pub fn order(&self, left: &Value, right: &Value) -> Ordering {
        todo!()
    }
    pub fn ordered<'v>(&self, members: &'v [Value]) -> Vec<&'v Value> {
        todo!()
    }
    /// Sorts, and refuses unlike members and too many.
    pub fn make_set(&self, members: Vec<Value>) -> Result<Value> {
        todo!()
    }
    /// Refuses a collection above the limit before it is built, and polls for Ctrl-C.
    pub fn check_size(&self, size: u64) -> Result<()> {
        todo!()
    }
    /// "`Name` needs {wanted}, and got {found}".
    pub fn wrong(&self, wanted: &str, found: &Value) -> Error {
        todo!()
    }
}
