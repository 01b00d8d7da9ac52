//! The signatures of the front end, until its bodies land.
#![allow(unused_variables)]

use std::path::PathBuf;
use std::sync::Arc;

use super::*;
use crate::base::{Limits, Name, Result, SourceFile, Span};

impl Spec {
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
