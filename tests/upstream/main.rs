//! Tests on pinned third-party repositories. They fail when those are missing.

mod authoring;
mod evidence;
mod examples;
mod front;
#[path = "../support/mod.rs"]
mod support;
