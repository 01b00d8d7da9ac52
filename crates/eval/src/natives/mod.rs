//! The operators that are written in Rust. As in TLC, those of the standard modules go by their names alone.

mod bags;
mod call;
mod random;
mod registers;
mod sequences;
mod tlc;

use base::{Error, Result, Span};
pub use call::{Call, Native};
use tla::{Definition, Expr, ExprKind, Level, Spec, Symbol};
use value::{Form, Kind, Value};

use super::community;
use super::node::{Arithmetic, Builtin, Facts, Node, Op, Pair, Relation};

/// The body of a built-in definition that TLA+ does not spell out.
const PLACEHOLDER: &str = "CHOOSE native : FALSE";

#[derive(Clone, Copy)]
pub enum Intrinsic {
    Pure(Native),
    Random(Native),
    /// Depends on more than its arguments and the state.
    Volatile(Native),
    /// Depends on the order of the search, or makes other evaluations depend on it.
    Ordered(Native),
    Set(Form),
    Compare(Relation),
    Arithmetic(Arithmetic),
    Refused,
}

pub fn find(spec: &Spec, definition: &Definition) -> Option<Intrinsic> {
    let (module, name) = (&*definition.symbol.module, &*definition.symbol.name);
    let standard = match module {
        "Naturals" | "Integers" | "Reals" => numbers(name),
        "FiniteSets" if name == "Cardinality" => Some(Intrinsic::Pure(cardinality)),
        "FiniteSets" if name == "IsFiniteSet" => Some(Intrinsic::Pure(is_finite_set)),
        "Sequences" if name == "Seq" => Some(Intrinsic::Set(Form::Sequences)),
        "Sequences" => sequences::find(name).map(Intrinsic::Pure),
        "Bags" => bags::find(name).map(Intrinsic::Pure),
        "TLC" | "TLCExt" => tlc::find(name),
        "Randomization" => random::find(name),
        _ => {
            let is_known =
                |_: &Native| definition.body.span.text() == PLACEHOLDER || community::is_original(spec, definition);
            community::find(module, name).filter(is_known).map(Intrinsic::Pure)
        }
    };
    standard.or_else(|| (definition.body.span.text() == PLACEHOLDER).then_some(Intrinsic::Refused))
}

/// Whether this applies an operator that sets a register or reads the search's statistics, so that the order of a search
/// matters.
pub fn depends_on_order(expr: &Expr) -> bool {
    let (ExprKind::Apply(reference, _) | ExprKind::Operator(reference)) = &*expr.kind else { return false };
    let arguments = if let ExprKind::Apply(_, arguments) = &*expr.kind { &arguments[..] } else { &[] };
    let symbol = &reference.symbol;
    let native = matches!(&*symbol.module, "TLC" | "TLCExt").then(|| tlc::find(&symbol.name)).flatten();
    matches!(native.map(|native| native.given(symbol, arguments)), Some(Intrinsic::Ordered(_)))
}

impl Intrinsic {
    /// What `TLCGet` depends on follows from the name that it is given.
    pub fn given(self, symbol: &Symbol, arguments: &[Expr]) -> Self {
        let (Self::Ordered(run), "TLCGet", [name]) = (self, &*symbol.name, arguments) else { return self };
        match &*name.kind {
            ExprKind::Str(name) if &**name == "config" => Self::Pure(run),
            ExprKind::Str(name) if !registers::STATISTICS.contains(&&**name) => Self::Volatile(run),
            ExprKind::Int(_) => Self::Volatile(run),
            _ => self,
        }
    }

