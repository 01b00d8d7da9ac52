//! Temporal formulas, with their quantifiers expanded.
