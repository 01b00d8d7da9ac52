//! From the resolved tree to [`Node`]s. A definition is compiled when a formula first reaches it, and then shared.

mod bindings;
mod facts;
mod inline;
mod references;
mod sites;
mod specialise;
mod tags;

use std::sync::{Arc, OnceLock};

use base::{Error, Result, Span};
pub use bindings::Replacements;
pub use references::Library;
use tla::{self, Binary, Definition, Expr, ExprKind, Level, Pattern, Symbol, SymbolId, Unary};
use value::{Form, Value};

use self::references::{ROOT, ScopeId};
use self::sites::Mention;
pub use self::specialise::Specialiser;
use self::tags::{premise, tagged};
use super::Model;
use super::context::stack_position;
use super::node::{Binder, Constant, Facts, NEXT, NOW, Node, Op, Place, Quantified, Shape, Update};

pub struct Compiler<'a> {
    model: &'a Model,
    library: &'a mut Library,
    stack_floor: usize,
    body: Body,
    specialiser: Option<Specialiser>,
}

/// The place in one procedure or formula.
struct Body {
    scope: ScopeId,
    locals: Vec<Local>,
    /// The number of frames.
    depth: u32,
    /// The frame of `@`.
    old: Option<u32>,
    mentions: Vec<Mention>,
}

#[derive(Clone)]
struct Local {
    symbol: SymbolId,
    frame: u32,
    index: u32,
    /// Its position in a tuple pattern.
    part: Option<usize>,
    facts: Facts,
    constant: Option<Arc<Constant>>,
}

/// What a name might do when the caller decides what it stands for.
const PASSED: Facts = Facts { shape: Shape::Parameter, assigns: NOW | NEXT, branches: true, ..Facts::CONSTANT };

impl Body {
    fn new(scope: ScopeId, parameters: &[Arc<Symbol>], facts: Facts) -> Self {
        let mut body = Self { scope, locals: Vec::new(), depth: 0, old: None, mentions: Vec::new() };
        body.push_frame(parameters, facts);
        body
    }

    fn push_frame<'s>(&mut self, symbols: impl IntoIterator<Item = &'s Arc<Symbol>>, facts: Facts) {
        let frame = self.depth;
        let local = |(index, symbol): (u32, &Arc<Symbol>)| Local {
            symbol: symbol.id,
            frame,
            index,
            part: None,
            facts,
            constant: None,
        };
        self.locals.extend((0..).zip(symbols).map(local));
        self.depth += 1;
    }

    fn pop_frames(&mut self, count: usize) {
        self.depth -= count as u32;
        self.locals.truncate(self.locals.partition_point(|local| local.frame < self.depth));
    }

    fn local(&self, symbol: &Symbol) -> Option<&Local> {
        self.locals.iter().rev().find(|local| local.symbol == symbol.id)
    }

    fn place(&self, frame: u32, index: u32) -> Place {
        Place { up: self.depth - 1 - frame, index }
    }
}

impl<'a> Compiler<'a> {
    /// The formula sees its parameters as one frame of values.
    pub fn formula(
        model: &'a Model,
        library: &'a mut Library,
        expr: &Expr,
        parameters: &[Arc<Symbol>],
        specialiser: Option<Specialiser>,
    ) -> Result<Node> {
        let body = Body::new(ROOT, parameters, Facts::CONSTANT);
        let mut compiler = Self { model, library, stack_floor: model.stack_floor(), body, specialiser };
        compiler.expression(expr).inspect_err(|_| *compiler.library = Library::default())
    }

    fn check_stack(&self, span: &Span) -> Result<()> {
        if stack_position() < self.stack_floor {
            return Err(Error::limit("definitions or overrides are chained too deeply", "--max-recursion").at(span));
        }
        Ok(())
    }

    fn expression(&mut self, expr: &Expr) -> Result<Node> {
        let first_mention = self.body.mentions.len();
        let node = self.translate(expr)?;
        Ok(if sites::is_loop(&node.op) { self.with_site(node, first_mention) } else { node })
    }

