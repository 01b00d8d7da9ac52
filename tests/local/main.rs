//! Tests that need only this repository, Java and the pinned TLC.

mod differential;
mod fetching;
mod front;
mod library;
#[path = "../support/mod.rs"]
mod support;
mod tlc_failures;
mod tools;
mod tutorial;
mod authoring;
