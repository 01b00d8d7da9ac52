//! The action and arguments by which a pair of states goes.

use base::Result;
use value::State;

use super::actions::{Actions, Call};
use super::observed::Observed;

/// Nothing where the step has no name but that of `next`.
pub fn call(actions: &mut Actions, from: &State, to: &State, entry: &Observed) -> Result<Option<Call>> {
    let variant = actions.engine.variant.clone();
    let sites = variant.sites();
    // `Next`, and a name that stands for nothing but it, say nothing of a step.
    let is_telling = |name: &str| {
        let is_wrapper = || {
            name.ends_with("Next")
                && sites
                    .iter()
                    .any(|site| site.parent.is_some_and(|up| sites[up].action == name && sites[up].arity == 0))
        };
        name != variant.next.code.text() && name != "Next" && !is_wrapper()
    };
    let best = |calls: Vec<Call>| calls.into_iter().min_by_key(|call| !entry.fits_arguments(&call.arguments));
    if let Some(label) = entry.action.as_deref().filter(|label| is_telling(label))
        && let Some(call) = best(actions.calls(label, from, to)?)
    {
        return Ok(Some(call));
    }
    let mut moves = actions.engine.moves(from)?.into_iter();
    if let Some(found) = moves.find(|each| is_telling(&each.call.action) && each.successors.binary_search(to).is_ok()) {
        return Ok(Some(Call { action: found.call.action, arguments: found.call.arguments }));
    }
    // A harness conjoins something to each action, such as a step counter, so that none is all of a step.
    let names: indexmap::IndexSet<&str> = sites.iter().map(|site| site.action.as_str()).collect();
    for name in names.into_iter().filter(|name| is_telling(name)) {
        if let Some(call) = best(actions.calls(name, from, to).unwrap_or_default()) {
            return Ok(Some(call));
        }
    }
    Ok(None)
}
