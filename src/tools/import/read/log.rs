//! An implementation's log: a JSON object for each step, with its action, arguments and some variables.

use std::sync::Arc;

use base::{Error, Result, SourceFile};
use serde_json::{Map, Value as Json};

use super::{Claim, FORMATS, Trace, TraceEntry, not_json};
use crate::tools::import::seen::Seen;

const ACTION: [&str; 2] = ["action", "event"];
const ARGUMENTS: [&str; 5] = ["args", "arguments", "params", "parameters", "event_args"];
const VARIABLES: [&str; 3] = ["state", "vars", "variables"];

/// Whether the first line is a JSON object by itself.
pub fn starts_with_line(text: &str) -> bool {
    text.trim_start().lines().next().is_some_and(|line| serde_json::from_str::<Map<_, _>>(line).is_ok())
}

pub fn lines(file: &Arc<SourceFile>) -> Result<Trace> {
    let (mut entries, mut start) = (Vec::new(), 0);
    for (above, line) in file.text.split('\n').enumerate() {
        let span = file.span(start..start + line.len());
        start += line.len() + 1;
        if !line.trim().is_empty() {
            let event = serde_json::from_str(line).map_err(|cause| not_json(file, above, &cause))?;
            let entry = entry(event).map_err(|what| Error::input(what).at(&span).help(FORMATS))?;
            entries.push(TraceEntry { span: Some(span), ..entry });
        }
    }
    Ok(of_entries(entries))
}

/// The same objects, in one array.
pub fn events(events: Vec<Json>) -> Result<Trace, String> {
    let each = (1..).zip(events).map(|(number, event)| entry(event).map_err(|what| format!("item {number}: {what}")));
    each.collect::<Result<_, _>>().map(of_entries)
}

fn of_entries(mut entries: Vec<TraceEntry>) -> Trace {
    let is_step = |entry: &TraceEntry| entry.action.as_ref().is_some_and(|name| !name.eq_ignore_ascii_case("init"));
    if entries.first().is_some_and(is_step) {
        entries.insert(0, TraceEntry::default());
    }
    Trace { is_log: true, entries, claim: Claim::Other, ..Trace::default() }
}

fn entry(event: Json) -> Result<TraceEntry, String> {
    let Json::Object(mut event) = event else { return Err("each step of a log must be an object".into()) };
    let mut take = |keys: &[&str]| keys.iter().find_map(|key| event.shift_remove(*key)).unwrap_or_default();
    let seen = |fields: Map<String, Json>| fields.into_iter().map(|(name, value)| (name, Seen::Logged(value)));
    let mut entry = TraceEntry::default();
    match take(&ACTION) {
        Json::String(name) => entry.action = Some(name),
        Json::Null => {}
        _ => return Err("the name of an action must be a string".into()),
    }
    match take(&ARGUMENTS) {
        Json::Array(arguments) => entry.arguments = Some(arguments.into_iter().map(Seen::Logged).collect()),
        Json::Object(named) => entry.named_arguments = seen(named).collect(),
        Json::Null => {}
        only => entry.arguments = Some(vec![Seen::Logged(only)]),
    }
    entry.fields = seen(event).collect();
    Ok(entry)
}

/// Moves up the variables that a line gathers under one key. Specs often have a variable `state` of their own.
pub fn unnest(entry: &mut TraceEntry, is_variable: &dyn Fn(&str) -> bool) {
    for (key, seen) in std::mem::take(&mut entry.fields) {
        match seen {
            Seen::Logged(Json::Object(inner))
                if VARIABLES.contains(&key.as_str())
                    && (!is_variable(&key) || inner.is_empty() || inner.keys().any(|name| is_variable(name))) =>
            {
                entry.fields.extend(inner.into_iter().map(|(name, value)| (name, Seen::Logged(value))));
            }
            seen => entry.fields.push((key, seen)),
        }
    }
}
