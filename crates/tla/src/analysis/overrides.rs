//! Which uses of a name a cfg's bindings replace.

use smallvec::SmallVec;

use crate::{Binding, Bound, Expr, ExprKind, Hop, Instance, Reference, Spec, Symbol, SymbolId};

/// The instances that distinguish one copy of a definition from the others.
pub type Copies = SmallVec<[SymbolId; 2]>;

pub struct Overrides<'a> {
    spec: &'a Spec,
    all: Vec<Override>,
}

pub struct Override {
    target: SymbolId,
    /// None if it is bound with `[Module]`, and so through any instance.
    copies: Option<Copies>,
    /// The name of what replaces it, as an operator. None for a value.
    pub operator: Option<Expr>,
}

impl Spec {
    /// SANY makes no copy of a definition for a plain `INSTANCE`, unless its module has something to substitute.
    pub fn copies(&self, symbol: &Symbol, through: &[Hop]) -> Copies {
        let copies = |instance: &&Instance| {
            let mut substituted = instance.substitutions.iter().map(|(declared, _)| &declared.module);
            instance.name.is_some() || instance.local || substituted.any(|base| self.builds_on(&symbol.module, base))
        };
        through.iter().map(|hop| &*hop.instance).filter(copies).map(|instance| instance.id).collect()
    }

    fn builds_on(&self, module: &str, base: &str) -> bool {
        module == base
            || self.module(module).is_some_and(|module| module.extends.iter().any(|next| self.builds_on(next, base)))
    }
}

impl<'a> Overrides<'a> {
    pub fn new(spec: &'a Spec, bindings: &[Binding]) -> Self {
        let resolve = |binding: &Binding| {
            let Reference { symbol, through } = match &binding.module {
                Some(module) => spec.module(module)?.lookup(&binding.name.name)?,
                None => spec.lookup(&binding.name.name)?,
            };
            let operator = match &binding.to {
                Bound::Definition(by) => Some(Expr::new(ExprKind::Operator(spec.lookup(&by.name)?), by.span.clone())),
                Bound::Value(_) => None,
            };
            let copies = binding.module.is_none().then(|| spec.copies(&symbol, &through));
            Some(Override { target: symbol.id, copies, operator })
        };
        let mut all: Vec<_> = bindings.iter().filter(|each| each.arguments.is_empty()).filter_map(resolve).collect();
        // The last one wins, but `<-` beats `=`, and a binding of one copy beats that of all.
        all.sort_by_key(|each| (each.copies.is_some(), each.operator.is_some()));
        Self { spec, all }
    }

    pub fn of(&self, reference: &Reference) -> Option<&Override> {
        self.through(&reference.symbol, &reference.through)
    }

    pub fn through(&self, symbol: &Symbol, through: &[Hop]) -> Option<&Override> {
        self.find(symbol.id, || self.spec.copies(symbol, through))
    }

    /// Of a constant of the root.
    pub fn of_constant(&self, constant: SymbolId) -> Option<&Override> {
        self.find(constant, Copies::new)
    }

    fn find(&self, symbol: SymbolId, copies: impl Fn() -> Copies) -> Option<&Override> {
        self.all.iter().rfind(|each| each.target == symbol && each.copies.as_ref().is_none_or(|own| *own == copies()))
    }
}

impl Override {
    pub fn by(&self) -> Option<&Reference> {
        let ExprKind::Operator(by) = &*self.operator.as_ref()?.kind else { return None };
        Some(by)
    }
}
