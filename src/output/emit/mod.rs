//! A plan to `MCtrace` and `MCseed` modules, through `templates/`. Knows nothing of engines.

pub mod folder;
mod lasso;
mod liveness;
mod onward;
mod plain;
mod preamble;
mod probe;
mod script;
mod search;
mod seed;
mod template;
mod trace;
mod vocabulary;

pub use liveness::Question;
pub use onward::{simulation_flags, tlc_flags};
pub use plain::plain_model;
pub use preamble::{imports, standard_modules};
pub use search::search;
pub use seed::seed;
pub use template::Model;
pub use template::PROBE_TAG;
pub use trace::Trace;
