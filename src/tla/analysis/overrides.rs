//! Which uses of a name a cfg's bindings replace.

use crate::tla::{Binding, Bound, Hop, Reference, Spec, SymbolId};

pub struct Overrides(Vec<Override>);

pub struct Override {
    target: Reference,
    /// Bound with `[Module]`, so through any instance.
    everywhere: bool,
    /// None for a value.
    pub by: Option<Reference>,
}

impl Overrides {
    pub fn new(spec: &Spec, bindings: &[Binding]) -> Self {
        let resolve = |binding: &Binding| {
            let target = match &binding.module {
                Some(module) => spec.module(module)?.lookup(&binding.name.name)?,
                None => spec.lookup(&binding.name.name)?,
            };
            let by = match &binding.to {
                Bound::Definition(other) => Some(spec.lookup(&other.name)?),
                Bound::Value(_) => None,
            };
            Some(Override { target, everywhere: binding.module.is_some(), by })
        };
        let mut all: Vec<_> = bindings.iter().filter(|each| each.arguments.is_empty()).filter_map(resolve).collect();
        // The last one wins, but `<-` beats `=`.
        all.sort_by_key(|each| each.by.is_some());
        Self(all)
    }

    pub fn of(&self, reference: &Reference) -> Option<&Override> {
        self.find(reference.symbol.id, &reference.through)
    }

    pub fn find(&self, symbol: SymbolId, through: &[Hop]) -> Option<&Override> {
        self.0.iter().rfind(|Override { target, everywhere, .. }| {
            target.symbol.id == symbol && (*everywhere || copies(&target.through).eq(copies(through)))
        })
    }
}

/// An unnamed instance of a module without parameters makes no copy of its definitions.
fn copies(through: &[Hop]) -> impl Iterator<Item = SymbolId> {
    let instances = through.iter().map(|hop| &hop.instance);
    instances.filter(|each| each.name.is_some() || !each.substitutions.is_empty()).map(|each| each.id)
}
