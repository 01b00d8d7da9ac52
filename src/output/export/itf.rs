//! The Informal Trace Format. Its readers take only strings in `#meta`, so what is not text has top-level keys.

use std::collections::BTreeSet;
use std::io::{Result, Write};

use base::Name;
use rustc_hash::FxHashSet;
use serde::ser::{Serialize, SerializeMap, Serializer};
use serde_json::{Map, Value as Json, json};
use value::{State, Value, View};

use super::Scenario;
use super::plain::Streamed;
use super::types::{Type, is_record};
use crate::witness::engine::ActionCall;

#[derive(serde::Serialize)]
struct Document<'a, States> {
    #[serde(rename = "#meta")]
    meta: Json,
    vars: &'a [Name],
    states: States,
    #[serde(rename = "loop", skip_serializing_if = "Option::is_none")]
    loop_start: Option<usize>,
    actions: Vec<Json>,
    refused: Vec<Json>,
}

struct TypedState<'a> {
    meta: Json,
    columns: &'a [(Name, Type)],
    state: &'a State,
}

/// The type keeps the values of a variable in one form, such as a function that happens to be empty.
struct Typed<'a>(Value, &'a Type);

pub fn write(scenario: &Scenario, title: &str, out: &mut dyn Write) -> Result<()> {
    let (run, columns) = (scenario.run, columns(scenario));
    let states = run.story.moments.iter().enumerate().map(|(index, moment)| {
        let mut meta = json!({"index": index});
        if let Some(call) = index.checked_sub(1).map(|step| &scenario.calls[step]) {
            meta = json!({"index": index, "action": call.action, "arguments": arguments(call).to_string(), "step": call.text()});
        }
        moment.taken.iter().flat_map(|taken| &taken.caption).for_each(|caption| meta["caption"] = json!(caption));
        TypedState { meta, columns: &columns, state: &moment.state }
    });
    let from_state =
        |index: usize, call: &ActionCall| json!({"from": index, "action": call.action, "arguments": arguments(call)});
    let document = Document {
        meta: meta(scenario, title, &columns),
        vars: &run.plan.variant.variables(),
        states: Streamed(states),
        loop_start: run.story.loop_start,
        actions: scenario.calls.iter().enumerate().map(|(index, call)| from_state(index, call)).collect(),
        refused: scenario.refused.iter().map(|each| from_state(each.after, &each.call)).collect(),
    };
    serde_json::to_writer_pretty(&mut *out, &document)?;
    writeln!(out)
}

/// Why Apalache will not read the trace, a sentence for each variable that has no type.
pub fn obstacles(scenario: &Scenario) -> Vec<String> {
    let sentence = |(name, kind): &(Name, Type)| {
        Some(format!("Apalache will not read this trace, since `{name}` has no type: {}", kind.obstacle()?))
    };
    columns(scenario).iter().filter_map(sentence).collect()
}

fn columns(scenario: &Scenario) -> Vec<(Name, Type)> {
    let moments = &scenario.run.story.moments;
    let column = |position: usize| Type::of(moments.iter().map(|moment| &moment.state.values()[position]));
    scenario
        .run
        .plan
        .variant
        .variables()
        .into_iter()
        .enumerate()
        .map(|(position, name)| (name, column(position)))
        .collect()
}

fn meta(scenario: &Scenario, title: &str, columns: &[(Name, Type)]) -> Json {
    let run = scenario.run;
    let typed = columns.iter().filter(|(_, kind)| kind.obstacle().is_none());
    let mut meta = json!({
        "format": "ITF",
        "format-description": "https://apalache-mc.org/docs/adr/015adr-trace.html",
        "source": format!("{}.tla", run.plan.variant.places.module),
        "description": title,
        "varTypes": typed.map(|(name, kind)| (name.to_string(), json!(kind.to_string()))).collect::<Map<_, _>>(),
        "variant": run.plan.name(),
        "outcome": run.ending.outcome.as_str(),
    });
    let mut texts = FxHashSet::default();
    for moment in &run.story.moments {
        moment.state.as_value().each_part(&mut |part| {
            if matches!(part.view(), View::Model(_) | View::Str(_)) {
                texts.insert(part.clone());
            }
        });
    }
    let model_values: BTreeSet<&str> =
        texts.iter().filter_map(|text| if let View::Model(name) = text.view() { Some(name) } else { None }).collect();
    let clashing = model_values.iter().copied().filter(|name| texts.contains(&Value::string(name))).collect();
    let lists = [
        ("violated", run.violated()),
        ("modelValues", Vec::from_iter(model_values)),
        ("modelValuesThatAreStringsToo", clashing),
    ];
    lists.iter().filter(|(_, names)| !names.is_empty()).for_each(|(key, names)| meta[key] = json!(names.join(", ")));
    meta
}

fn arguments(call: &ActionCall) -> Json {
    call.arguments.iter().map(|value| json!(Typed(value.clone(), &Type::of([value])))).collect()
}

impl Serialize for TypedState<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> std::result::Result<S::Ok, S::Error> {
        let mut map = out.serialize_map(None)?;
        map.serialize_entry("#meta", &self.meta)?;
        for ((name, kind), value) in self.columns.iter().zip(self.state.values()) {
            map.serialize_entry(name, &Typed(value.clone(), kind))?;
        }
        map.end()
    }
}

impl Serialize for Typed<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> std::result::Result<S::Ok, S::Error> {
        let Self(value, kind) = self;
        let function = match value.view() {
            View::Bool(truth) => return out.serialize_bool(truth),
            View::Int(number) => return out.collect_map([("#bigint", number.to_string())]),
            View::Str(text) | View::Model(text) => return out.serialize_str(text),
            View::Infinite(_) => return out.collect_map([("#unserializable", value.to_string())]),
            View::Set(members) => {
                let kind = if let Type::Set(member) = kind { member } else { &Type::Open };
                return out.collect_map([("#set", Streamed(members.iter().map(|member| Typed(member.clone(), kind))))]);
            }
            View::Function(function) => function,
        };
        let part = |at: usize| {
            let inner = match kind {
                Type::Sequence(item) => item,
                Type::Tuple(items) => &items[at],
                Type::Record(fields) => &fields[at].1,
                Type::Function(sides) => &sides.1,
                _ => &Type::Open,
            };
            Typed(function.values()[at].clone(), inner)
        };
        let (all, keys) = (0..function.len(), if let Type::Function(sides) = kind { Some(&sides.0) } else { None });
        match keys {
            None if matches!(kind, Type::Tuple(_)) => out.collect_map([("#tup", Streamed(all.map(part)))]),
            None if function.keys().is_none() => out.collect_seq(all.map(part)),
            None if is_record(function) => {
                out.collect_map(all.map(|at| (Typed(function.key(at), &Type::Str), part(at))))
            }
            _ => {
                let pairs = all.map(|at| (Typed(function.key(at), keys.unwrap_or(&Type::Open)), part(at)));
                out.collect_map([("#map", Streamed(pairs))])
            }
        }
    }
}
