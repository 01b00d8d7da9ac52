//! From a script's text to its verdict, without I/O. Each module imports only from those above it.

pub mod script;

pub mod plan;

pub mod record;

pub mod engine;

pub mod verdict;

pub mod stepper;

pub mod seek;

pub mod check;
