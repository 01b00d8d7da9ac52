//! TLA+ with every name resolved. Each module is resolved once; instances are applied by whoever reads the tree.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use base::{Name, Span};
use parking_lot::RwLock;

use super::levels::Usage;

/// Anything that has a name: a declaration, a definition, a parameter or a bound variable.
#[derive(Debug)]
pub struct Symbol {
    pub id: SymbolId,
    /// An operator symbol has one ASCII spelling: `\o` for `\circ`, `<=` for `=<`, `-.` for negation.
    pub name: Name,
    pub kind: SymbolKind,
    /// The module that it is written in.
    pub module: Name,
    /// For each parameter, how many arguments that parameter itself takes.
    pub parameters: Vec<usize>,
    pub span: Span,
    /// Of a definition. Settled when its module has been resolved.
    pub(super) usage: RwLock<Usage>,
}

/// Unique in the process.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct SymbolId(u64);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SymbolKind {
    Constant,
    Variable,
    /// At the top of a module; `Spec::definition` has its body.
    Definition,
    /// In a `LET`, which holds its body.
    LetDefinition,
    /// Of a definition, a `LAMBDA` or an instance.
    Parameter,
    /// By a quantifier, `CHOOSE`, or a set or function constructor.
    Bound,
}

#[derive(Debug)]
pub struct Definition {
    pub symbol: Arc<Symbol>,
    pub parameters: Vec<Arc<Symbol>>,
    /// For `f[x \in S] == e`, the [`ExprKind::Function`] `[x \in S |-> e]`, in which `f` may occur.
    pub body: Expr,
    /// Declared `RECURSIVE`, or a function definition that names itself.
    pub recursive: bool,
    pub local: bool,
    /// The whole definition.
    pub span: Span,
}

/// `Name(parameters) == INSTANCE module WITH substitutions`, or the same with no name.
#[derive(Debug)]
pub struct Instance {
    pub id: SymbolId,
    pub name: Option<Name>,
    pub local: bool,
    pub module: Name,
    pub parameters: Vec<Arc<Symbol>>,
    /// Every constant and variable of the module, implicit ones too, with an expression of the enclosing scope.
    pub substitutions: Vec<(Arc<Symbol>, Expr)>,
    pub span: Span,
}

/// A symbol as seen through instances, outermost first: `A(1)!B!Op`. Unnamed instances are listed too.
#[derive(Clone, Debug)]
pub struct Reference {
    pub through: Vec<Hop>,
    pub symbol: Arc<Symbol>,
}

#[derive(Clone, Debug)]
pub struct Hop {
    pub instance: Arc<Instance>,
    pub arguments: Vec<Expr>,
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: Arc<ExprKind>,
    pub span: Span,
}

