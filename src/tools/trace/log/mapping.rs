//! A script's `log` block, compiled for one variant.

use std::rc::Rc;
use std::sync::Arc;

use base::{Error, Name, Result, Span};
use eval::{At, Evaluator, Formula};
use serde_json::{Map, Value as Json};
use tla::{Expr, ExprKind, Level, Symbol};
use value::Value;

use super::order::{Key, OrderBy};
use super::record::{self, Converter};
use crate::output::export::plain_json;
use crate::tools::trace::actions;
use crate::tools::trace::line::{MappedStep, Steps};
use crate::witness::engine::VariantEngine;
use crate::witness::plan::Code;
use crate::witness::script::{Call, LogMapping, LogRule};

pub struct Mapping {
    pub hidden: Vec<Name>,
    pub order: Option<OrderBy>,
    /// Whether a rule may read `TLCGet("level")`.
    pub reads_level: bool,
    pub expectations: Rc<[Formula]>,
    skips: Vec<Formula>,
    rules: Vec<(Formula, Rc<[MappedStep]>)>,
    converter: Converter,
    evaluator: Evaluator,
    header: Span,
}

struct Compiler<'a> {
    engine: &'a VariantEngine,
    record: [Arc<Symbol>; 1],
    formulas: Vec<Expr>,
}

impl Mapping {
    pub fn new(engine: &VariantEngine, block: &LogMapping) -> Result<Self> {
        let record = [Symbol::parameter(block.record.text(), &block.record)];
        let mut compiler = Compiler { engine, record, formulas: Vec::new() };
        let (mut hidden, mut order, mut expectations, mut skips, mut rules) =
            (Vec::new(), None, Vec::new(), Vec::new(), Vec::new());
        let mut conditions: Vec<&Span> = Vec::new();
        for rule in &block.rules {
            match rule {
                LogRule::Skip(text) => skips.push(compiler.formula(text, "`skip`", Level::Constant)?),
                LogRule::Expect(text) => expectations.push(compiler.formula(text, "`expect`", Level::State)?),
                LogRule::Hidden(names) => {
                    for name in names {
                        actions::parameters(&engine.variant, name.text()).map_err(|error| error.at(name))?;
                        hidden.push(name.text().into());
                    }
                }
                LogRule::Order { key, .. } if order.is_some() => {
                    return Err(Error::input("a log has one order").at(key).help("keep one `order by` line"));
                }
                LogRule::Order { key, is_clock } => {
                    order = Some(OrderBy { key: compiler.key(key)?, is_clock: *is_clock })
                }
                LogRule::When { condition, steps } => {
                    if let Some(first) = conditions.iter().find(|first| first.text() == condition.text()) {
                        let error =
                            Error::input("this rule is never used").at(condition).label(first, "this one comes first");
                        return Err(error.help(r"for a choice of steps, `define` an action such as `A(i) \/ B(i)`"));
                    }
                    conditions.push(condition);
                    let condition = compiler.formula(condition, "`when`", Level::Constant)?;
                    rules.push((condition, steps.iter().map(|call| compiler.step(call)).collect::<Result<_>>()?));
                }
            }
        }
        Ok(Self {
            converter: Converter::new(&engine.variant, &compiler.record[0], &compiler.formulas),
            reads_level: engine.variant.reaches(
                &Vec::from_iter(&compiler.formulas),
                |expr| matches!(&*expr.kind, ExprKind::Apply(reference, _) if &*reference.symbol.name == "TLCGet"),
            ),
            expectations: expectations.into(),
            evaluator: Evaluator::new(&engine.model),
            header: block.record.clone(),
            hidden,
            order,
            skips,
            rules,
        })
    }

    pub fn record(&self, fields: &Map<String, Json>) -> Value {
        self.converter.value(fields)
    }

    pub fn skips(&mut self, record: &Value) -> Result<bool> {
        for skip in &self.skips {
            if self.evaluator.truth(skip, at(record))? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Those of the first rule that applies. Nothing if the block has no `when`.
    pub fn steps(&mut self, record: &Value) -> Result<Option<Steps>> {
        for (condition, steps) in &self.rules {
            if self.evaluator.truth(condition, at(record))? {
                return Ok(Some(Steps::Mapped(steps.clone(), record.clone())));
            }
        }
        if self.rules.is_empty() {
            return Ok(None);
        }
        Err(Error::input("no `when` rule applies to this line")
            .help(format!("add one, or a `skip`, to the block at {}", self.header)))
    }

    pub fn key(&mut self, formula: &Formula, record: &Value) -> Result<Json> {
        Ok(plain_json(&self.evaluator.value(formula, at(record))?))
    }
}

fn at(record: &Value) -> At<'_> {
    At::default().with(std::slice::from_ref(record))
}

impl Compiler<'_> {
    fn expression(&self, text: &Span, what: &str, highest: Level) -> Result<Expr> {
        let spec = &self.engine.variant.spec;
        let expr = spec.expression_with(&Code::of(text).into_span(), &self.record)?;
        if spec.level(&expr) <= highest {
            return Ok(expr);
        }
        let (cannot, help) = match highest {
            Level::Constant => {
                ("reads the record alone, so it cannot have variables", "for the state before a step, use `where`")
            }
            _ => ("is read in one state, so it cannot have primes", "to compare two states, use a step's `giving`"),
        };
        Err(Error::input(format!("{what} {cannot}")).at(text).help(help))
    }

    fn compile(&mut self, expr: Expr) -> Result<Formula> {
        let formula = self.engine.model.compile_with(&expr, &self.record);
        self.formulas.push(expr);
        formula
    }

    fn formula(&mut self, text: &Span, what: &str, highest: Level) -> Result<Formula> {
        self.compile(self.expression(text, what, highest)?)
    }

    fn key(&mut self, text: &Span) -> Result<Key> {
        let expr = self.expression(text, "`order by`", Level::Constant)?;
        match record::path(&expr, &self.record[0]) {
            Some(path) => Ok(Key::Path(path)),
            None => self.compile(expr).map(Key::Formula),
        }
    }

    fn step(&mut self, call: &Call) -> Result<MappedStep> {
        let formula = self.compile(self.engine.variant.step_with(call, &self.record)?)?;
        Ok(MappedStep {
            action: Code::of(&call.action).one_line().into(),
            text: Code::of(&call.span).one_line(),
            formula,
        })
    }
}
