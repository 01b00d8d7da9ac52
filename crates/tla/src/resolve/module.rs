//! A resolved module, and what the names in it mean.

use std::sync::Arc;

use base::{Name, SourceFile};

use super::{Meaning, Scope};
use crate::{Definition, Expr, Hop, Reference, Symbol, operators};

pub struct Module {
    pub name: Name,
    /// An inner module has the file of the one around it.
    pub file: Arc<SourceFile>,
    pub built_in: bool,
    pub extends: Vec<Name>,
    /// Its own `ASSUME`s, without axioms.
    pub assumptions: Vec<Expr>,
    pub(crate) definitions: Vec<Arc<Definition>>,
    /// For each `I!Op!1` in it, that part as a definition.
    pub(crate) parts: Vec<Arc<Definition>>,
    pub(crate) scope: Scope,
    /// With no constants or variables and no module around it, so that all its instances are alike.
    pub(crate) self_contained: bool,
    /// The modules written in this one, and in those that it extends.
    pub(crate) inner: Vec<Arc<Module>>,
}

impl Module {
    /// Its own, in order. A named assumption or theorem is one too.
    pub fn definitions(&self) -> &[Arc<Definition>] {
        &self.definitions
    }

    /// What a name such as `Op` or `I!Op` means inside this module. An instance with parameters needs an expression.
    pub fn lookup(&self, name: &str) -> Option<Reference> {
        let whole = operators::any(name).map(|operator| operator.name);
        let mut parts = whole.into_iter().chain(name.split('!'));
        let mut meaning = &self.scope.get(parts.next()?)?.meaning;
        let mut through = Vec::new();
        loop {
            match meaning {
                Meaning::Symbol(reference) => {
                    through.extend(reference.through.iter().cloned());
                    let complete = whole.is_some() || parts.next().is_none();
                    return complete.then(|| Reference { through, symbol: reference.symbol.clone() });
                }
                Meaning::Instance { through: before, instance, module } if instance.parameters.is_empty() => {
                    through.extend(before.iter().cloned());
                    through.push(Hop { instance: instance.clone(), arguments: Vec::new() });
                    meaning = module.instantiated(parts.next()?)?;
                }
                Meaning::Instance { .. } => return None,
            }
        }
    }

    /// Its constants and variables, inherited ones too, in the order of their declaration.
    pub(crate) fn declarations(&self) -> impl Iterator<Item = &Arc<Symbol>> {
        self.scope.values().filter(|entry| !entry.local).filter_map(|entry| entry.meaning.declaration())
    }

    /// What an instance of this module has under a name.
    pub(crate) fn instantiated(&self, name: &str) -> Option<&Meaning> {
        self.scope.get(name).filter(|entry| entry.is_instantiated()).map(|entry| &entry.meaning)
    }
}
