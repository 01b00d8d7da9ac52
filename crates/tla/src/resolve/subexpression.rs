//! `Name!2!1`, `Name(a)!label` and `Name!(a)`, which pick out a part of a definition.
//!
//! The names that are bound around the part get their arguments through a `LET`. Behind an instance, the part becomes a
//! definition with those names as parameters. Names that get no argument become the parameters of a `LAMBDA`.

use std::sync::Arc;

use base::{Error, Name, Result};

use super::names::{count, name_and_arguments};
use super::{Meaning, Resolver};
use crate::syntax::{Kind, Node};
use crate::{Binder, Definition, Expr, ExprKind, Hop, Module, Reference, Symbol, SymbolKind, levels};

pub struct Label {
    name: Name,
    parameters: Vec<Arc<Symbol>>,
    expr: Expr,
}

struct Selection {
    expr: Expr,
    /// Outermost first.
    lets: Vec<Vec<Arc<Definition>>>,
    /// Each with its argument.
    bound: Vec<(Arc<Symbol>, Expr)>,
    parameters: Vec<Arc<Symbol>>,
    through: Vec<Hop>,
    module: Name,
}

impl Resolver<'_> {
    pub(super) fn labelled(&mut self, label: &Node, inner: &Node) -> Result<Expr> {
        let ((name, parameters), expr) = (name_and_arguments(label), self.expression(inner)?);
        let symbol = |parameter: &Node| match self.find(self.name(parameter))? {
            Meaning::Symbol(reference) => Some(reference.symbol.clone()),
            Meaning::Instance { .. } => None,
        };
        let parameters = parameters.iter().filter_map(symbol).collect();
        self.labels.push(Label { name: self.name(name).into(), parameters, expr: expr.clone() });
        Ok(expr)
    }

    /// An operator with so many parameters, or an expression.
    pub(super) fn subexpression(&mut self, path: &Node, arity: usize) -> Result<Expr> {
        let Some(Selection { expr, lets, bound, parameters, through, module }) = self.select(path)? else {
            let unsupported = self.at(path, ExprKind::Unsupported("this reference to a subexpression"));
            let parameters = (0..arity).map(|_| Symbol::parameter("_", &unsupported.span)).collect();
            return Ok(if arity == 0 { unsupported } else { self.at(path, ExprKind::Lambda(parameters, unsupported)) });
        };
        if parameters.len() != arity {
            let message = format!("this part takes {}, where {} would fit", count(parameters.len()), count(arity));
            return Err(Error::input(message).at(&self.span(path)));
        }
        let expr = lets.into_iter().rfold(expr, |body, definitions| self.at(path, ExprKind::Let(definitions, body)));
        let expr = if through.is_empty() {
            let definition = |(symbol, body): (_, Expr)| definition(symbol, Vec::new(), body);
            if bound.is_empty() {
                expr
            } else {
                self.at(path, ExprKind::Let(bound.into_iter().map(definition).collect(), expr))
            }
        } else {
            let (symbols, arguments): (Vec<_>, Vec<_>) = bound.into_iter().unzip();
            let arities = symbols.iter().map(|symbol| symbol.parameters.len()).collect();
            let symbol = Symbol::new(self.text(path).into(), SymbolKind::Definition, &module, arities, self.span(path));
            let part = definition(symbol.clone(), symbols, expr);
            levels::settle(|checker| checker.definition(&part))?;
            self.parts.push(part);
            self.at(path, ExprKind::Apply(Reference { through, symbol }, arguments))
        };
        Ok(if arity == 0 { expr } else { self.at(path, ExprKind::Lambda(parameters, expr)) })
    }

    fn select(&mut self, path: &Node) -> Result<Option<Selection>> {
        let (mut through, mut inside, mut parts) = (Vec::new(), None::<Arc<Module>>, path.children.iter());
        let (entry, arguments) = loop {
            let Some((name, arguments)) = parts.next().map(name_and_arguments) else { return Ok(None) };
            let entry =
                inside.as_ref().map_or_else(|| self.entry(self.name(name)), |module| module.scope.get(self.name(name)));
            let Some(entry) = entry.cloned() else { return Ok(None) };
            match entry.meaning {
                Meaning::Symbol(reference) => {
                    through.extend(reference.through);
                    break (entry.parts, arguments);
                }
                Meaning::Instance { through: before, instance, module }
                    if instance.parameters.len() == arguments.len() =>
                {
                    let given = instance.parameters.iter().zip(arguments);
                    let arguments = given
                        .map(|(symbol, node)| self.argument(node, symbol.parameters.len()))
                        .collect::<Result<_>>()?;
                    through.extend(before.into_iter().chain([Hop { instance, arguments }]));
                    inside = Some(module);
                }
                Meaning::Instance { .. } => return Ok(None),
            }
        };
        // Outside a module there is nowhere to keep a new definition.
        let Some((definition, labels)) = entry.filter(|_| through.is_empty() || self.is_in_module) else {
            return Ok(None);
        };
        let (expr, module, (lets, bound, parameters)) =
            (definition.body.clone(), definition.symbol.module.clone(), Default::default());
        let mut selection = Selection { expr, lets, bound, parameters, through, module };
        self.bind(&mut selection, &definition.parameters, arguments)?;
        for selector in parts {
            let (name, arguments) = name_and_arguments(selector);
            let arguments = if selector.kind == Kind::Selector { &selector.children[..] } else { arguments };
            let found = match selector.kind {
                Kind::Selector if !arguments.is_empty() || self.text(selector) == "@" => bound_by(&selection.expr),
                Kind::Selector => selection.operand(self.text(selector)).map(|operand| (Vec::new(), operand)),
                _ => selection.named(self.name(name), &labels),
            };
            let Some((symbols, expr)) = found else { return Ok(None) };
            self.bind(&mut selection, &symbols, arguments)?;
            selection.expr = expr;
        }
        Ok(Some(selection))
    }

    fn bind(&mut self, selection: &mut Selection, symbols: &[Arc<Symbol>], arguments: &[Node]) -> Result<()> {
        if let Some(first) = arguments.first().filter(|_| arguments.len() != symbols.len()) {
            let message = format!("this part takes {}, but is given {}", count(symbols.len()), arguments.len());
            return Err(Error::input(message).at(&self.span(first)));
        }
        for (position, symbol) in symbols.iter().enumerate() {
            let argument = match arguments.get(position) {
                Some(argument) => self.argument(argument, symbol.parameters.len())?,
                None => {
                    let parameter = Symbol::parameter(&symbol.name, &symbol.span);
                    selection.parameters.push(parameter.clone());
                    Expr::new(
                        ExprKind::Apply(Reference { through: Vec::new(), symbol: parameter }, Vec::new()),
                        symbol.span.clone(),
                    )
                }
            };
            selection.bound.push((symbol.clone(), argument));
        }
        Ok(())
    }
}

