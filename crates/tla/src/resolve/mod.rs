//! Turns a syntax tree into our tree, giving every name its meaning and refusing what SANY refuses.

mod built_in;
mod expression;
mod module;
mod names;
mod subexpression;
mod unit;

use std::sync::Arc;

use base::{Name, Result, SourceFile, Span};
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

pub use self::module::Module;
use self::subexpression::Label;
use super::syntax::Node;
use super::{Definition, Expr, ExprKind, Hop, Instance, Reference, Symbol, SymbolId, SymbolKind, levels};

pub type Scope = IndexMap<Name, ScopeEntry, FxBuildHasher>;

#[derive(Clone)]
pub struct ScopeEntry {
    pub meaning: Meaning,
    /// Not passed on to a module that imports this one.
    pub local: bool,
    /// Of a module's definition, for `Name!1` and `Name!label`.
    parts: Option<(Arc<Definition>, Arc<[Label]>)>,
}

#[derive(Clone)]
pub enum Meaning {
    Symbol(Reference),
    /// A named instance, which may itself have come through unnamed ones.
    Instance {
        through: Vec<Hop>,
        instance: Arc<Instance>,
        module: Arc<Module>,
    },
}

pub fn module(file: &Arc<SourceFile>, syntax: &Node, imports: &[Arc<Module>]) -> Result<Arc<Module>> {
    Resolver::new(file, Name::default(), &[], imports.to_vec()).module(syntax)
}

pub fn expression(
    root: &Module,
    modules: &[Arc<Module>],
    file: &Arc<SourceFile>,
    syntax: &Node,
    parameters: &[Arc<Symbol>],
) -> Result<Expr> {
    let outer = [&root.scope];
    let mut resolver = Resolver::new(file, root.name.clone(), &outer, modules.to_vec());
    for parameter in parameters {
        resolver.scope.insert(parameter.name.clone(), ScopeEntry::new(Meaning::of(parameter), true));
    }
    let expr = resolver.expression(syntax)?;
    levels::settle(|checker| {
        checker.usage(&expr);
        resolver.instances.iter().for_each(|instance| checker.instance(instance));
    })?;
    Ok(expr)
}

struct Resolver<'a> {
    file: &'a Arc<SourceFile>,
    module: Name,
    /// The scopes of the modules around this text.
    outer: &'a [&'a Scope],
    /// The module's names so far, then the local ones, which are cut off again where their scope ends.
    scope: Scope,
    /// Those that can be imported here.
    modules: Vec<Arc<Module>>,
    /// These and the assumptions and axioms have their levels checked last.
    instances: Vec<Arc<Instance>>,
    facts: Vec<Expr>,
    /// Declared `RECURSIVE` and not yet defined, in the innermost module or `LET`.
    promised: Vec<Arc<Symbol>>,
    /// The functions being defined, and whether each has named itself.
    functions: Vec<(SymbolId, bool)>,
    /// Those met in the current unit.
    labels: Vec<Label>,
    /// The definitions that were made of parts of others.
    parts: Vec<Arc<Definition>>,
    is_in_module: bool,
    in_update: bool,
}

impl<'a> Resolver<'a> {
    fn new(file: &'a Arc<SourceFile>, module: Name, outer: &'a [&'a Scope], modules: Vec<Arc<Module>>) -> Self {
        let (scope, instances, facts, promised, functions, labels, parts) = Default::default();
        Self {
            file,
            module,
            outer,
            scope,
            modules,
            instances,
            facts,
            promised,
            functions,
            labels,
            parts,
            is_in_module: false,
            in_update: false,
        }
    }

    fn span(&self, node: &Node) -> Span {
        self.file.span(node.range.clone())
    }

    fn text(&self, node: &Node) -> &'a str {
        &self.file.text[node.range.clone()]
    }

    fn at(&self, node: &Node, kind: ExprKind) -> Expr {
        Expr::new(kind, self.span(node))
    }

    /// Runs `inside`, then forgets the names that it declared.
    fn scoped<T>(&mut self, inside: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let length = self.scope.len();
        let result = inside(self);
        while self.scope.len() > length {
            self.scope.pop();
        }
        result
    }
}

impl ScopeEntry {
    fn new(meaning: Meaning, local: bool) -> Self {
        Self { meaning, local, parts: None }
    }

    /// Whether an instance of its module has this too. Constants and variables are substituted instead.
    pub fn is_instantiated(&self) -> bool {
        !self.local && self.meaning.declaration().is_none()
    }
}

impl Meaning {
    fn of(symbol: &Arc<Symbol>) -> Self {
        Self::Symbol(Reference { through: Vec::new(), symbol: symbol.clone() })
    }

    /// The constant or variable that this is.
    pub fn declaration(&self) -> Option<&Arc<Symbol>> {
        let Self::Symbol(Reference { symbol, .. }) = self else { return None };
        matches!(symbol.kind, SymbolKind::Constant | SymbolKind::Variable).then_some(symbol)
    }

    fn span(&self) -> &Span {
        match self {
            Self::Symbol(reference) => &reference.symbol.span,
            Self::Instance { instance, .. } => &instance.span,
        }
    }
}
