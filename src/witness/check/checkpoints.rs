//! Which searches can be saved, and where.

use std::path::Path;

use ::search::Checkpoint;
use base::{Error, Result};

use super::Checker;
use crate::witness::plan::{Plan, Witness};
use crate::witness::script::SearchKind;

/// Holds a checkpoint for each search of a command. `host::checkpoints` implements it.
pub trait Checkpoints: Send + Sync {
    /// `input` is a script or a cfg, and `search` tells its searches apart.
    fn of_search(&self, input: &Path, search: &str) -> Box<dyn Checkpoint + '_>;
}

impl Checker {
    pub(super) fn checkpoint(&self, witness: &Witness, plan: &Plan, suffix: &str) -> Option<Box<dyn Checkpoint + '_>> {
        let config = plan.variant.places.config.as_ref().filter(|_| witness.is_model_check());
        let input = config.unwrap_or(&witness.script.file().path);
        Some(self.checkpoints.as_ref()?.of_search(input, &(plan.name() + suffix)))
    }

    /// Refuses a plan whose search could not be saved.
    pub(super) fn check_checkpoint(&self, plan: &Plan) -> Result<()> {
        let Some((settings, _)) = plan.search().filter(|_| self.checkpoints.is_some()) else { return Ok(()) };
        let what = match settings.kind {
            SearchKind::BreadthFirst if plan.variant.liveness_checks().is_empty() => return Ok(()),
            SearchKind::BreadthFirst => "one that checks liveness",
            SearchKind::Simulation => "a simulation",
            SearchKind::Hunt => "a hunt",
        };
        let error = Error::input(format!("--checkpoint saves a breadth-first search, and cannot save {what}"));
        let place = plan.points[plan.last()].place.iter();
        Err(place.fold(error, |error, place| error.at(&place.span)).help("leave out --checkpoint"))
    }
}
