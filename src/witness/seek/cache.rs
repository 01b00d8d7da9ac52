//! The results of earlier searches, for a script that is loaded again and again while it is edited.

use std::hash::{Hash, Hasher};

use base::{Error, ErrorKind, Host, Result};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::goal::{FoundPath, Goal};
use crate::witness::stepper::{Frontier, Stepper};

#[derive(Default)]
pub struct SeekCache(Mutex<FxHashMap<u64, Result<FoundPath>>>);

impl SeekCache {
    pub(super) fn recall(
        &self,
        host: &dyn Host,
        key: u64,
        goal: &Goal,
        search: impl FnOnce() -> Result<FoundPath>,
    ) -> Result<FoundPath> {
        if let Some(known) = self.0.lock().get(&key) {
            return known.clone().map_err(|error| {
                // Its line may have moved since.
                let renewed = if error.kind() == ErrorKind::Failed { Error::failed } else { Error::no_verdict };
                renewed(error.message().to_owned()).at(goal.text).maybe_help(error.hint().map(str::to_owned))
            });
        }
        let path = search();
        let is_lasting = |error: &Error| matches!(error.kind(), ErrorKind::Failed | ErrorKind::NoVerdict);
        if path.as_ref().err().is_none_or(is_lasting) && !host.is_interrupted() {
            self.0.lock().insert(key, path.clone());
        }
        path
    }
}

impl Stepper {
    /// A hash of all that a search depends on.
    pub(super) fn key(&self, runs: &Frontier, goal: &Goal) -> u64 {
        let mut hasher = std::hash::DefaultHasher::new();
        for variant in &self.variants {
            let bounds = variant.bounds.constraints.iter().chain(&variant.bounds.action_constraints);
            bounds.for_each(|term| term.code.text().hash(&mut hasher));
            variant.spec.modules().iter().for_each(|module| module.file.text.hash(&mut hasher));
            (&variant.name, &variant.settings).hash(&mut hasher);
        }
        goal.using.iter().for_each(|call| call.span.text().hash(&mut hasher));
        (goal.text.text(), goal.within, &runs.arrivals, runs.are_past_violation).hash(&mut hasher);
        hasher.finish()
    }
}
