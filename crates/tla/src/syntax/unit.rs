//! Modules, and the declarations and definitions in them.

use base::{Error, Result};

use super::{Kind, Node, Parser};
use crate::operators::Fixity;
use crate::tokens::{END, NAME};

impl Parser {
    pub(super) fn module(&mut self) -> Result<Node> {
        let first = self.at;
        self.expect("----")?;
        self.expect("MODULE")?;
        let mut children = vec![self.name()?];
        self.expect("----")?;
        if self.tag() == "EXTENDS" {
            children.push(self.listing(Kind::Extends, Self::import)?);
        }
        loop {
            match self.tag() {
                "====" => break,
                "----" if self.tag_at(self.at + 1) != "MODULE" => self.at += 1,
                "USE" | "HIDE" => self.skip_proof(),
                END => {
                    let error = Error::input("the module is never closed").at(&self.span(self.at));
                    return Err(error.help("end it with a line `====`"));
                }
                _ => children.push(self.unit()?),
            }
        }
        self.at += 1;
        Ok(self.node(Kind::Module, first, children))
    }

    fn unit(&mut self) -> Result<Node> {
        let first = self.at;
        let (kind, children) = match self.tag() {
            "CONSTANT" => return self.listing(Kind::Constants, Self::declaration),
            "VARIABLE" => return self.listing(Kind::Variables, Self::name),
            "INSTANCE" => return self.instance(),
            "----" => {
                let module = self.nested(Self::module)?;
                self.inner_modules.push(self.span(first + 2));
                return Ok(module);
            }
            "LOCAL" => {
                self.at += 1;
                (Kind::Local, vec![if self.tag() == "INSTANCE" { self.instance()? } else { self.definition()? }])
            }
            "THEOREM" => {
                let mut children = self.name_of_fact();
                let before_statement = self.at - 1;
                if !children.is_empty() && self.tag() != "ASSUME" {
                    children.extend(self.expression().ok());
                }
                (self.at, self.fence) = (before_statement, 0);
                self.skip_proof();
                (Kind::Theorem, children)
            }
            keyword @ ("ASSUME" | "AXIOM") => {
                let mut children = self.name_of_fact();
                children.push(self.expression()?);
                (if keyword == "AXIOM" { Kind::Axiom } else { Kind::Assumption }, children)
            }
            "EXTENDS" => {
                let error = Error::input("EXTENDS cannot stand here").at(&self.span(first));
                return Err(error.help("a module has one EXTENDS, straight after its header"));
            }
            _ => return self.defining_unit(),
        };
        Ok(self.node(kind, first, children))
    }

    /// What may stand in a `LET` as well as in a module.
    pub(super) fn defining_unit(&mut self) -> Result<Node> {
        if self.tag() == "RECURSIVE" { self.listing(Kind::Recursive, Self::declaration) } else { self.definition() }
    }

    /// A keyword, then items with commas between.
    fn listing(&mut self, kind: Kind, item: fn(&mut Self) -> Result<Node>) -> Result<Node> {
        let first = self.at;
        self.at += 1;
        let items = self.list(Vec::new(), item)?;
        Ok(self.node(kind, first, items))
    }

    /// Takes the keyword, and `Name ==` if that follows.
    fn name_of_fact(&mut self) -> Vec<Node> {
        self.at += 1;
        if (self.tag(), self.tag_at(self.at + 1)) != (NAME, "==") {
            return Vec::new();
        }
        let name = self.leaf(Kind::Name);
        self.at += 1;
        vec![name]
    }

    fn definition(&mut self) -> Result<Node> {
        let first = self.at;
        let (kind, mut children) = if (self.tag(), self.tag_at(first + 1)) == (NAME, "[") {
            let name = self.leaf(Kind::Name);
            self.at += 1;
            let children = self.list(vec![name], Self::bound)?;
            self.close("]", first + 1)?;
            (Kind::FunctionDefinition, children)
        } else if self.tag() == NAME || self.symbol_here(Fixity::Prefix) {
            (Kind::Definition, vec![self.form(Self::name, Self::declaration)?])
        } else if self.tag_at(first + 1) == "==" {
            return Err(self.expected(NAME));
        } else {
            return Err(self.expected("a definition"));
        };
        self.expect("==")?;
        let is_instance = kind == Kind::Definition && self.tag() == "INSTANCE";
        children.push(if is_instance { self.instance()? } else { self.expression()? });
        Ok(self.node(kind, first, children))
    }

    /// `c`, `F(_, _)`, `_ + _`, `-. _` or `_ ^+`
    fn declaration(&mut self) -> Result<Node> {
        let blank = |parser: &mut Self| {
            if parser.tag() == "_" { Ok(parser.leaf(Kind::Blank)) } else { Err(parser.expected("`_`")) }
        };
        match self.tag() {
            NAME if self.tag_at(self.at + 1) != "(" => self.name(),
            _ => self.form(blank, blank),
        }
    }

    /// A name with its parameters in brackets, or a symbol with its operands around it.
    fn form(
        &mut self,
        operand: fn(&mut Self) -> Result<Node>,
        parameter: fn(&mut Self) -> Result<Node>,
    ) -> Result<Node> {
        let first = self.at;
        let next = self.token(first + 1).operator.filter(|next| next.fixity != Fixity::Prefix && next.name != "=");
        let children = match (self.operator(), next) {
            (Some(prefix), _) if prefix.fixity == Fixity::Prefix => {
                vec![self.leaf(Kind::Symbol(prefix)), operand(self)?]
            }
            (_, Some(operator)) => {
                let left = operand(self)?;
                let mut children = vec![self.leaf(Kind::Symbol(operator)), left];
                children.extend((operator.arity() == 2).then(|| operand(self)).transpose()?);
                children
            }
            _ => {
                let name = self.name()?;
                if !self.eat("(") {
                    return Ok(name);
                }
                let children = self.list(vec![name], parameter)?;
                self.close(")", first + 1)?;
                children
            }
        };
        Ok(self.node(Kind::Call, first, children))
    }

    fn symbol_here(&self, fixity: Fixity) -> bool {
        self.operator().is_some_and(|operator| operator.fixity == fixity)
    }

    fn instance(&mut self) -> Result<Node> {
        let first = self.at;
        self.at += 1;
        let mut children = vec![self.import()?];
        let mut more = self.eat("WITH");
        while more {
            children.push(self.name_or_symbol()?);
            self.expect("<-")?;
            children.push(self.argument()?);
            more = self.eat(",");
        }
        Ok(self.node(Kind::Instance, first, children))
    }

    fn import(&mut self) -> Result<Node> {
        let (span, name) = (self.span(self.at), self.name()?);
        if self.inner_modules.iter().all(|inner| inner.text() != span.text()) {
            self.imports.push(span);
        }
        Ok(name)
    }
}
