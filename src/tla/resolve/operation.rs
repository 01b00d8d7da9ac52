//! Chains of operators. The grammar has one precedence for each, so they are grouped again by SANY's ranges.

use std::iter::Peekable;
use std::ops::Range;

use super::Resolver;
use crate::base::{Error, Result, Span};
use crate::tla::operators::{self, Fixity, Operator};
use crate::tla::syntax::Node;
use crate::tla::{Binary, Expr, ExprKind, Unary};

/// One piece of a chain, in the order written.
#[derive(Clone, Copy)]
enum Piece<'n> {
    /// With where it starts and ends, brackets included.
    Operand(&'n Node, (usize, usize)),
    Operator(&'n Node, &'static Operator),
    /// The `[…]` or `.field` of this node.
    Key(&'n Node),
}

type Pieces<'n> = Peekable<smallvec::IntoIter<[Piece<'n>; 8]>>;

enum BuiltIn {
    Unary(Unary),
    Binary(Binary),
    Chain(fn(Vec<Expr>) -> ExprKind),
    Temporal(&'static str),
}

pub fn is_built_in(name: &str) -> bool {
    built_in(name).is_some()
}

fn built_in(name: &str) -> Option<BuiltIn> {
    Some(match name {
        "~" => BuiltIn::Unary(Unary::Not),
        "'" => BuiltIn::Unary(Unary::Prime),
        "UNCHANGED" => BuiltIn::Unary(Unary::Unchanged),
        "ENABLED" => BuiltIn::Unary(Unary::Enabled),
        "[]" => BuiltIn::Unary(Unary::Always),
        "SUBSET" => BuiltIn::Unary(Unary::Subsets),
        "UNION" => BuiltIn::Unary(Unary::Union),
        "DOMAIN" => BuiltIn::Unary(Unary::Domain),
        "=>" => BuiltIn::Binary(Binary::Implies),
        "<=>" => BuiltIn::Binary(Binary::Equivalent),
        "=" => BuiltIn::Binary(Binary::Equal),
        "#" => BuiltIn::Binary(Binary::NotEqual),
        r"\in" => BuiltIn::Binary(Binary::In),
        r"\notin" => BuiltIn::Binary(Binary::NotIn),
        r"\subseteq" => BuiltIn::Binary(Binary::Subset),
        r"\cup" => BuiltIn::Binary(Binary::Cup),
        r"\cap" => BuiltIn::Binary(Binary::Cap),
        r"\" => BuiltIn::Binary(Binary::SetMinus),
        r"\cdot" => BuiltIn::Binary(Binary::Compose),
        r"/\" => BuiltIn::Chain(ExprKind::And),
        r"\/" => BuiltIn::Chain(ExprKind::Or),
        r"\X" => BuiltIn::Chain(ExprKind::Product),
        "<>" => BuiltIn::Temporal("<>"),
        "~>" => BuiltIn::Temporal("~>"),
        "-+->" => BuiltIn::Temporal("-+->"),
        _ => return None,
    })
}

/// Whether the node is an operator with its operands. The grammar may read `~(a)` as a call, which it is not.
pub fn is_operation(node: &Node) -> bool {
    match node.kind {
        "bound_infix_op" | "bound_prefix_op" | "bound_postfix_op" | "function_evaluation" | "record_value" => true,
        "bound_nonfix_op" => node.children[0].kind == "prefix_op_symbol",
        _ => false,
    }
}

impl Resolver<'_> {
    pub(super) fn operation(&mut self, node: &Node) -> Result<Expr> {
        let mut pieces = smallvec::SmallVec::new();
        self.flatten(node, &mut pieces)?;
        Ok(self.group(&mut pieces.into_iter().peekable(), None)?.0)
    }

    /// Applies the operator symbol at this node.
    pub(super) fn operate(&mut self, symbol: &Node, operands: Vec<Expr>, span: Span) -> Result<Expr> {
        let kind = match built_in(self.name(symbol)) {
            Some(BuiltIn::Unary(operator)) => ExprKind::Unary(operator, operands[0].clone()),
            Some(BuiltIn::Binary(operator)) => ExprKind::Binary(operator, operands[0].clone(), operands[1].clone()),
            Some(BuiltIn::Chain(chain)) => chain(operands),
            Some(BuiltIn::Temporal(spelling)) => ExprKind::Temporal(spelling, operands),
            None => ExprKind::Apply(self.symbol_named(symbol, None)?, operands),
        };
        Ok(Expr::new(kind, span))
    }