    fn translate(&mut self, expr: &Expr) -> Result<Node> {
        let span = &expr.span;
        let fail = |error: Error| Op::Fail(error.at(span));
        self.check_stack(span)?;
        if let Some(node) = self.specialised(expr)? {
            return Ok(node);
        }
        let op = match &*expr.kind {
            ExprKind::Apply(reference, arguments) => return self.apply(reference, arguments, span),
            ExprKind::Operator(reference) => return self.operator(reference, span),
            ExprKind::Lambda(parameters, body) => return self.lambda(parameters, body, span),
            ExprKind::Unary(operator, operand) => return self.unary(*operator, operand, span),
            ExprKind::Binary(operator, left, right) => return self.binary(*operator, left, right, span),
            ExprKind::Let(definitions, body) => return self.let_in(definitions, body, span),
            ExprKind::Old => return Ok(self.old(span)),
            ExprKind::Bool(truth) => Op::Literal(Value::bool(*truth)),
            ExprKind::Int(number) => i32::try_from(*number).map_or_else(
                |_| fail(Error::input(format!("{} overflows 32-bit integers", span.text()))),
                |number| Op::Literal(Value::int(number)),
            ),
            ExprKind::Str(text) => Op::Literal(Value::string(text)),
            ExprKind::Booleans => Op::Literal(Value::set([Value::FALSE, Value::TRUE]).shared()),
            ExprKind::Strings => Op::Literal(Value::set_of(Form::Strings, &[], 0)),
            ExprKind::And(parts) => Op::And(self.all(parts)?),
            ExprKind::Or(parts) => Op::Or(self.all(parts)?),
            ExprKind::If(condition, yes, no) => Op::If(self.fixed([condition, yes, no])?),
            ExprKind::Case(arms, other) => {
                let arms = arms.iter().map(|(condition, value)| Ok(*self.fixed([condition, value])?));
                let arms = arms.collect::<Result<_>>()?;
                Op::Case(arms, other.as_ref().map(|other| self.expression(other).map(Box::new)).transpose()?)
            }
            ExprKind::Exists(binders, body) => {
                Op::Exists(tagged(self.quantified(binders, body, span)?, |body| Some(body)))
            }
            ExprKind::Forall(binders, body) => Op::Forall(tagged(self.quantified(binders, body, span)?, premise)),
            ExprKind::Choose(binder, body) => Op::Choose(self.quantified(std::slice::from_ref(binder), body, span)?),
            ExprKind::Filter(binder, body) => {
                Op::Filter(tagged(self.quantified(std::slice::from_ref(binder), body, span)?, |body| Some(body)))
            }
            ExprKind::Map(binders, body) => Op::Map(self.quantified(binders, body, span)?),
            ExprKind::Function(binders, body) => Op::Function(self.quantified(binders, body, span)?),
            ExprKind::Set(members) => Op::Set(self.all(members)?),
            ExprKind::Product(sets) => Op::Rule(Form::Product, self.all(sets)?),
            ExprKind::FunctionSet(domain, range) => Op::Rule(Form::Functions, self.fixed([domain, range])?),
            ExprKind::Tuple(items) => Op::Tuple(self.all(items)?),
            ExprKind::Record(fields) => self.fields(fields).map(|(names, fields)| Op::Record(names, fields.into()))?,
            ExprKind::RecordSet(fields) => {
                let (names, mut fields) = self.fields(fields)?;
                fields.sort_by_key(|(position, _)| *position);
                let names = self.node(Op::Literal(names), span);
                Op::Rule(Form::Records, [names].into_iter().chain(fields.into_iter().map(|(_, set)| set)).collect())
            }
            ExprKind::Index(function, key) => Op::Index(self.fixed([function, key])?),
            ExprKind::Except(base, updates) => {
                let base = Box::new(self.expression(base)?);
                Op::Except(base, updates.iter().map(|update| self.update(update)).collect::<Result<_>>()?)
            }
            ExprKind::Square(action, subscript) => {
                Op::Or([self.expression(action)?, self.unary(Unary::Unchanged, subscript, &subscript.span)?].into())
            }
            ExprKind::Angle(action, subscript) => {
                let same = self.unary(Unary::Unchanged, subscript, &subscript.span)?;
                Op::And([self.expression(action)?, self.node(Op::Not(Box::new(same)), &subscript.span)].into())
            }
            ExprKind::Real(_) => fail(Error::input("TLC has no real numbers")),
            ExprKind::Temporal(operator, _) => fail(temporal(operator)),
            ExprKind::Unsupported(what) => {
                fail(Error::unsupported(format!("the embedded engine cannot evaluate {what}")))
            }
        };
        Ok(self.node(op, span))
    }

    fn node(&self, op: Op, span: &Span) -> Node {
        self.node_with(facts::of(&op), op, span)
    }

    /// Evaluated once if it is constant and names nothing that is bound outside it.
    fn node_with(&self, facts: Facts, op: Op, span: &Span) -> Node {
        let is_path = match &op {
            Op::Literal(_) | Op::Constant(_) | Op::Variable(_) | Op::Local(_) => true,
            Op::Index(parts) => parts.iter().all(|part| part.facts.is_path) && parts[0].facts.shape != Shape::Function,
            _ => false,
        };
        let keeps = if facts.has_effects() { 0 } else { facts.keeps };
        let node = Node::new(op, Facts { is_path, keeps, ..facts }, span.clone());
        if facts.random { node } else { self.cached_if_constant(node) }
    }

