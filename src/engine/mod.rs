//! The embedded evaluator and search.
