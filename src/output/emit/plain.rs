//! A user's own model, with its cfg in a form that every release of TLC reads.

use base::{Error, Result};
use tla::{Config, Word};

use super::template::Model;
use crate::witness::plan::{Code, SearchRequest};

/// Without what the script leaves unchecked, and without `ALIAS`, which would hide the states of a trace.
pub fn plain_model(request: &SearchRequest, config: &Config) -> Result<Model> {
    let variant = &request.plan.variant;
    let names = |words: &mut dyn Iterator<Item = &Word>| -> Vec<String> {
        words.filter(|word| !variant.unchecked.contains(&word.name)).map(|word| word.name.to_string()).collect()
    };
    if let Some(word) = config.possible.iter().find(|word| !variant.unchecked.contains(&word.name)) {
        return Err(Error::unsupported("only the embedded engine checks `_POSSIBLE`").at(&word.span));
    }
    let sections = [
        ("SPECIFICATION", names(&mut config.specification.iter())),
        ("INIT", names(&mut config.init.iter())),
        ("NEXT", names(&mut config.next.iter())),
        ("INVARIANTS", names(&mut config.invariants.iter())),
        ("PROPERTIES", names(&mut config.properties.iter())),
        ("CONSTRAINTS", names(&mut config.constraints.iter())),
        ("ACTION_CONSTRAINTS", names(&mut config.action_constraints.iter())),
        ("VIEW", names(&mut config.view.iter())),
        ("SYMMETRY", names(&mut config.symmetry.iter().filter(|_| request.symmetry.is_some()))),
        ("POSTCONDITION", names(&mut config.postconditions.iter())),
    ];
    let name = &variant.places.module;
    let root = variant.spec.module(name).ok_or_else(|| Error::input(format!("the module `{name}` was not loaded")))?;
    Ok(Model {
        module: root.file.clone(),
        ..Model::with_order(name.to_string(), Code::default(), &config.bindings, &sections, None)?
    })
}
