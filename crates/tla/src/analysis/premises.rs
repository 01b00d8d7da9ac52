//! The condition under which an implication or a `\A` within an invariant is put to the test.

use base::Span;

use super::MOST_VISITS;
use super::overrides::Overrides;
use super::print::Printer;
use super::term::{Call, Context, Reduced, Term};
use crate::{Binary, Binding, Expr, ExprKind, Level, Spec, SymbolId};

impl Spec {
    /// A state predicate for the root's scope, true where the part at `span` has its condition met or a member to test.
    pub fn premise(&self, invariant: &Expr, bindings: &[Binding], span: &Span) -> Option<String> {
        let printer = Printer::new(self, Overrides::new(self, bindings));
        Seeker { printer, span, entered: Vec::new(), visits: 0 }.find(&Term::root(invariant), true)
    }
}

struct Seeker<'a> {
    printer: Printer<'a>,
    span: &'a Span,
    /// The definitions being unfolded.
    entered: Vec<SymbolId>,
    visits: usize,
}

impl Seeker<'_> {
    /// `holds` says that the term is true wherever the invariant and the conditions on the path to it are.
    fn find(&mut self, term: &Term, holds: bool) -> Option<String> {
        self.visits += 1;
        let Term { expr, context } = match term.reduce() {
            _ if self.visits > MOST_VISITS => return None,
            Reduced::Call(call) => return self.call(&call, holds),
            Reduced::Other(term) => term,
        };
        let here = expr.span == *self.span;
        match &*expr.kind {
            ExprKind::Binary(Binary::Implies, condition, _) if here => self.text(&context.term(condition)),
            ExprKind::Binary(Binary::Implies, condition, claim) => {
                self.guarded(&[(true, condition)], claim, &context, holds)
            }
            ExprKind::Forall(binders, body) | ExprKind::Exists(binders, body) => {
                let (bound, inner) = self.printer.binders(binders, &context)?;
                let holds = holds && matches!(*expr.kind, ExprKind::Forall(..));
                let rest = if here { "TRUE".into() } else { self.find(&inner.term(body), holds)? };
                Some(format!("\\E {bound} : {rest}"))
            }
            ExprKind::And(items) if holds => items.iter().find_map(|item| self.find(&context.term(item), true)),
            ExprKind::And(items) | ExprKind::Or(items) => (0..items.len()).find_map(|at| {
                let earlier: Vec<_> =
                    items[..at].iter().map(|item| (matches!(*expr.kind, ExprKind::And(_)), item)).collect();
                self.guarded(&earlier, &items[at], &context, false)
            }),
            ExprKind::If(condition, yes, no) => (self.guarded(&[(true, condition)], yes, &context, holds))
                .or_else(|| self.guarded(&[(false, condition)], no, &context, holds)),
            ExprKind::Case(arms, other) => {
                arms.iter().map(|(_, value)| value).chain(other).enumerate().find_map(|(at, value)| {
                    let guards: Vec<_> = arms
                        .iter()
                        .take(at + 1)
                        .enumerate()
                        .map(|(arm, (condition, _))| (arm == at, condition))
                        .collect();
                    self.guarded(&guards, value, &context, holds)
                })
            }
            _ => None,
        }
    }

    fn guarded(&mut self, guards: &[(bool, &Expr)], rest: &Expr, context: &Context, holds: bool) -> Option<String> {
        let rest = self.find(&context.term(rest), holds)?;
        let mut text = String::new();
        for (truth, guard) in guards {
            text += &format!("{}{} /\\ ", if *truth { "" } else { "~" }, self.text(&context.term(guard))?);
        }
        Some(text + &rest)
    }

    fn call(&mut self, call: &Call, holds: bool) -> Option<String> {
        let symbol = call.reference.symbol.id;
        if self.entered.contains(&symbol)
            && call.definition(self.printer.spec).is_none_or(|definition| definition.recursive)
        {
            return None;
        }
        if self.entered.len() > self.printer.spec.limits.max_nesting {
            return None;
        }
        self.entered.push(symbol);
        let found = match self.printer.overrides.of(&call.reference).map(|replaced| replaced.by().cloned()) {
            Some(by) => by.and_then(|by| self.call(&call.redirected(&by), holds)),
            None => call.definition(self.printer.spec).and_then(|definition| self.find(&call.body(&definition), holds)),
        };
        self.entered.pop();
        found
    }

    fn text(&mut self, term: &Term) -> Option<String> {
        if term.level(&self.printer.overrides) <= Level::State { self.printer.term(term) } else { None }
    }
}