    fn cached_if_constant(&self, node: Node) -> Node {
        let is_leaf = matches!(node.op, Op::Literal(_) | Op::Constant(_) | Op::Lambda(..) | Op::Fail(_));
        if is_leaf
            || node.facts.unsettled
            || node.facts.level > Level::Constant
            || node.facts.outermost < self.body.depth
        {
            return node;
        }
        let shape = if node.facts.shape == Shape::Parameter { Shape::Plain } else { node.facts.shape };
        let Facts { branches, asserts, .. } = node.facts;
        let (facts, span) = (Facts { shape, is_path: true, branches, asserts, ..Facts::CONSTANT }, node.span.clone());
        let constant = Constant { number: self.model.new_constant_number(), node, value: OnceLock::new() };
        Node::new(Op::Constant(Arc::new(constant)), facts, span)
    }

    fn all(&mut self, exprs: &[Expr]) -> Result<Box<[Node]>> {
        exprs.iter().map(|expr| self.expression(expr)).collect()
    }

    fn fixed<const N: usize>(&mut self, exprs: [&Expr; N]) -> Result<Box<[Node; N]>> {
        let nodes: Box<[Node]> = exprs.iter().map(|expr| self.expression(expr)).collect::<Result<_>>()?;
        Ok(nodes.try_into().ok().expect("one node for each expression"))
    }

    fn unary(&mut self, operator: Unary, operand: &Expr, span: &Span) -> Result<Node> {
        if operator == Unary::Always {
            return Ok(self.node(Op::Fail(temporal("[]").at(span)), span));
        }
        let operand = self.expression(operand)?;
        let mut variables = Vec::new();
        let op = match (operator, &operand.op) {
            (Unary::Prime, Op::Variable(variable)) => Op::Primed(*variable),
            (Unary::Prime, _) => Op::Prime(Box::new(operand)),
            (Unary::Unchanged, _) if only_variables(&operand, &mut variables, 0) => Op::Kept(variables.into()),
            (Unary::Unchanged, _) => Op::Unchanged(Box::new(operand)),
            (Unary::Enabled, _) => match self.library.own_variables(self.body.scope) {
                Some(variables) => Op::EnabledIn(variables, Box::new(operand)),
                None => Op::Enabled(Box::new(operand)),
            },
            (Unary::Subsets, _) => Op::Rule(Form::Subsets, [operand].into()),
            (Unary::Union, _) => Op::Union(Box::new(operand)),
            (Unary::Domain, _) => Op::Domain(Box::new(operand)),
            (Unary::Not | Unary::Always, _) => Op::Not(Box::new(operand)),
        };
        Ok(self.node(op, span))
    }

    fn binary(&mut self, operator: Binary, left: &Expr, right: &Expr, span: &Span) -> Result<Node> {
        let left = self.expression(left)?;
        let is_assigned = operator == Binary::Equal && matches!(left.op, Op::Primed(_));
        let sides = Box::new([left, if is_assigned { self.next_value(right)? } else { self.expression(right)? }]);
        let op = match operator {
            Binary::Implies => Op::Implies(sides),
            Binary::Equivalent => Op::Equivalent(sides),
            Binary::Equal => match (&sides[0].op, &sides[1].op) {
                (Op::Primed(after), Op::Variable(before)) if after == before => Op::Kept([*before].into()),
                _ => Op::Equal(sides),
            },
            Binary::NotEqual => Op::Not(Box::new(self.node(Op::Equal(sides), span))),
            Binary::In => Op::In(sides),
            Binary::NotIn => Op::Not(Box::new(self.node(Op::In(sides), span))),
            Binary::Subset => Op::Subset(sides),
            Binary::Cup => Op::Cup(sides),
            Binary::Cap => Op::Cap(sides),
            Binary::SetMinus => Op::Minus(sides),
            Binary::Compose => Op::Compose(sides),
        };
        Ok(self.node(op, span))
    }

    fn lambda(&mut self, parameters: &[Arc<Symbol>], body: &Expr, span: &Span) -> Result<Node> {
        self.body.push_frame(parameters, PASSED);
        let body = self.expression(body)?;
        self.body.pop_frames(1);
        Ok(self.node(Op::Lambda(parameters.into(), Box::new(body)), span))
    }

