//! A value as a trace or a driver gives it. JSON loses its kind, so it is compared with the spec's and not decoded.

use std::fmt;

use base::Limits;
use serde_json::{Map, Value as Json};
use value::{self, Change, ChangeKind, Function, Value, View};

#[derive(Clone, Debug, PartialEq)]
pub enum Seen {
    Exact(Value),
    /// In TLC's encoding or in ITF's.
    Json(Json),
    /// Likewise, but an object may leave keys out, since a node logs only its own part of the state.
    Logged(Json),
}

/// A smallest part in which a trace's value is not the spec's.
pub struct Difference {
    /// As it would follow a variable.
    pub path: String,
    pub in_spec: String,
    pub in_trace: String,
}

impl Difference {
    /// `source` is what gave the other value, such as `log`.
    pub fn sentence(&self, source: &str) -> String {
        format!("{} is {} in the spec, and {} in the {source}", self.path, self.in_spec, self.in_trace)
    }
}

const LONGEST: usize = 300;
const MOST_LIKES: usize = 64;
const UNIT: &str = "U_OF_UNIT";

/// JSON, with ITF's wrappers taken off.
enum Shape<'a> {
    Bool(bool),
    Int(i32),
    Text(&'a str),
    /// A set or a sequence.
    List(&'a [Json]),
    Set(&'a [Json]),
    Tuple(&'a [Json]),
    Object(&'a Map<String, Json>),
    /// Each is a key and its value.
    Pairs(&'a [Json]),
    Unlisted(&'a str),
    Nothing,
}

impl Seen {
    pub fn matches(&self, value: &Value) -> bool {
        match self {
            Self::Exact(own) => own == value,
            Self::Json(json) => matches(json, value, false),
            Self::Logged(json) => matches(json, value, true),
        }
    }

    pub fn differences(&self, value: &Value) -> Vec<Difference> {
        let mut found = Vec::new();
        match self {
            Self::Exact(own) => found.extend(value::diff(value, own).iter().map(|change| exact(change, value, own))),
            Self::Json(json) => differences(json, value, false, &mut Vec::new(), &mut found),
            Self::Logged(json) => differences(json, value, true, &mut Vec::new(), &mut found),
        }
        found
    }

    /// A guess, for where the spec offers no value to compare with. `like` shows which kinds to expect.
    pub fn decode(&self, like: Option<&Value>, model_values: &[Value]) -> Option<Value> {
        match self {
            Self::Exact(own) => Some(own.clone()),
            Self::Json(json) | Self::Logged(json) => Guess { model_values }.value(json, like.as_slice()),
        }
    }
}

impl fmt::Display for Seen {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exact(value) => f.write_str(&value.abridged(LONGEST)),
            Self::Json(json) | Self::Logged(json) => f.write_str(&shown(json)),
        }
    }
}

fn shape(json: &Json) -> Shape<'_> {
    let number = |number: Option<i64>| number.and_then(|wide| wide.try_into().ok()).map_or(Shape::Nothing, Shape::Int);
    match json {
        Json::Null => Shape::Nothing,
        Json::Bool(truth) => Shape::Bool(*truth),
        Json::Number(real) => number(real.as_f64().filter(|real| real.fract() == 0.0).map(|real| real as i64)),
        Json::String(text) => Shape::Text(text),
        Json::Array(items) => Shape::List(items),
        Json::Object(fields) => match fields.iter().next().map(|(key, inner)| (key.as_str(), inner)) {
            _ if fields.len() != 1 => Shape::Object(fields),
            Some(("#bigint", Json::String(digits))) => number(digits.parse().ok()),
            Some(("#set", Json::Array(members))) => Shape::Set(members),
            Some(("#tup", Json::Array(items))) => Shape::Tuple(items),
            Some(("#map", Json::Array(pairs))) => Shape::Pairs(pairs),
            Some(("#unserializable", Json::String(text))) => Shape::Unlisted(text),
            _ => Shape::Object(fields),
        },
    }
}

/// Apalache has two spellings of its own for a model value.
fn spells(text: &str, model_value: &str) -> bool {
    let bare = text.strip_prefix("ModelValue_").or(text.split_once("_OF_").map(|(name, _)| name));
    text == model_value || bare == Some(model_value)
}

fn matches(json: &Json, value: &Value, is_partial: bool) -> bool {
    let same = |json: &Json, value: &Value| matches(json, value, is_partial);
    match (shape(json), value.view()) {
        (Shape::Bool(seen), View::Bool(truth)) => seen == truth,
        (Shape::Int(seen), View::Int(number)) => seen == number,
        (Shape::Text(seen), View::Str(text)) => seen == text,
        (Shape::Text(seen), View::Model(name)) => spells(seen, name),
        (Shape::Unlisted(seen), View::Infinite(_)) => seen == value.to_string(),
        (Shape::Tuple([]) | Shape::Text(UNIT), _) if is_unit(value) => true,
        (Shape::List(items) | Shape::Set(items), View::Set(members)) => {
            // Both are often in one order, so the search for each starts at its own position.
            let from = |at: usize| (at..members.len()).chain(0..at);
            items.len() == members.len()
                && (0..items.len()).all(|at| from(at).any(|other| same(&items[at], &members[other])))
                && (0..items.len()).all(|at| from(at).any(|other| same(&items[other], &members[at])))
        }
        (_, View::Function(function)) => parts(json, function, is_partial)
            .is_some_and(|parts| parts.iter().all(|&(json, at)| same(json, &function.values()[at]))),
        _ => false,
    }
}

/// Each part with the position of its key in the function, if the two have the same keys.
fn parts<'a>(json: &'a Json, function: Function, is_partial: bool) -> Option<Vec<(&'a Json, usize)>> {
    let keyed: Vec<(&Json, usize)> = match shape(json) {
        Shape::List(items) | Shape::Tuple(items) => {
            let is_alike = function.keys().is_none() && items.len() == function.len();
            return is_alike.then(|| items.iter().zip(0..).collect());
        }
        Shape::Object(fields) if variant(fields).is_some_and(|(tag, _)| only_key(function) == Some(tag)) => {
            vec![(&fields["value"], 0)]
        }
        Shape::Object(fields) => {
            fields.iter().map(|(key, inner)| Some((inner, position(key, function)?))).collect::<Option<_>>()?
        }
        Shape::Pairs(pairs) => {
            let position = |at: usize, key: &Json| {
                (at..function.len()).chain(0..at.min(function.len())).find(|&at| matches(key, &function.key(at), false))
            };
            let keyed = pairs.iter().enumerate().map(|(at, pair)| Some((pair.get(1)?, position(at, &pair[0])?)));
            keyed.collect::<Option<_>>()?
        }
        _ => return None,
    };
    let keys: rustc_hash::FxHashSet<usize> = keyed.iter().map(|(_, at)| *at).collect();
    (keys.len() == function.len() || is_partial && !keys.is_empty()).then_some(keyed)
}

/// ITF's form of a variant. In TLA+ it is that record, or in Apalache's newer module a function on the tag alone.
fn variant(fields: &Map<String, Json>) -> Option<(&str, &Json)> {
    fields.get("tag")?.as_str().zip(fields.get("value")).filter(|_| fields.len() == 2)
}

fn only_key(function: Function<'_>) -> Option<&str> {
    if let [key] = function.keys()? { key.as_str() } else { None }
}

/// What a constructor without arguments holds in TLA+. Quint's ITF has an empty tuple for it.
fn is_unit(value: &Value) -> bool {
    value.as_str() == Some(UNIT) || *value == Value::record([("tag", Value::string("UNIT"))])
}

/// The key of an object is a string, or another value as TLC prints it.
fn position(key: &str, function: Function) -> Option<usize> {
    let printed = || function.position(&value::parse(key, &Limits::DEFAULT).ok()?);
    let spelt = || function.keys()?.iter().position(|own| matches!(own.view(), View::Model(name) if spells(key, name)));
    function.position(&Value::string(key)).or_else(printed).or_else(spelt)
}

fn differences(json: &Json, value: &Value, is_partial: bool, path: &mut Vec<Value>, found: &mut Vec<Difference>) {
    if matches(json, value, is_partial) {
        return;
    }
    let Some((function, parts)) = value.as_function().and_then(|own| Some((own, parts(json, own, is_partial)?))) else {
        let path = Change { path: path.clone(), kind: ChangeKind::Added(value.clone()) }.path_text();
        return found.push(Difference { path, in_spec: value.abridged(LONGEST), in_trace: shown(json) });
    };
    for (json, at) in parts {
        path.push(function.key(at));
        differences(json, &function.values()[at], is_partial, path, found);
        path.pop();
    }
}

fn exact(change: &Change, in_spec: &Value, in_trace: &Value) -> Difference {
    let part = |whole: &Value| {
        let part = change.path.iter().try_fold(whole, |outer, key| outer.as_function()?.get(key));
        part.map_or("absent".into(), |part| part.abridged(LONGEST))
    };
    Difference { path: change.path_text(), in_spec: part(in_spec), in_trace: part(in_trace) }
}

fn shown(json: &Json) -> String {
    let text = if let Shape::Int(number) = shape(json) { number.to_string() } else { json.to_string() };
    let fitting = text.floor_char_boundary(LONGEST);
    if fitting < text.len() { format!("{}...", &text[..fitting]) } else { text }
}

struct Guess<'a> {
    model_values: &'a [Value],
}

impl Guess<'_> {
    /// `likes` are the values that stand in the same place, the nearest first. One may be empty where another is not.
    fn value(&self, json: &Json, likes: &[&Value]) -> Option<Value> {
        let (like, functions) = (likes.first().copied(), likes.iter().filter_map(|like| like.as_function()));
        let entry = |key: Value, json: &Json| {
            let own = functions.clone().filter_map(|function| function.get(&key));
            let siblings = functions.clone().filter(|function| !function.is_record()).flat_map(Function::values);
            let value = self.value(json, &own.chain(siblings).take(MOST_LIKES).collect::<Vec<_>>())?;
            Some((key, value))
        };
        let some_key = functions.clone().find(|function| !function.is_empty()).map(|function| function.key(0));
        let set = |members: &[Json]| {
            let likes: Vec<_> = likes.iter().filter_map(|like| like.as_set()).flatten().take(MOST_LIKES).collect();
            members.iter().map(|member| self.value(member, &likes)).collect::<Option<Vec<_>>>().map(Value::set)
        };
        let entries: Option<Vec<_>> = match shape(json) {
            Shape::Nothing => return None,
            Shape::Bool(truth) => return Some(Value::bool(truth)),
            Shape::Int(number) => return Some(Value::int(number)),
            Shape::Text(text) => return Some(self.text(text, like)),
            Shape::Unlisted(text) => return value::parse(text, &Limits::DEFAULT).ok(),
            Shape::Tuple([]) if like.is_some_and(is_unit) => return like.cloned(),
            Shape::Set(members) => return set(members),
            Shape::List(members) if like.is_some_and(|like| like.as_set().is_some()) => return set(members),
            Shape::List(items) | Shape::Tuple(items) => {
                (1..).zip(items).map(|(index, item)| entry(Value::int(index), item)).collect()
            }
            Shape::Object(fields) => {
                match variant(fields).filter(|_| functions.clone().any(|like| only_key(like).is_some())) {
                    Some((tag, payload)) => entry(Value::string(tag), payload).map(|only| vec![only]),
                    None => fields.iter().map(|(key, json)| entry(self.key(key, &some_key), json)).collect(),
                }
            }
            Shape::Pairs(pairs) => pairs
                .iter()
                .map(|pair| entry(self.value(&pair[0], some_key.as_ref().as_slice())?, pair.get(1)?))
                .collect(),
        };
        entries.map(Value::function)
    }

    fn text(&self, text: &str, like: Option<&Value>) -> Value {
        let is_spelt = |known: &&Value| matches!(known.view(), View::Model(name) if spells(text, name));
        let known = self.model_values.iter().find(is_spelt).filter(|_| like.is_none_or(|like| like.as_str().is_none()));
        let marked = || text.strip_prefix("ModelValue_").map(Value::model);
        known.cloned().or_else(marked).unwrap_or_else(|| Value::string(text))
    }

    fn key(&self, text: &str, like: &Option<Value>) -> Value {
        let printed = value::parse(text, &Limits::DEFAULT).ok().filter(|key| !matches!(key.view(), View::Model(_)));
        let is_text = like.as_ref().is_some_and(|like| like.as_str().is_some());
        printed.filter(|_| !is_text).unwrap_or_else(|| self.text(text, like.as_ref()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tla(text: &str) -> Value {
        value::parse(text, &Limits::DEFAULT).unwrap()
    }

    fn json(text: &str) -> Json {
        serde_json::from_str(text).unwrap()
    }

    #[test]
    fn json_matches_every_value_that_it_could_stand_for_and_no_other() {
        for (text, alike, unlike) in [
            ("[2, 1]", &["{1, 2}", "<<2, 1>>"][..], &["<<1, 2>>", "{1, 2, 3}", "(0 :> 2 @@ 1 :> 1)"][..]),
            ("[1, 1]", &["<<1, 1>>"], &["{1, 2}", "{1}"]),
            (r##"{"#set": []}"##, &["{}"], &["<<>>"]),
            (r#""n1_OF_NODE""#, &["n1", r#""n1_OF_NODE""#], &[r#""n1""#, "n2"]),
            (r#""ModelValue_n1""#, &["n1"], &[r#""n1""#]),
            (r#"{"<<1, a>>": 5, "0": 6}"#, &["(<<1, a>> :> 5 @@ 0 :> 6)"], &["(<<1, a>> :> 6 @@ 0 :> 5)"]),
            (r##"{"#map": [[{"#bigint": "1"}, true]]}"##, &["<<TRUE>>"], &["<<TRUE, TRUE>>", "<<FALSE>>"]),
            (r#"{"a": 1}"#, &["[a |-> 1]", "(a :> 1)"], &["[a |-> 1, b |-> 2]"]),
            (
                r#"{"tag": "On", "value": 5}"#,
                &["[On |-> 5]", r#"[tag |-> "On", value |-> 5]"#],
                &["[Off |-> 5]", "[On |-> 6]"],
            ),
            (r##"{"#tup": []}"##, &["<<>>", r#"[tag |-> "UNIT"]"#, r#""U_OF_UNIT""#], &[r#"[tag |-> "Other"]"#, "{}"]),
            ("4294967297", &[], &["1"]),
            ("1.5", &[], &["1"]),
        ] {
            let seen = Seen::Json(json(text));
            alike.iter().for_each(|value| assert!(seen.matches(&tla(value)), "{text} {value}"));
            unlike.iter().for_each(|value| assert!(!seen.matches(&tla(value)), "{text} {value}"));
        }
    }

    #[test]
    fn a_log_may_give_some_keys_of_a_function() {
        let terms = tla("(a :> [term |-> 1] @@ b :> [term |-> 2])");
        assert!(Seen::Logged(json(r#"{"b": {"term": 2}}"#)).matches(&terms));
        assert!(!Seen::Logged(json("{}")).matches(&terms));
        let [wrong] = &Seen::Logged(json(r#"{"b": {"term": 3}}"#)).differences(&terms)[..] else { panic!() };
        assert_eq!([&wrong.path, &wrong.in_spec, &wrong.in_trace], ["[b].term", "2", "3"]);
    }

    #[test]
    fn a_guess_takes_its_kinds_from_a_like_value() {
        let seen = Seen::Json(json(r#"{"a": {"votes": ["a"], "log": ["x"]}}"#));
        let guess = seen.decode(Some(&tla("(b :> [votes |-> {}, log |-> <<>>])")), &[tla("a")]);
        assert_eq!(guess, Some(tla(r#"(a :> [votes |-> {a}, log |-> <<"x">>])"#)));
    }
}
