//! Where a next-state relation applies each named action, and under which quantifiers and guards.

use base::Span;

use super::MOST_VISITS;
use super::overrides::Overrides;
use super::print::Printer;
use super::term::{Call, Context, Local, Reduced, Term};
use crate::{Binary, Binder, Binding, Expr, ExprKind, Level, Spec, SymbolId, Unary};

/// The texts are TLA+ for the root's scope, and each can stand as an operand.
#[derive(Clone, Debug)]
pub struct CallSite {
    /// As the root would name it: `Op`, `I!Op`, or `I(i_1)!Op` with a name that the path binds.
    pub action: String,
    pub arity: usize,
    /// The site in whose action this one is written. An overridden action is the parent of its replacement.
    pub parent: Option<usize>,
    /// A step of the action under the path is all of the parent's step: nothing else is conjoined to it.
    pub whole: bool,
    /// The binders and guards from the top to this site. Bound names are unique among all sites. None if it cannot be
    /// written.
    pub path: Option<Vec<Clause>>,
    pub arguments: Vec<Argument>,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Clause {
    Bind { pattern: String, set: String },
    Guard(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Argument {
    /// Just a name that the path binds.
    Bound(String),
    /// Free of variables and of such names.
    Constant(String),
    /// With no text if it has primes or cannot be written.
    Other(Option<String>),
}

impl Spec {
    /// Parents come before their children. Empty if `next` has too many paths to list.
    pub fn call_sites(&self, next: &Expr, bindings: &[Binding]) -> Vec<CallSite> {
        let printer = Printer::new(self, Overrides::new(self, bindings));
        let mut finder = Finder { printer, sites: Vec::new(), entered: Vec::new(), visits: 0 };
        finder.visit(&Term::root(next), Position { path: Some(Vec::new()), parent: None, whole: true });
        if finder.visits > MOST_VISITS { Vec::new() } else { finder.sites }
    }
}

struct Finder<'a> {
    printer: Printer<'a>,
    sites: Vec<CallSite>,
    /// The definitions being unfolded.
    entered: Vec<SymbolId>,
    visits: usize,
}

#[derive(Clone)]
struct Position {
    path: Option<Vec<Clause>>,
    parent: Option<usize>,
    whole: bool,
}

impl Position {
    fn add(&mut self, clause: Option<Clause>) {
        match (&mut self.path, clause) {
            (Some(path), Some(clause)) => path.push(clause),
            _ => self.path = None,
        }
    }
}

impl Finder<'_> {
    fn visit(&mut self, term: &Term, mut position: Position) {
        self.visits += 1;
        if self.visits > MOST_VISITS {
            return;
        }
        let Term { expr, context } = match term.reduce() {
            Reduced::Call(_) if self.level(term) != Level::Action => return,
            Reduced::Call(call) => return self.call(&call, &term.expr.span, position),
            Reduced::Other(term) => term,
        };
        match &*expr.kind {
            ExprKind::Or(items) => items.iter().for_each(|item| self.visit(&context.term(item), position.clone())),
            ExprKind::And(items) => self.conjunction(items, &context, position),
            ExprKind::Exists(binders, body) => {
                let context = self.bind(binders, &context, &mut position);
                self.visit(&context.term(body), position);
            }
            ExprKind::If(condition, yes, no) => self.cases([(condition, yes)], Some(no), &context, position),
            ExprKind::Case(arms, other) => {
                self.cases(arms.iter().map(|(a, b)| (a, b)), other.as_ref(), &context, position)
            }
            ExprKind::Square(action, _) => self.visit(&context.term(action), position),
            ExprKind::Angle(action, _) => self.visit(&context.term(action), Position { whole: false, ..position }),
            _ => {}
        }
    }

    fn call(&mut self, call: &Call, span: &Span, mut position: Position) {
        let symbol = call.reference.symbol.id;
        let definition = call.definition(self.printer.spec);
        let replaced = self.printer.overrides.of(&call.reference).map(|replaced| replaced.by().cloned());
        let repeats = self.entered.iter().filter(|&&entered| entered == symbol).count();
        let recursive = definition.as_ref().is_some_and(|definition| definition.recursive);
        if recursive && repeats > 0 {
            // Unfold once more, so that each action in it gets a site that marks its paths as incomplete.
            position.path = None;
        }
        if let Some(action) = self.printer.name(call) {
            let arguments = call.arguments.iter().map(|argument| self.argument(argument, &position)).collect();
            let Position { path, parent, whole } = position.clone();
            let arity = call.arguments.len();
            self.sites.push(CallSite { action, arity, parent, whole, path, arguments, span: span.clone() });
            position = Position { parent: Some(self.sites.len() - 1), whole: true, ..position };
        }
        if self.entered.len() > self.printer.spec.limits.max_nesting {
            self.visits = MOST_VISITS + 1;
            return;
        }
        self.entered.push(symbol);
        match (replaced, definition) {
            (Some(Some(by)), _) => self.call(&call.redirected(&by), span, position),
            (None, Some(definition)) if !recursive || repeats < 2 => self.visit(&call.body(&definition), position),
            _ => {}
        }
        self.entered.pop();
    }

    fn argument(&mut self, term: &Term, position: &Position) -> Argument {
        if let Reduced::Call(call) = term.reduce()
            && let Some(Local::Named(name)) = call.context.local(call.reference.symbol.id)
        {
            return Argument::Bound(name.clone());
        }
        self.printer.mentioned.clear();
        let text = self.state_text(term);
        let binds = |clause: &Clause| match clause {
            Clause::Bind { pattern, .. } => {
                pattern.split(['<', '>', ',', ' ']).any(|name| self.printer.mentioned.iter().any(|each| each == name))
            }
            Clause::Guard(_) => false,
        };
        let closed = position.path.as_ref().map_or(self.printer.mentioned.is_empty(), |path| !path.iter().any(binds));
        match text {
            Some(text) if closed && self.level(term) == Level::Constant => Argument::Constant(text),
            text => Argument::Other(text),
        }
    }

    /// A guard joins the path only if it comes before every action, which could be what makes it safe to evaluate.
    fn conjunction(&mut self, items: &[Expr], context: &Context, mut position: Position) {
        let is_guard: Vec<_> = items.iter().map(|item| self.level(&context.term(item)) <= Level::State).collect();
        let assigns = |item: &Expr| {
            matches!(
                *item.kind,
                ExprKind::Binary(Binary::Equal | Binary::In, ..) | ExprKind::Unary(Unary::Unchanged, _)
            )
        };
        let Some(first) = items.iter().zip(&is_guard).position(|(item, guard)| !guard && !assigns(item)) else {
            return;
        };
        position.whole &= first + 1 == items.len() && is_guard[..first].iter().all(|&guard| guard);
        for (guard, _) in items[..first].iter().zip(&is_guard).filter(|(_, guard)| **guard) {
            position.add(self.printer.term(&context.term(guard)).map(Clause::Guard));
        }
        for (action, _) in items.iter().zip(&is_guard).skip(first).filter(|(_, guard)| !**guard) {
            self.visit(&context.term(action), position.clone());
        }
    }

    fn cases<'e>(
        &mut self,
        arms: impl IntoIterator<Item = (&'e Expr, &'e Expr)>,
        other: Option<&Expr>,
        context: &Context,
        mut position: Position,
    ) {
        for (condition, action) in arms {
            let condition = self.state_text(&context.term(condition));
            let mut taken = position.clone();
            taken.add(condition.clone().map(Clause::Guard));
            self.visit(&context.term(action), taken);
            position.add(condition.map(|condition| Clause::Guard(format!("(~{condition})"))));
        }
        if let Some(other) = other {
            self.visit(&context.term(other), position);
        }
    }

    fn bind(&mut self, binders: &[Binder], outer: &Context, position: &mut Position) -> Context {
        binders.iter().fold(outer.clone(), |context, binder| {
            let (pattern, context) = self.printer.pattern(&binder.pattern, &context);
            let set = binder.set.as_ref().and_then(|set| self.state_text(&outer.term(set)));
            position.add(set.map(|set| Clause::Bind { pattern, set }));
            context
        })
    }

    fn state_text(&mut self, term: &Term) -> Option<String> {
        if self.level(term) <= Level::State { self.printer.term(term) } else { None }
    }

    fn level(&self, term: &Term) -> Level {
        term.level(&self.printer.overrides)
    }
}
