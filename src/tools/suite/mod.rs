//! Many witnesses together: a project's settings, and which witnesses a run takes.

mod git;
mod inputs;
pub mod paired;
mod project;
mod shards;

use std::path::{Path, PathBuf};

use base::{Error, Result};
pub use inputs::Inputs;
pub use project::{DeclaredModel, FILE_NAME, Project};
use rayon::prelude::*;
pub use shards::{Shard, Timings};

use crate::witness::plan::{Description, LoadOptions};
use crate::witness::script::Script;

/// Filters a list of scripts. One that cannot be read is always kept, so that its error is reported.
#[derive(Default)]
pub struct Selection {
    /// Any of these.
    pub tags: Vec<String>,
    pub tiers: Vec<u32>,
    /// A git revision.
    pub changed_since: Option<String>,
    pub shard: Option<(Shard, Timings)>,
}

impl Selection {
    /// `inputs` gives the files on which one of them depends.
    pub fn apply(
        &self,
        mut scripts: Vec<PathBuf>,
        load_options: &LoadOptions,
        inputs: &(dyn Fn(&Path) -> Inputs + Sync),
    ) -> Result<Vec<PathBuf>> {
        if !self.tags.is_empty() || !self.tiers.is_empty() {
            scripts.retain(|path| {
                Script::read(&system::System, path, &load_options.limits)
                    .map_or(true, |script| self.admits(&Description::of(&script)))
            });
            if scripts.is_empty() {
                return Err(
                    Error::input("no witness has that tag or tier").help("`tlawitness list` shows those of each")
                );
            }
        }
        if let Some(revision) = &self.changed_since {
            let changed = git::changed_around(&scripts, revision)?;
            let is_affected = |path: &PathBuf| {
                let inputs = inputs(path);
                !inputs.is_complete || !inputs.files.is_disjoint(&changed)
            };
            scripts = scripts.into_par_iter().filter(is_affected).collect();
        }
        Ok(match &self.shard {
            Some((shard, timings)) => shard.take(scripts, timings),
            None => scripts,
        })
    }

    fn admits(&self, description: &Description) -> bool {
        (self.tags.is_empty() || description.tags.iter().any(|tag| self.tags.contains(tag)))
            && (self.tiers.is_empty() || description.tier.is_some_and(|tier| self.tiers.contains(&tier)))
    }
}
