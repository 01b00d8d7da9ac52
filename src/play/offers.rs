//! The steps that a student can pick at one position: those that are enabled, and then those that are not.

use base::Result;
use indexmap::IndexMap;
use value::State;

use super::track::Track;
use crate::witness::engine::ActionCall;
use crate::witness::stepper::Stepper;

pub struct Offer {
    pub call: ActionCall,
    /// Positions of the variants in which it is enabled.
    pub variants: Vec<usize>,
    /// In the first of those. A call with several outcomes makes an offer for each.
    pub outcome: Option<State>,
}

/// In the variants whose runs go on.
pub fn offers(steppers: &mut [Stepper], tracks: &[Track]) -> Result<Vec<Offer>> {
    let mut calls: IndexMap<ActionCall, (Vec<usize>, Vec<State>)> = IndexMap::new();
    let mut candidates = Vec::new();
    for (variant, (stepper, track)) in steppers.iter_mut().zip(tracks).enumerate() {
        if track.end.is_some() {
            continue;
        }
        stepper.engine.set_steps(track.steps);
        for each in stepper.engine.moves(track.state())? {
            calls.entry(each.call).or_insert((Vec::new(), each.successors)).0.push(variant);
        }
        if candidates.is_empty() {
            candidates = all_calls(stepper, track.state())?;
        }
    }
    candidates.retain(|call| !calls.contains_key(call));
    let enabled = calls.into_iter().flat_map(|(call, (variants, outcomes))| {
        outcomes.into_iter().map(move |to| Offer { call: call.clone(), variants: variants.clone(), outcome: Some(to) })
    });
    let others = candidates.into_iter().map(|call| Offer { call, variants: Vec::new(), outcome: None });
    Ok(enabled.chain(others).collect())
}

/// With the arguments that `next` gives each action in this state.
fn all_calls(stepper: &mut Stepper, state: &State) -> Result<Vec<ActionCall>> {
    let cases = stepper.variant().action_cases();
    let is_group = |at: usize| cases.iter().any(|case| case.names_steps && case.parent == Some(at));
    let named = cases.iter().enumerate().filter(|(at, case)| case.names_steps && !is_group(*at));
    let mut calls = Vec::new();
    for name in named.map(|(_, case)| &case.name).collect::<indexmap::IndexSet<_>>() {
        let Some(action) = stepper.engine.action(name) else { continue };
        let tuples = stepper.engine.action_arguments(&action, state)?.unwrap_or_default();
        calls.extend(tuples.into_iter().map(|arguments| ActionCall { action: name.clone(), arguments }));
    }
    Ok(calls)
}
