//! What can be read off a spec's formulas without evaluating them.

mod call_sites;
mod overrides;
mod premises;
mod print;
mod reach;
mod temporal;
mod term;
#[cfg(test)]
mod tests;

pub use call_sites::{Argument, CallSite, Clause};
pub use overrides::Copies;
pub use temporal::{Part, TemporalParts};

/// Unfolding definitions can take exponential time, so each analysis gives up after this many subformulas.
const MOST_VISITS: usize = 200_000;
