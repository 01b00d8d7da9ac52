//! Compares what happened elsewhere with a spec: a real system's log, a driver's state, or a counterexample.

mod actions;
mod concurrent;
mod follow;
mod line;
mod log;
mod observed;
mod rejection;
mod search;
mod seen;
mod trace_spec;

pub use follow::{Follower, HiddenSteps, Node, RunItem};
pub use line::{Line, Place, Steps};
pub use log::{Log, LogFile, LogOptions, OrderBy, not_json};
pub use observed::{Observed, Subject, Vocabulary, model_values};
pub use rejection::reason_lines;
pub use search::{Ending, Followed};
pub use seen::Seen;
pub use trace_spec::explain_rejection;
