//! The form of TLC's `-dumpTrace json`, in which sets become arrays and model values become strings.

use std::io::{Result, Write};

use serde_json::{Value as Json, json};
use value::Value;

use super::Scenario;
use super::plain::{PlainState, Streamed, plain_json};
use crate::witness::plan::Variant;

pub fn write(scenario: &Scenario, out: &mut dyn Write) -> Result<()> {
    let variant = &scenario.run.plan.variant;
    let variables = variant.variables();
    // The last edge of a lasso goes back to an earlier number, or to its own if the run stutters.
    let (end, loop_start) = (scenario.calls.len(), scenario.run.story.loop_start);
    let earlier = |steps: usize| loop_start.filter(|_| steps == end).unwrap_or(steps);
    let state = |steps: usize| (earlier(steps) + 1, PlainState(&variables, scenario.state(steps)));
    let calls = scenario.calls.iter().enumerate();
    let edges =
        calls.map(|(steps, call)| (state(steps), action(variant, &call.action, &call.arguments), state(steps + 1)));
    let edges = edges.chain((loop_start == Some(end)).then(|| (state(end), json!({"name": "Stuttering"}), state(end))));
    let states = (0..=end).filter(|&steps| earlier(steps) == steps).map(state);
    let refused = scenario
        .refused
        .iter()
        .map(|each| (earlier(each.after) + 1, action(variant, &each.call.action, &each.call.arguments)));
    write!(
        out,
        r#"{{"vars":{},"refused":{},"counterexample":{{"action":"#,
        json!(variables),
        json!(Streamed(refused))
    )?;
    serde_json::to_writer(&mut *out, &Streamed(edges))?;
    write!(out, r#","state":"#)?;
    serde_json::to_writer(&mut *out, &Streamed(states))?;
    writeln!(out, "}}}}")
}

fn action(variant: &Variant, name: &str, arguments: &[Value]) -> Json {
    let definition = variant.spec.lookup(name).and_then(|found| variant.spec.definition(&found.symbol).cloned());
    let span = definition.as_ref().map_or(variant.next.span(), |definition| definition.body.span.written());
    let (first, last) = (span.file.position(span.range().start), span.file.position(span.range().end));
    let module = span.file.path.file_stem().unwrap_or_default().to_string_lossy();
    let mut action = json!({"name": name, "location": {
        "beginLine": first.0, "beginColumn": first.1, "endLine": last.0, "endColumn": last.1 - 1, "module": module,
    }});
    if !arguments.is_empty() {
        let named = |at: usize| Some(definition.as_ref()?.parameters.get(at)?.name.to_string());
        let parameters: Vec<String> =
            (0..arguments.len()).map(|at| named(at).unwrap_or((at + 1).to_string())).collect();
        action["context"] = parameters.iter().zip(arguments.iter().map(plain_json)).collect();
        action["parameters"] = json!(parameters);
    }
    action
}
