//! Compiling a formula again with its constants worked in.
//!
//! A quantifier over a small constant set becomes one case for each member, and a definition is compiled anew for the
//! constants that it is given. More is then constant, and so evaluated only once.

use std::sync::Arc;
use std::time::Duration;

use base::{Result, Span};
use rustc_hash::FxHashMap;
use tla::{self, Expr, ExprKind, Level, Pattern, Symbol};
use value::{Kind, Value};

use super::{Body, Compiler, Local, facts};
use crate::Model;
use crate::context::{Context, EvaluatorState, Side};
use crate::env::Env;
use crate::node::{Constant, Facts, NEXT, Node, Op, Shape};

/// Past so many expressions, the rest of a formula is compiled as usual. A larger one would not stay in the cache.
const MOST_EXPRESSIONS: usize = 30_000;
/// How often one expression may be copied, by all the quantifiers around it together.
const MOST_COPIES: usize = 100;
/// How deep the definitions that are compiled anew may call each other. It ends a recursion on constants.
const DEEPEST_CALLS: usize = 24;
/// A constant that no evaluation would reach may take any time.
const TIME_FOR_CONSTANTS: Duration = Duration::from_millis(200);

pub struct Specialiser {
    evaluator: Box<EvaluatorState>,
    expressions: usize,
    copies: usize,
    calls: usize,
}

/// For each parameter of a definition, its value if that is constant.
pub type Arguments = Box<[Option<Value>]>;

/// Numbers the lists of arguments from 1.
#[derive(Default)]
pub struct ArgumentLists(FxHashMap<Arguments, usize>);

impl Specialiser {
    pub fn new(model: &Model) -> Self {
        let evaluator = Box::new(EvaluatorState::new(model.cancellation().with_budget(Some(TIME_FOR_CONSTANTS))));
        evaluator.stack_floor.set(model.stack_floor());
        Self { evaluator, expressions: 0, copies: 1, calls: 0 }
    }
}

impl ArgumentLists {
    pub fn number(&mut self, arguments: &Arguments) -> usize {
        let next = self.0.len() + 1;
        *self.0.entry(arguments.clone()).or_insert(next)
    }
}