/// Brackets and labels leave no node.
#[derive(Debug)]
pub enum ExprKind {
    Bool(bool),
    /// May lie outside 32 bits, which is an error once it is evaluated.
    Int(i64),
    /// Parsed, never evaluated.
    Real(Name),
    Str(Name),
    /// A name with its arguments, if it takes any. `a + b` applies the definition `+` of `Naturals`.
    Apply(Reference, Vec<Expr>),
    /// An operator that is passed as an argument or substituted, such as `<` or `Max`.
    Operator(Reference),
    /// Also stands for a built-in operator that is passed as an argument.
    Lambda(Vec<Arc<Symbol>>, Expr),
    Unary(Unary, Expr),
    Binary(Binary, Expr, Expr),
    /// A bulleted list or an infix chain.
    And(Vec<Expr>),
    Or(Vec<Expr>),
    If(Expr, Expr, Expr),
    /// The arms, then `OTHER`.
    Case(Vec<(Expr, Expr)>, Option<Expr>),
    /// An instance in a `LET` is not listed: references through it carry it.
    Let(Vec<Arc<Definition>>, Expr),
    Exists(Vec<Binder>, Expr),
    Forall(Vec<Binder>, Expr),
    Choose(Binder, Expr),
    Booleans,
    Strings,
    Set(Vec<Expr>),
    /// `{x \in S : p}`
    Filter(Binder, Expr),
    /// `{e : x \in S}`
    Map(Vec<Binder>, Expr),
    /// `S \X T \X U`, flattened.
    Product(Vec<Expr>),
    Tuple(Vec<Expr>),
    Record(Vec<(Name, Expr)>),
    RecordSet(Vec<(Name, Expr)>),
    /// `[x \in S |-> e]`
    Function(Vec<Binder>, Expr),
    /// `[S -> T]`
    FunctionSet(Expr, Expr),
    /// `f[x]`. In `f[x, y]` the key is a tuple, and in `r.field` a string.
    Index(Expr, Expr),
    Except(Expr, Vec<Update>),
    /// `@`, of the nearest enclosing update.
    Old,
    /// `[A]_v`
    Square(Expr, Expr),
    /// `<<A>>_v`
    Angle(Expr, Expr),
    /// `WF`, `SF`, `~>`, `-+->`, `<>`, `\EE` or `\AA`, with its spelling and operands. Never evaluated.
    Temporal(&'static str, Vec<Expr>),
    /// A form that is read and cannot be evaluated, such as a subexpression reference. Says what it is.
    Unsupported(&'static str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unary {
    Not,
    Prime,
    Unchanged,
    Enabled,
    Always,
    Subsets,
    Union,
    Domain,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binary {
    Implies,
    Equivalent,
    Equal,
    NotEqual,
    In,
    NotIn,
    Subset,
    Cup,
    Cap,
    SetMinus,
    /// `\cdot`
    Compose,
}

/// `x \in S` or `<<x, y>> \in S`. `x, y \in S` is two binders. No binder of a list sees the others.
#[derive(Clone, Debug)]
pub struct Binder {
    pub pattern: Pattern,
    /// Absent in `\E x : p` and `CHOOSE x : p`.
    pub set: Option<Expr>,
}

#[derive(Clone, Debug)]
pub enum Pattern {
    Name(Arc<Symbol>),
    Tuple(Vec<Arc<Symbol>>),
}

/// `![a].b = value`, with each key as in [`ExprKind::Index`].
#[derive(Clone, Debug)]
pub struct Update {
    pub path: Vec<Expr>,
    pub value: Expr,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    #[default]
    Constant,
    State,
    Action,
    Temporal,
}

impl SymbolId {
    pub fn fresh() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

impl Symbol {
    pub(super) fn new(name: Name, kind: SymbolKind, module: &Name, parameters: Vec<usize>, span: Span) -> Arc<Self> {
        let (id, module, usage) = (SymbolId::fresh(), module.clone(), RwLock::default());
        Arc::new(Self { id, name, kind, module, parameters, span, usage })
    }

    /// A free name, for `Spec::expression_with`.
    pub fn parameter(name: &str, span: &Span) -> Arc<Self> {
        Self::new(name.into(), SymbolKind::Parameter, &Name::default(), Vec::new(), span.clone())
    }
}

impl Pattern {
    pub fn symbols(&self) -> &[Arc<Symbol>] {
        match self {
            Self::Name(symbol) => std::slice::from_ref(symbol),
            Self::Tuple(symbols) => symbols,
        }
    }
}

impl Expr {
    pub fn new(kind: ExprKind, span: Span) -> Self {
        Self { kind: Arc::new(kind), span }
    }

    /// Visits the expressions written directly in this one, the bodies of a `LET`'s definitions among them.
    pub fn each_child<'a>(&'a self, mut visit: impl FnMut(&'a Expr)) {
        use ExprKind::*;
        match &*self.kind {
            Bool(_) | Int(_) | Real(_) | Str(_) | Booleans | Strings | Old | Unsupported(_) => {}
            Apply(reference, arguments) => {
                reference.through.iter().flat_map(|hop| &hop.arguments).chain(arguments).for_each(visit)
            }
            Operator(reference) => reference.through.iter().flat_map(|hop| &hop.arguments).for_each(visit),
            Lambda(_, operand) | Unary(_, operand) => visit(operand),
            Binary(_, a, b) | FunctionSet(a, b) | Index(a, b) | Square(a, b) | Angle(a, b) => {
                [a, b].into_iter().for_each(visit)
            }
            And(items) | Or(items) | Set(items) | Product(items) | Tuple(items) | Temporal(_, items) => {
                items.iter().for_each(visit)
            }
            If(condition, yes, no) => [condition, yes, no].into_iter().for_each(visit),
            Case(arms, other) => arms.iter().flat_map(|(guard, value)| [guard, value]).chain(other).for_each(visit),
            Let(definitions, body) => definitions.iter().map(|each| &each.body).chain([body]).for_each(visit),
            Exists(binders, body) | Forall(binders, body) | Map(binders, body) | Function(binders, body) => {
                binders.iter().flat_map(|binder| &binder.set).chain([body]).for_each(visit)
            }
            Choose(binder, body) | Filter(binder, body) => binder.set.iter().chain([body]).for_each(visit),
            Record(fields) | RecordSet(fields) => fields.iter().map(|(_, value)| value).for_each(visit),
            Except(function, updates) => {
                visit(function);
                updates.iter().flat_map(|update| update.path.iter().chain([&update.value])).for_each(visit)
            }
        }
    }
}