    pub fn applied(self, symbol: &Symbol, arguments: Box<[Node]>, span: &Span) -> Op {
        let refused = || {
            let message =
                format!("the embedded engine does not have `{}` of the module {}", symbol.name, symbol.module);
            Op::Fail(Error::unsupported(message).at(span).help("TLC may have it: use --engine tlc"))
        };
        match self {
            Self::Pure(run) | Self::Random(run) | Self::Volatile(run) | Self::Ordered(run) => {
                Op::Native(Builtin { name: symbol.name.clone(), run }, arguments)
            }
            Self::Set(form) if arguments.is_empty() => Op::Literal(Value::set_of(form, &[], 0)),
            Self::Set(form) => Op::Rule(form, arguments),
            Self::Compare(relation) => {
                Pair::try_from(arguments).map_or_else(|_| refused(), |pair| Op::Compare(relation, pair))
            }
            Self::Arithmetic(operation) => {
                Pair::try_from(arguments).map_or_else(|_| refused(), |pair| Op::Arithmetic(operation, pair))
            }
            Self::Refused => refused(),
        }
    }

    /// Whether to evaluate it changes what later evaluations give.
    pub fn has_effects(self) -> bool {
        matches!(self, Self::Random(_) | Self::Ordered(_))
    }

    pub fn facts(self) -> Facts {
        let level =
            if matches!(self, Self::Volatile(_) | Self::Ordered(_)) { Level::Temporal } else { Level::Constant };
        Facts { level, random: matches!(self, Self::Random(_)), ..Facts::CONSTANT }
    }
}

fn numbers(name: &str) -> Option<Intrinsic> {
    Some(match name {
        "Nat" => Intrinsic::Set(Form::Nat),
        "Int" => Intrinsic::Set(Form::Int),
        "Real" => Intrinsic::Set(Form::Real),
        ".." => Intrinsic::Set(Form::Interval),
        "+" => Intrinsic::Arithmetic(Arithmetic::Add),
        "-" => Intrinsic::Arithmetic(Arithmetic::Subtract),
        "*" => Intrinsic::Arithmetic(Arithmetic::Multiply),
        "\\div" => Intrinsic::Arithmetic(Arithmetic::Divide),
        "%" => Intrinsic::Arithmetic(Arithmetic::Remainder),
        "^" => Intrinsic::Arithmetic(Arithmetic::Power),
        "<" => Intrinsic::Compare(Relation::Less),
        "<=" => Intrinsic::Compare(Relation::AtMost),
        ">" => Intrinsic::Compare(Relation::Greater),
        ">=" => Intrinsic::Compare(Relation::AtLeast),
        "-." => Intrinsic::Pure(|call| integer(-i64::from(call.int(0)?))),
        _ => return None,
    })
}

fn integer(number: i64) -> Result<Value> {
    i32::try_from(number).map(Value::int).map_err(|_| Error::input(format!("{number} overflows 32-bit integers")))
}

fn cardinality(call: &Call) -> Result<Value> {
    let node = call.node(0)?;
    let size = match &node.uncached().op {
        Op::Rule(form, operands) => {
            call.context.counted(call.context.rule(*form, operands, call.env, 0)?, node)?.size()
        }
        _ => call.context.members(node, call.env)?.size(),
    };
    integer(i64::try_from(size).unwrap_or(i64::MAX))
}

fn is_finite_set(call: &Call) -> Result<Value> {
    fn is_finite(set: &Value) -> Option<bool> {
        let Some(rule) = set.as_symbolic().filter(|rule| rule.size().is_none()) else { return Some(true) };
        let parts: Vec<bool> = rule.operands.iter().map(is_finite).collect::<Option<_>>()?;
        match (rule.form, &parts[..]) {
            (Form::Cap | Form::Minus, [true, _]) => Some(true),
            (Form::Minus, [false, true]) => Some(false),
            (Form::Cap | Form::Minus, _) | (Form::Functions, [false, _]) => None,
            (Form::Nat | Form::Int | Form::Real | Form::Strings | Form::Anything | Form::Sequences, _) => Some(false),
            _ => Some(parts.iter().all(|&part| part)),
        }
    }
    let set = call.held(0)?;
    if !matches!(set.kind(), Kind::Set | Kind::Symbolic) {
        return Err(call.wrong("a set", &set));
    }
    is_finite(&set).map(Value::bool).ok_or_else(|| call.wrong("a set that is plainly finite or infinite", &set))
}