impl Compiler<'_> {
    /// The forms that come out differently with their constants worked in.
    pub(super) fn specialised(&mut self, expr: &Expr) -> Result<Option<Node>> {
        let Some(specialiser) = &mut self.specialiser else { return Ok(None) };
        specialiser.expressions += 1;
        let (first_mention, span) = (self.body.mentions.len(), &expr.span);
        let cases = match &*expr.kind {
            ExprKind::If(condition, yes, no) => return self.conditional(condition, [yes, no], span).map(Some),
            ExprKind::Exists(binders, body) => self.cases(binders, body)?.map(|cases| Op::Or(cases.into())),
            // As an action, a `\A` gives its successors in another order than a conjunction does.
            ExprKind::Forall(binders, body) => self
                .cases(binders, body)?
                .filter(|cases| cases.iter().all(|case| case.facts.assigns & NEXT == 0))
                .map(|cases| Op::And(cases.into())),
            _ => None,
        };
        Ok(cases.map(|op| self.unrolled(op, first_mention, span)))
    }

    /// The value that `v' = value` gives. A function there is always built whole, so each point can be compiled apart.
    pub(super) fn next_value(&mut self, value: &Expr) -> Result<Node> {
        let first_mention = self.body.mentions.len();
        if let ExprKind::Function(binders, body) = &*value.kind
            && let [tla::Binder { set: Some(set), .. }] = &binders[..]
            && let Some(domain) = self.constant_set(set)?
            && let Some(points) = self.cases(binders, body)?
        {
            let (count, is_costly) = (points.len(), points.iter().any(|point| point.facts.costly));
            let op = Op::Record(domain, points.into_iter().enumerate().collect());
            let function = self.unrolled(op, first_mention, &value.span);
            let is_closed = function.site.as_ref().is_some_and(|site| site.inputs.is_empty());
            if !is_costly || !is_closed || function.facts.level != Level::State || function.facts.has_effects() {
                return Ok(function);
            }
            return Ok(self.node(Op::Pointwise(self.model.new_formula_numbers(count), Box::new(function)), &value.span));
        }
        self.expression(value)
    }

    pub(super) fn has_room(&self) -> bool {
        let used = self.specialiser.as_ref();
        used.is_some_and(|used| used.expressions < MOST_EXPRESSIONS && used.calls < DEEPEST_CALLS)
    }

    /// Nothing unless this compiler specialises.
    pub(super) fn constant_arguments(&self, arguments: &[Node]) -> Option<Arguments> {
        self.specialiser.as_ref()?;
        // A rule or a function may be used without ever being built.
        let is_worth_it = |argument: &&Node| self.has_room() && argument.facts.shape < Shape::Rule;
        Some(arguments.iter().map(|argument| self.constant_value(Some(argument).filter(is_worth_it)?)).collect())
    }

    /// Makes the parameters of the current body stand for these values.
    pub(super) fn fix_parameters(&mut self, arguments: &[Option<Value>], span: &Span) {
        for (position, value) in arguments.iter().enumerate() {
            if let Some(value) = value {
                self.body.locals[position] = self.fixed_local(self.body.locals[position].symbol, value, span);
            }
        }
    }

    /// The body of an action whose arguments are all constant. It needs no frame, and so stands in place of the call.
    pub(super) fn action_in_place(&mut self, callee: Body, arguments: &[Option<Value>], body: &Expr) -> Result<Node> {
        let caller = std::mem::replace(&mut self.body, callee);
        self.fix_parameters(arguments, &body.span);
        let node = self.in_callee(|compiler| compiler.expression(body))?;
        let node = self.with_site(node, 0);
        self.body = caller;
        Ok(Node { facts: Facts { outermost: u32::MAX, ..node.facts }, ..node })
    }

    pub(super) fn in_callee<T>(&mut self, compile: impl FnOnce(&mut Self) -> T) -> T {
        self.specialiser.iter_mut().for_each(|specialiser| specialiser.calls += 1);
        let result = compile(self);
        self.specialiser.iter_mut().for_each(|specialiser| specialiser.calls -= 1);
        result
    }

    /// The body of a `LET` whose definitions, from this local on, are all constant.
    pub(super) fn without_frame(&mut self, first_local: usize, body: &Expr) -> Result<Node> {
        self.body.depth -= 1;
        self.body.locals[first_local..].iter_mut().for_each(|local| local.frame -= 1);
        let body = self.expression(body);
        self.body.locals.truncate(first_local);
        body
    }

    /// What stands for a loop is remembered as the loop would be.
    fn unrolled(&mut self, op: Op, first_mention: usize, span: &Span) -> Node {
        let node = self.node_with(Facts { costly: true, ..facts::of(&op) }, op, span);
        self.with_site(node, first_mention)
    }

    /// Leaves out a branch that is never taken.
    fn conditional(&mut self, condition: &Expr, [yes, no]: [&Expr; 2], span: &Span) -> Result<Node> {
        let condition = self.expression(condition)?;
        let Some(truth) = self.constant_value(&condition).and_then(|value| value.as_bool()) else {
            let op = Op::If(Box::new([condition, self.expression(yes)?, self.expression(no)?]));
            return Ok(self.node(op, span));
        };
        let taken = self.expression(if truth { yes } else { no })?;
        if taken.facts.shape == Shape::Plain && (taken.facts.level == Level::Action || !may_name_variables(&taken)) {
            return Ok(taken);
        }
        // Neither a prime nor `UNCHANGED` looks into an `IF` for variables to assign.
        let (keeps, literal) = (taken.facts.keeps, |value| self.node(Op::Literal(value), span));
        let op = Op::If(Box::new([literal(Value::TRUE), taken, literal(Value::FALSE)]));
        Ok(self.node_with(Facts { keeps, ..facts::of(&op) }, op, span))
    }

    /// The body for each way to bind the names, in the order of a loop. Nothing unless those ways are constant and few.
    fn cases(&mut self, binders: &[tla::Binder], body: &Expr) -> Result<Option<Vec<Node>>> {
        let copies = self.specialiser.as_ref().map_or(MOST_COPIES, |specialiser| specialiser.copies);
        let mut ways = vec![Vec::new()];
        for binder in binders {
            let Some(set) = binder.set.as_ref().map_or(Ok(None), |set| self.constant_set(set))? else {
                return Ok(None);
            };
            let members = set.as_set().unwrap_or_default();
            if copies * ways.len() * members.len() > MOST_COPIES {
                return Ok(None);
            }
            let bound = members.iter().map(|member| self.bound(&binder.pattern, member, &body.span));
            let Some(bound) = bound.collect::<Option<Vec<_>>>() else { return Ok(None) };
            ways = ways.iter().flat_map(|way| bound.iter().map(move |more| [&way[..], more].concat())).collect();
        }
        let (count, mut cases) = (self.body.locals.len(), Vec::new());
        self.set_copies(copies * ways.len());
        for way in ways {
            self.body.locals.extend(way);
            cases.push(self.expression(body)?);
            self.body.locals.truncate(count);
        }
        self.set_copies(copies);
        Ok(Some(cases))
    }

    fn set_copies(&mut self, copies: usize) {
        self.specialiser.iter_mut().for_each(|specialiser| specialiser.copies = copies);
    }

    /// Nothing if the member does not fit the pattern.
    fn bound(&self, pattern: &Pattern, member: &Value, span: &Span) -> Option<Vec<Local>> {
        let local = |(symbol, value): (&Arc<Symbol>, &Value)| self.fixed_local(symbol.id, value, span);
        match pattern {
            Pattern::Name(symbol) => Some(vec![local((symbol, member))]),
            Pattern::Tuple(symbols) => {
                let parts = member.as_tuple().filter(|parts| parts.len() == symbols.len())?;
                Some(symbols.iter().zip(parts).map(local).collect())
            }
        }
    }

    /// It has no slot, and counts as a part of the innermost frame.
    fn fixed_local(&self, symbol: tla::SymbolId, value: &Value, span: &Span) -> Local {
        let (number, node) = (self.model.new_constant_number(), self.node(Op::Literal(value.clone().shared()), span));
        let constant = Some(Arc::new(Constant { number, node, value: value.clone().shared().into() }));
        Local { symbol, frame: self.body.depth - 1, index: 0, part: None, facts: Facts::CONSTANT, constant }
    }

    fn constant_set(&mut self, set: &Expr) -> Result<Option<Value>> {
        if !self.has_room() {
            return Ok(None);
        }
        // The set may be compiled again. Were its own quantifiers unrolled both times, their cost would double at each level.
        let (specialiser, mentions) = (self.specialiser.take(), self.body.mentions.len());
        let set = self.expression(set);
        self.specialiser = specialiser;
        self.body.mentions.truncate(mentions);
        Ok(self.constant_value(&set?).filter(|set| set.kind() == Kind::Set))
    }

    /// An error is left for evaluation to meet, if it gets there.
    fn constant_value(&self, node: &Node) -> Option<Value> {
        let evaluator = &self.specialiser.as_ref()?.evaluator;
        if !matches!(node.op, Op::Literal(_) | Op::Constant(_)) {
            return None;
        }
        let context = Context::new(self.model, evaluator, Side::Absent, Side::Absent);
        context.value(node, &Env { slots: &[], parent: None }).ok().filter(|value| value.kind() != Kind::Symbolic)
    }
}

fn may_name_variables(node: &Node) -> bool {
    matches!(node.op, Op::Tuple(_) | Op::Call(..) | Op::CallLocal(..) | Op::Let(..) | Op::Local(_))
}