fn definition(symbol: Arc<Symbol>, parameters: Vec<Arc<Symbol>>, body: Expr) -> Arc<Definition> {
    Arc::new(Definition { symbol, parameters, span: body.span.clone(), body, recursive: false, local: false })
}

impl Selection {
    fn operand(&mut self, selector: &str) -> Option<Expr> {
        if selector == ":" {
            return Some(self.expr.clone());
        }
        let operands = operands(&self.expr)?;
        if let ExprKind::Let(definitions, _) = &*self.expr.kind {
            self.lets.push(definitions.clone());
        }
        match selector {
            "<<" => operands.first().cloned(),
            ">>" => operands.last().cloned(),
            position => operands.get(position.parse::<usize>().ok()?.checked_sub(1)?).cloned(),
        }
    }

    /// A definition of this `LET`, or a label further in.
    fn named(&mut self, name: &str, labels: &[Label]) -> Option<(Vec<Arc<Symbol>>, Expr)> {
        if let ExprKind::Let(definitions, _) = &*self.expr.kind
            && let Some(definition) = definitions.iter().find(|definition| *definition.symbol.name == *name)
        {
            self.lets.push(definitions.clone());
            return Some((definition.parameters.clone(), definition.body.clone()));
        }
        let mut named = labels.iter().filter(|label| *label.name == *name);
        let (label, lets) = named.find_map(|label| Some((label, lets_around(&label.expr, &self.expr)?)))?;
        self.lets.extend(lets);
        Some((label.parameters.clone(), label.expr.clone()))
    }
}

