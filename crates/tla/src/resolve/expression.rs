//! Every form of expression but names and operators.

use std::sync::Arc;

use base::{Error, Name, Result};

use super::Resolver;
use crate::syntax::{Kind, Node};
use crate::{Binder, Expr, ExprKind, Pattern, SymbolKind, Update};

impl Resolver<'_> {
    pub(super) fn expression(&mut self, node: &Node) -> Result<Expr> {
        let kind = match (node.kind, &node.children[..]) {
            (Kind::Name | Kind::Symbol(_) | Kind::Call | Kind::Path, _) => return self.application(node),
            (Kind::Group, [inner]) => return self.expression(inner),
            (Kind::Label, [label, inner]) => return self.labelled(label, inner),
            _ => self.form(node)?,
        };
        Ok(self.at(node, kind))
    }

    pub(super) fn expressions(&mut self, nodes: &[Node]) -> Result<Vec<Expr>> {
        let mut expressions = Vec::with_capacity(nodes.len());
        for node in nodes {
            expressions.push(self.expression(node)?);
        }
        Ok(expressions)
    }

    fn form(&mut self, node: &Node) -> Result<ExprKind> {
        Ok(match (node.kind, &node.children[..]) {
            (Kind::Constant("BOOLEAN"), _) => ExprKind::Booleans,
            (Kind::Constant("STRING"), _) => ExprKind::Strings,
            (Kind::Constant("@"), _) if self.in_update => ExprKind::Old,
            (Kind::Constant("@"), _) => {
                let error = Error::input("`@` has no meaning here").at(&self.span(node));
                return Err(error.help("it stands for the old value, to the right of `=` in an EXCEPT"));
            }
            (Kind::Constant(truth), _) => ExprKind::Bool(truth == "TRUE"),
            (Kind::String, _) => ExprKind::Str(self.string(node)?),
            (Kind::Number, _) => number(self.text(node)),
            (Kind::Conjunction, items) => ExprKind::And(self.expressions(items)?),
            (Kind::Disjunction, items) => ExprKind::Or(self.expressions(items)?),
            (Kind::Set, items) => ExprKind::Set(self.expressions(items)?),
            (Kind::Tuple, items) => ExprKind::Tuple(self.expressions(items)?),
            (Kind::Record, parts) => ExprKind::Record(self.fields(parts)?),
            (Kind::RecordSet, parts) => ExprKind::RecordSet(self.fields(parts)?),
            (Kind::FunctionSet, [from, to]) => ExprKind::FunctionSet(self.expression(from)?, self.expression(to)?),
            (Kind::Index, [function, key]) => ExprKind::Index(self.expression(function)?, self.key(key)?),
            (Kind::Square, [action, v]) => ExprKind::Square(self.expression(action)?, self.expression(v)?),
            (Kind::Angle, [action, v]) => ExprKind::Angle(self.expression(action)?, self.expression(v)?),
            (Kind::Fairness(strength), parts) => ExprKind::Temporal(strength, self.expressions(parts)?),
            (Kind::If, [condition, yes, no]) => {
                ExprKind::If(self.expression(condition)?, self.expression(yes)?, self.expression(no)?)
            }
            (Kind::Case, parts) => {
                let parts = self.expressions(parts)?;
                let (arms, other) = parts.as_chunks();
                ExprKind::Case(arms.iter().map(|arm| arm.clone().into()).collect(), other.first().cloned())
            }
            (Kind::Let, [units @ .., body]) => self.let_in(units, body)?,
            (Kind::Except, [function, updates @ ..]) => {
                let function = self.expression(function)?;
                ExprKind::Except(function, updates.iter().map(|update| self.update(update)).collect::<Result<_>>()?)
            }
            (Kind::Binding(form), [bounds @ .., body]) => self.binding(form, bounds, body)?,
            _ => {
                let error = Error::input("an operator stands here, where a value is needed").at(&self.span(node));
                return Err(error.help("only a parameter that is declared like `Op(_)` takes an operator"));
            }
        })
    }

    pub(super) fn binding(&mut self, form: &'static str, bounds: &[Node], body: &Node) -> Result<ExprKind> {
        let (mut binders, body) = self.bound(bounds, body)?;
        Ok(match form {
            r"\E" => ExprKind::Exists(binders, body),
            r"\A" => ExprKind::Forall(binders, body),
            "CHOOSE" => ExprKind::Choose(binders.remove(0), body),
            "filter" => ExprKind::Filter(binders.remove(0), body),
            "map" => ExprKind::Map(binders, body),
            "function" => ExprKind::Function(binders, body),
            quantifier => ExprKind::Temporal(quantifier, vec![body]),
        })
    }

    fn bound(&mut self, bounds: &[Node], body: &Node) -> Result<(Vec<Binder>, Expr)> {
        let mut unbound = Vec::new();
        for bound in bounds {
            match (bound.kind, &bound.children[..]) {
                (Kind::Bound, [patterns @ .., set]) => {
                    let set = self.expression(set)?;
                    unbound.extend(patterns.iter().map(|pattern| (pattern, Some(set.clone()))));
                }
                _ => unbound.push((bound, None)),
            }
        }
        self.scoped(|inner| {
            let binders = unbound.into_iter().map(|(node, set)| Ok(Binder { pattern: inner.pattern(node)?, set }));
            Ok((binders.collect::<Result<_>>()?, inner.expression(body)?))
        })
    }

    fn pattern(&mut self, node: &Node) -> Result<Pattern> {
        match node.kind {
            Kind::Tuple => self.declare_all(&node.children, SymbolKind::Bound).map(Pattern::Tuple),
            _ => self.declare(node, SymbolKind::Bound).map(Pattern::Name),
        }
    }

    fn let_in(&mut self, units: &[Node], body: &Node) -> Result<ExprKind> {
        let around = std::mem::take(&mut self.promised);
        self.scoped(|inner| {
            let mut definitions: Vec<Arc<_>> = Vec::new();
            for (position, unit) in units.iter().enumerate() {
                definitions.extend(inner.defining_unit(
                    unit,
                    &units[position + 1..],
                    SymbolKind::LetDefinition,
                    false,
                )?);
            }
            inner.check_promises()?;
            inner.promised = around;
            Ok(ExprKind::Let(definitions, inner.expression(body)?))
        })
    }

    fn fields(&mut self, parts: &[Node]) -> Result<Vec<(Name, Expr)>> {
        let mut fields = indexmap::IndexMap::with_hasher(rustc_hash::FxBuildHasher);
        for [name, value] in parts.as_chunks().0 {
            if fields.insert(Name::from(self.text(name)), self.expression(value)?).is_some() {
                let error = Error::input(format!("the field `{}` is given twice", self.text(name)));
                return Err(error.at(&self.span(name)).help("remove or rename one of them"));
            }
        }
        Ok(fields.into_iter().collect())
    }

    fn update(&mut self, node: &Node) -> Result<Update> {
        let (keys, value) = node.children.split_at(node.children.len() - 1);
        let path = keys.iter().map(|key| self.key(key)).collect::<Result<_>>()?;
        let around = std::mem::replace(&mut self.in_update, true);
        let value = self.expression(&value[0])?;
        self.in_update = around;
        Ok(Update { path, value })
    }

    /// What `.field`, `[key]` or `[a, b]` applies a function to.
    fn key(&mut self, node: &Node) -> Result<Expr> {
        match &node.children[..] {
            [] => Ok(self.at(node, ExprKind::Str(self.text(node).into()))),
            [key] => self.expression(key),
            keys => {
                let span = self.span(&keys[0]).to(&self.span(&keys[keys.len() - 1]));
                Ok(Expr::new(ExprKind::Tuple(self.expressions(keys)?), span))
            }
        }
    }

    fn string(&self, node: &Node) -> Result<Name> {
        let text = self.text(node);
        let mut characters = text[1..text.len() - 1].chars();
        let mut decoded = String::with_capacity(text.len());
        while let Some(character) = characters.next() {
            decoded.push(match (character == '\\').then(|| characters.next()).flatten() {
                None => character,
                Some(same @ ('"' | '\\')) => same,
                Some('n') => '\n',
                Some('t') => '\t',
                Some('r') => '\r',
                Some('f') => '\x0c',
                Some(other) => {
                    let error = Error::input(format!("unknown escape `\\{other}` in a string")).at(&self.span(node));
                    return Err(error.help(r#"the escapes are \" \\ \n \t \r and \f"#));
                }
            });
        }
        Ok(decoded.into())
    }
}

/// One too long for 64 bits is as far out of range as the largest that fits.
fn number(text: &str) -> ExprKind {
    let (digits, radix) = match text.as_bytes() {
        [b'\\', b'b' | b'B', ..] => (&text[2..], 2),
        [b'\\', b'o' | b'O', ..] => (&text[2..], 8),
        [b'\\', ..] => (&text[2..], 16),
        _ if text.contains('.') => return ExprKind::Real(text.into()),
        _ => (text, 10),
    };
    ExprKind::Int(i64::from_str_radix(digits, radix).unwrap_or(i64::MAX))
}
