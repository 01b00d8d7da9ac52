//! Whether a search may use the cfg's `SYMMETRY`, which the script's own checks need not respect.

use base::Span;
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
    let name = own_formulas(plan).iter().find_map(|expr| walk.singles_out(expr))?;
    Some(format!("the script's own checks name {name}"))
}

/// What the script, and not the cfg, has the search check, bound or record.
fn own_formulas(plan: &Plan) -> Vec<Expr> {
    let variant = &plan.variant;
    let is_own = |span: &Span| variant.places.config.as_ref() != Some(&span.file.path);
    let checks = variant.checks.iter().filter(|check| is_own(&check.span));
    let checks = checks.flat_map(|check| check.always.iter().chain(&check.step));
    let constraints = variant.bounds.constraints.iter().filter(|constraint| is_own(&constraint.span()));
    let through = plan.declared.as_ref().and_then(|declared| declared.through);
    let watches = plan.watches.iter().enumerate().filter(|(at, watch)| watch.until.is_none() || through == Some(*at));
    let ghosts = variant.ghosts.iter().map(|ghost| ghost.update.clone());
    let mut formulas: Vec<Expr> = checks.chain(constraints).map(|term| term.expr.clone()).collect();
    formulas.extend(ghosts.filter_map(|update| Some(Term::new(&variant.spec, update).ok()?.expr)));
    formulas.extend(watches.map(|(_, watch)| watch.term.expr.clone()));
    formulas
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
            _ => None,
        };
        expr.each_child(|child| found = found.take().or_else(|| self.singles_out(child)));
        found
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
            let mut each = self.permutations.as_set()?.iter().filter_map(Value::as_function);
            return each.any(|permutation| value.permuted(permutation) != value).then(|| symbol.name.to_string());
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