/// The `LET`s between the whole and the part, if it is one.
fn lets_around(part: &Expr, whole: &Expr) -> Option<Vec<Vec<Arc<Definition>>>> {
    if Arc::ptr_eq(&part.kind, &whole.kind) {
        return Some(Vec::new());
    }
    if let ExprKind::Let(definitions, body) = &*whole.kind {
        return lets_around(part, body).map(|inner| [vec![definitions.clone()], inner].concat());
    }
    let mut found = None;
    whole.each_child(|child| found = found.take().or_else(|| lets_around(part, child)));
    found
}

fn binding(expr: &Expr) -> Option<(&[Binder], &Expr)> {
    use ExprKind::*;
    match &*expr.kind {
        Exists(binders, body) | Forall(binders, body) | Map(binders, body) | Function(binders, body) => {
            Some((binders, body))
        }
        Choose(binder, body) | Filter(binder, body) => Some((std::slice::from_ref(binder), body)),
        _ => None,
    }
}

/// The names that it binds, and its body.
fn bound_by(expr: &Expr) -> Option<(Vec<Arc<Symbol>>, Expr)> {
    let (binders, body) = binding(expr)?;
    Some((binders.iter().flat_map(|binder| binder.pattern.symbols()).cloned().collect(), body.clone()))
}

/// As SANY numbers them. Nothing for a form whose operands we keep in another way.
fn operands(expr: &Expr) -> Option<Vec<Expr>> {
    use ExprKind::*;
    let part = |kind| Expr::new(kind, expr.span.clone());
    let mut operands = Vec::new();
    expr.each_child(|child| operands.push(child.clone()));
    match &*expr.kind {
        And(items) | Or(items) if items.len() > 2 && !is_list(expr, &items[0]) => {
            let (last, earlier) = items.split_last()?;
            let chain = if matches!(*expr.kind, And(_)) { And } else { Or };
            let span = earlier[0].span.to(&earlier[earlier.len() - 1].span);
            Some(vec![Expr::new(chain(earlier.to_vec()), span), last.clone()])
        }
        Apply(reference, _) if reference.through.iter().any(|hop| !hop.arguments.is_empty()) => None,
        Apply(reference, _) if reference.symbol.parameters.iter().any(|&arity| arity > 0) => None,
        Case(arms, other) => {
            let other = other.iter().map(|value| (part(Unsupported("the condition of OTHER")), value.clone()));
            Some(arms.iter().cloned().chain(other).map(|arm| part(Tuple(<[Expr; 2]>::from(arm).into()))).collect())
        }
        Let(_, body) | Except(body, _) => Some(vec![body.clone()]),
        Operator(_) | Lambda(..) | Temporal(r"\EE" | r"\AA", _) => None,
        _ if binding(expr).is_some() => {
            // The sets alone, of which `x, y \in S` has one.
            operands.pop();
            operands.dedup_by(|later, earlier| Arc::ptr_eq(&later.kind, &earlier.kind));
            Some(operands)
        }
        _ => Some(operands),
    }
}

fn is_list(expr: &Expr, first: &Expr) -> bool {
    expr.span.text().starts_with(['/', '\\', '∧', '∨']) && expr.span.range().start < first.span.range().start
}
