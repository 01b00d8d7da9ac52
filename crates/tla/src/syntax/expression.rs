//! Operators, names, lists, and the forms that start with a keyword.

use base::{Error, Result};

use super::{Kind, Node, Parser};
use crate::operators::{self, Fixity, Operator};
use crate::tokens::{NAME, NUMBER, PROOF_STEP, STRING};

/// An operator, and the index of its token.
type Placed = (&'static Operator, usize);

impl Parser {
    pub(super) fn expression(&mut self) -> Result<Node> {
        self.operand_of(None)
    }

    /// An expression, or an operator that is passed on.
    pub(super) fn argument(&mut self) -> Result<Node> {
        let first = self.at;
        if self.eat("LAMBDA") {
            let parameters = self.list(Vec::new(), Self::name)?;
            return self.body(Kind::Lambda, first, parameters);
        }
        let stands_alone = || matches!(self.tag_at(first + 1), "," | ")" | "IN") || self.starts_unit(first + 1);
        if self.operator().is_some() && stands_alone() { self.name_or_symbol() } else { self.expression() }
    }

    pub(super) fn name_or_symbol(&mut self) -> Result<Node> {
        match self.operator() {
            Some(operator) => Ok(self.leaf(Kind::Symbol(operator))),
            None => self.name(),
        }
    }

    /// As much as belongs to the operator on the left.
    fn operand_of(&mut self, left: Option<Placed>) -> Result<Node> {
        self.nested(|parser| {
            let first = parser.at;
            let mut node = parser.prefixed(left)?;
            loop {
                let (kind, children) = match parser.operator() {
                    None if matches!(parser.tag(), "[" | ".") => (Kind::Index, vec![node, parser.key()?]),
                    Some(operator) if operator.fixity != Fixity::Prefix && parser.goes_right(left, operator)? => {
                        (Kind::Call, parser.operands(operator, node)?)
                    }
                    _ => return Ok(node),
                };
                node = parser.node(kind, first, children);
                if node.height > parser.limits.max_recursion.saturating_add(parser.limits.max_nesting) {
                    let what = format!("an expression chains more than {} operators", parser.limits.max_recursion);
                    return Err(Error::limit(what, "--max-recursion").at(&parser.span(parser.at - 1)));
                }
            }
        })
    }

    /// The symbol here with its operands. Those of a chain of `/\`, `\/` or `\X` are taken together.
    fn operands(&mut self, operator: &'static Operator, first: Node) -> Result<Vec<Node>> {
        let placed = Some((operator, self.at));
        let mut children = Vec::with_capacity(3);
        children.extend([self.leaf(Kind::Symbol(operator)), first]);
        let mut more = operator.fixity != Fixity::Postfix;
        while more {
            children.push(self.operand_of(placed)?);
            more = matches!(operator.name, r"/\" | r"\/" | r"\X") && self.eat(operator.name);
        }
        Ok(children)
    }

    /// Whether the operand just taken belongs to the operator here, and not to the one on its left.
    fn goes_right(&self, left: Option<Placed>, right: &Operator) -> Result<bool> {
        match left {
            Some((left, _)) if left.binds_tighter_than(right) => Ok(false),
            Some((left, _)) if left == right && left.fixity == Fixity::LeftInfix => Ok(false),
            Some((left, at)) if !right.binds_tighter_than(left) => Err(self.conflict(at)),
            _ => Ok(true),
        }
    }

    fn conflict(&self, left: usize) -> Error {
        let (left, right) = (self.span(left), self.span(self.at));
        let error = Error::input(format!("precedence conflict between `{}` and `{}`", left.text(), right.text()));
        error.at(&right).at(&left).help("add brackets to say which goes first")
    }

    fn prefixed(&mut self, left: Option<Placed>) -> Result<Node> {
        let first = self.at;
        let Some(operator) = self.operator().and_then(|operator| operators::prefix(operator.name)) else {
            return self.primary();
        };
        if let Some((_, at)) = left.filter(|(left, _)| self.tag() == "-" && left.binds_tighter_than(operator)) {
            return Err(self.conflict(at));
        }
        let children = vec![self.leaf(Kind::Symbol(operator)), self.operand_of(Some((operator, first)))?];
        Ok(self.node(Kind::Call, first, children))
    }

    fn primary(&mut self) -> Result<Node> {
        let first = self.at;
        match self.tag() {
            NAME => {
                let path = self.path()?;
                if !self.eat("::") {
                    return Ok(path);
                }
                let labelled = self.expression()?;
                Ok(self.node(Kind::Label, first, vec![path, labelled]))
            }
            NUMBER => Ok(self.leaf(Kind::Number)),
            STRING => Ok(self.leaf(Kind::String)),
            "(" | "{" | "[" | "<<" => self.bracketed(),
            r"/\" | r"\/" if !self.span(first).text().ends_with(char::is_alphabetic) => self.bulleted(),
            word @ ("TRUE" | "FALSE" | "BOOLEAN" | "STRING" | "@") => Ok(self.leaf(Kind::Constant(word))),
            sign @ (r"\A" | r"\E" | r"\AA" | r"\EE" | "CHOOSE") => {
                self.at += 1;
                let bounds = self.quantified(sign)?;
                self.body(Kind::Binding(sign), first, bounds)
            }
            "IF" => self.if_then_else(),
            "CASE" => self.case(),
            "LET" => self.let_in(),
            "WF_" | "SF_" => self.fairness(),
            _ if self.operator().is_some() && self.tag_at(first + 1) == "(" => self.path(),
            _ => Err(self.expected("an expression")),
        }
    }

    /// `x`, `Op(a)`, `I(a)!Op(b)` or `Op!1`
    pub(super) fn path(&mut self) -> Result<Node> {
        let first = self.at;
        let head = self.call()?;
        if self.tag() != "!" {
            return Ok(head);
        }
        let mut parts = vec![head];
        while self.eat("!") {
            parts.push(match self.tag() {
                NUMBER | PROOF_STEP | "<<" | ">>" | ":" | "@" => self.leaf(Kind::Selector),
                "(" => self.arguments(Vec::new()).map(|arguments| self.node(Kind::Selector, first, arguments))?,
                _ => self.call()?,
            });
        }
        Ok(self.node(Kind::Path, first, parts))
    }

    fn call(&mut self) -> Result<Node> {
        let (first, name) = (self.at, self.name_or_symbol()?);
        if self.tag() != "(" {
            return Ok(name);
        }
        let children = self.arguments(vec![name])?;
        Ok(self.node(Kind::Call, first, children))
    }

    fn arguments(&mut self, before: Vec<Node>) -> Result<Vec<Node>> {
        let opening = self.at;
        self.at += 1;
        let children = self.list(before, Self::argument)?;
        self.close(")", opening).map(|()| children)
    }

    fn bulleted(&mut self) -> Result<Node> {
        let (first, bullet) = (self.at, *self.token(self.at));
        let around = std::mem::replace(&mut self.fence, bullet.column);
        let mut items = Vec::new();
        while (self.token(self.at).tag, self.token(self.at).column) == (bullet.tag, bullet.column) {
            self.at += 1;
            items.push(self.expression()?);
        }
        self.fence = around;
        Ok(self.node(if bullet.tag == r"/\" { Kind::Conjunction } else { Kind::Disjunction }, first, items))
    }

    /// What stands between a quantifier and its colon: bounds, or bare names.
    fn quantified(&mut self, sign: &str) -> Result<Vec<Node>> {
        let first = self.at;
        let patterns = if sign == "CHOOSE" { vec![self.pattern()?] } else { self.patterns()? };
        if self.tag() != r"\in" || matches!(sign, r"\AA" | r"\EE") {
            return Ok(patterns);
        }
        let bounds = vec![self.bound_of(first, patterns)?];
        if sign != "CHOOSE" && self.eat(",") { self.list(bounds, Self::bound) } else { Ok(bounds) }
    }

    /// `x, y \in S` or `<<x, y>> \in S`
    pub(super) fn bound(&mut self) -> Result<Node> {
        let (first, patterns) = (self.at, self.patterns()?);
        self.bound_of(first, patterns)
    }

    fn bound_of(&mut self, first: usize, mut children: Vec<Node>) -> Result<Node> {
        self.expect(r"\in")?;
        children.push(self.expression()?);
        Ok(self.node(Kind::Bound, first, children))
    }

    fn patterns(&mut self) -> Result<Vec<Node>> {
        if self.tag() == "<<" { Ok(vec![self.pattern()?]) } else { self.list(Vec::new(), Self::name) }
    }

    fn pattern(&mut self) -> Result<Node> {
        let first = self.at;
        if !self.eat("<<") {
            return self.name();
        }
        let names = self.list(Vec::new(), Self::name)?;
        self.close(">>", first)?;
        Ok(self.node(Kind::Tuple, first, names))
    }

    /// A colon, and the last child of the form that starts at `first`.
    fn body(&mut self, kind: Kind, first: usize, mut children: Vec<Node>) -> Result<Node> {
        self.close(":", first)?;
        children.push(self.expression()?);
        Ok(self.node(kind, first, children))
    }

    fn if_then_else(&mut self) -> Result<Node> {
        let (first, mut children) = (self.at, Vec::with_capacity(3));
        for word in ["IF", "THEN", "ELSE"] {
            self.close(word, first)?;
            children.push(self.expression()?);
        }
        Ok(self.node(Kind::If, first, children))
    }

    fn case(&mut self) -> Result<Node> {
        let (first, mut children) = (self.at, Vec::new());
        while self.eat(if children.is_empty() { "CASE" } else { "[]" }) {
            let other = !children.is_empty() && self.eat("OTHER");
            if !other {
                children.push(self.expression()?);
            }
            self.close("->", first)?;
            children.push(self.expression()?);
            if other {
                break;
            }
        }
        Ok(self.node(Kind::Case, first, children))
    }

    fn let_in(&mut self) -> Result<Node> {
        let first = self.at;
        self.at += 1;
        let mut children = vec![self.defining_unit()?];
        while matches!(self.tag(), NAME | "RECURSIVE" | "-.") {
            children.push(self.defining_unit()?);
        }
        self.close("IN", first)?;
        children.push(self.expression()?);
        Ok(self.node(Kind::Let, first, children))
    }

    fn fairness(&mut self) -> Result<Node> {
        let (first, kind) = (self.at, Kind::Fairness(&self.tag()[..2]));
        self.at += 1;
        let mut subscript = self.subscript()?;
        let children = if self.tag() == "(" {
            self.arguments(vec![subscript])?
        } else {
            // In `WF_v(A)`, the action has been taken for an argument of `v`.
            let start = subscript.range.start;
            let last = if subscript.kind == Kind::Path { subscript.children.last_mut() } else { Some(&mut subscript) };
            let Some(call) = last.filter(|last| last.kind == Kind::Call) else { return Err(self.expected("`(`")) };
            let mut children = std::mem::take(&mut call.children);
            *call = children.remove(0);
            subscript.range = start..call.range.end;
            children.insert(0, subscript);
            children
        };
        if children.len() != 2 {
            let error = Error::input("fairness takes one action").at(&self.span(first));
            return Err(error.help("write it as `WF_vars(Action)`"));
        }
        Ok(self.node(kind, first, children))
    }
}
