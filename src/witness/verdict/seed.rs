//! How a hand-written seed compares with the state that a script reaches.

use std::sync::Arc;

use base::{Name, Status};
use value::State;

use crate::witness::plan::Variant;

pub struct SeedComparison {
    pub variant: Arc<Variant>,
    /// The script's.
    pub seed: Name,
    pub steps: usize,
    pub reached: State,
    /// The hand-written one.
    pub operator: String,
    pub states: usize,
    /// Of its states, in the script's terms.
    pub nearest: Option<State>,
    /// It has a state, and breaks no invariant that the reached state meets.
    pub is_legal: bool,
    /// The script's, then those of the seed's cfg, each with whether it is met.
    pub invariants: Vec<(Name, bool)>,
    /// The variables that its module lacks, which are given their reached values.
    pub borrowed: Vec<Name>,
}

impl SeedComparison {
    pub fn status(&self) -> Status {
        if self.is_legal && self.nearest.as_ref() == Some(&self.reached) { Status::Pass } else { Status::Fail }
    }
}
