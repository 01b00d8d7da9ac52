//! The states in which a trace may start.

use base::{Error, Result};
use eval::At;
use value::{State, Value, View};

use crate::tools::trace::{Observed, model_values};
use crate::witness::engine::VariantEngine;
use crate::witness::plan::Variant;

pub struct Starts {
    /// Sorted. All the states of `init`, or why they cannot be listed.
    pub initial: Result<Vec<State>>,
    /// Whether the trace starts in no state of `init`.
    pub is_custom: bool,
}

impl Starts {
    pub fn of(engine: &mut VariantEngine) -> Self {
        let mut initial = engine.initial_states(engine.variant.limits.max_runs);
        initial.iter_mut().for_each(|states| states.sort_unstable());
        Self { initial, is_custom: false }
    }

    /// Those that fit a counterexample's first state. If none does, that state itself.
    pub fn fitting(&mut self, engine: &mut VariantEngine, first: &Observed) -> Result<Vec<State>> {
        let (variant, mut distances) = (engine.variant.clone(), Vec::new());
        for state in self.initial.iter().flatten() {
            distances.push((first.differences(&mut engine.evaluator, state, state, 0)?.len(), state));
        }
        let like = match distances.iter().min() {
            Some((0, _)) => {
                return Ok(distances
                    .iter()
                    .filter(|(distance, _)| *distance == 0)
                    .map(|(_, state)| (*state).clone())
                    .collect());
            }
            closest => closest.map(|(_, state)| *state),
        };
        let state = decoded(&variant, first, like).map_err(|error| self.initial.clone().err().unwrap_or(error))?;
        // Apalache takes an `init` that cannot be listed, such as `x \in Int`.
        self.is_custom = self.initial.is_ok() || !engine.truth(&variant.init, At::state(&state))?;
        Ok(vec![state])
    }
}

/// What the entry leaves out is taken from `like`.
fn decoded(variant: &Variant, first: &Observed, like: Option<&State>) -> Result<State> {
    let model_values = model_values(variant);
    let value = |(position, name): (usize, &base::Name)| {
        let like = like.map(|like| &like.values()[position]);
        let value = match first.of_variable(position) {
            Some(seen) if like.is_none_or(|like| !seen.matches(like)) => seen.decode(like, &model_values),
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
