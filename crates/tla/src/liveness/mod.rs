//! The temporal structure of a formula.
