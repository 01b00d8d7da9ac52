//! The guards of a variant's actions, and which of those actions a fix changes.

use std::sync::Arc;

use base::{Name, SourceFile, Span};
use indexmap::IndexMap;
use rustc_hash::FxHashSet;
use tla::{Binary, Bound, Definition, Expr, ExprKind, Level, Spec, Symbol, SymbolId};

use crate::witness::plan::Variant;

/// A conjunct of an action that speaks only of the state before the step.
#[derive(Clone)]
pub struct Guard {
    pub action: Name,
    pub span: Span,
    pub is_in_changed_action: bool,
}

/// `before` is the variant without the fix.
pub fn guards(variant: &Variant, before: Option<&Variant>) -> Vec<Guard> {
    let (actions, changed) = (actions(variant), before.map(|before| changed_names(before, variant)));
    let mut guards = Vec::new();
    for definition in actions.values() {
        let action = &definition.symbol.name;
        let is_in_changed_action = changed.as_ref().is_some_and(|changed| {
            let mut met: FxHashSet<SymbolId> = actions.keys().copied().collect();
            changed.contains(action) || uses(variant, &definition.body, changed, &mut met)
        });
        let mut spans = Vec::new();
        collect(&variant.spec, &definition.body, &mut spans);
        guards.extend(spans.into_iter().map(|span| Guard { action: action.clone(), span, is_in_changed_action }));
    }
    guards
}

impl Guard {
    /// Its file with `TRUE` in its place. What follows keeps its line and, unless the guard is shorter, its column.
    pub fn dropped(&self) -> Arc<SourceFile> {
        let blanks: String =
            self.span.text().chars().map(|each| if each.is_whitespace() { each } else { ' ' }).collect();
        let (first, rest) = blanks.split_at(blanks.find('\n').unwrap_or(blanks.len()));
        let mut text = self.span.file.text.clone();
        text.replace_range(self.span.range(), &format!("{:width$}{rest}", "TRUE", width = first.chars().count()));
        SourceFile::new(&self.span.file.path, &text)
    }
}

/// Every definition with primes that `next` can reach.
fn actions(variant: &Variant) -> IndexMap<SymbolId, Arc<Definition>> {
    let (spec, mut found) = (&variant.spec, IndexMap::new());
    variant.reaches(&[&variant.next.expr], |expr| {
        if let ExprKind::Apply(reference, _) | ExprKind::Operator(reference) = &*expr.kind
            && let Some(definition) = spec.definition(&reference.symbol)
            && spec.level(&definition.body) == Level::Action
        {
            found.insert(reference.symbol.id, definition.clone());
        }
        false
    });
    found
}

/// The constants with another value, and the definitions that are new or have another text.
fn changed_names(before: &Variant, after: &Variant) -> FxHashSet<Name> {
    let settings = after.settings.iter().filter(|line| !before.settings.contains(line));
    let bound = settings.filter_map(|line| line.strip_prefix("const ")?.split(' ').next()).map(Name::from);
    let (old, new) = (before.definitions(), after.definitions());
    let words = |text: &Span| crate::witness::plan::Code::of(text).one_line();
    let rewritten = new.iter().filter(|(name, text)| old.get(*name).map(words) != Some(words(text)));
    bound.chain(rewritten.map(|(name, _)| name.clone())).collect()
}

/// Whether it can reach one of the names, other than through the definitions that were already visited.
fn uses(variant: &Variant, expr: &Expr, names: &FxHashSet<Name>, met: &mut FxHashSet<SymbolId>) -> bool {
    let mut found = false;
    if let ExprKind::Apply(reference, _) | ExprKind::Operator(reference) = &*expr.kind
        && met.insert(reference.symbol.id)
    {
        let body = effective(variant, &reference.symbol).map(|definition| &definition.body);
        found = names.contains(&reference.symbol.name) || body.is_some_and(|body| uses(variant, body, names, met));
    }
    expr.each_child(|child| found = found || uses(variant, child, names, met));
    found
}

fn effective<'a>(variant: &'a Variant, symbol: &Symbol) -> Option<&'a Arc<Definition>> {
    match variant.bindings.iter().rfind(|binding| binding.name.name == symbol.name).map(|binding| &binding.to) {
        Some(Bound::Definition(by)) => variant.spec.definition(&variant.spec.lookup(&by.name)?.symbol),
        Some(Bound::Value(_)) => None,
        None => variant.spec.definition(symbol),
    }
}

fn collect(spec: &Spec, action: &Expr, guards: &mut Vec<Span>) {
    let parts: Vec<&Expr> = match &*action.kind {
        ExprKind::And(conjuncts) => {
            for conjunct in conjuncts {
                match &*conjunct.kind {
                    ExprKind::Bool(true) => {}
                    ExprKind::And(_) => collect(spec, conjunct, guards),
                    _ if spec.level(conjunct) <= Level::State => guards.push(conjunct.span.clone()),
                    _ => collect(spec, conjunct, guards),
                }
            }
            return;
        }
        ExprKind::Or(cases) => cases.iter().collect(),
        ExprKind::Exists(_, body) | ExprKind::Forall(_, body) | ExprKind::Binary(Binary::Implies, _, body) => {
            vec![body]
        }
        ExprKind::If(_, first, second) | ExprKind::Binary(Binary::Compose, first, second) => vec![first, second],
        ExprKind::Case(arms, other) => arms.iter().map(|(_, arm)| arm).chain(other).collect(),
        ExprKind::Let(definitions, body) => definitions.iter().map(|each| &each.body).chain([body]).collect(),
        _ => return,
    };
    parts.into_iter().filter(|part| spec.level(part) == Level::Action).for_each(|part| collect(spec, part, guards));
}
