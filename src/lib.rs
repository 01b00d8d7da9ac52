//! Reproducible bug witnesses for TLA+ specs.
#![allow(dead_code, unused_imports)]

mod base;
mod check;
#[doc(hidden)]
pub mod cli;
mod emit;
mod engine;
mod fetch;
mod plan;
mod record;
mod report;
mod script;
mod seek;
mod tla;
mod tlc;
mod value;
mod verdict;
