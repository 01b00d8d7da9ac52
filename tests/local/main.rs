//! Tests that need only this repository, Java and the pinned TLC.

mod differential;
mod fetching;
mod front;
mod library;
#[path = "../support/mod.rs"]
mod support;
mod tlc_failures;
mod declarations;
mod project;
mod random_scripts;
mod standalone;
mod steps;
mod suites;
#[path = "../support/mod.rs"]
mod support;
mod text;
mod tools;
mod tutorial;
mod authoring;
