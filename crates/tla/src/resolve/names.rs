//! Declaring names, looking them up, and applying them to arguments.

use std::sync::Arc;

use base::{Error, Name, Result, Span, did_you_mean};

use super::built_in::BuiltIn;
use super::{Meaning, Resolver, ScopeEntry};
use crate::syntax::{Kind, Node};
use crate::{Expr, ExprKind, Hop, Module, Reference, Symbol, SymbolKind, library, operators};

impl<'a> Resolver<'a> {
    /// The one spelling of the name or operator symbol at this node.
    pub(super) fn name(&self, node: &Node) -> &'a str {
        match (node.kind, self.text(node)) {
            (Kind::Symbol(operator), _) => operator.name,
            (_, "ℕ") => "Nat",
            (_, "ℤ") => "Int",
            (_, "ℝ") => "Real",
            (_, text) => text,
        }
    }

    pub(super) fn entry(&self, name: &str) -> Option<&ScopeEntry> {
        self.scope.get(name).or_else(|| self.outer.iter().find_map(|scope| scope.get(name)))
    }

    pub(super) fn find(&self, name: &str) -> Option<&Meaning> {
        self.entry(name).map(|entry| &entry.meaning)
    }

    /// A symbol for a name, or for a form such as `F(_, _)` or `_ + _`. It is not yet in scope.
    pub(super) fn symbol(&self, node: &Node, kind: SymbolKind) -> Arc<Symbol> {
        let (name, blanks) = name_and_arguments(node);
        Symbol::new(self.name(name).into(), kind, &self.module, vec![0; blanks.len()], self.span(name))
    }

    pub(super) fn declare(&mut self, node: &Node, kind: SymbolKind) -> Result<Arc<Symbol>> {
        let symbol = self.symbol(node, kind);
        self.add(&symbol.name, &symbol.span, ScopeEntry::new(Meaning::of(&symbol), false))?;
        Ok(symbol)
    }

    pub(super) fn declare_all(&mut self, nodes: &[Node], kind: SymbolKind) -> Result<Vec<Arc<Symbol>>> {
        nodes.iter().map(|node| self.declare(node, kind)).collect()
    }

    pub(super) fn add(&mut self, name: &Name, span: &Span, entry: ScopeEntry) -> Result<()> {
        if BuiltIn::named(name).is_some() {
            let error = Error::input(format!("`{name}` is part of TLA+ and cannot be defined")).at(span);
            return Err(error.help("choose another symbol"));
        }
        if let Some(first) = self.find(name) {
            return Err(clash(name, span, first));
        }
        self.scope.insert(name.clone(), entry);
        Ok(())
    }

    /// As in SANY, the first of two like imports stays. `INSTANCE` also wants them of the same arity.
    pub(super) fn import(&mut self, name: &Name, entry: ScopeEntry, span: &Span, same_arity: bool) -> Result<()> {
        let Some(first) = self.find(name) else {
            self.scope.insert(name.clone(), entry);
            return Ok(());
        };
        let shape = |meaning: &Meaning| match meaning {
            Meaning::Symbol(Reference { symbol, .. }) => (symbol.kind, symbol.parameters.len()),
            Meaning::Instance { instance, .. } => (SymbolKind::Definition, instance.parameters.len()),
        };
        let declared = |meaning: &Meaning| meaning.declaration().is_some();
        let alike = if same_arity {
            shape(first) == shape(&entry.meaning)
        } else {
            declared(first) == declared(&entry.meaning)
        };
        if !alike {
            return Err(clash(name, span, first).label(entry.meaning.span(), "and here"));
        }
        if first.span() == entry.meaning.span()
            && let Some(first) = self.scope.get_mut(name)
        {
            first.local &= entry.local;
        }
        Ok(())
    }

    /// A name, with the instances before it and the arguments after it.
    pub(super) fn application(&mut self, node: &Node) -> Result<Expr> {
        let (name, arguments) = name_and_arguments(last_part(node));
        if let Some((built_in, arity)) = built_in(node, name) {
            let arity = if matches!(built_in, BuiltIn::Chain(_)) { arguments.len().max(arity) } else { arity };
            self.check_arity(name, arity, arguments, None)?;
            let operands = self.expressions(arguments)?;
            return Ok(self.at(node, built_in.applied(operands)));
        }
        let Some(reference) = self.reference(node)? else {
            return self.subexpression(node, 0);
        };
        let arguments = self.arguments(name, &reference.symbol.parameters, arguments, &reference.symbol.span)?;
        Ok(self.at(node, ExprKind::Apply(reference, arguments)))
    }

    /// None for `Op!label`, which picks out a part of a definition.
    fn reference(&mut self, node: &Node) -> Result<Option<Reference>> {
        let prefix = if node.kind == Kind::Path { &node.children[..node.children.len() - 1] } else { &[] };
        let mut through = Vec::new();
        let mut inside: Option<Arc<Module>> = None;
        for part in prefix {
            let (name, arguments) = name_and_arguments(part);
            let Meaning::Instance { through: before, instance, module } = self.meaning(name, inside.as_deref())? else {
                return Ok(None);
            };
            let arities: Vec<_> = instance.parameters.iter().map(|parameter| parameter.parameters.len()).collect();
            let arguments = self.arguments(name, &arities, arguments, &instance.span)?;
            through.extend(before.into_iter().chain([Hop { instance, arguments }]));
            inside = Some(module);
        }
        let mut reference = self.symbol_named(name_and_arguments(last_part(node)).0, inside.as_deref())?;
        reference.through.splice(..0, through);
        Ok(Some(reference))
    }

    fn symbol_named(&mut self, name: &Node, inside: Option<&Module>) -> Result<Reference> {
        let Meaning::Symbol(reference) = self.meaning(name, inside)? else {
            let text = self.text(name);
            let error = Error::input(format!("`{text}` is an instance, not a value")).at(&self.span(name));
            return Err(error.help(format!("name one of its definitions, as in `{text}!Name`")));
        };
        self.functions.iter_mut().for_each(|(function, named)| *named |= *function == reference.symbol.id);
        Ok(reference)
    }

    fn meaning(&self, node: &Node, inside: Option<&Module>) -> Result<Meaning> {
        let name = self.name(node);
        let found = inside.map_or_else(|| self.find(name), |module| module.instantiated(name));
        found.cloned().ok_or_else(|| self.unknown(node, inside).at(&self.span(node)))
    }

    fn unknown(&self, node: &Node, inside: Option<&Module>) -> Error {
        let (name, written) = (self.name(node), self.text(node));
        if let Some(module) = inside {
            let help = match module.scope.get(name) {
                Some(entry) if entry.local => Some(format!("it is LOCAL to {}", module.name)),
                Some(_) => Some("an instance has no constants or variables: use what stands for this one".to_owned()),
                None => did_you_mean(name, module.scope.keys().map(|name| &**name)),
            };
            return Error::input(format!("the instance of {} has no `{written}`", module.name)).maybe_help(help);
        }
        let hidden = self.modules.iter().find(|module| module.scope.get(name).is_some_and(|entry| entry.local));
        let names = self.outer.iter().flat_map(|scope| scope.keys()).chain(self.scope.keys()).map(|name| &**name);
        let words = names.chain(["TRUE", "FALSE", "BOOLEAN", "STRING"]).filter(|name| operators::any(name).is_none());
        let help = library::built_in_home(name)
            .map(|module| format!("it is defined in the module {module}: add that to EXTENDS"))
            .or_else(|| hidden.map(|module| format!("it is LOCAL to {}", module.name)))
            .or_else(|| did_you_mean(name, words).filter(|_| name.len() > 1))
            .unwrap_or_else(|| "a name must be declared or defined before its use".to_owned());
        let what = if operators::any(name).is_some() { "operator" } else { "name" };
        Error::input(format!("unknown {what} `{written}`")).help(help)
    }

    fn arguments(&mut self, name: &Node, arities: &[usize], given: &[Node], defined: &Span) -> Result<Vec<Expr>> {
        self.check_arity(name, arities.len(), given, Some(defined))?;
        let mut arguments = Vec::with_capacity(given.len());
        for (node, &arity) in given.iter().zip(arities) {
            arguments.push(self.argument(node, arity)?);
        }
        Ok(arguments)
    }

    fn check_arity(&self, name: &Node, arity: usize, given: &[Node], defined: Option<&Span>) -> Result<()> {
        if arity == given.len() {
            return Ok(());
        }
        let text = self.text(name);
        let error = Error::input(format!("`{text}` takes {}, but is given {}", count(arity), given.len()));
        let help = match arity {
            0 => format!("write `{text}` alone, or `{text}[…]` to apply a function"),
            _ => format!("write `{text}({})`", vec!["…"; arity].join(", ")),
        };
        Err(defined.into_iter().fold(error.at(&self.span(name)), with_definition).help(help))
    }

    /// An expression, or an operator that takes so many arguments.
    pub(super) fn argument(&mut self, node: &Node, arity: usize) -> Result<Expr> {
        if arity == 0 {
            return self.expression(node);
        }
        let found = match (node.kind, node.children.split_last(), built_in(node, node)) {
            (Kind::Lambda, Some((body, parameters)), _) if parameters.len() == arity => Some(self.scoped(|inner| {
                Ok(ExprKind::Lambda(inner.declare_all(parameters, SymbolKind::Parameter)?, inner.expression(body)?))
            })?),
            (.., Some((built_in, takes))) => (takes == arity).then(|| self.as_lambda(node, built_in, arity)),
            (Kind::Path, ..) if self.reference(node)?.is_none() => return self.subexpression(node, arity),
            (Kind::Name | Kind::Symbol(_) | Kind::Path, ..) if last_part(node).kind != Kind::Call => {
                let fits = |reference: &Reference| reference.symbol.parameters == vec![0; arity];
                self.reference(node)?.filter(fits).map(ExprKind::Operator)
            }
            _ => None,
        };
        found.map(|kind| self.at(node, kind)).ok_or_else(|| {
            let error = Error::input(format!("an operator that takes {} is needed here", count(arity)));
            error.at(&self.span(node)).help("give its name alone, or a LAMBDA with that many parameters")
        })
    }

    fn as_lambda(&self, node: &Node, built_in: BuiltIn, arity: usize) -> ExprKind {
        let parameters: Vec<_> =
            ["a", "b"][..arity].iter().map(|name| Symbol::parameter(name, &self.span(node))).collect();
        let operands = parameters.iter().map(|symbol| {
            self.at(node, ExprKind::Apply(Reference { through: Vec::new(), symbol: symbol.clone() }, Vec::new()))
        });
        let body = self.at(node, built_in.applied(operands.collect()));
        ExprKind::Lambda(parameters, body)
    }
}

