//! Declaring names, looking them up, and applying them to arguments.

use std::sync::Arc;

use super::{Entry, Meaning, Resolver, operation};
use crate::base::{Error, Name, Result, Span, did_you_mean};
use crate::tla::syntax::Node;
use crate::tla::{Expr, ExprKind, Hop, Module, Reference, Symbol, SymbolKind, library, operators, text};

impl<'a> Resolver<'a> {
    /// The one spelling of the name or operator symbol at this node.
    pub(super) fn name(&self, node: &Node) -> &'a str {
        let text = self.text(node);
        match (node.kind, text) {
            ("identifier" | "identifier_ref", _) => text,
            ("negative", _) => "-.",
            (_, "ℕ") => "Nat",
            (_, "ℤ") => "Int",
            (_, "ℝ") => "Real",
            _ => operators::any(text).map_or(text, |operator| operator.name),
        }
    }

    pub(super) fn find(&self, name: &str) -> Option<&Meaning> {
        let entry = self.scope.get(name).or_else(|| self.outer.iter().find_map(|scope| scope.get(name)));
        entry.map(|entry| &entry.meaning)
    }

    /// A symbol for a name, or for a form such as `F(_, _)` or `_ + _`. It is not yet in scope.
    pub(super) fn symbol(&self, node: &Node, kind: SymbolKind) -> Arc<Symbol> {
        let is_blank = |child: &&Node| child.kind == "placeholder";
        let parts = if node.kind == "operator_declaration" { &node.children[..] } else { &[] };
        let name = parts.iter().find(|part| !is_blank(part)).unwrap_or(node);
        let parameters = vec![0; parts.iter().filter(is_blank).count()];
        Symbol::new(self.name(name).into(), kind, &self.module, parameters, self.span(name))
    }

    pub(super) fn declare(&mut self, node: &Node, kind: SymbolKind) -> Result<Arc<Symbol>> {
        let symbol = self.symbol(node, kind);
        self.add(&symbol.name, &symbol.span, Entry { meaning: Meaning::of(&symbol), local: false })?;
        Ok(symbol)
    }

    pub(super) fn declare_all(&mut self, nodes: &[Node], kind: SymbolKind) -> Result<Vec<Arc<Symbol>>> {
        nodes.iter().map(|node| self.declare(node, kind)).collect()
    }

    pub(super) fn add(&mut self, name: &Name, span: &Span, entry: Entry) -> Result<()> {
        if text::is_reserved(name) || operation::is_built_in(name) {
            let error = Error::input(format!("`{name}` is part of TLA+ and cannot be defined")).at(span);
            return Err(error.help("choose another name"));
        }
        if let Some(first) = self.find(name) {
            return Err(clash(name, span, first));
        }
        self.scope.insert(name.clone(), entry);
        Ok(())
    }

    /// As in SANY, the first of two like imports stays. `INSTANCE` also wants them of the same arity.
    pub(super) fn import(&mut self, name: &Name, entry: Entry, span: &Span, same_arity: bool) -> Result<()> {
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
        if node.kind == "bound_nonfix_op" && operation::is_built_in(self.name(name)) {
            let operands = self.expressions(arguments)?;
            return self.operate(name, operands, self.span(node));
        }
        let Some(reference) = self.reference(node)? else {
            return Ok(self.at(node, ExprKind::Unsupported("a reference to a subexpression")));
        };
        let arguments = self.arguments(name, &reference.symbol.parameters, arguments, &reference.symbol.span)?;
        Ok(self.at(node, ExprKind::Apply(reference, arguments)))
    }

    /// None for `Op!label`, which picks out a part of a definition.
    fn reference(&mut self, node: &Node) -> Result<Option<Reference>> {
        let prefix = if node.kind == "prefixed_op" { &node.children[0].children[..] } else { &[] };
        let mut through = Vec::new();
        let mut inside: Option<Arc<Module>> = None;
        for part in prefix {
            let ("subexpr_component", [part]) = (part.kind, &part.children[..]) else { return Ok(None) };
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

    pub(super) fn symbol_named(&mut self, name: &Node, inside: Option<&Module>) -> Result<Reference> {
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
        if arities.len() != given.len() {
            let (text, wanted) = (self.text(name), count(arities.len()));
            let error = Error::input(format!("`{text}` takes {wanted}, but is given {}", given.len()));
            let help = match arities.len() {
                0 => format!("write `{text}` alone, or `{text}[…]` to apply a function"),
                wanted => format!("write `{text}({})`", vec!["…"; wanted].join(", ")),
            };
            return Err(with_definition(error.at(&self.span(name)), defined).help(help));
        }
        given.iter().zip(arities).map(|(node, &arity)| self.argument(node, arity)).collect()
    }

    /// An expression, or an operator that takes so many arguments.
    pub(super) fn argument(&mut self, node: &Node, arity: usize) -> Result<Expr> {
        if arity == 0 {
            return self.expression(node);
        }
        let is_symbol = node.kind.ends_with("_op_symbol");
        let found = match (node.kind, node.children.split_last()) {
            ("lambda", Some((body, parameters))) if parameters.len() == arity => Some(self.scoped(|inner| {
                Ok(ExprKind::Lambda(inner.declare_all(parameters, SymbolKind::Parameter)?, inner.expression(body)?))
            })?),
            _ if is_symbol && operation::is_built_in(self.name(node)) => self.built_in_lambda(node, arity)?,
            (kind, _) if is_symbol || matches!(kind, "identifier_ref" | "prefixed_op") => {
                let bare = name_and_arguments(last_part(node)).1.is_empty();
                let fits = |reference: &Reference| bare && reference.symbol.parameters == vec![0; arity];
                self.reference(node)?.filter(fits).map(ExprKind::Operator)
            }
            _ => None,
        };
        found.map(|kind| self.at(node, kind)).ok_or_else(|| {
            let error = Error::input(format!("an operator that takes {} is needed here", count(arity)));
            error.at(&self.span(node)).help("give its name alone, or a LAMBDA with that many parameters")
        })
    }

    fn built_in_lambda(&mut self, node: &Node, arity: usize) -> Result<Option<ExprKind>> {
        if operators::any(self.name(node)).is_none_or(|operator| operator.arity() != arity) {
            return Ok(None);
        }
        let span = self.span(node);
        let parameters: Vec<_> = ["a", "b"][..arity].iter().map(|name| Symbol::parameter(name, &span)).collect();
        let operands = parameters.iter().map(|symbol| {
            self.at(node, ExprKind::Apply(Reference { through: Vec::new(), symbol: symbol.clone() }, Vec::new()))
        });
        let body = self.operate(node, operands.collect(), span)?;
        Ok(Some(ExprKind::Lambda(parameters, body)))
    }
}

fn last_part(node: &Node) -> &Node {
    if node.kind == "prefixed_op" { &node.children[1] } else { node }
}

fn name_and_arguments(node: &Node) -> (&Node, &[Node]) {
    node.children.split_first().filter(|_| matches!(node.kind, "bound_op" | "bound_nonfix_op")).unwrap_or((node, &[]))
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

fn clash(name: &str, span: &Span, first: &Meaning) -> Error {
    let home = match first {
        Meaning::Symbol(Reference { symbol, .. }) if !Arc::ptr_eq(&symbol.span.file, &span.file) => {
            format!(" in {}", symbol.module)
        }
        _ => String::new(),
    };
    let error = Error::input(format!("`{name}` is already defined{home}")).at(span);
    with_definition(error, first.span()).help("TLA+ lets no name hide another: rename one of them")
}