    fn flatten<'n>(&self, node: &'n Node, pieces: &mut smallvec::SmallVec<[Piece<'n>; 8]>) -> Result<()> {
        let operator = |symbol: &'n Node| match operators::any(self.name(symbol)) {
            Some(operator) => Ok(Piece::Operator(symbol, operator)),
            None => Err(Error::input(format!("unknown operator `{}`", self.text(symbol))).at(&self.span(symbol))),
        };
        match (node.kind, &node.children[..]) {
            ("bound_infix_op", [left, symbol, right]) => {
                self.flatten(left, pieces)?;
                pieces.push(operator(symbol)?);
                self.flatten(right, pieces)?;
            }
            ("bound_prefix_op", [symbol, operand]) => {
                pieces.push(operator(symbol)?);
                self.flatten(operand, pieces)?;
            }
            ("bound_nonfix_op", [symbol, operand]) if is_operation(node) => {
                pieces.extend([operator(symbol)?, Piece::Operand(operand, (symbol.range.end, node.range.end))]);
            }
            ("bound_postfix_op", [operand, symbol]) => {
                self.flatten(operand, pieces)?;
                pieces.push(operator(symbol)?);
            }
            ("function_evaluation" | "record_value", [function, ..]) => {
                self.flatten(function, pieces)?;
                pieces.push(Piece::Key(node));
            }
            _ => pieces.push(Piece::Operand(node, (node.range.start, node.range.end))),
        }
        Ok(())
    }

    /// The operand to the right of an operator, or the whole chain, and where it lies.
    fn group(&mut self, pieces: &mut Pieces, left: Option<(&Node, &Operator)>) -> Result<(Expr, Range<usize>)> {
        let (mut expr, mut range) = match pieces.next() {
            Some(Piece::Operand(node, (start, end))) => (self.expression(node)?, start..end),
            Some(Piece::Operator(symbol, operator)) => {
                let (operand, range) = self.group(pieces, Some((symbol, operator)))?;
                let range = symbol.range.start..range.end;
                (self.operate(symbol, vec![operand], self.file.span(range.clone()))?, range)
            }
            _ => unreachable!("an operand follows every prefix and infix operator"),
        };
        loop {
            expr = match pieces.peek().copied() {
                Some(Piece::Key(node)) => {
                    pieces.next();
                    range.end = node.range.end;
                    let key = self.key(node.kind == "record_value", &node.children[1..])?;
                    Expr::new(ExprKind::Index(expr, key), self.file.span(range.clone()))
                }
                Some(Piece::Operator(symbol, operator)) if self.takes_operand(left, (symbol, operator))? => {
                    pieces.next();
                    range.end = symbol.range.end;
                    let chains = matches!(built_in(operator.name), Some(BuiltIn::Chain(_)));
                    let again = |next: &Piece| chains && matches!(next, Piece::Operator(_, next) if *next == operator);
                    let mut operands = vec![expr];
                    while operator.fixity != Fixity::Postfix && (operands.len() == 1 || pieces.next_if(again).is_some())
                    {
                        let (operand, place) = self.group(pieces, Some((symbol, operator)))?;
                        operands.push(operand);
                        range.end = place.end;
                    }
                    self.operate(symbol, operands, self.file.span(range.clone()))?
                }
                _ => return Ok((expr, range)),
            };
        }
    }

    /// Whether the operand between two operators belongs to the right one.
    fn takes_operand(&self, left: Option<(&Node, &Operator)>, (symbol, right): (&Node, &Operator)) -> Result<bool> {
        let Some((left_symbol, left)) = left else { return Ok(true) };
        if left.binds_tighter_than(right) || (left == right && left.fixity == Fixity::LeftInfix) {
            return Ok(false);
        }
        if right.binds_tighter_than(left) {
            return Ok(true);
        }
        let message = format!("precedence conflict between `{}` and `{}`", self.text(left_symbol), self.text(symbol));
        let error = Error::input(message).at(&self.span(symbol)).at(&self.span(left_symbol));
        Err(error.help("add brackets to say which goes first"))
    }
}
