//! Tests on pinned third-party repositories. They fail when those are missing.
#![allow(clippy::disallowed_methods)]

mod artifacts;
mod authoring;
mod driving;
mod evidence;
mod examples;
mod front;
mod hunting;
mod importing;
mod installing;
mod liveness;
mod semantics;
#[path = "../support/mod.rs"]
mod support;
mod validating;
