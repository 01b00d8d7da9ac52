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
        let instance = |hop: &Hop| hop.instance.id;
        self.0.iter().rfind(|Override { target, everywhere, .. }| {
            let inner =
                if *everywhere { &through[through.len().saturating_sub(target.through.len())..] } else { through };
            target.symbol.id == symbol && target.through.iter().map(instance).eq(inner.iter().map(instance))
        })
    }
}
