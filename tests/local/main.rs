//! Tests that need only this repository, Java and the pinned TLC.
#![allow(clippy::disallowed_methods, unsafe_code)]

mod artifacts;
mod authoring;
mod browser;
mod checking;
mod declarations;
mod differential;
mod driving;
mod exporting;
mod fetching;
mod front;
mod hunting;
mod importing;
mod layers;
mod library;
mod liveness;
mod manual;
mod mutate;
mod papers;
mod project;
mod random_scripts;
mod reports;
mod scale;
mod search_scripts;
mod seeds;
mod semantics;
mod standalone;
mod steps;
mod suites;
#[path = "../support/mod.rs"]
mod support;
mod text;
mod tlc_failures;
mod tools;
mod vacuity;
mod validating;
