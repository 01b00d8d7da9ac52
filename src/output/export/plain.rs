//! Values as TLC's `Json` module writes them: sets become arrays, and model values become strings.

use base::Name;
use serde::{Serialize, Serializer};
use serde_json::{Value as Json, json};
use value::{State, Value, View};

use crate::witness::engine::ActionCall;

pub struct Plain<'a>(pub &'a Value);

/// An object with a key for each variable.
#[derive(Clone)]
pub struct PlainState<'a>(pub &'a [Name], pub &'a State);

/// An array that is written an item at a time.
pub struct Streamed<I>(pub I);

pub fn plain_json(value: &Value) -> Json {
    json!(Plain(value))
}

/// As a line of a log has it.
pub fn call_json(call: &ActionCall) -> Json {
    json!({"action": call.action, "args": Streamed(call.arguments.iter().map(Plain))})
}

impl Serialize for Plain<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self.0.view() {
            View::Bool(truth) => out.serialize_bool(truth),
            View::Int(number) => out.serialize_i32(number),
            View::Str(text) | View::Model(text) => out.serialize_str(text),
            View::Infinite(_) => out.collect_str(self.0),
            View::Set(members) => out.collect_seq(members.iter().map(Plain)),
            View::Function(function) if function.keys().is_none() => {
                out.collect_seq(function.values().iter().map(Plain))
            }
            View::Function(function) => {
                let name = |key: Value| key.as_str().map_or_else(|| key.to_string(), String::from);
                out.collect_map(function.entries().map(|(key, value)| (name(key), Plain(value))))
            }
        }
    }
}

impl Serialize for PlainState<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_map(self.0.iter().zip(self.1.values().iter().map(Plain)))
    }
}

impl<I: Iterator<Item: Serialize> + Clone> Serialize for Streamed<I> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_seq(self.0.clone())
    }
}
