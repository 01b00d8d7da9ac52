//! The definitions that a variant really uses, so that two variants can be compared.

use base::{Name, Span};
use indexmap::IndexMap;
use rustc_hash::FxHashSet;
use tla::{Bound, Expr, ExprKind, Symbol};

use super::Variant;

impl Variant {
    /// By the name under which each is used. A replaced one has the text of what replaces it.
    pub fn definitions(&self) -> IndexMap<Name, Span> {
        let checks = self.checks.iter().flat_map(|check| [&check.initial, &check.always, &check.step]).flatten();
        let formulas: Vec<&Expr> = [&self.init, &self.next].into_iter().chain(checks).map(|term| &term.expr).collect();
        let (mut met, mut found) = (FxHashSet::default(), IndexMap::new());
        self.reaches(&formulas, |expr| {
            if let ExprKind::Apply(reference, _) | ExprKind::Operator(reference) = &*expr.kind
                && met.insert(reference.symbol.id)
                && let Some(text) = self.effective_text(&reference.symbol)
            {
                found.entry(reference.symbol.name.clone()).or_insert(text);
            }
            false
        });
        found
    }

    /// Nothing for what the planner itself defined, which the settings already say.
    fn effective_text(&self, symbol: &Symbol) -> Option<Span> {
        let definition =
            match self.bindings.iter().rfind(|binding| binding.name.name == symbol.name).map(|binding| &binding.to) {
                Some(Bound::Definition(by)) => self.spec.definition(&self.spec.lookup(&by.name)?.symbol)?,
                Some(Bound::Value(_)) => return None,
                None => self.spec.definition(symbol)?,
            };
        let module = self.spec.module(&definition.symbol.module);
        let is_generated =
            definition.symbol.module == self.spec.root().name && !self.names.words.contains(&definition.symbol.name);
        (!is_generated && !module.is_some_and(|module| module.built_in)).then(|| definition.span.clone())
    }
}
