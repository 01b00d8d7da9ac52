//! Tests that need only this repository, Java and the pinned TLC.

#[path = "../support/mod.rs"]
mod support;
mod front;
mod tools;
