//! `hunt` and `explore hunt`.
