//! Tests on pinned third-party repositories. They fail when those are missing.

mod examples;
#[path = "../support/mod.rs"]
mod support;
mod front;
mod authoring;
