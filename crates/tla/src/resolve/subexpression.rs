//! `Name!:` and `Name!2!1`, which pick out a part of a definition.

use super::Resolver;
use crate::syntax::{Kind, Node};
use crate::{Expr, ExprKind};

impl Resolver<'_> {
    /// Labels, and parts of a definition with parameters or behind an instance, are read but not supported.
    pub(super) fn subexpression(&self, path: &Node) -> Expr {
        let (name, selectors) = (&path.children[0], &path.children[1..]);
        let body = self.entry(self.name(name)).and_then(|entry| entry.body.clone());
        let select = |expr: Expr, selector: &Node| match self.text(selector) {
            _ if selector.kind != Kind::Selector => None,
            ":" => Some(expr),
            "<<" => operands(&expr)?.first().cloned(),
            ">>" => operands(&expr)?.last().cloned(),
            position => operands(&expr)?.get(position.parse::<usize>().ok()?.checked_sub(1)?).cloned(),
        };
        let selected = body.and_then(|body| selectors.iter().try_fold(body, select));
        selected.unwrap_or_else(|| self.at(path, ExprKind::Unsupported("this reference to a subexpression")))
    }
}

/// Only of the forms whose operands we keep as SANY numbers them, and that bind no name.
fn operands(expr: &Expr) -> Option<Vec<Expr>> {
    use ExprKind::*;
    let is_list = |first: &Expr| {
        expr.span.text().starts_with(['/', '\\', '∧', '∨']) && expr.span.range().start < first.span.range().start
    };
    let as_numbered = match &*expr.kind {
        And(items) | Or(items) => items.len() == 2 || is_list(&items[0]),
        Apply(reference, _) => {
            reference.through.iter().all(|hop| hop.arguments.is_empty())
                && reference.symbol.parameters.iter().all(|&arity| arity == 0)
        }
        Unary(..) | Binary(..) | If(..) | Set(_) | Tuple(_) | FunctionSet(..) | Square(..) | Angle(..) => true,
        _ => false,
    };
    let mut operands = Vec::new();
    expr.each_child(|child| operands.push(child.clone()));
    as_numbered.then_some(operands)
}
