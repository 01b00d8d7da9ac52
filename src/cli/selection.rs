//! The options that pick witnesses out of a suite.

use std::path::PathBuf;

use base::Result;

use super::paths;
use crate::tools::suite::{Inputs, Project, Selection, Shard, Timings};
use crate::witness::plan::LoadOptions;

#[derive(clap::Args)]
#[command(next_help_heading = "Picking witnesses")]
pub struct SelectionOptions {
    /// Only those with one of these tags
    #[arg(long = "tag", value_name = "TAG", value_delimiter = ',')]
    tags: Vec<String>,
    /// Only those of one of these tiers
    #[arg(long = "tier", value_name = "N", value_delimiter = ',')]
    tiers: Vec<u32>,
    /// Only those whose script, includes, cfg, modules or evidence changed since this git revision
    #[arg(long, value_name = "REF")]
    changed: Option<String>,
    /// Only the Ith of N parts of about equal time
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// The recorded times by which shards are balanced
    #[arg(long, value_name = "FILE")]
    timings: Option<PathBuf>,
}

impl SelectionOptions {
    pub fn scripts(&self, paths: &[PathBuf], load_options: &LoadOptions, project: &Project) -> Result<Vec<PathBuf>> {
        self.selection(load_options, project)?
            .apply(paths::scripts(paths)?, load_options, &|path| Inputs::of(path, load_options))
    }

    pub fn selection(&self, load_options: &LoadOptions, project: &Project) -> Result<Selection> {
        let timings = self.timings.as_ref().or(project.defaults.timings.as_ref()).filter(|_| self.shard.is_some());
        let timings = timings.map_or(Ok(Timings::default()), |path| Timings::read(path, &load_options.limits))?;
        Ok(Selection {
            tags: self.tags.clone(),
            tiers: self.tiers.clone(),
            changed_since: self.changed.clone(),
            shard: self.shard.map(|shard| (shard, timings)),
        })
    }
}