/// The built-in operator that is the name in this node, and its arity.
fn built_in(node: &Node, name: &Node) -> Option<(BuiltIn, usize)> {
    match name.kind {
        Kind::Symbol(operator) if node.kind != Kind::Path => Some((BuiltIn::named(operator.name)?, operator.arity())),
        _ => None,
    }
}

fn last_part(node: &Node) -> &Node {
    node.children.last().filter(|_| node.kind == Kind::Path).unwrap_or(node)
}

pub(super) fn name_and_arguments(node: &Node) -> (&Node, &[Node]) {
    node.children.split_first().filter(|_| node.kind == Kind::Call).unwrap_or((node, &[]))
}

pub(super) fn count(arguments: usize) -> String {
    match arguments {
        0 => "no arguments".to_owned(),
        1 => "1 argument".to_owned(),
        _ => format!("{arguments} arguments"),
    }
}

fn with_definition(error: Error, defined: &Span) -> Error {
    if library::is_built_in(&defined.file) { error } else { error.label(defined, "defined here") }
}

pub(super) fn clash(name: &str, span: &Span, first: &Meaning) -> Error {
    let home = match first {
        Meaning::Symbol(Reference { symbol, .. }) if !Arc::ptr_eq(&symbol.span.file, &span.file) => {
            format!(" in {}", symbol.module)
        }
        _ => String::new(),
    };
    let error = Error::input(format!("`{name}` is already defined{home}")).at(span);
    with_definition(error, first.span()).help("TLA+ lets no name hide another: rename one of them")
}
