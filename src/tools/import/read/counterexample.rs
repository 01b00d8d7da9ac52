//! Counterexamples in JSON: TLC's `-dumpTrace json`, and the Informal Trace Format.

use std::collections::BTreeMap;

use serde_json::Value as Json;

use super::{Claim, Trace, TraceEntry};
use crate::tools::trace::Seen;

/// Nothing if the document has the form of neither.
pub fn read(whole: &Json) -> Option<Result<Trace, String>> {
    let is_old_dump = whole["state"][0][1].is_object() && !whole["action"].is_string();
    if whole["states"].is_array() && !whole["action"].is_string()
        || whole["vars"].is_array() && whole["#meta"].is_object()
    {
        Some(itf(whole))
    } else {
        whole.get("counterexample").or(is_old_dump.then_some(whole)).map(dump)
    }
}

/// `record` has the keys `state` and `action`. Both are sets, so their order says nothing.
fn dump(record: &Json) -> Result<Trace, String> {
    let mut trace = Trace::default();
    let mut states = BTreeMap::new();
    for state in record["state"].as_array().ok_or("`state` must be an array")? {
        let (Some(number), Some(fields)) = (state[0].as_u64(), state[1].as_object()) else {
            return Err("each item of `state` must be a number and an object".into());
        };
        let fields = fields.iter().map(|(name, value)| (name.clone(), Seen::Json(value.clone()))).collect();
        states.insert(number, TraceEntry { fields, ..TraceEntry::default() });
    }
    if let Some(missing) = (1..=states.len() as u64).find(|number| !states.contains_key(number)) {
        return Err(format!("state {missing} is missing"));
    }
    let mut way_back = None;
    for edge in record["action"].as_array().into_iter().flatten() {
        let (from, action, to) = (edge[0][0].as_u64(), &edge[1], edge[2][0].as_u64());
        let Some((from, to)) = from.zip(to) else { return Err("each item of `action` must join two states".into()) };
        let given = |name: &Json| Some(Seen::Json(action["context"].get(name.as_str()?)?.clone()));
        let arguments = action["parameters"].as_array().and_then(|names| names.iter().map(given).collect());
        let label = TraceEntry { action: action["name"].as_str().map(Into::into), arguments, ..TraceEntry::default() };
        if to <= from {
            way_back = Some((to, label));
        } else if let Some(entry) = states.get_mut(&to) {
            (entry.action, entry.arguments) = (label.action, label.arguments);
        }
    }
    trace.entries = states.into_values().collect();
    way_back.map_or(Ok(()), |(to, label)| trace.close_loop((to as usize).wrapping_sub(1), label))?;
    Ok(trace)
}

fn itf(whole: &Json) -> Result<Trace, String> {
    let names =
        |key: &str| -> Vec<&str> { whole[key].as_array().into_iter().flatten().filter_map(Json::as_str).collect() };
    let (variables, parameters) = (names("vars"), names("params"));
    let mut trace = Trace::default();
    for (index, state) in whole["states"].as_array().ok_or("`states` must be an array")?.iter().enumerate() {
        let fields = state.as_object().ok_or(format!("the state at index {index} must be an object"))?;
        if let Some(missing) = variables.iter().find(|name| !fields.contains_key(**name) && !is_quints_own(name)) {
            return Err(format!("the state at index {index} gives no value to `{missing}`"));
        }
        let fields = fields.iter().filter(|(name, _)| *name != "#meta" && !is_quints_own(name));
        let fields = fields.map(|(name, value)| (name.clone(), Seen::Json(value.clone())));
        let (constants, fields): (Vec<_>, _) = fields.partition(|(name, _)| parameters.contains(&name.as_str()));
        trace.constants.extend(constants.into_iter().filter(|_| index == 0));
        let action = state["#meta"]["action"].as_str().or(state["mbt::actionTaken"].as_str()).map(Into::into);
        let arguments =
            state["#meta"]["arguments"].as_str().and_then(|text| serde_json::from_str::<Vec<Json>>(text).ok());
        let arguments = arguments.map(|arguments| arguments.into_iter().map(Seen::Json).collect());
        trace.entries.push(TraceEntry { action, arguments, fields, ..TraceEntry::default() });
    }
    let meta = &whole["#meta"];
    trace.claim = match (meta["outcome"].as_str().or(meta["status"].as_str()), meta["violated"].as_str()) {
        (None | Some("violation"), _) => Claim::Unsaid,
        (Some("violates"), Some(names)) => Claim::Violates(names.split(',').next().unwrap_or(names).to_owned()),
        (Some("deadlocks"), _) => Claim::Deadlocks,
        _ => Claim::Other,
    };
    if let Some(index) = whole["loop"].as_u64() {
        trace.close_loop(index as usize, TraceEntry::default())?;
    }
    Ok(trace)
}

fn is_quints_own(variable: &str) -> bool {
    variable.starts_with("mbt::")
}
