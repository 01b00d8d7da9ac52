//! Everything that evaluating a formula could come to.

use rustc_hash::{FxHashMap, FxHashSet};

use super::overrides::Overrides;
use crate::tla::{Binding, Expr, ExprKind, Spec, SymbolId};

impl Spec {
    /// Whether `test` holds for any subexpression, through definitions, instances and bindings.
    pub fn reaches(&self, expr: &Expr, bindings: &[Binding], test: &dyn Fn(&Expr) -> bool) -> bool {
        let overrides = Overrides::new(self, bindings);
        let mut pending = vec![expr.clone()];
        let mut met = FxHashSet::default();
        // What instances put in for constants and variables that have not been met so far.
        let mut substitutes: FxHashMap<SymbolId, Vec<Expr>> = FxHashMap::default();
        let mut replacements = FxHashSet::default();
        while let Some(expr) = pending.pop() {
            if test(&expr) {
                return true;
            }
            expr.each_child(|child| pending.push(child.clone()));
            let (ExprKind::Apply(reference, _) | ExprKind::Operator(reference)) = &*expr.kind else { continue };
            for hop in reference.through.iter().filter(|hop| met.insert(hop.instance.id)).collect::<Vec<_>>() {
                for (symbol, value) in &hop.instance.substitutions {
                    let list =
                        if met.contains(&symbol.id) { &mut pending } else { substitutes.entry(symbol.id).or_default() };
                    list.push(value.clone());
                }
            }
            let (symbol, replaced) = (&reference.symbol, overrides.of(reference));
            if let Some(by) = replaced.and_then(|replaced| replaced.by.as_ref())
                && replacements.insert(std::ptr::from_ref(by))
            {
                pending.push(Expr::new(ExprKind::Operator(by.clone()), expr.span.clone()));
            }
            let definition = self.definition(symbol);
            if (replaced.is_none() || definition.is_none()) && met.insert(symbol.id) {
                pending.extend(definition.map(|definition| definition.body.clone()));
                pending.extend(substitutes.remove(&symbol.id).unwrap_or_default());
            }
        }
        false
    }
}
