//! Takes a specification or property apart into what can be checked on states and steps, and the rest.

#[path = "../liveness/read.rs"]
mod liveness;

use base::{Error, Result, Span};

use self::liveness::unwritable;
use super::MOST_VISITS;
use super::overrides::Overrides;
use super::print::Printer;
use super::term::{Reduced, Term};
use crate::{Binding, Expr, ExprKind, Level, Spec, Unary};

/// The texts are TLA+ for the root's scope, and each can stand as an operand.
#[derive(Clone, Debug, Default)]
pub struct TemporalParts {
    pub initial: Vec<Part>,
    pub steps: Vec<StepPart>,
    /// The `P` of each `[]P`.
    pub always: Vec<Part>,
    /// Fairness, liveness and whatever else is not one of the above.
    pub rest: Vec<Span>,
    /// Some `[][A]_v` stands under a `\A`. Its texts have that quantifier, so only its `square` is exact.
    pub quantified: bool,
}

#[derive(Clone, Debug)]
pub struct Part {
    pub text: String,
}

/// `[][A]_v`
#[derive(Clone, Debug)]
pub struct StepPart {
    /// `A`
    pub action: String,
    /// `[A]_v`
    pub square: String,
}

impl Spec {
    pub fn temporal_parts(&self, expr: &Expr, bindings: &[Binding]) -> Result<TemporalParts> {
        let printer = Printer::new(self, Overrides::new(self, bindings));
        let mut splitter = Splitter { printer, parts: TemporalParts::default(), visits: 0 };
        splitter.split(Term::root(expr).reduce(), &Term::root(expr), "", 0)?;
        Ok(splitter.parts)
    }
}

struct Splitter<'a> {
    printer: Printer<'a>,
    parts: TemporalParts,
    visits: usize,
}

impl Splitter<'_> {
    fn conjunct(&mut self, term: &Term, quantifiers: &str, depth: usize) -> Result<()> {
        self.split(term.reduce(), term, quantifiers, depth + 1)
    }

    /// `reduced` is the unfolded `term`, under the `\A … : ` of `quantifiers`.
    fn split(&mut self, reduced: Reduced, term: &Term, quantifiers: &str, depth: usize) -> Result<()> {
        let span = term.expr.span.clone();
        self.visits += 1;
        if term.level(&self.printer.overrides) <= Level::State {
            let text = self.text(term, quantifiers)?;
            self.parts.initial.push(Part { text });
            return Ok(());
        }
        match reduced {
            _ if self.visits > MOST_VISITS || depth > self.printer.spec.limits.max_nesting => {}
            Reduced::Call(call) => {
                match (self.printer.overrides.of(&call.reference), call.definition(self.printer.spec)) {
                    (Some(replaced), _) => {
                        if let Some(redirected) = replaced.by().map(|by| call.redirected(by)) {
                            return self.split(Reduced::Call(redirected), term, quantifiers, depth + 1);
                        }
                    }
                    (None, Some(definition)) if !definition.recursive => {
                        return self.conjunct(&call.body(&definition), quantifiers, depth);
                    }
                    _ => {}
                }
            }
            Reduced::Other(Term { expr, context }) => match &*expr.kind {
                ExprKind::And(items) => {
                    return items.iter().try_for_each(|item| self.conjunct(&context.term(item), quantifiers, depth));
                }
                ExprKind::Forall(binders, body) => {
                    let (binders, context) =
                        self.printer.binders(binders, &context).ok_or_else(|| unwritable(&span))?;
                    return self.conjunct(&context.term(body), &format!("{quantifiers}\\A {binders} : "), depth);
                }
                ExprKind::Unary(Unary::Always, operand) => {
                    return self.always(&context.term(operand), quantifiers, span);
                }
                _ => {}
            },
        }
        if term.level(&self.printer.overrides) == Level::Action {
            let error = Error::input("an action stands here, where a temporal formula is needed").at(&span);
            return Err(error.help("write it as `[][A]_vars`"));
        }
        self.parts.rest.push(span);
        Ok(())
    }

    fn always(&mut self, operand: &Term, quantifiers: &str, span: Span) -> Result<()> {
        if operand.level(&self.printer.overrides) <= Level::State {
            let text = self.text(operand, quantifiers)?;
            self.parts.always.push(Part { text });
        } else if let Reduced::Other(Term { expr, context }) = operand.reduce()
            && let ExprKind::Square(action, _) = &*expr.kind
        {
            let (action, square) = (self.text(&context.term(action), quantifiers)?, self.text(operand, quantifiers)?);
            self.parts.quantified |= !quantifiers.is_empty();
            self.parts.steps.push(StepPart { action, square });
        } else {
            self.parts.rest.push(span);
        }
        Ok(())
    }

    fn text(&mut self, term: &Term, quantifiers: &str) -> Result<String> {
        let text = self.printer.term(term).ok_or_else(|| unwritable(&term.expr.span))?;
        Ok(if quantifiers.is_empty() { text } else { format!("({quantifiers}{text})") })
    }
}