    fn let_in(&mut self, definitions: &[Arc<Definition>], body: &Expr, span: &Span) -> Result<Node> {
        let first = self.body.locals.len();
        self.body.push_frame(definitions.iter().map(|definition| &definition.symbol), PASSED);
        for (local, definition) in self.body.locals[first..].iter_mut().zip(definitions) {
            local.facts.shape = facts::shape_before_compiling(&definition.body);
        }
        let mut nodes = Vec::new();
        for (position, definition) in (first..).zip(definitions) {
            let node = match &*definition.parameters {
                [] => self.expression(&definition.body)?,
                parameters => self.lambda(parameters, &definition.body, &definition.span)?,
            };
            let local = &mut self.body.locals[position];
            local.facts = Facts { outermost: u32::MAX, reads: 0, ..node.facts };
            local.constant = if let Op::Constant(constant) = &node.op { Some(Arc::clone(constant)) } else { None };
            nodes.push(node);
        }
        if self.specialiser.is_some() && self.body.locals[first..].iter().all(|local| local.constant.is_some()) {
            return self.without_frame(first, body);
        }
        let body = self.expression(body)?;
        self.body.pop_frames(1);
        Ok(self.node(Op::Let(nodes.into(), Box::new(body)), span))
    }

    fn quantified(&mut self, binders: &[tla::Binder], body: &Expr, span: &Span) -> Result<Box<Quantified>> {
        let mut compiled = Vec::new();
        for binder in binders {
            let (width, name) = match &binder.pattern {
                Pattern::Name(symbol) => (None, symbol.name.clone()),
                Pattern::Tuple(symbols) => {
                    let names: Vec<&str> = symbols.iter().map(|symbol| &*symbol.name).collect();
                    (Some(symbols.len()), format!("<<{}>>", names.join(", ")).into())
                }
            };
            let set = match &binder.set {
                Some(set) => self.expression(set)?,
                None => self.node(Op::Fail(unbounded(&name).at(span)), span),
            };
            compiled.push(Binder { set, width, name });
        }
        for binder in binders {
            let first = self.body.locals.len();
            self.body.push_frame(binder.pattern.symbols(), Facts::CONSTANT);
            if let Pattern::Tuple(_) = binder.pattern {
                for (part, local) in self.body.locals[first..].iter_mut().enumerate() {
                    (local.index, local.part) = (0, Some(part));
                }
            }
        }
        let body = self.expression(body)?;
        self.body.pop_frames(binders.len());
        Ok(Box::new(Quantified { binders: compiled.into(), body, tag: None }))
    }

    /// The set of the names, and each field with its position in that set.
    fn fields(&mut self, fields: &[(base::Name, Expr)]) -> Result<(Value, Vec<(usize, Node)>)> {
        let keys: Vec<Value> = fields.iter().map(|(name, _)| Value::string(name)).collect();
        let names = Value::set(keys.iter().cloned()).shared();
        let sorted = names.as_set().unwrap_or_default();
        if sorted.len() < keys.len() {
            return Err(Error::input("a field is given twice").at(&fields[0].1.span.to(&fields[keys.len() - 1].1.span)));
        }
        let placed = keys
            .iter()
            .zip(fields)
            .map(|(key, (_, field))| Ok((sorted.partition_point(|name| name < key), self.expression(field)?)));
        let placed = placed.collect::<Result<_>>()?;
        Ok((names, placed))
    }

    fn update(&mut self, update: &tla::Update) -> Result<Update> {
        let path = self.all(&update.path)?;
        let outer = self.body.old.replace(self.body.depth);
        self.body.push_frame([], Facts::CONSTANT);
        let value = self.expression(&update.value)?;
        self.body.pop_frames(1);
        self.body.old = outer;
        Ok(Update { path, value })
    }

    fn old(&mut self, span: &Span) -> Node {
        let Some(frame) = self.body.old else {
            return self.node(
                Op::Fail(Error::unsupported("the embedded engine cannot pass `@` into an INSTANCE").at(span)),
                span,
            );
        };
        self.body.mentions.push(Mention { frame, index: 0, is_operator: false });
        self.node_with(Facts { outermost: frame, ..Facts::CONSTANT }, Op::Local(self.body.place(frame, 0)), span)
    }
}

/// Whether this is a variable or a tuple of such, under whatever names.
fn only_variables(node: &Node, found: &mut Vec<usize>, depth: usize) -> bool {
    /// Cuts a recursive definition short.
    const DEEPEST: usize = 32;
    match &node.uncached().op {
        _ if depth > DEEPEST => false,
        Op::Variable(variable) => {
            found.push(*variable);
            true
        }
        Op::Tuple(items) => items.iter().all(|item| only_variables(item, found, depth + 1)),
        Op::Call(procedure, _) => procedure.body.get().is_some_and(|body| only_variables(body, found, depth + 1)),
        _ => false,
    }
}

fn temporal(operator: &str) -> Error {
    Error::input(format!("`{operator}` makes a temporal formula, which has no value in a state or a step"))
}

fn unbounded(name: &str) -> Error {
    Error::input(format!("`{name}` ranges over no set, so this cannot be evaluated"))
        .help(format!("write `{name} \\in S`, or make the definition that holds this a model value"))
}
