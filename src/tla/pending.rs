//! The signatures of the front end, until its bodies land.
#![allow(unused_variables)]

use std::path::PathBuf;
use std::sync::Arc;

use super::*;
use crate::base::{Limits, Name, Result, SourceFile, Span};

pub struct Loader;
pub struct Spec;
pub struct Module {
    pub name: Name,
    pub file: Arc<SourceFile>,
    pub built_in: bool,
    pub extends: Vec<Name>,
    pub assumptions: Vec<Expr>,
}
impl Module {
    pub fn definitions(&self) -> &[Arc<Definition>] {
        todo!()
    }
}
impl Symbol {
    pub fn parameter(name: &str, span: &Span) -> Arc<Symbol> {
        todo!()
    }
}
impl Loader {
    pub fn new(limits: Limits) -> Self {
        Self
    }
    pub fn load(&self, root: Arc<SourceFile>, search: &[PathBuf]) -> Result<Arc<Spec>> {
        todo!()
    }
}
impl Spec {
    pub fn root(&self) -> &Module {
        todo!()
    }
    pub fn modules(&self) -> &[Arc<Module>] {
        todo!()
    }
    pub fn module(&self, name: &str) -> Option<&Arc<Module>> {
        todo!()
    }
    pub fn variables(&self) -> &[Arc<Symbol>] {
        todo!()
    }
    pub fn constants(&self) -> &[Arc<Symbol>] {
        todo!()
    }
    pub fn lookup(&self, name: &str) -> Option<Reference> {
        todo!()
    }
    pub fn names(&self) -> impl Iterator<Item = &Name> {
        [].iter()
    }
    pub fn uses_name(&self, name: &str) -> bool {
        todo!()
    }
    pub fn definition(&self, symbol: &Symbol) -> Option<&Arc<Definition>> {
        todo!()
    }
    pub fn expression(&self, text: &Span) -> Result<Expr> {
        todo!()
    }
    pub fn expression_with(&self, text: &Span, parameters: &[Arc<Symbol>]) -> Result<Expr> {
        todo!()
    }
    pub fn level(&self, expr: &Expr) -> Level {
        todo!()
    }
    pub fn reaches(&self, expr: &Expr, bindings: &[Binding], test: &dyn Fn(&Expr) -> bool) -> bool {
        todo!()
    }
    pub fn temporal_parts(&self, expr: &Expr, bindings: &[Binding]) -> Result<TemporalParts> {
        todo!()
    }
    pub fn call_sites(&self, next: &Expr, bindings: &[Binding]) -> Vec<CallSite> {
        todo!()
    }
}
#[derive(Clone, Debug, Default)]
pub struct TemporalParts {
    pub initial: Vec<Part>,
    pub steps: Vec<StepPart>,
    pub always: Vec<Part>,
    pub rest: Vec<Span>,
    pub quantified: bool,
}
#[derive(Clone, Debug)]
pub struct Part {
    pub text: String,
    pub span: Span,
}
#[derive(Clone, Debug)]
pub struct StepPart {
    pub action: String,
    pub square: String,
    pub span: Span,
}
#[derive(Clone, Debug)]
pub struct CallSite {
    pub action: String,
    pub arity: usize,
    pub parent: Option<usize>,
    pub whole: bool,
    pub path: Option<Vec<Clause>>,
    pub arguments: Vec<Argument>,
    pub span: Span,
}
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Clause {
    Bind { pattern: String, set: String },
    Guard(String),
}
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Argument {
    Bound(String),
    Constant(String),
    Other(Option<String>),
}
