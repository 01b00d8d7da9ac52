//! Values to JSON text, and JSON files to values.

use base::{Error, Result};
use serde_json::Value as Json;
use value::{Value, View};

use super::files;
use crate::Call;

/// `ToJson(value)`
pub fn text(call: &Call) -> Result<Value> {
    Ok(Value::string(&to_json(call, &call.value(0)?)?.to_string()))
}

/// `ToJsonArray(value)`
pub fn array_text(call: &Call) -> Result<Value> {
    let value = call.value(0)?;
    if value.is_scalar() { Err(call.wrong("a sequence or a set", &value)) } else { text(call) }
}

/// `ToJsonObject(value)`
pub fn object_text(call: &Call) -> Result<Value> {
    match call.function(0)?.view().keys() {
        Some(_) => text(call),
        None => super::refuse(call, "of a sequence depends on how TLC happens to hold it"),
    }
}

/// `JsonDeserialize(path)`
pub fn read(call: &Call) -> Result<Value> {
    let file = files::read(call, 0)?;
    parse(&file.text).map_err(|why| Error::input(format!("cannot read {}: {why}", file.path.display())))
}

/// `ndJsonDeserialize(path)`
pub fn read_lines(call: &Call) -> Result<Value> {
    let file = files::read(call, 0)?;
    let lines = (1..).zip(file.text.lines()).filter(|(_, line)| !line.trim().is_empty());
    let unreadable = |number: usize, why| Error::input(format!("cannot read {}:{number}: {why}", file.path.display()));
    let values = lines.map(|(number, line)| parse(line).map_err(|why| unreadable(number, why)));
    values.collect::<Result<Vec<_>>>().map(Value::tuple)
}

fn to_json(call: &Call, value: &Value) -> Result<Json> {
    match value.view() {
        View::Bool(truth) => Ok(truth.into()),
        View::Int(number) => Ok(number.into()),
        View::Str(text) | View::Model(text) => Ok(text.into()),
        View::Set(members) => call.ordered(members).into_iter().map(|member| to_json(call, member)).collect(),
        View::Function(function) if function.keys().is_none() => {
            function.values().iter().map(|item| to_json(call, item)).collect()
        }
        View::Function(function) => {
            let mut entries: Vec<_> = function.entries().collect();
            entries.sort_by(|left, right| call.order(&left.0, &right.0));
            let name = |key: &Value| key.as_str().map_or_else(|| key.to_string(), String::from);
            entries.into_iter().map(|(key, value)| Ok((name(&key), to_json(call, value)?))).collect()
        }
        View::Infinite(_) => Err(call.wrong("a finite value", value)),
    }
}

fn parse(text: &str) -> Result<Value, String> {
    from_json(&serde_json::from_str(text).map_err(|cause| cause.to_string())?)
}

fn from_json(json: &Json) -> Result<Value, String> {
    let no_value = || format!("{json} is no TLA+ value");
    match json {
        Json::Null => Err(no_value()),
        Json::Bool(truth) => Ok(Value::bool(*truth)),
        // TLC drops a fraction, and all but the low 32 bits.
        Json::Number(number) => {
            let whole =
                number.as_i64().or_else(|| number.as_f64().filter(|real| real.abs() < 1e15).map(|real| real as i64));
            whole.map(|whole| Value::int(whole as i32)).ok_or_else(no_value)
        }
        Json::String(text) => Ok(Value::string(text)),
        Json::Array(items) => items.iter().map(from_json).collect::<Result<Vec<_>, _>>().map(Value::tuple),
        Json::Object(fields) => {
            let fields = fields.iter().map(|(name, value)| Ok((name.as_str(), from_json(value)?)));
            fields.collect::<Result<Vec<_>, String>>().map(Value::record)
        }
    }
}
