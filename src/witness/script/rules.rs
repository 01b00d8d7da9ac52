//! The rules of `grammar/script.pest`.

#[derive(pest_derive::Parser)]
#[grammar = "../grammar/script.pest"]
pub struct Grammar;
