//! The states in which a trace may start.

use std::ops::ControlFlow;

use base::{Error, Result};
use eval::At;
use tla::{Bound, Literal};
use value::{State, Value, View};

use super::observed::Observed;
use crate::witness::engine::VariantEngine;
use crate::witness::plan::Variant;

pub struct Starts {
    /// Sorted. Where `is_complete`, all the states of `init`.
    pub initial: Vec<State>,
    pub is_complete: bool,
    /// Those that fit the first entry.
    pub fitting: Vec<State>,
    /// Whether the one that fits is no state of `init`.
    pub is_custom: bool,
}

impl Starts {
    /// Only a model checker's trace may have a start of its own.
    pub fn find(engine: &mut VariantEngine, first: &Observed, is_log: bool) -> Result<Self> {
        let variant = engine.variant.clone();
        let (init, mut initial, most) = (engine.formula(&variant.init)?, Vec::new(), variant.limits.max_runs);
        let listed = engine.evaluator.each_initial_state(&init, &mut |state| {
            initial.push(state);
            if initial.len() > most { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        let too_many = || Error::limit(format!("`init` has more than {most} states"), "--max-runs");
        let listed = listed.and_then(|()| if initial.len() > most { Err(too_many()) } else { Ok(()) });
        initial.sort_unstable();
        initial.dedup();
        let fitting = initial.iter().filter(|state| first.fits(state)).cloned().collect();
        let mut starts = Self { initial, is_complete: listed.is_ok(), fitting, is_custom: false };
        if is_log {
            return listed.map(|()| starts);
        }
        if starts.fitting.is_empty() {
            let like = first.closest(&starts.initial, |state| state);
            let state = decoded(&variant, first, like).map_err(|error| listed.err().unwrap_or(error))?;
            // Apalache takes an `init` that cannot be listed, such as `x \in Int`.
            starts.is_custom = starts.is_complete || !engine.evaluator.truth(&init, At::state(&state))?;
            starts.fitting.push(state);
        }
        Ok(starts)
    }
}

/// What the entry leaves out is taken from `like`.
fn decoded(variant: &Variant, first: &Observed, like: Option<&State>) -> Result<State> {
    let model_values = model_values(variant);
    let value = |(position, name): (usize, &base::Name)| {
        let like = like.map(|like| &like.values()[position]);
        let value = match first.variables.iter().find(|(own, _)| *own == position) {
            Some((_, seen)) if like.is_none_or(|like| !seen.matches(like)) => seen.decode(like, &model_values),
            _ => like.cloned(),
        };
        value.ok_or_else(|| {
            let error = Error::input(format!(
                "the trace does not start in a state of `init`, and gives no TLA+ value for `{name}`"
            ));
            error.help("name the model that it came from with --config, or its start with --init")
        })
    };
    variant.variables().iter().enumerate().map(value).collect::<Result<_>>().map(State::new)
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

/// A `values` line for the model values in these that are not among `known`, if there are any.
pub fn values_line<'a>(values: impl IntoIterator<Item = &'a Value>, known: &[Value]) -> Option<String> {
    let mut names = std::collections::BTreeSet::new();
    for value in values {
        value.each_part(&mut |part| {
            if matches!(part.view(), View::Model(_)) && !known.contains(part) {
                names.insert(part.to_string());
            }
        });
    }
    let line = format!("values {}", Vec::from_iter(names.iter().cloned()).join(", "));
    (!names.is_empty()).then(|| {
        textwrap::fill(&line, textwrap::Options::new(100).subsequent_indent("values ").break_words(false))
            .replace(",\n", "\n")
    })
}
