//! Reproducible bug witnesses for TLA+ specs.
#![allow(dead_code, unused_imports)]

mod base;
#[doc(hidden)]
pub mod cli;
mod engine;
mod fetch;
mod record;
mod tla;
mod tlc;
mod value;
