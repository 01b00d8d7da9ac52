//! What a trace or a driver says of one state, and how that differs from a state of the spec.

use std::rc::Rc;
use std::sync::Arc;

use base::{Error, Name, Result, did_you_mean};
use eval::{At, Evaluator, Formula, Model};
use rustc_hash::FxHashMap;
use serde_json::{Map, Value as Json};
use tla::{Bound, Level, Literal};
use value::{State, Value};

use super::seen::{Difference, Seen};
use crate::witness::engine::VariantEngine;
use crate::witness::plan::{Term, Variant, code, is_identifier};

#[derive(Default)]
pub struct Observed {
    pub parts: Vec<(Name, Subject, Seen)>,
    /// The `expect` rules of a mapping, and the record that they read.
    pub expected: Option<(Rc<[Formula]>, Value)>,
}

#[derive(Clone)]
pub enum Subject {
    Variable(usize),
    /// Read in the state after a step.
    StateFunction(Formula),
    /// Read in the states before and after a step.
    TransitionFunction(Formula),
}

impl Observed {
    /// Where no step is taken, `from` is `to`. `steps` is the number taken on arrival at `to`.
    pub fn fits(&self, evaluator: &mut Evaluator, from: &State, to: &State, steps: usize) -> Result<bool> {
        evaluator.set_level(steps + 1);
        for (_, subject, seen) in &self.parts {
            if !seen.matches(&subject.value(evaluator, from, to, steps)?) {
                return Ok(false);
            }
        }
        let Some((rules, record)) = &self.expected else { return Ok(true) };
        for rule in rules.iter() {
            if !evaluator.truth(rule, At::state(to).with(std::slice::from_ref(record)))? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Each path starts with the name of a variable or definition.
    pub fn differences(
        &self,
        evaluator: &mut Evaluator,
        from: &State,
        to: &State,
        steps: usize,
    ) -> Result<Vec<Difference>> {
        evaluator.set_level(steps + 1);
        let mut all = Vec::new();
        for (name, subject, seen) in &self.parts {
            let found = seen.differences(&subject.value(evaluator, from, to, steps)?).into_iter();
            all.extend(found.map(|difference| Difference { path: format!("{name}{}", difference.path), ..difference }));
        }
        Ok(all)
    }

    /// What is said of the variable at this position.
    pub fn of_variable(&self, position: usize) -> Option<&Seen> {
        let is_wanted = |subject: &Subject| matches!(subject, Subject::Variable(own) if *own == position);
        self.parts.iter().find(|(_, subject, _)| is_wanted(subject)).map(|(.., seen)| seen)
    }
}

impl Subject {
    fn value(&self, evaluator: &mut Evaluator, from: &State, to: &State, steps: usize) -> Result<Value> {
        match self {
            Self::Variable(position) => Ok(to.values()[*position].clone()),
            Self::StateFunction(formula) => evaluator.value(formula, At::state(to)),
            Self::TransitionFunction(formula) => {
                evaluator.set_level(steps + usize::from(from == to));
                evaluator.value(formula, At::step(from, to)).inspect(|_| evaluator.set_level(steps + 1))
            }
        }
    }
}

/// The names by which a trace or a driver can speak of a state.
pub struct Vocabulary {
    pub variant: Arc<Variant>,
    pub variables: Vec<Name>,
    model: Arc<Model>,
    definitions: FxHashMap<Name, Formula>,
}

impl Vocabulary {
    pub fn new(engine: &VariantEngine) -> Self {
        let (variant, model) = (engine.variant.clone(), engine.model.clone());
        Self { variables: variant.variables(), variant, model, definitions: FxHashMap::default() }
    }

    /// Quint writes `module::name`, and `module_name` in the TLA+ that it compiles to.
    pub fn variable(&self, name: &str) -> Option<(Name, Subject)> {
        let named = |spelling: &str| self.variables.iter().position(|variable| **variable == *spelling);
        let qualified = || {
            let (_, last) = name.rsplit_once("::")?;
            named(&name.replace("::", "_")).or_else(|| named(last))
        };
        named(name).or_else(qualified).map(|position| (self.variables[position].clone(), Subject::Variable(position)))
    }

    /// Each key must be a variable, or a constant or definition that has a value in one state.
    pub fn state(&mut self, fields: Map<String, Json>) -> Result<Vec<(Name, Subject, Seen)>> {
        let part = |(key, json): (String, Json)| {
            let (name, subject) = self.variable(&key).map_or_else(|| self.definition(&key), Ok)?;
            Ok((name, subject, Seen::Logged(json)))
        };
        fields.into_iter().map(part).collect()
    }

    /// `the variables of M are: x, y`
    pub fn listing(&self) -> String {
        format!("the variables of {} are: {}", self.variant.places.module, self.variables.join(", "))
    }

    fn definition(&mut self, name: &str) -> Result<(Name, Subject)> {
        if let Some((name, formula)) = self.definitions.get_key_value(name) {
            return Ok((name.clone(), Subject::StateFunction(formula.clone())));
        }
        let spec = &self.variant.spec;
        let term = is_identifier(name).then(|| Term::new(spec, code![name]).ok()).flatten();
        let Some(term) = term.filter(|term| spec.level(&term.expr) <= Level::State) else {
            let nearest = did_you_mean(name, self.variables.iter().map(|variable| &**variable));
            let error = Error::input(format!("{name:?} is no variable of {}", self.variant.places.module));
            return Err(error.help(nearest.unwrap_or_else(|| self.listing())));
        };
        self.definitions.insert(name.into(), self.model.compile(&term.expr)?);
        self.definition(name)
    }
}

/// Those that a variant's constants name.
pub fn model_values(variant: &Variant) -> Vec<Value> {
    let mut literals: Vec<&Literal> = Vec::new();
    for binding in &variant.bindings {
        if let Bound::Value(literal) = &binding.to {
            literals.push(literal);
        }
    }
    let mut found = Vec::new();
    while let Some(literal) = literals.pop() {
        match literal {
            Literal::Model(name) => found.push(Value::model(name)),
            Literal::Set(members) => literals.extend(members),
            _ => {}
        }
    }
    found
}
