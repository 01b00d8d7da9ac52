//! The form of TLC's `-dumpTrace json`, in which sets become arrays and model values become strings.

use serde_json::{Value as Json, json};
use value::{Value, View};

use crate::witness::plan::Variant;
use crate::witness::verdict::{Run, Sketch};

pub fn trace(run: &Run, sketches: &[Sketch]) -> Json {
    let (variant, moments) = (&run.plan.variant, &run.story.moments);
    let variables = variant.variables();
    let numbered = moments.iter().zip(1..).map(|(moment, number): (_, usize)| {
        let fields = variables.iter().zip(moment.state.values()).map(|(name, value)| (&**name, encoded(value)));
        json!([number, fields.collect::<Json>()])
    });
    let states: Vec<Json> = numbered.collect();
    let steps = moments.iter().zip(sketches).filter_map(|(moment, sketch)| Some((moment.taken.as_ref()?, sketch)));
    let edges = steps
        .zip(states.windows(2))
        .map(|((taken, sketch), pair)| json!([pair[0], action(variant, &taken.action, &sketch.arguments), pair[1]]));
    json!({"vars": variables, "counterexample": {"action": edges.collect::<Json>(), "state": states}})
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
        action["context"] = parameters.iter().zip(arguments.iter().map(encoded)).collect();
        action["parameters"] = json!(parameters);
    }
    action
}

fn encoded(value: &Value) -> Json {
    match value.view() {
        View::Bool(truth) => json!(truth),
        View::Int(number) => json!(number),
        View::Str(text) | View::Model(text) => json!(text),
        View::Infinite(_) => json!(value.to_string()),
        View::Set(members) => members.iter().map(encoded).collect(),
        View::Function(function) if function.keys().is_none() => function.values().iter().map(encoded).collect(),
        View::Function(function) => {
            let name = |key: Value| key.as_str().map_or_else(|| key.to_string(), String::from);
            function.entries().map(|(key, value)| (name(key), encoded(value))).collect()
        }
    }
}
