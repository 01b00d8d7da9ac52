//! Whether a search may use the cfg's `SYMMETRY`, which the script's own checks need not respect.

use eval::At;
use rustc_hash::FxHashSet;
use tla::{Bound, Expr, ExprKind, Level, Symbol, SymbolId};
use value::Value;

use crate::witness::engine::VariantEngine;
use crate::witness::plan::{Plan, Term, code};

/// Why it may not.
pub fn objection(plan: &Plan, symmetry: &Term, engine: Option<&mut VariantEngine>) -> Option<String> {
    let permutations = engine.and_then(|engine| Some((engine.value(symmetry, At::default()).ok()?, engine)));
    let Some((permutations, engine)) = permutations else {
        return Some("the embedded evaluator cannot tell whether the script respects it".into());
    };
    let mut walk = Walk { engine, permutations, met: FxHashSet::default() };
    let additions = plan.additions();
    let name = additions.tests.iter().chain(&additions.definitions).find_map(|expr| walk.singles_out(expr))?;
    Some(format!("the script's own lines name {name}"))
}

struct Walk<'a> {
    engine: &'a mut VariantEngine,
    permutations: Value,
    met: FxHashSet<SymbolId>,
}

impl Walk<'_> {
    /// A name in the formula, or in the definitions that it uses, whose value some permutation changes.
    fn singles_out(&mut self, expr: &Expr) -> Option<String> {
        let mut found = match &*expr.kind {
            ExprKind::Apply(reference, _) | ExprKind::Operator(reference) => {
                let hops = reference.through.iter().flat_map(|hop| &hop.instance.substitutions);
                let substituted = hops.filter_map(|(_, by)| self.singles_out(by)).next();
                substituted.or_else(|| self.in_symbol(&reference.symbol))
            }
            // One that picks by the order of model values singles a value out without a name.
            ExprKind::Choose(..) => {
                let constant = self
                    .engine
                    .model
                    .compile(expr)
                    .and_then(|formula| self.engine.evaluator.value(&formula, At::default()));
                let is_scripted = self.engine.variant.spec.root().file.path == expr.span.file.path;
                constant.map_or(is_scripted, |value| self.is_moved(&value)).then(|| "a value by CHOOSE".to_owned())
            }
            _ => None,
        };
        expr.each_child(|child| found = found.take().or_else(|| self.singles_out(child)));
        found
    }

    fn is_moved(&self, value: &Value) -> bool {
        let mut each = self.permutations.as_set().unwrap_or_default().iter().filter_map(Value::as_function);
        each.any(|permutation| value.permuted(permutation) != *value)
    }

    fn in_symbol(&mut self, symbol: &Symbol) -> Option<String> {
        if !self.met.insert(symbol.id) {
            return None;
        }
        let variant = self.engine.variant.clone();
        let spec = &variant.spec;
        let is_in_scope = spec.lookup(&symbol.name).is_some_and(|found| found.symbol.id == symbol.id);
        let alone = (is_in_scope && symbol.parameters.is_empty()).then(|| Term::new(spec, code![symbol.name]).ok());
        let constant = alone.flatten().filter(|term| spec.level(&term.expr) == Level::Constant);
        if let Some(value) = constant.and_then(|term| self.engine.value(&term, At::default()).ok()) {
            return self.is_moved(&value).then(|| symbol.name.to_string());
        }
        let binding = variant.bindings.iter().rfind(|binding| binding.name.name == symbol.name);
        let replacement = binding.and_then(|binding| match &binding.to {
            Bound::Definition(by) => spec.lookup(&by.name),
            Bound::Value(_) => None,
        });
        let in_replacement = replacement.and_then(|by| self.in_symbol(&by.symbol));
        in_replacement.or_else(|| self.singles_out(&spec.definition(symbol)?.body))
    }
}
