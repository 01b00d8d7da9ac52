//! What an engine found, in the one form that both engines fill.

mod reason;

pub use reason::{Blame, Reason, Unmet, UnmetKind};
