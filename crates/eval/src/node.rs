//! Compiled expressions: names are slots, instances are applied, and calls point at their callee.

use std::sync::atomic::AtomicBool;
use std::sync::{Arc, OnceLock};

use base::{Error, Name, Span};
use tla::{Level, Symbol};
use value::{Form, Value};

use super::Native;
use super::decisions::ProbeId;
use super::memo::Site;

pub struct Node {
    pub op: Op,
    /// Where its results are remembered.
    pub site: Option<Arc<Site>>,
    /// Of a call of a small definition: its body with the arguments put in, which needs no frame.
    pub inlined: Option<Box<Node>>,
    pub facts: Facts,
    pub span: Span,
}

/// What is known before evaluation. Where it cannot be known, it errs towards doing more at run time.
#[derive(Clone, Copy)]
pub struct Facts {
    /// `Temporal` also marks what depends on more than the states, such as `TLCGet`.
    pub level: Level,
    pub shape: Shape,
    /// [`NOW`] and [`NEXT`]: the states in which this formula might give a variable its value.
    pub assigns: u8,
    /// As a test within an action, it has alternatives.
    pub branches: bool,
    /// It is a name or a literal, or a part of one: something that [`super::context::Context::peek`] may find.
    pub is_path: bool,
    pub random: bool,
    /// It has a loop or a recursion.
    pub costly: bool,
    /// It reads more than a bare variable in another state than the current one.
    pub shifts: bool,
    /// It calls a definition that was still being compiled, so the other facts may be incomplete.
    pub unsettled: bool,
    /// The variables that it names, other than as unchanged.
    pub reads: u64,
    /// The variables that are unchanged in every step of which it is true.
    pub keeps: u64,
    /// It has an `Assert`, which must be evaluated wherever TLC would.
    pub asserts: bool,
    /// The outermost frame that is read.
    pub outermost: u32,
}

pub const NOW: u8 = 1;
pub const NEXT: u8 = 2;

/// Which kind of expression this is, where its structure can save computing its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Shape {
    Plain,
    Variable,
    Primed,
    /// Whatever the caller passes.
    Parameter,
    /// A set that is built from intervals.
    Range,
    /// A set that is far larger than its description.
    Rule,
    /// A function constructor, which can be applied without being built.
    Function,
}

#[repr(u8)]
pub enum Op {
    Literal(Value),
    Constant(Arc<Constant>),
    Variable(usize),
    Primed(usize),
    Local(Place),
    /// The `@` of an evaluation that is being recorded. No compiled formula has it.
    Probe(ProbeId),
    Call(Arc<Procedure>, Box<[Node]>),
    /// Of an operator that is a parameter or stands in a `LET`.
    CallLocal(Place, Box<[Node]>),
    Native(Builtin, Box<[Node]>),
    Lambda(Box<[Arc<Symbol>]>, Box<Node>),
    Let(Box<[Node]>, Box<Node>),
    If(Box<[Node; 3]>),
    Case(Box<[[Node; 2]]>, Option<Box<Node>>),
    Not(Box<Node>),
    And(Box<[Node]>),
    Or(Box<[Node]>),
    Implies(Pair),
    Equivalent(Pair),
    Equal(Pair),
    In(Pair),
    Subset(Pair),
    Compare(Relation, Pair),
    Arithmetic(Arithmetic, Pair),
    Exists(Box<Quantified>),
    Forall(Box<Quantified>),
    Choose(Box<Quantified>),
    Filter(Box<Quantified>),
    Map(Box<Quantified>),
    Function(Box<Quantified>),
    Set(Box<[Node]>),
    /// A set of this form, with the operands of [`value::Symbolic`].
    Rule(Form, Box<[Node]>),
    Cup(Pair),
    Cap(Pair),
    Minus(Pair),
    Union(Box<Node>),
    Tuple(Box<[Node]>),
    /// The set of field names, then each field with its position in that set.
    Record(Value, Box<[(usize, Node)]>),
    /// A [`Op::Record`] whose fields have decision trees of their own, numbered from this one on.
    Pointwise(usize, Box<Node>),
    Index(Pair),
    Domain(Box<Node>),
    Except(Box<Node>, Box<[Update]>),
    Prime(Box<Node>),
    Unchanged(Box<Node>),
    /// `UNCHANGED` of nothing but variables.
    Kept(Box<[usize]>),
    Enabled(Box<Node>),
    /// `ENABLED` in an instance, whose variables it gives next values of their own.
    EnabledIn(InstanceVariables, Box<Node>),
    /// The variable of an instance at this position, and what stands for it.
    Substituted(InstanceVariables, u32, Box<Node>),
    Compose(Pair),
    /// An error only once it is evaluated.
    Fail(Error),
}

pub type Pair = Box<[Node; 2]>;

/// A slot, so many frames up.
#[derive(Clone, Copy)]
pub struct Place {
    pub up: u32,
    pub index: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct InstanceVariables {
    /// Tells one instance from the others.
    pub scope: u32,
    pub count: u32,
}

/// An expression that needs no state and no frame, so that one evaluation serves all.
pub struct Constant {
    /// No other of the model has it.
    pub number: u64,
    pub node: Node,
    pub value: OnceLock<Value>,
}

/// A top-level definition within one instance. Its body sees one frame, that of its parameters.
pub struct Procedure {
    pub parameters: Box<[Arc<Symbol>]>,
    /// Empty only while it is compiled.
    pub body: OnceLock<Node>,
    /// Whether it only reads its arguments, in the state of the call, so that their values will do.
    pub takes_values: AtomicBool,
}

pub struct Builtin {
    pub name: Name,
    pub run: Native,
}

/// Each binder adds a frame of one slot around the body. The sets see none of them.
pub struct Quantified {
    pub binders: Box<[Binder]>,
    pub body: Node,
    pub tag: Option<Tag>,
}

/// The `m.field = value` with which a body starts, where only the members that have that value count.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Tag {
    pub field: Value,
    pub value: Value,
}

