//! The operators that are part of TLA+ itself.

use crate::{Binary, Expr, ExprKind, Unary};

#[derive(Clone, Copy)]
pub enum BuiltIn {
    Unary(Unary),
    Binary(Binary),
    Chain(fn(Vec<Expr>) -> ExprKind),
    Temporal(&'static str),
}

impl BuiltIn {
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "~" => Self::Unary(Unary::Not),
            "'" => Self::Unary(Unary::Prime),
            "UNCHANGED" => Self::Unary(Unary::Unchanged),
            "ENABLED" => Self::Unary(Unary::Enabled),
            "[]" => Self::Unary(Unary::Always),
            "SUBSET" => Self::Unary(Unary::Subsets),
            "UNION" => Self::Unary(Unary::Union),
            "DOMAIN" => Self::Unary(Unary::Domain),
            "=>" => Self::Binary(Binary::Implies),
            "<=>" => Self::Binary(Binary::Equivalent),
            "=" => Self::Binary(Binary::Equal),
            "#" => Self::Binary(Binary::NotEqual),
            r"\in" => Self::Binary(Binary::In),
            r"\notin" => Self::Binary(Binary::NotIn),
            r"\subseteq" => Self::Binary(Binary::Subset),
            r"\cup" => Self::Binary(Binary::Cup),
            r"\cap" => Self::Binary(Binary::Cap),
            r"\" => Self::Binary(Binary::SetMinus),
            r"\cdot" => Self::Binary(Binary::Compose),
            r"/\" => Self::Chain(ExprKind::And),
            r"\/" => Self::Chain(ExprKind::Or),
            r"\X" => Self::Chain(ExprKind::Product),
            "<>" => Self::Temporal("<>"),
            "~>" => Self::Temporal("~>"),
            "-+->" => Self::Temporal("-+->"),
            _ => return None,
        })
    }

    pub fn applied(self, operands: Vec<Expr>) -> ExprKind {
        match self {
            Self::Unary(operator) => ExprKind::Unary(operator, operands[0].clone()),
            Self::Binary(operator) => ExprKind::Binary(operator, operands[0].clone(), operands[1].clone()),
            Self::Chain(chain) => chain(operands),
            Self::Temporal(spelling) => ExprKind::Temporal(spelling, operands),
        }
    }
}
