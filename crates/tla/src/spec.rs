//! A loaded spec: its modules, and what the names in its root mean.

use std::sync::Arc;

use base::{Host, Limits, Name, Result, Span};
use rustc_hash::FxHashMap;

use super::resolve::{self, Module};
use super::{Definition, Expr, Level, Reference, Symbol, SymbolId, SymbolKind, levels, syntax, tokens};

pub struct Spec {
    root: Arc<Module>,
    modules: Vec<Arc<Module>>,
    variables: Vec<Arc<Symbol>>,
    constants: Vec<Arc<Symbol>>,
    definitions: FxHashMap<SymbolId, Arc<Definition>>,
    host: Arc<dyn Host>,
    pub(super) limits: Limits,
}

impl Spec {
    pub(super) fn new(
        root: Arc<Module>,
        imported: impl Iterator<Item = Arc<Module>>,
        host: Arc<dyn Host>,
        limits: Limits,
    ) -> Self {
        let mut modules = Vec::new();
        imported.chain([root.clone()]).for_each(|module| list_with_inner(&module, &mut modules));
        let definitions = modules.iter().flat_map(|module| module.definitions.iter().chain(&module.parts));
        let definitions = definitions.map(|definition| (definition.symbol.id, definition.clone())).collect();
        let (variables, constants) = root.declarations().cloned().partition(|each| each.kind == SymbolKind::Variable);
        Self { root, modules, variables, constants, definitions, host, limits }
    }

    /// The same definitions over other variables, which have these names.
    pub fn with_variables<'a>(&self, names: impl Iterator<Item = &'a str>, span: &Span) -> Self {
        let variable =
            |name: &str| Symbol::new(name.into(), SymbolKind::Variable, &self.root.name, Vec::new(), span.clone());
        let Self { root, modules, constants, definitions, host, limits, .. } = self;
        let (root, modules, constants, definitions) =
            (root.clone(), modules.clone(), constants.clone(), definitions.clone());
        Self {
            root,
            modules,
            variables: names.map(variable).collect(),
            constants,
            definitions,
            host: host.clone(),
            limits: *limits,
        }
    }

    /// Where its files came from.
    pub fn host(&self) -> &Arc<dyn Host> {
        &self.host
    }

    pub fn root(&self) -> &Module {
        &self.root
    }

    /// Each after those that it imports or holds, so the root is last.
    pub fn modules(&self) -> &[Arc<Module>] {
        &self.modules
    }

    pub fn module(&self, name: &str) -> Option<&Arc<Module>> {
        self.modules.iter().find(|module| &*module.name == name)
    }

    /// Those in the root's scope, in the order of their declaration.
    pub fn variables(&self) -> &[Arc<Symbol>] {
        &self.variables
    }

    pub fn constants(&self) -> &[Arc<Symbol>] {
        &self.constants
    }

    pub fn lookup(&self, name: &str) -> Option<Reference> {
        self.root.lookup(name)
    }

    /// The names in the root's scope.
    pub fn names(&self) -> impl Iterator<Item = &Name> {
        self.root.scope.keys()
    }

    /// Whether declaring this name in a module that extends the root could clash.
    pub fn uses_name(&self, name: &str) -> bool {
        self.root.scope.contains_key(name) || !tokens::is_name(name)
    }

    /// None unless the symbol is defined at the top of a module.
    pub fn definition(&self, symbol: &Symbol) -> Option<&Arc<Definition>> {
        self.definitions.get(&symbol.id)
    }

    /// Reads this text as an expression in the root's scope.
    pub fn expression(&self, text: &Span) -> Result<Expr> {
        self.expression_with(text, &[])
    }

    pub fn expression_with(&self, text: &Span, parameters: &[Arc<Symbol>]) -> Result<Expr> {
        resolve::expression(&self.root, &self.modules, &text.file, &syntax::expression(text, &self.limits)?, parameters)
    }

    /// As SANY has it: free parameters and bound names count as constants, and a cfg's overrides play no part.
    pub fn level(&self, expr: &Expr) -> Level {
        levels::of(expr).level
    }
}

fn list_with_inner(module: &Arc<Module>, list: &mut Vec<Arc<Module>>) {
    if !list.iter().any(|listed| Arc::ptr_eq(listed, module)) {
        module.inner.iter().for_each(|inner| list_with_inner(inner, list));
        list.push(module.clone());
    }
}
