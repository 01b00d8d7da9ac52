//! Reads the parts of a specification or property that no finite run can decide.

use std::sync::Arc;

use base::{Error, Span};

use super::super::MOST_VISITS;
use super::super::overrides::Overrides;
use super::super::print::Printer;
use super::super::term::{Call, Context, Local, Reduced, Term};
use crate::liveness::{Binder, Form, Predicate, Step, Temporal, Unmapped};
use crate::{
    Binary, Binding, Expr, ExprKind, Instance, Level, Pattern, Reference, Spec, Symbol, SymbolId, SymbolKind, Unary,
};

impl Spec {
    /// The conjunction of what [`Self::temporal_parts`] leaves in `rest`.
    pub fn liveness_part(&self, expr: &Expr, bindings: &[Binding]) -> Temporal {
        let mut reader = Reader { printer: Printer::new(self, Overrides::new(self, bindings)), visits: 0, depth: 0 };
        let scope = Scope { context: Context::default(), unmapped: None };
        reader.formula(expr, &scope, Position::Conjunct)
    }

    /// The same of a specification. A part that might rule out a finite run is refused, since a search would ignore it.
    pub fn fairness(&self, specification: &Expr, bindings: &[Binding]) -> Result<Temporal, Error> {
        let fairness = self.liveness_part(specification, bindings);
        check_is_fairness(&fairness).map(|()| fairness)
    }
}

fn check_is_fairness(conjunct: &Temporal) -> Result<(), Error> {
    match &*conjunct.form {
        Form::And(parts) => parts.iter().try_for_each(check_is_fairness),
        Form::Forall(_, inner) => check_is_fairness(inner),
        Form::Unsupported(error) => Err(error.clone()),
        form if form.is_liveness(true) => Ok(()),
        _ => {
            let error = Error::input("this part of the specification is not fairness, and cannot be checked");
            Err(error
                .at(&conjunct.span)
                .help("a specification must have the form `Init /\\ [][Next]_vars /\\ Fairness`"))
        }
    }
}

struct Reader<'a> {
    printer: Printer<'a>,
    visits: usize,
    depth: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Position {
    /// Under nothing but `/\` and `\A`, where safety is left out.
    Conjunct,
    Operand,
}

#[derive(Clone)]
struct Scope {
    context: Context,
    /// Inside an instance that has expressions for its variables: the same context with those left as variables.
    unmapped: Option<(Context, Variables)>,
}

type Variables = Arc<[(String, String)]>;

