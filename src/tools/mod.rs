//! What is built on witnesses, with one job to a module.

pub mod artifact;
pub mod author;
pub mod compile;
pub mod cover;
pub mod drive;
pub mod grade;
pub mod hunt;
pub mod import;
pub mod lsp;
pub mod models;
pub mod mutate;
pub mod playground;
pub mod suite;
pub mod trace;
pub mod validate;
