//! `drive`.
