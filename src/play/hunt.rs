//! A short search for a violation, from one variant's present state.

use std::time::Duration;

use ::search::hunt::Hunt;
use ::search::{Extent, Search, WorkerPool};
use base::{Error, Result};
use serde_json::{Value as Json, json};

use super::track::Track;
use crate::witness::engine::SearchFormulas;
use crate::witness::plan::Term;
use crate::witness::stepper::Stepper;

/// The lines of the steps to a violation, or null, and how far the search went.
pub fn hunt(stepper: &mut Stepper, track: &Track, seconds: u64) -> Result<Json> {
    let (variant, engine) = (stepper.variant(), &mut stepper.engine);
    let next = engine.any_step()?;
    let mut compiled =
        |terms: Vec<&Term>| terms.into_iter().map(|term| engine.formula(term)).collect::<Result<Vec<_>>>();
    let formulas = SearchFormulas {
        invariants: compiled(variant.checks.iter().flat_map(|check| &check.always).collect())?,
        properties: compiled(variant.checks.iter().flat_map(|check| &check.step).collect())?,
        constraints: compiled(variant.bounds.constraints.iter().collect())?,
        action_constraints: compiled(variant.bounds.action_constraints.iter().collect())?,
        first_level: track.steps + 1,
        ..SearchFormulas::new(next)
    };
    if formulas.invariants.is_empty() && formulas.properties.is_empty() {
        return Err(Error::input(format!("`{}` has no invariant to violate", variant.name)));
    }
    let budget = Some(Duration::from_secs(seconds));
    let search = Search { starts: vec![track.state().clone()], budget, ..Search::default() };
    let searched = engine.search(&formulas, &search, &Hunt::as_fallback(), &WorkerPool::new(1, 0), &())?;
    let lines = searched.found.first().map(|(_, trace)| {
        let line = |(pair, steps): (&[_], usize)| {
            stepper.engine.set_steps(steps);
            stepper.name_step(&pair[0], &pair[1]).map(|(_, line)| line)
        };
        trace.windows(2).zip(track.steps..).map(line).collect::<Result<Vec<_>>>()
    });
    let is_complete = searched.extent == Extent::Complete;
    Ok(json!({"steps": lines.transpose()?, "states": searched.progress.generated, "isComplete": is_complete}))
}
