//! An expression together with what its parameters, bound names and instances stand for.

use std::rc::Rc;
use std::sync::Arc;

use super::overrides::Overrides;
use crate::{Definition, Expr, ExprKind, Instance, Level, Reference, Spec, Symbol, SymbolId, levels};

#[derive(Clone)]
pub struct Term {
    pub expr: Expr,
    pub context: Context,
}

#[derive(Clone, Default)]
pub struct Context {
    locals: Option<Rc<(SymbolId, Local, Context)>>,
    /// The innermost instance that the expression is seen through.
    frame: Option<Rc<Frame>>,
    /// Tells apart the updates of an `EXCEPT` that `@` may belong to.
    pub update: usize,
}

pub enum Local {
    /// Written under this name.
    Named(String),
    Argument(Term),
    Defined(Arc<Definition>),
}

pub struct Frame {
    pub instance: Arc<Instance>,
    pub arguments: Vec<Term>,
    /// Where the substitutions are read.
    outer: Context,
}

/// A name with its arguments. It has none where it is itself passed as an operator.
#[derive(Clone)]
pub struct Call {
    pub reference: Reference,
    pub arguments: Vec<Term>,
    pub context: Context,
}

pub enum Reduced {
    Call(Call),
    Other(Term),
}

impl Context {
    pub fn term(&self, expr: &Expr) -> Term {
        Term { expr: expr.clone(), context: self.clone() }
    }

    pub fn with(&self, symbol: &Symbol, local: Local) -> Self {
        Self { locals: Some(Rc::new((symbol.id, local, self.clone()))), ..self.clone() }
    }

    pub fn with_arguments(&self, parameters: &[Arc<Symbol>], arguments: &[Term]) -> Self {
        let pairs = parameters.iter().zip(arguments);
        pairs.fold(self.clone(), |context, (parameter, term)| context.with(parameter, Local::Argument(term.clone())))
    }

    pub fn local(&self, id: SymbolId) -> Option<&Local> {
        let mut links = std::iter::successors(self.locals.as_deref(), |(_, _, outer)| outer.locals.as_deref());
        links.find(|(bound, ..)| *bound == id).map(|(_, local, _)| local)
    }

    /// From the innermost outwards.
    pub fn frames(&self) -> impl Iterator<Item = &Frame> {
        std::iter::successors(self.frame.as_deref(), |frame| frame.outer.frame.as_deref())
    }

    /// What has been put in for a parameter, constant or variable.
    fn substitute(&self, id: SymbolId) -> Option<Term> {
        if let Some(Local::Argument(term)) = self.local(id) {
            return Some(term.clone());
        }
        self.frames().find_map(|frame| {
            let (_, value) = frame.instance.substitutions.iter().find(|(symbol, _)| symbol.id == id)?;
            Some(frame.outer.term(value))
        })
    }
}

impl Frame {
    /// Whether every constant and variable stands for itself, as where a module both extends and instances another.
    pub fn changes_nothing(&self) -> bool {
        self.instance.substitutions.iter().all(|(symbol, value)| {
            matches!(&*value.kind, ExprKind::Apply(same, _) | ExprKind::Operator(same) if same.symbol.id == symbol.id)
        })
    }
}

impl Term {
    pub fn root(expr: &Expr) -> Self {
        Context::default().term(expr)
    }

    /// Steps into `LET`s, and past names that only stand for something else.
    pub fn reduce(&self) -> Reduced {
        let Self { expr, context } = self;
        let (reference, arguments) = match &*expr.kind {
            ExprKind::Let(definitions, body) => {
                let define =
                    |context: Context, each: &Arc<Definition>| context.with(&each.symbol, Local::Defined(each.clone()));
                return definitions.iter().fold(context.clone(), define).term(body).reduce();
            }
            ExprKind::Apply(reference, arguments) => (reference, &arguments[..]),
            ExprKind::Operator(reference) => (reference, &[][..]),
            _ => return Reduced::Other(self.clone()),
        };
        let arguments = arguments.iter().map(|argument| context.term(argument)).collect();
        Call { reference: reference.clone(), arguments, context: context.clone() }.reduce()
    }

    pub fn level(&self, overrides: &Overrides) -> Level {
        let usage = levels::of(&self.expr);
        let followed = usage.follows.iter().map(|&id| match self.context.substitute(id) {
            Some(term) => term.level(overrides),
            None => {
                let by = overrides.of_constant(id).and_then(|replaced| replaced.operator.as_ref());
                by.map_or(Level::Constant, |by| levels::of(by).level)
            }
        });
        followed.fold(usage.level, Level::max)
    }
}

impl Call {
    pub fn reduce(self) -> Reduced {
        let Some(value) = self.context.substitute(self.reference.symbol.id) else { return Reduced::Call(self) };
        match &*value.expr.kind {
            _ if self.arguments.is_empty() => value.reduce(),
            ExprKind::Lambda(parameters, body) => {
                value.context.with_arguments(parameters, &self.arguments).term(body).reduce()
            }
            ExprKind::Operator(reference) => {
                Self { reference: reference.clone(), context: value.context, ..self }.reduce()
            }
            _ => Reduced::Call(self),
        }
    }

    /// The same call, made to what a cfg puts in its place.
    pub fn redirected(&self, by: &Reference) -> Self {
        Self { reference: by.clone(), ..self.clone() }
    }

    pub fn definition(&self, spec: &Spec) -> Option<Arc<Definition>> {
        match self.context.local(self.reference.symbol.id) {
            Some(Local::Defined(definition)) => Some(definition.clone()),
            _ => spec.definition(&self.reference.symbol).cloned(),
        }
    }

    /// The context of the definition, inside the instances that the name goes through.
    pub fn inside(&self) -> Context {
        self.reference.through.iter().fold(self.context.clone(), |context, hop| {
            let arguments: Vec<_> = hop.arguments.iter().map(|argument| self.context.term(argument)).collect();
            let outer = context.with_arguments(&hop.instance.parameters, &arguments);
            Context { frame: Some(Rc::new(Frame { instance: hop.instance.clone(), arguments, outer })), ..context }
        })
    }

    pub fn body(&self, definition: &Definition) -> Term {
        self.inside().with_arguments(&definition.parameters, &self.arguments).term(&definition.body)
    }
}
