//! The forms that start with a bracket.

use base::Result;

use super::{Kind, Node, Parser};
use crate::tokens::NAME;

type Form = Result<(Kind, Vec<Node>)>;

impl Parser {
    pub(super) fn bracketed(&mut self) -> Result<Node> {
        let (first, opening) = (self.at, self.tag());
        self.at += 1;
        let (closing, (mut kind, mut children)) = match opening {
            "(" => (")", (Kind::Group, vec![self.expression()?])),
            "{" => ("}", self.in_braces()?),
            "[" => ("]", self.in_square_brackets()?),
            _ if self.tag() == ">>" => (">>", (Kind::Tuple, Vec::new())),
            _ => (">>", (Kind::Tuple, self.list(Vec::new(), Self::expression)?)),
        };
        if kind == Kind::Tuple && children.len() == 1 && self.eat(">>_") {
            kind = Kind::Angle;
        } else if kind != Kind::Square {
            self.close(closing, first)?;
        }
        if matches!(kind, Kind::Square | Kind::Angle) {
            children.push(self.subscript()?);
        }
        Ok(self.node(kind, first, children))
    }

    pub(super) fn subscript(&mut self) -> Result<Node> {
        self.nested(|parser| match parser.tag() {
            NAME => parser.path(),
            "(" | "{" | "[" | "<<" => parser.bracketed(),
            _ => Err(parser.expected("a name or a tuple as the subscript")),
        })
    }

    /// `[a, b]` or `.field`
    pub(super) fn key(&mut self) -> Result<Node> {
        let first = self.at;
        if self.eat(".") {
            return self.field();
        }
        self.expect("[")?;
        let keys = self.list(Vec::new(), Self::expression)?;
        self.close("]", first)?;
        Ok(self.node(Kind::Keys, first, keys))
    }

    /// A keyword will do.
    fn field(&mut self) -> Result<Node> {
        if self.at_field() { Ok(self.leaf(Kind::Name)) } else { Err(self.expected("the name of a field")) }
    }

    fn at_field(&self) -> bool {
        matches!(self.tag(), NAME | "WF_" | "SF_") || self.tag().bytes().all(|byte| byte.is_ascii_uppercase())
    }

    fn in_braces(&mut self) -> Form {
        if self.tag() == "}" {
            return Ok((Kind::Set, Vec::new()));
        }
        let mut first = self.expression()?;
        if !self.eat(":") {
            let items = if self.eat(",") { self.list(vec![first], Self::expression)? } else { vec![first] };
            return Ok((Kind::Set, items));
        }
        if let [Node { kind: Kind::Symbol(operator), .. }, pattern, _] = &first.children[..]
            && (first.kind, operator.name) == (Kind::Call, r"\in")
            && is_pattern(pattern)
        {
            first.children.remove(0);
            return Ok((Kind::Binding("filter"), vec![Node { kind: Kind::Bound, ..first }, self.expression()?]));
        }
        let mut children = self.list(Vec::new(), Self::bound)?;
        children.push(first);
        Ok((Kind::Binding("map"), children))
    }

    fn in_square_brackets(&mut self) -> Form {
        if let sign @ ("|->" | ":") = self.tag_at(self.at + 1)
            && self.at_field()
        {
            let mut children = Vec::new();
            while children.is_empty() || self.eat(",") {
                children.push(self.field()?);
                self.expect(sign)?;
                children.push(self.expression()?);
            }
            return Ok((if sign == ":" { Kind::RecordSet } else { Kind::Record }, children));
        }
        if self.at_bound() {
            let mut children = self.list(Vec::new(), Self::bound)?;
            self.expect("|->")?;
            children.push(self.expression()?);
            return Ok((Kind::Binding("function"), children));
        }
        let first = self.expression()?;
        if self.eat("EXCEPT") {
            Ok((Kind::Except, self.list(vec![first], Self::update)?))
        } else if self.eat("->") {
            Ok((Kind::FunctionSet, vec![first, self.expression()?]))
        } else if self.eat("]_") {
            Ok((Kind::Square, vec![first]))
        } else {
            Err(self
                .expected("`EXCEPT`, `->` or `]_`")
                .help("a record is written `[name |-> value]`, a tuple `<<a, b>>`"))
        }
    }

    fn at_bound(&self) -> bool {
        let mut last = self.at;
        if self.tag() == "<<" {
            while matches!(self.tag_at(last), "<<" | ",") && self.tag_at(last + 1) == NAME {
                last += 2;
            }
        }
        matches!((self.tag_at(last), self.tag_at(last + 1)), (NAME, "," | r"\in") | (">>", r"\in"))
    }

    fn update(&mut self) -> Result<Node> {
        let first = self.at;
        self.expect("!")?;
        let mut children = vec![self.key()?];
        while matches!(self.tag(), "[" | ".") {
            children.push(self.key()?);
        }
        self.expect("=")?;
        children.push(self.expression()?);
        Ok(self.node(Kind::Update, first, children))
    }
}

fn is_pattern(node: &Node) -> bool {
    let names = if node.kind == Kind::Tuple { &node.children[..] } else { std::slice::from_ref(node) };
    !names.is_empty() && names.iter().all(|name| name.kind == Kind::Name)
}
