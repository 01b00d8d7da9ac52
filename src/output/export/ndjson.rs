//! A log that `validate` reads: a line for the start, for each step, and for each refused step.

use std::io::{Result, Write};

use serde::Serialize;
use serde_json::{Value as Json, json};

use super::Scenario;
use super::plain::{PlainState, call_json};

#[derive(Serialize)]
struct Line<'a> {
    #[serde(flatten)]
    call: Json,
    state: PlainState<'a>,
}

pub fn write(scenario: &Scenario, out: &mut dyn Write) -> Result<()> {
    let variables = scenario.run.plan.variant.variables();
    let calls = std::iter::once(json!({"action": "Init", "args": []})).chain(scenario.calls.iter().map(call_json));
    for (steps, call) in calls.enumerate() {
        serde_json::to_writer(&mut *out, &Line { call, state: PlainState(&variables, scenario.state(steps)) })?;
        writeln!(out)?;
        for refused in scenario.refused_after(steps) {
            let mut line = call_json(&refused.call);
            line["refused"] = json!(true);
            writeln!(out, "{line}")?;
        }
    }
    Ok(())
}
