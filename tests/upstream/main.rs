//! Tests on pinned third-party repositories. They fail when those are missing.

mod artifacts;
mod authoring;
mod evidence;
mod examples;
mod front;
mod importing;
#[path = "../support/mod.rs"]
mod support;
