//! The Informal Trace Format. Its readers take only strings as additions to `#meta`.

use std::collections::BTreeSet;

use serde_json::{Map, Value as Json, json};
use value::{Value, View};

use super::types::{Type, is_record};
use crate::witness::verdict::{Run, Sketch};

pub fn trace(run: &Run, sketches: &[Sketch], title: &str) -> Json {
    let (variant, moments) = (&run.plan.variant, &run.story.moments);
    let variables = variant.variables();
    let column = |position: usize| moments.iter().map(|moment| &moment.state.values()[position]).collect::<Vec<_>>();
    let types: Vec<Type> = (0..variables.len()).map(|position| Type::of(&column(position))).collect();
    let (mut model_values, mut strings) = (BTreeSet::new(), BTreeSet::new());
    let mut states = Vec::new();
    for (index, (moment, sketch)) in moments.iter().zip(sketches).enumerate() {
        let mut state = json!({"#meta": {"index": index}});
        if let Some(taken) = &moment.taken {
            let arguments: Json = sketch.arguments.iter().map(|value| encoded(value, &Type::of(&[value]))).collect();
            state["#meta"] = json!({"index": index, "action": taken.action, "arguments": arguments.to_string(),
                "step": crate::witness::engine::call_text(&taken.action, &sketch.arguments)});
            taken.caption.iter().for_each(|caption| state["#meta"]["caption"] = json!(caption));
        }
        for ((name, value), kind) in variables.iter().zip(moment.state.values()).zip(&types) {
            state[&**name] = encoded(value, kind);
        }
        moment.state.as_value().each_part(&mut |part| match part.view() {
            View::Model(name) if !model_values.contains(name) => drop(model_values.insert(name.to_owned())),
            View::Str(text) if !strings.contains(text) => drop(strings.insert(text.to_owned())),
            _ => {}
        });
        states.push(state);
    }
    let typed = variables.iter().zip(&types).filter(|(_, kind)| kind.is_sound());
    let mut meta = json!({
        "format": "ITF",
        "format-description": "https://apalache-mc.org/docs/adr/015adr-trace.html",
        "source": format!("{}.tla", variant.places.module),
        "description": title,
        "varTypes": typed.map(|(name, kind)| (name.to_string(), json!(kind.to_string()))).collect::<Map<_, _>>(),
        "variant": run.plan.name(),
        "outcome": run.ending.outcome.as_str(),
    });
    let lists: [(&str, Vec<&str>); 3] = [
        ("violated", run.violated()),
        ("modelValues", model_values.iter().map(String::as_str).collect()),
        ("modelValuesThatAreStringsToo", model_values.intersection(&strings).map(String::as_str).collect()),
    ];
    lists.iter().filter(|(_, names)| !names.is_empty()).for_each(|(key, names)| meta[key] = json!(names.join(", ")));
    json!({"#meta": meta, "vars": variables, "states": states})
}

/// The type keeps the values of a variable in one form, such as a function that happens to be empty.
fn encoded(value: &Value, kind: &Type) -> Json {
    let function = match value.view() {
        View::Bool(truth) => return json!(truth),
        View::Int(number) => return json!({"#bigint": number.to_string()}),
        View::Str(text) | View::Model(text) => return json!(text),
        View::Infinite(_) => return json!({"#unserializable": value.to_string()}),
        View::Set(members) => {
            let kind = if let Type::Set(member) = kind { member } else { &Type::Mixed };
            return json!({"#set": members.iter().map(|member| encoded(member, kind)).collect::<Json>()});
        }
        View::Function(function) => function,
    };
    let part = |at: usize| {
        let inner = match kind {
            Type::Sequence(item) => item,
            Type::Tuple(items) => &items[at],
            Type::RunGraph(fields) => &fields[at].1,
            Type::Function(sides) => &sides.1,
            _ => &Type::Mixed,
        };
        encoded(&function.values()[at], inner)
    };
    let all = 0..function.len();
    let pairs = |keys: &Type| json!({"#map": all.clone().map(|at| json!([encoded(&function.key(at), keys), part(at)])).collect::<Json>()});
    match kind {
        Type::Function(sides) => pairs(&sides.0),
        Type::Tuple(_) => json!({"#tup": all.map(part).collect::<Json>()}),
        _ if function.keys().is_none() => all.map(part).collect(),
        _ if is_record(function) => {
            all.map(|at| (function.key(at).as_str().unwrap_or_default().to_owned(), part(at))).collect()
        }
        _ => pairs(&Type::Mixed),
    }
}