pub struct Binder {
    pub set: Node,
    /// The length of a tuple pattern.
    pub width: Option<usize>,
    /// The pattern, as written.
    pub name: Name,
}

/// The value sees `@` in a frame of its own.
pub struct Update {
    pub path: Box<[Node]>,
    pub value: Node,
}

#[derive(Clone, Copy)]
pub enum Relation {
    Less,
    AtMost,
    Greater,
    AtLeast,
}

#[derive(Clone, Copy)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Power,
}

impl Facts {
    pub const CONSTANT: Self = Self {
        level: Level::Constant,
        shape: Shape::Plain,
        assigns: 0,
        branches: false,
        is_path: false,
        random: false,
        costly: false,
        shifts: false,
        unsettled: false,
        reads: 0,
        keeps: 0,
        asserts: false,
        outermost: u32::MAX,
    };

    /// The facts of an expression that has a part with these.
    pub fn with(self, part: Self) -> Self {
        Self {
            level: self.level.max(part.level),
            random: self.random || part.random,
            costly: self.costly || part.costly,
            shifts: self.shifts || part.shifts,
            unsettled: self.unsettled || part.unsettled,
            asserts: self.asserts || part.asserts,
            reads: self.reads | part.reads,
            outermost: self.outermost.min(part.outermost),
            ..self
        }
    }

    /// Whether to skip its evaluation could be noticed, other than by an error that does not occur.
    pub fn has_effects(self) -> bool {
        self.asserts || self.random || self.unsettled || self.level == Level::Temporal
    }

    /// The last bit stands for all further variables.
    pub fn bit(variable: usize) -> u64 {
        1 << variable.min(63)
    }
}

impl Quantified {
    #[inline(always)]
    pub fn passes_over(&self, member: &Value) -> bool {
        self.tag.as_ref().is_some_and(|tag| tag.rules_out(member))
    }
}

impl Tag {
    /// Whether its comparison is plainly false of this member.
    #[inline(always)]
    pub fn rules_out(&self, member: &Value) -> bool {
        let Self { field, value } = self;
        let is_other = |own: &Value| !own.is(value) && (own.is_plainly_like(value) || value.is_untyped_model());
        member.applied_to(field).is_some_and(is_other)
    }
}

impl Procedure {
    #[inline]
    pub fn body(&self) -> &Node {
        self.body.get().expect("a procedure is compiled before any formula that calls it is handed out")
    }
}

impl Node {
    pub fn new(op: Op, facts: Facts, span: Span) -> Self {
        Self { op, site: None, inlined: None, facts, span }
    }

    /// The expression itself, where this only caches its value.
    pub fn uncached(&self) -> &Node {
        match &self.op {
            Op::Constant(constant) => constant.node.uncached(),
            _ => self,
        }
    }
}

impl Op {
    /// Visits the operands in the order in which they are written. The bodies of callees are not among them.
    pub fn each_operand<'a>(&'a self, visit: &mut dyn FnMut(&'a Node)) {
        use Op::*;
        match self {
            Literal(_) | Variable(_) | Primed(_) | Local(_) | Probe(_) | Kept(_) | Fail(_) => {}
            Constant(constant) => visit(&constant.node),
            Lambda(_, node)
            | Not(node)
            | Pointwise(_, node)
            | Union(node)
            | Domain(node)
            | Prime(node)
            | Unchanged(node)
            | EnabledIn(_, node)
            | Substituted(_, _, node)
            | Enabled(node) => visit(node),
            Call(_, nodes)
            | CallLocal(_, nodes)
            | Native(_, nodes)
            | And(nodes)
            | Or(nodes)
            | Set(nodes)
            | Rule(_, nodes)
            | Tuple(nodes) => nodes.iter().for_each(visit),
            Implies(pair)
            | Equivalent(pair)
            | Equal(pair)
            | In(pair)
            | Subset(pair)
            | Compare(_, pair)
            | Arithmetic(_, pair)
            | Cup(pair)
            | Cap(pair)
            | Minus(pair)
            | Index(pair)
            | Compose(pair) => pair.iter().for_each(visit),
            Exists(over) | Forall(over) | Choose(over) | Filter(over) | Map(over) | Function(over) => {
                over.binders.iter().map(|binder| &binder.set).chain([&over.body]).for_each(visit)
            }
            Let(definitions, body) => definitions.iter().chain([&**body]).for_each(visit),
            If(parts) => parts.iter().for_each(visit),
            Case(arms, other) => arms.iter().flatten().chain(other.as_deref()).for_each(visit),
            Record(_, fields) => fields.iter().map(|(_, field)| field).for_each(visit),
            Except(base, updates) => {
                let parts = updates.iter().flat_map(|update| update.path.iter().chain([&update.value]));
                [&**base].into_iter().chain(parts).for_each(visit)
            }
        }
    }
}
