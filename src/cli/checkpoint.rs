//! The flags that save a search and resume it.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use base::{Error, Result};

use super::options::duration;
use super::{output, progress};
use crate::host::checkpoints::CheckpointFolder;
use crate::witness::check::{Checker, Choice};

#[derive(clap::Args)]
#[command(next_help_heading = "Checkpoints")]
pub struct CheckpointOptions {
    /// Save each search in this folder as it goes, and when Ctrl-C or a limit ends it
    #[arg(long, value_name = "DIR")]
    checkpoint: Option<PathBuf>,
    /// The time between two saves
    #[arg(long, value_name = "TIME", value_parser = duration, default_value = "10m", requires = "checkpoint")]
    checkpoint_every: Duration,
    /// Go on from what that folder holds
    #[arg(long, requires = "checkpoint")]
    resume: bool,
}

impl CheckpointOptions {
    /// Runs `check_all` with a checker that saves the searches of these scripts or cfgs, if that is asked for.
    pub fn saving<T>(
        &self,
        checker: &mut Checker,
        inputs: &[PathBuf],
        check_all: impl FnOnce(&Checker) -> T,
    ) -> Result<T> {
        let Some(path) = &self.checkpoint else { return Ok(check_all(checker)) };
        if matches!(checker.engines.choice, Choice::Tlc | Choice::Both) {
            return Err(Error::input("--checkpoint saves a search of the embedded engine, and cannot save one of TLC")
                .help("use `--engine embedded`, or leave out --checkpoint"));
        }
        let tell = |text: &str| {
            progress::clear();
            output::note(text);
        };
        let folder = Arc::new(CheckpointFolder::open(path, inputs, self.checkpoint_every, self.resume, tell)?);
        checker.checkpoints = Some(folder.clone());
        let checked = check_all(checker);
        checker.checkpoints = None;
        if folder.has_saved_unfinished() {
            tell(&format!("the search is saved in {}; --resume goes on from there\n", path.display()));
        }
        Ok(checked)
    }
}
