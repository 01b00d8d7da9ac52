//! Files, git and Java: what the core takes as traits, done by the operating system.

pub mod cache;
pub mod checkpoints;
#[allow(unsafe_code)]
pub mod child;
pub mod fetch;
pub mod files;
pub mod outputs;
pub mod tlc;

use std::sync::Arc;

use base::Limits;

use crate::witness::plan::LoadOptions;

/// Loads specs from the disk, and pinned sources from the cache. Nothing is fetched.
pub fn load_options(limits: Limits) -> LoadOptions {
    LoadOptions::new(system::host(), Arc::new(fetch::Cache { fetches: false }), limits)
}
