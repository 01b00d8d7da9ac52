//! Tests that need only this repository, Java and the pinned TLC.

mod fetching;
#[path = "../support/mod.rs"]
mod support;
mod front;
mod tlc_failures;
mod tools;
