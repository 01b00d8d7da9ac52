//! Tests that need only this repository, Java and the pinned TLC.

mod artifacts;
mod authoring;
mod browser;
mod declarations;
mod differential;
mod exporting;
mod fetching;
mod front;
mod importing;
mod layers;
mod library;
mod manual;
mod mutate;
mod project;
mod random_scripts;
mod reports;
mod search_scripts;
mod seeds;
mod standalone;
mod steps;
mod suites;
#[path = "../support/mod.rs"]
mod support;
mod text;
mod tlc_failures;
mod tools;
mod vacuity;
