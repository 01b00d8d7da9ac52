//! Every expression that evaluating a formula could reach.

use rustc_hash::{FxHashMap, FxHashSet};

use super::overrides::Overrides;
use crate::{Binding, Expr, ExprKind, Spec, SymbolId};

impl Spec {
    /// Whether `test` holds for any subexpression of these, through definitions, instances and bindings.
    pub fn reaches(&self, formulas: &[&Expr], bindings: &[Binding], test: &mut dyn FnMut(&Expr) -> bool) -> bool {
        let overrides = Overrides::new(self, bindings);
        let mut pending: Vec<&Expr> = formulas.iter().rev().copied().collect();
        let mut met = FxHashSet::default();
        // What instances put in for constants and variables that have not been met so far.
        let mut substitutes: FxHashMap<SymbolId, Vec<&Expr>> = FxHashMap::default();
        let mut replacements = FxHashSet::default();
        while let Some(expr) = pending.pop() {
            if test(expr) {
                return true;
            }
            expr.each_child(|child| pending.push(child));
            let (ExprKind::Apply(reference, _) | ExprKind::Operator(reference)) = &*expr.kind else { continue };
            for instance in reference.through.iter().map(|hop| &hop.instance) {
                for (symbol, value) in if met.insert(instance.id) { &instance.substitutions[..] } else { &[] } {
                    let list =
                        if met.contains(&symbol.id) { &mut pending } else { substitutes.entry(symbol.id).or_default() };
                    list.push(value);
                }
            }
            let (symbol, replaced) = (&reference.symbol, overrides.of(reference));
            let by = replaced.and_then(|replaced| replaced.operator.as_ref());
            pending.extend(by.filter(|by| replacements.insert(std::ptr::from_ref(*by))));
            if (replaced.is_none() || self.definition(symbol).is_none()) && met.insert(symbol.id) {
                pending.extend(self.definition(symbol).map(|definition| &definition.body));
                pending.extend(substitutes.remove(&symbol.id).unwrap_or_default());
            }
        }
        false
    }
}
