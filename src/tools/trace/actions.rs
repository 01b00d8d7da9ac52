//! The actions that a log names.

use base::{Error, Result, did_you_mean};
use indexmap::IndexSet;

use crate::witness::plan::Variant;

/// An error, with the nearest name, if there is no such action.
pub fn parameters(variant: &Variant, name: &str) -> Result<Vec<String>> {
    variant.action_definition(name).map(|action| action.parameter_names).ok_or_else(|| {
        let names: IndexSet<&str> = variant.sites().iter().map(|site| site.action.as_str()).collect();
        let listed = || format!("its actions are: {}", Vec::from_iter(names.iter().copied()).join(", "));
        let help = did_you_mean(name, names.iter().copied()).unwrap_or_else(listed);
        Error::input(format!("the spec has no action {name:?}")).help(help)
    })
}
