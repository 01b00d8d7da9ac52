//! Every form of expression but names and operators.

use std::sync::Arc;

use super::{Resolver, operation};
use crate::base::{Error, Name, Result};
use crate::tla::syntax::Node;
use crate::tla::{Binder, Expr, ExprKind, Pattern, SymbolKind, Update};

impl Resolver<'_> {
    pub(super) fn expression(&mut self, node: &Node) -> Result<Expr> {
        let kind = match (node.kind, &node.children[..]) {
            _ if operation::is_operation(node) => return self.operation(node),
            ("identifier_ref" | "bound_op" | "bound_nonfix_op" | "prefixed_op", _)
            | ("nat_number_set" | "int_number_set" | "real_number_set", _) => return self.application(node),
            ("parentheses" | "label" | "conj_item" | "disj_item", [.., inner]) => return self.expression(inner),
            _ => self.form(node)?,
        };
        Ok(self.at(node, kind))
    }

    pub(super) fn expressions(&mut self, nodes: &[Node]) -> Result<Vec<Expr>> {
        nodes.iter().map(|node| self.expression(node)).collect()
    }

    fn form(&mut self, node: &Node) -> Result<ExprKind> {
        let text = self.text(node);
        Ok(match (node.kind, &node.children[..]) {
            ("boolean", _) => ExprKind::Bool(text == "TRUE"),
            ("boolean_set", _) => ExprKind::Booleans,
            ("string_set", _) => ExprKind::Strings,
            ("string", _) => ExprKind::Str(self.string(node)?),
            ("real_number", _) => ExprKind::Real(text.into()),
            ("nat_number", _) => integer(text, 10),
            ("binary_number", _) => integer(&text[2..], 2),
            ("octal_number", _) => integer(&text[2..], 8),
            ("hex_number", _) => integer(&text[2..], 16),
            ("conj_list", items) => ExprKind::And(self.expressions(items)?),
            ("disj_list", items) => ExprKind::Or(self.expressions(items)?),
            ("finite_set_literal", items) => ExprKind::Set(self.expressions(items)?),
            ("tuple_literal", items) => ExprKind::Tuple(self.expressions(items)?),
            ("record_literal", parts) => ExprKind::Record(self.fields(parts)?),
            ("set_of_records", parts) => ExprKind::RecordSet(self.fields(parts)?),
            ("set_of_functions", [from, to]) => ExprKind::FunctionSet(self.expression(from)?, self.expression(to)?),
            ("step_expr_or_stutter", [action, v]) => ExprKind::Square(self.expression(action)?, self.expression(v)?),
            ("step_expr_no_stutter", [action, v]) => ExprKind::Angle(self.expression(action)?, self.expression(v)?),
            ("fairness", parts) => {
                ExprKind::Temporal(if text.starts_with('W') { "WF" } else { "SF" }, self.expressions(parts)?)
            }
            ("if_then_else", [condition, yes, no]) => {
                ExprKind::If(self.expression(condition)?, self.expression(yes)?, self.expression(no)?)
            }
            ("case", arms) => self.case(arms)?,
            ("let_in", [units @ .., body]) => self.let_in(units, body)?,
            ("except", [function, updates @ ..]) => {
                let function = self.expression(function)?;
                ExprKind::Except(function, updates.iter().map(|update| self.update(update)).collect::<Result<_>>()?)
            }
            ("prev_func_val", _) if self.in_update => ExprKind::Old,
            ("prev_func_val", _) => {
                let error = Error::input("`@` has no meaning here").at(&self.span(node));
                return Err(error.help("it stands for the old value, to the right of `=` in an EXCEPT"));
            }
            ("subexpression" | "proof_step_ref", _) => ExprKind::Unsupported("a reference to a subexpression"),
            _ => self.binding_form(node)?,
        })
    }

    fn binding_form(&mut self, node: &Node) -> Result<ExprKind> {
        Ok(match (node.kind, &node.children[..]) {
            ("bounded_quantification" | "unbounded_quantification", [quantifier, bounds @ .., body]) => {
                let (binders, body) = self.bound(bounds, body)?;
                match quantifier.kind {
                    "exists" => ExprKind::Exists(binders, body),
                    "forall" => ExprKind::Forall(binders, body),
                    "temporal_exists" => ExprKind::Temporal(r"\EE", vec![body]),
                    _ => ExprKind::Temporal(r"\AA", vec![body]),
                }
            }
            ("choose", [pattern, set @ .., body]) => {
                let set = self.expressions(set)?.pop();
                self.scoped(|inner| {
                    Ok(ExprKind::Choose(Binder { pattern: inner.pattern(pattern)?, set }, inner.expression(body)?))
                })?
            }
            ("set_filter", [bound, body]) => {
                let (mut binders, body) = self.bound(std::slice::from_ref(bound), body)?;
                ExprKind::Filter(binders.remove(0), body)
            }
            ("set_map", [body, bounds @ ..]) => self.bound(bounds, body).map(|(all, body)| ExprKind::Map(all, body))?,
            ("function_literal", [bounds @ .., body]) => self.function(bounds, body)?,
            _ => {
                let error = Error::input("an operator stands here, where a value is needed").at(&self.span(node));
                return Err(error.help("only a parameter that is declared like `Op(_)` takes an operator"));
            }
        })
    }

    pub(super) fn function(&mut self, bounds: &[Node], body: &Node) -> Result<ExprKind> {
        self.bound(bounds, body).map(|(binders, body)| ExprKind::Function(binders, body))
    }

    fn bound(&mut self, bounds: &[Node], body: &Node) -> Result<(Vec<Binder>, Expr)> {
        let mut unbound = Vec::new();
        for bound in bounds {
            match (bound.kind, &bound.children[..]) {
                ("quantifier_bound", [patterns @ .., set]) => {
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
            "tuple_of_identifiers" => self.declare_all(&node.children, SymbolKind::Bound).map(Pattern::Tuple),
            _ => self.declare(node, SymbolKind::Bound).map(Pattern::Name),
        }
    }

    fn case(&mut self, nodes: &[Node]) -> Result<ExprKind> {
        let (mut arms, mut other) = (Vec::new(), None);
        for arm in nodes {
            match &arm.children[..] {
                [guard, value] => arms.push((self.expression(guard)?, self.expression(value)?)),
                value => other = self.expressions(value)?.pop(),
            }
        }
        Ok(ExprKind::Case(arms, other))
    }

    fn let_in(&mut self, units: &[Node], body: &Node) -> Result<ExprKind> {
        let around = std::mem::take(&mut self.promised);
        self.scoped(|inner| {
            let mut definitions: Vec<Arc<_>> = Vec::new();
            for unit in units {
                definitions.extend(inner.defining_unit(unit, SymbolKind::LetDefinition, false)?);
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
        let keys = node.children[0].children.iter();
        let path = keys.map(|key| self.key(key.kind == "except_update_record_field", &key.children));
        let path = path.collect::<Result<_>>()?;
        let around = std::mem::replace(&mut self.in_update, true);
        let value = self.expression(&node.children[1])?;
        self.in_update = around;
        Ok(Update { path, value })
    }

    /// What `.field`, `[key]` or `[a, b]` applies a function to.
    pub(super) fn key(&mut self, is_field: bool, nodes: &[Node]) -> Result<Expr> {
        match nodes {
            [field] if is_field => Ok(self.at(field, ExprKind::Str(self.text(field).into()))),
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
fn integer(digits: &str, radix: u32) -> ExprKind {
    ExprKind::Int(i64::from_str_radix(digits, radix).unwrap_or(i64::MAX))
}
