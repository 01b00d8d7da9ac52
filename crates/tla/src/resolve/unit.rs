//! Modules and what stands in them: declarations, definitions, instances and assumptions.

use std::sync::Arc;

use base::{Error, Name, Result, did_you_mean};

use super::names::{clash, count, name_and_arguments};
use super::{Meaning, Resolver, ScopeEntry};
use crate::syntax::{Kind, Node};
use crate::{
    Definition, Expr, ExprKind, Hop, Instance, Module, Reference, Symbol, SymbolId, SymbolKind, levels, library,
};

impl Resolver<'_> {
    pub(super) fn module(mut self, node: &Node) -> Result<Arc<Module>> {
        self.module = self.text(&node.children[0]).into();
        let mut module = Module {
            name: self.module.clone(),
            file: self.file.clone(),
            built_in: library::is_built_in(self.file),
            extends: Vec::new(),
            assumptions: Vec::new(),
            definitions: Vec::new(),
            parts: Vec::new(),
            scope: Default::default(),
            self_contained: false,
            inner: Vec::new(),
        };
        self.is_in_module = true;
        let mut settled = 0;
        for (position, unit) in node.children.iter().enumerate().skip(1) {
            let before = module.definitions.len();
            self.unit(unit, &node.children[position + 1..], &mut module)?;
            let labels: Arc<[_]> = self.labels.drain(..).collect();
            for definition in &module.definitions[before..] {
                self.scope[&definition.symbol.name].parts = Some((definition.clone(), labels.clone()));
            }
            // Definitions that may call each other get their levels together.
            if self.promised.is_empty() {
                levels::settle(|checker| {
                    module.definitions[settled..].iter().for_each(|each| checker.definition(each))
                })?;
                settled = module.definitions.len();
            }
        }
        self.check_promises()?;
        levels::settle(|checker| {
            self.facts.iter().for_each(|fact| checker.assumption(fact));
            self.instances.iter().for_each(|instance| checker.instance(instance));
        })?;
        (module.scope, module.parts) = (self.scope, self.parts);
        module.self_contained = self.outer.is_empty() && module.declarations().next().is_none();
        Ok(Arc::new(module))
    }

    fn unit(&mut self, unit: &Node, later: &[Node], module: &mut Module) -> Result<()> {
        match (unit.kind, &unit.children[..]) {
            (Kind::Extends, names) => names.iter().try_for_each(|name| self.extend(name, module))?,
            (Kind::Constants, names) => self.declarations(names, SymbolKind::Constant)?,
            (Kind::Variables, names) => self.declarations(names, SymbolKind::Variable)?,
            (Kind::Assumption | Kind::Axiom, [name @ .., fact]) => {
                let fact = self.expression(fact)?;
                module.assumptions.extend((unit.kind == Kind::Assumption).then(|| fact.clone()));
                self.facts.push(fact.clone());
                if let [name] = name {
                    module.definitions.push(self.named_fact(unit, name, fact)?);
                }
            }
            (Kind::Theorem, []) => {}
            (Kind::Theorem, [name, statement @ ..]) => {
                // It may use names from a proof module that only has a stand-in, so an error here is ignored.
                let promised = self.promised.clone();
                let fact = statement.first().and_then(|statement| self.expression(statement).ok());
                (self.promised, self.in_update) = (promised, false);
                let fact =
                    fact.unwrap_or_else(|| self.at(name, ExprKind::Unsupported("the statement of this theorem")));
                module.definitions.push(self.named_fact(unit, name, fact)?);
            }
            (Kind::Module, _) => {
                self.check_promises()?;
                let outer = [&[&self.scope], self.outer].concat();
                let inner = Resolver::new(self.file, Name::default(), &outer, self.modules.clone()).module(unit)?;
                self.modules.push(inner.clone());
                module.inner.push(inner);
            }
            (Kind::Local, [unit]) => {
                module.definitions.extend(self.defining_unit(unit, later, SymbolKind::Definition, true)?)
            }
            _ => module.definitions.extend(self.defining_unit(unit, later, SymbolKind::Definition, false)?),
        }
        Ok(())
    }

    /// What may stand in a `LET` as well as in a module. `later` holds the units that follow it there.
    pub(super) fn defining_unit(
        &mut self,
        unit: &Node,
        later: &[Node],
        kind: SymbolKind,
        local: bool,
    ) -> Result<Option<Arc<Definition>>> {
        match (unit.kind, &unit.children[..]) {
            (Kind::Definition, [head, body]) if body.kind != Kind::Instance => {
                return self.operator(unit, head, body, kind, local).map(Some);
            }
            (Kind::FunctionDefinition, [name, bounds @ .., body]) => {
                let (symbol, promised) = self.defined(name, kind, Vec::new(), local)?;
                self.functions.push((symbol.id, false));
                let function = self.binding("function", bounds, body)?;
                let recursive = self.functions.pop().is_some_and(|(_, named)| named) || promised;
                let (parameters, body, span) = (Vec::new(), self.at(unit, function), self.span(unit));
                return Ok(Some(Arc::new(Definition { symbol, parameters, body, recursive, local, span })));
            }
            (Kind::Recursive, names) => {
                for name in names {
                    let symbol = self.recursive_symbol(name, later, kind);
                    self.define(&symbol, false)?;
                    self.promised.push(symbol);
                }
            }
            (Kind::Definition, [head, body]) => {
                let (name, parameters) = name_and_arguments(head);
                let named = Name::from(self.name(name));
                let (instance, module) = self.scoped(|inner| {
                    let parameters = inner.declare_all(parameters, SymbolKind::Parameter)?;
                    inner.instance(unit, body, Some(named.clone()), local, parameters)
                })?;
                let meaning = Meaning::Instance { through: Vec::new(), instance, module };
                self.add(&named, &self.span(name), ScopeEntry::new(meaning, local))?;
            }
            _ => self.unnamed_instance(unit, local)?,
        }
        Ok(None)
    }

    /// A `RECURSIVE` declaration does not say which parameters are operators, so that is read from the definition.
    fn recursive_symbol(&self, declaration: &Node, later: &[Node], kind: SymbolKind) -> Arc<Symbol> {
        let (name, blanks) = name_and_arguments(declaration);
        let units = later.iter().map(|unit| if unit.kind == Kind::Local { &unit.children[0] } else { unit });
        let mut heads =
            units.filter(|unit| unit.kind == Kind::Definition).map(|unit| name_and_arguments(&unit.children[0]));
        let arities = match heads.find(|(defined, _)| self.name(defined) == self.name(name)) {
            Some((_, parameters)) if parameters.len() == blanks.len() => {
                parameters.iter().map(|parameter| name_and_arguments(parameter).1.len()).collect()
            }
            _ => vec![0; blanks.len()],
        };
        Symbol::new(self.name(name).into(), kind, &self.module, arities, self.span(name))
    }

    pub(super) fn check_promises(&self) -> Result<()> {
        let Some(symbol) = self.promised.first() else { return Ok(()) };
        let error = Error::input(format!("`{}` is declared RECURSIVE and never defined", symbol.name));
        Err(error.at(&symbol.span).help("define it below, in the same module or LET"))
    }

    fn extend(&mut self, name: &Node, module: &mut Module) -> Result<()> {
        let (base, span) = (self.imported(name)?, self.span(name));
        for (name, entry) in base.scope.iter().filter(|(_, entry)| !entry.local) {
            self.import(name, entry.clone(), &span, false)?;
        }
        module.extends.push(base.name.clone());
        module.inner.extend(base.inner.iter().cloned());
        self.modules.extend(base.inner.iter().cloned());
        Ok(())
    }

    fn imported(&self, name: &Node) -> Result<Arc<Module>> {
        let found = self.modules.iter().rfind(|module| &*module.name == self.text(name));
        found.cloned().ok_or_else(|| {
            let error = Error::input(format!("the module `{}` cannot be used here", self.text(name)));
            error.at(&self.span(name)).help("define an instance of it at the top of a module, and use that")
        })
    }

    /// SANY only warns of a constant or variable that is declared twice.
    fn declarations(&mut self, names: &[Node], kind: SymbolKind) -> Result<()> {
        for name in names {
            let symbol = self.symbol(name, kind);
            let first = self.find(&symbol.name).and_then(Meaning::declaration);
            if first.is_none_or(|first| first.kind != kind || first.parameters != symbol.parameters) {
                self.define(&symbol, false)?;
            }
        }
        Ok(())
    }

    fn define(&mut self, symbol: &Arc<Symbol>, local: bool) -> Result<()> {
        self.add(&symbol.name, &symbol.span, ScopeEntry::new(Meaning::of(symbol), local))
    }

    fn named_fact(&mut self, unit: &Node, name: &Node, body: Expr) -> Result<Arc<Definition>> {
        let (symbol, span) = (self.declare(name, SymbolKind::Definition)?, self.span(unit));
        Ok(Arc::new(Definition { symbol, parameters: Vec::new(), body, recursive: false, local: false, span }))
    }

    fn operator(
        &mut self,
        unit: &Node,
        head: &Node,
        body: &Node,
        kind: SymbolKind,
        local: bool,
    ) -> Result<Arc<Definition>> {
        let (name, parameters) = name_and_arguments(head);
        let inside =
            |inner: &mut Self| Ok((inner.declare_all(parameters, SymbolKind::Parameter)?, inner.expression(body)?));
        let (parameters, body) = self.scoped(inside).map_err(|error| self.hint_recursion(error, name))?;
        if let Some(namesake) = parameters.iter().find(|parameter| &*parameter.name == self.name(name)) {
            return Err(clash(&namesake.name, &self.span(name), &Meaning::of(namesake)));
        }
        let arities = parameters.iter().map(|parameter| parameter.parameters.len()).collect();
        let (symbol, recursive) = self.defined(name, kind, arities, local)?;
        Ok(Arc::new(Definition { symbol, parameters, body, recursive, local, span: self.span(unit) }))
    }

    /// Brings a definition's name into scope, and says whether `RECURSIVE` had already done so.
    fn defined(
        &mut self,
        name: &Node,
        kind: SymbolKind,
        arities: Vec<usize>,
        local: bool,
    ) -> Result<(Arc<Symbol>, bool)> {
        let promised = self.promised.iter().position(|symbol| &*symbol.name == self.name(name));
        let symbol = match promised {
            Some(position) => self.promised.remove(position),
            None => Symbol::new(self.name(name).into(), kind, &self.module, arities.clone(), self.span(name)),
        };
        if promised.is_none() {
            self.define(&symbol, local)?;
        } else if symbol.parameters == arities {
            self.scope[&symbol.name].local = local;
        } else {
            let message = format!("`{}` is not defined as it is declared RECURSIVE", symbol.name);
            let error = Error::input(message).at(&self.span(name)).label(&symbol.span, "declared here");
            return Err(error.help(format!("it must take {}", count(symbol.parameters.len()))));
        }
        Ok((symbol, promised.is_some()))
    }

    fn hint_recursion(&self, error: Error, name: &Node) -> Error {
        let name = self.text(name);
        if error.message() != format!("unknown name `{name}`") {
            return error;
        }
        error.help(format!("to use `{name}` in its own definition, declare it RECURSIVE first"))
    }

    fn unnamed_instance(&mut self, unit: &Node, local: bool) -> Result<()> {
        let (instance, module) = self.instance(unit, unit, None, local, Vec::new())?;
        for (name, entry) in module.scope.iter().filter(|(_, entry)| entry.is_instantiated()) {
            let mut meaning = entry.meaning.clone();
            let (Meaning::Symbol(Reference { through, .. }) | Meaning::Instance { through, .. }) = &mut meaning;
            through.insert(0, Hop { instance: instance.clone(), arguments: Vec::new() });
            self.import(name, ScopeEntry { meaning, local, ..entry.clone() }, &instance.span, true)?;
        }
        Ok(())
    }

    fn instance(
        &mut self,
        unit: &Node,
        node: &Node,
        name: Option<Name>,
        local: bool,
        parameters: Vec<Arc<Symbol>>,
    ) -> Result<(Arc<Instance>, Arc<Module>)> {
        let (module, written) = (self.imported(&node.children[0])?, node.children[1..].as_chunks().0);
        for (position, [target, _]) in written.iter().enumerate() {
            let (name, span) = (self.name(target), self.span(target));
            let names = || module.declarations().map(|symbol| &*symbol.name);
            if !names().any(|declared| declared == name) {
                let error = Error::input(format!("{} has no constant or variable `{name}`", module.name));
                return Err(error.at(&span).maybe_help(did_you_mean(name, names())));
            }
            if written[..position].iter().any(|[earlier, _]| self.name(earlier) == name) {
                return Err(Error::input(format!("`{name}` is substituted twice"))
                    .at(&span)
                    .help("remove one of them"));
            }
        }
        let mut substitutions = Vec::new();
        for symbol in module.declarations() {
            let value = match written.iter().find(|[target, _]| self.name(target) == &*symbol.name) {
                Some([_, value]) => self.argument(value, symbol.parameters.len())?,
                None => self.namesake(symbol, &node.children[0])?,
            };
            substitutions.push((symbol.clone(), value));
        }
        let (id, span) = (SymbolId::fresh(), self.span(unit));
        let instance =
            Arc::new(Instance { id, name, local, module: module.name.clone(), parameters, substitutions, span });
        self.instances.push(instance.clone());
        Ok((instance, module))
    }

    /// What stands for a constant or variable that `WITH` leaves out.
    fn namesake(&self, symbol: &Symbol, module: &Node) -> Result<Expr> {
        match self.find(&symbol.name).cloned() {
            Some(Meaning::Symbol(reference)) if reference.symbol.parameters == symbol.parameters => {
                let plain = symbol.parameters.is_empty();
                let kind = if plain { ExprKind::Apply(reference, Vec::new()) } else { ExprKind::Operator(reference) };
                Ok(self.at(module, kind))
            }
            _ => {
                let (name, takes) = (&symbol.name, count(symbol.parameters.len()));
                let error = Error::input(format!("nothing stands for `{name}` of {}", self.text(module)));
                let error = error.at(&self.span(module)).label(&symbol.span, "declared here");
                Err(error.help(format!("add `WITH {name} <- …`, or declare a `{name}` that takes {takes} above")))
            }
        }
    }
}