impl Reader<'_> {
    fn formula(&mut self, expr: &Expr, scope: &Scope, position: Position) -> Temporal {
        self.visits += 1;
        self.depth += 1;
        let read = if self.visits > MOST_VISITS || self.depth > self.printer.spec.limits.max_nesting {
            Err(Error::unsupported("this temporal formula is too large or too deep to unfold"))
        } else {
            self.unfolded(expr, scope, position)
        };
        self.depth -= 1;
        read.unwrap_or_else(|error| Temporal::new(Form::Unsupported(error.at(&expr.span)), &expr.span))
    }

    fn unfolded(&mut self, expr: &Expr, scope: &Scope, position: Position) -> Result<Temporal, Error> {
        let term = scope.context.term(expr);
        if term.level(&self.printer.overrides) <= Level::State {
            let form = match position {
                Position::Conjunct => Form::And(Vec::new()),
                Position::Operand => Form::Predicate(self.predicate(expr, scope)?),
            };
            return Ok(Temporal::new(form, &expr.span));
        }
        let unmapped = scope.unmapped.as_ref().map(|(context, variables)| (context.term(expr).reduce(), variables));
        match term.reduce() {
            Reduced::Call(call) => {
                let unmapped = unmapped.and_then(|(reduced, variables)| match reduced {
                    Reduced::Call(call) => Some((call, variables.clone())),
                    Reduced::Other(_) => None,
                });
                let (body, scope) = self.body(call, unmapped)?;
                Ok(self.formula(&body, &scope, position))
            }
            Reduced::Other(Term { expr, context }) => {
                let unmapped = unmapped.and_then(|(reduced, variables)| match reduced {
                    Reduced::Other(term) => Some((term.context, variables.clone())),
                    Reduced::Call(_) => None,
                });
                Ok(Temporal::new(self.form(&expr, &Scope { context, unmapped }, position)?, &expr.span))
            }
        }
    }

    fn body(&mut self, mut call: Call, mut unmapped: Option<(Call, Variables)>) -> Result<(Expr, Scope), Error> {
        if let Some(replaced) = self.printer.overrides.of(&call.reference) {
            let by = replaced.by().ok_or_else(|| Error::unsupported("a value replaces this temporal formula"))?;
            (call, unmapped) = (call.redirected(by), None);
        }
        let definition = call.definition(self.printer.spec).filter(|definition| !definition.recursive);
        let definition = definition.ok_or_else(|| Error::unsupported("a temporal formula cannot be recursive"))?;
        let unmapped = self.with_own_variables(&call)?.or(unmapped);
        let unmapped = unmapped.map(|(call, variables)| (call.body(&definition).context, variables));
        let Term { expr, context } = call.body(&definition);
        Ok((expr, Scope { context, unmapped }))
    }

    /// The call with the variables of its innermost instance left as variables, unless each stands for a variable.
    fn with_own_variables(&mut self, call: &Call) -> Result<Option<(Call, Variables)>, Error> {
        let is_variable = |(symbol, _): &&(Arc<Symbol>, Expr)| symbol.kind == SymbolKind::Variable;
        let through = &call.reference.through;
        let Some(last) =
            through.iter().rposition(|hop| hop.instance.substitutions.iter().any(|pair| is_variable(&pair)))
        else {
            return Ok(None);
        };
        let (instance, inside) = (&through[last].instance, call.inside());
        let variables: Vec<_> = instance.substitutions.iter().filter(is_variable).map(|(symbol, _)| symbol).collect();
        let values: Vec<Term> = variables.iter().map(|symbol| inside.term(&mention(symbol))).collect();
        if are_distinct_variables(&values) {
            return Ok(None);
        }
        let (mut call, mut substitutions, mut texts) = (call.clone(), instance.substitutions.clone(), Vec::new());
        let replaced = substitutions.iter_mut().filter(|pair| is_variable(&&**pair));
        for ((variable, stands_for), value) in replaced.zip(&values) {
            let free = Symbol::parameter(&variable.name, &variable.span);
            texts.push((self.name(&free, &mut call.context), self.text(value)?));
            *stands_for = mention(&free);
        }
        call.reference.through[last].instance = Arc::new(Instance {
            id: SymbolId::fresh(),
            name: instance.name.clone(),
            local: instance.local,
            module: instance.module.clone(),
            parameters: instance.parameters.clone(),
            substitutions,
            span: instance.span.clone(),
        });
        Ok(Some((call, texts.into())))
    }

    fn form(&mut self, expr: &Expr, scope: &Scope, position: Position) -> Result<Form, Error> {
        let span = &expr.span;
        if let (ExprKind::Unary(Unary::Always, inner), Position::Conjunct) = (&*expr.kind, position)
            && self.is_safe(inner, scope)
        {
            return Ok(Form::And(Vec::new()));
        }
        let mut operand = |expr: &Expr| self.formula(expr, scope, Position::Operand);
        Ok(match &*expr.kind {
            ExprKind::And(items) => {
                let parts = items.iter().map(|item| self.formula(item, scope, position));
                Form::And(parts.filter(|part| !part.is_empty()).collect())
            }
            ExprKind::Or(items) => Form::Or(items.iter().map(operand).collect()),
            ExprKind::Unary(Unary::Not, inner) => Form::Not(operand(inner)),
            ExprKind::Binary(Binary::Implies, left, right) => Form::Implies(operand(left), operand(right)),
            ExprKind::Binary(Binary::Equivalent, left, right) => {
                let (left, right) = (operand(left), operand(right));
                conditional(left, right.clone(), Temporal::new(Form::Not(right), span), span)
            }
            ExprKind::If(condition, yes, no) => conditional(operand(condition), operand(yes), operand(no), span),
            ExprKind::Case(arms, other) => {
                let unmatched = Form::Unsupported(Error::input("no condition of this CASE is true").at(span));
                let last = other.as_ref().map_or_else(|| Temporal::new(unmatched, span), &mut operand);
                let arm = |rest, (guard, value): &(Expr, Expr)| {
                    Temporal::new(conditional(operand(guard), operand(value), rest, span), span)
                };
                Form::And(vec![arms.iter().rev().fold(last, arm)])
            }
            ExprKind::Forall(binders, body) => self.quantified(Form::Forall, binders, body, scope, position)?,
            ExprKind::Exists(binders, body) => {
                self.quantified(Form::Exists, binders, body, scope, Position::Operand)?
            }
            ExprKind::Unary(Unary::Always, inner) => Form::Always(operand(inner)),
            ExprKind::Temporal("<>", operands) => Form::Eventually(operand(&operands[0])),
            ExprKind::Temporal("~>", operands) => Form::LeadsTo(operand(&operands[0]), operand(&operands[1])),
            ExprKind::Temporal(strength @ ("WF" | "SF"), operands) => {
                let (subscript, action) = (&operands[0], &operands[1]);
                let angle = Expr::new(ExprKind::Angle(action.clone(), subscript.clone()), span.clone());
                let enabled =
                    self.predicate(&Expr::new(ExprKind::Unary(Unary::Enabled, angle), span.clone()), scope)?;
                Form::Fair { is_strong: *strength == "SF", enabled, step: self.step(action, subscript, scope)? }
            }
            ExprKind::Angle(action, subscript) => Form::Step(self.step(action, subscript, scope)?),
            ExprKind::Square(action, subscript) => {
                let forbidden = Expr::new(ExprKind::Unary(Unary::Not, action.clone()), action.span.clone());
                Form::Not(Temporal::new(Form::Step(self.step(&forbidden, subscript, scope)?), span))
            }
            ExprKind::Temporal(operator, _) => {
                return Err(Error::unsupported(format!("a formula with `{operator}` cannot be model checked")));
            }
            _ => {
                let error = Error::unsupported("this cannot be checked as a part of a temporal formula");
                return Err(error.help("an action must stand as `[][A]_vars` or `<><<A>>_vars`"));
            }
        })
    }

    /// Whether `[]` of this can be checked on states and steps.
    fn is_safe(&self, operand: &Expr, scope: &Scope) -> bool {
        let term = scope.context.term(operand);
        term.level(&self.printer.overrides) <= Level::State
            || matches!(term.reduce(), Reduced::Other(term) if matches!(*term.expr.kind, ExprKind::Square(..)))
    }

    fn quantified(
        &mut self,
        quantifier: fn(Binder, Temporal) -> Form,
        binders: &[crate::Binder],
        body: &Expr,
        outer: &Scope,
        position: Position,
    ) -> Result<Form, Error> {
        let (mut scope, mut read) = (outer.clone(), Vec::new());
        for crate::Binder { pattern, set } in binders {
            let set = set.as_ref().ok_or_else(|| Error::unsupported("this quantifier ranges over no set"))?;
            let mut names = Vec::new();
            for symbol in pattern.symbols() {
                let name = self.name(symbol, &mut scope.context);
                if let Some((context, _)) = &mut scope.unmapped {
                    *context = context.with(symbol, Local::Named(name.clone()));
                }
                names.push((name, symbol.name.clone()));
            }
            let is_tuple = matches!(pattern, Pattern::Tuple(_));
            read.push(Binder { names, is_tuple, set: self.text(&outer.context.term(set))? });
        }
        let inner = self.formula(body, &scope, position);
        if inner.is_empty() && position == Position::Conjunct {
            return Ok(Form::And(Vec::new()));
        }
        let nested =
            read.into_iter().rev().fold(inner, |inner, binder| Temporal::new(quantifier(binder, inner), &body.span));
        Ok(Form::And(vec![nested]))
    }

    /// Gives the symbol a fresh name in this context.
    fn name(&mut self, symbol: &Arc<Symbol>, context: &mut Context) -> String {
        let name;
        (name, *context) = self.printer.pattern(&Pattern::Name(symbol.clone()), context);
        name
    }

    fn predicate(&mut self, expr: &Expr, scope: &Scope) -> Result<Predicate, Error> {
        let text = self.text(&scope.context.term(expr))?;
        let unmapped = scope.unmapped.as_ref().filter(|_| text.contains("(ENABLED "));
        let unmapped = unmapped.map(|(context, variables)| {
            self.text(&context.term(expr)).map(|text| Unmapped { text, variables: variables.clone() })
        });
        Ok(Predicate { unmapped: unmapped.transpose()?, text })
    }

    fn step(&mut self, action: &Expr, subscript: &Expr, scope: &Scope) -> Result<Step, Error> {
        let action = self.text(&scope.context.term(action))?;
        Ok(Step { action, subscript: self.text(&scope.context.term(subscript))? })
    }

    fn text(&mut self, term: &Term) -> Result<String, Error> {
        self.printer.term(term).ok_or_else(|| unwritable(&term.expr.span))
    }
}

pub fn unwritable(span: &Span) -> Error {
    let error = Error::unsupported("this part of the formula cannot be named from the root module").at(span);
    error.help("give it a definition of its own that is not LOCAL")
}

fn conditional(condition: Temporal, yes: Temporal, no: Temporal, span: &Span) -> Form {
    let otherwise = Temporal::new(Form::Not(condition.clone()), &condition.span);
    Form::And(vec![
        Temporal::new(Form::Implies(condition, yes), span),
        Temporal::new(Form::Implies(otherwise, no), span),
    ])
}

fn mention(symbol: &Arc<Symbol>) -> Expr {
    let reference = Reference { through: Vec::new(), symbol: symbol.clone() };
    Expr::new(ExprKind::Apply(reference, Vec::new()), symbol.span.clone())
}

fn are_distinct_variables(values: &[Term]) -> bool {
    let mut seen = Vec::new();
    values.iter().all(|value| match value.reduce() {
        Reduced::Call(Call { reference: Reference { symbol, .. }, .. }) => {
            let is_new = symbol.kind == SymbolKind::Variable && !seen.contains(&symbol.id);
            seen.push(symbol.id);
            is_new
        }
        Reduced::Other(_) => false,
    })
}
