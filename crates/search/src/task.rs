//! What a search is asked, and what it answers.

use std::time::Duration;

use base::Result;
use value::{State, Value};

use crate::stream::{Input, Output};
use crate::system::Check;

#[derive(Clone, Default)]
pub struct Search {
    pub starts: Vec<State>,
    /// A set of permutations of model values. States that they map to each other count as one.
    pub symmetry: Option<Value>,
    pub deadlock: bool,
    /// In steps from the starts.
    pub depth: Option<usize>,
    pub budget: Option<Duration>,
    /// Go on until each of these is found broken. If there are none, stop at the first level that breaks anything.
    pub until: Vec<Check>,
}

/// How far a search went.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    /// Every state within the depth was checked.
    Complete,
    /// It had found what it was looking for.
    Stopped,
    Budget,
    /// A simulation took all its walks.
    Simulated,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Progress {
    /// As TLC counts: the starts too, but no state outside the constraints.
    pub distinct: u64,
    pub generated: u64,
    /// The most steps from a start to a counted state.
    pub depth: usize,
    /// The states that wait to be expanded.
    pub queued: u64,
    /// What the search has moved out of memory.
    pub disk_bytes: u64,
}

#[derive(Clone, Debug)]
pub struct SearchResult {
    pub extent: Extent,
    pub progress: Progress,
    /// Each broken check with its trace from a start, the shortest first.
    pub found: Vec<(Check, Vec<State>)>,
}

impl Search {
    /// Whether the search may stop, now that these checks are broken.
    pub fn is_answered(&self, broken: &[Check]) -> bool {
        !broken.is_empty() && self.until.iter().all(|check| broken.contains(check))
    }

    /// Whether the successors of a state at this depth are needed.
    pub(crate) fn expands(&self, depth: usize) -> bool {
        self.depth != Some(depth) || self.deadlock
    }
}

impl Progress {
    pub(crate) fn save(&self, output: &mut dyn Output) -> Result<()> {
        [self.distinct, self.generated, self.depth as u64, self.queued].into_iter().try_for_each(|n| output.number(n))
    }

    pub(crate) fn restore(input: &mut dyn Input) -> Result<Self> {
        let (distinct, generated, depth) = (input.number()?, input.number()?, input.number()? as usize);
        Ok(Self { distinct, generated, depth, queued: input.number()?, disk_bytes: 0 })
    }

    /// An estimate of the chance that two states had one 64-bit key, so that one of them was missed.
    pub fn collision_probability(&self) -> f64 {
        let (distinct, generated) = (self.distinct as f64, self.generated);
        // Each state that was generated could have met the key of any of those that were kept.
        (distinct * generated as f64 / 2f64.powi(64)).min(1.0)
    }
}

impl Extent {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Complete => "complete",
            Self::Stopped => "stopped",
            Self::Budget => "budget",
            Self::Simulated => "simulated",
        }
    }
}
