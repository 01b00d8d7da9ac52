//! A type in Apalache's notation that all the values of a variable have. Apalache reads no trace without them.

use std::fmt;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use value::{Function, Value, View};

const LONGEST_EXAMPLE: usize = 60;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Type {
    /// Of the members of an empty collection, of which nothing is known.
    Open,
    /// Of values that have no one type, with the reason.
    Mixed(String),
    Bool,
    Int,
    Str,
    /// Of a string such as `"a_OF_NODE"`.
    Uninterpreted(String),
    Set(Box<Type>),
    Sequence(Box<Type>),
    Tuple(Vec<Type>),
    Record(Vec<(String, Type)>),
    Function(Box<(Type, Type)>),
}

impl Type {
    pub fn of<'a>(values: impl IntoIterator<Item = &'a Value>) -> Self {
        // The states of a run share most of their parts.
        let mut distinct = IndexSet::<&Value, FxBuildHasher>::default();
        for value in values {
            distinct.insert(value);
        }
        Self::of_distinct(Vec::from_iter(distinct))
    }

    fn of_distinct(distinct: Vec<&Value>) -> Self {
        let Some(first) = distinct.first() else { return Self::Open };
        let outer = Self::outermost(first);
        if let Some(other) = distinct.iter().find(|other| Self::outermost(other) != outer) {
            return Self::mixed(first, other);
        }
        match outer {
            Self::Set(_) => Self::Set(Box::new(Self::of(distinct.iter().filter_map(|set| set.as_set()).flatten()))),
            Self::Tuple(_) => Self::of_functions(&distinct),
            scalar => scalar,
        }
    }

    /// Why Apalache has no such type, if it has none.
    pub fn obstacle(&self) -> Option<&str> {
        match self {
            Self::Mixed(reason) => Some(reason),
            Self::Open | Self::Bool | Self::Int | Self::Str | Self::Uninterpreted(_) => None,
            Self::Set(inner) | Self::Sequence(inner) => inner.obstacle(),
            Self::Tuple(items) => items.iter().find_map(Self::obstacle),
            Self::Record(fields) => fields.iter().find_map(|(_, field)| field.obstacle()),
            Self::Function(sides) => sides.0.obstacle().or(sides.1.obstacle()),
        }
    }

    /// Without what is inside. Every function is a tuple here.
    fn outermost(value: &Value) -> Self {
        match value.view() {
            View::Bool(_) => Self::Bool,
            View::Int(_) => Self::Int,
            View::Str(text) | View::Model(text) => {
                sort_of(text).map_or(Self::Str, |sort| Self::Uninterpreted(sort.into()))
            }
            View::Infinite(_) => Self::Mixed(format!("it holds the infinite set {}", value.abridged(LONGEST_EXAMPLE))),
            View::Set(_) => Self::Set(Box::new(Self::Open)),
            View::Function(_) => Self::Tuple(Vec::new()),
        }
    }

    fn mixed(one: &Value, other: &Value) -> Self {
        Self::Mixed(format!("it holds both {} and {}", one.abridged(LONGEST_EXAMPLE), other.abridged(LONGEST_EXAMPLE)))
    }

    fn of_functions(values: &[&Value]) -> Self {
        let functions: Vec<Function> = values.iter().filter_map(|value| value.as_function()).collect();
        let first = functions[0];
        let unlike = functions.iter().position(|other| other.keys() != first.keys() || other.len() != first.len());
        let column = |at: usize| Self::of(functions.iter().map(|each| &each.values()[at]));
        if functions.iter().all(|function| is_record(*function)) {
            let field = |at: usize| (first.key(at).as_str().unwrap_or_default().to_owned(), column(at));
            return match unlike {
                None => Self::Record((0..first.len()).map(field).collect()),
                Some(other) => Self::mixed(values[0], values[other]),
            };
        }
        let items = || functions.iter().flat_map(|function| function.values());
        let range = Self::of(items());
        if functions.iter().any(|function| function.keys().is_some()) {
            let (index, has_sequence) =
                (Value::int(1), functions.iter().any(|each| each.keys().is_none() && !each.is_empty()));
            let keys = functions.iter().filter_map(|function| function.keys()).flatten();
            return Self::Function(Box::new((Self::of(keys.chain(has_sequence.then_some(&index))), range)));
        }
        let are_records = || items().all(|item| item.as_function().is_some_and(is_record));
        if unlike.is_none() && range.obstacle().is_some() && !are_records() {
            let columns: Vec<Self> = (0..first.len()).map(column).collect();
            if matches!(range, Self::Mixed(_)) || columns.iter().all(|column| column.obstacle().is_none()) {
                return Self::Tuple(columns);
            }
        }
        Self::Sequence(Box::new(range))
    }
}

/// `NODE`, for `a_OF_NODE`.
fn sort_of(text: &str) -> Option<&str> {
    let is_word =
        |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    let (name, sort) = text.rsplit_once("_OF_")?;
    let is_sort =
        is_word(sort) && !sort.starts_with(|first: char| first.is_ascii_digit()) && sort == sort.to_ascii_uppercase();
    (is_word(name) && is_sort).then_some(sort)
}

/// Whether it has keys, and each is a name.
pub fn is_record(function: Function) -> bool {
    let is_name = |key: &str| {
        key.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
            && key.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
            && sort_of(key).is_none()
    };
    function.keys().is_some_and(|keys| keys.iter().all(|key| key.as_str().is_some_and(is_name)))
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool => f.write_str("Bool"),
            Self::Int => f.write_str("Int"),
            Self::Str | Self::Open | Self::Mixed(_) => f.write_str("Str"),
            Self::Uninterpreted(sort) => f.write_str(sort),
            Self::Set(member) => write!(f, "Set({member})"),
            Self::Sequence(item) => write!(f, "Seq({item})"),
            Self::Tuple(items) => write!(f, "<<{}>>", items.iter().map(Self::to_string).collect::<Vec<_>>().join(", ")),
            // Apalache's reader of traces takes this notation for records, and not the one with braces.
            Self::Record(fields) => {
                let fields: Vec<String> = fields.iter().map(|(name, field)| format!("{name}: {field}")).collect();
                write!(f, "[{}]", fields.join(", "))
            }
            Self::Function(sides) => write!(f, "({} -> {})", sides.0, sides.1),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_variable_has_the_type_of_all_its_values_or_a_reason() {
        for (values, expected) in [
            (r#"<<{}, {"a_OF_NODE"}>>"#, "Set(NODE)"),
            (r#"<<[a_OF_NODE |-> 1], <<>> >>"#, "(NODE -> Int)"),
            (r#"<<"a_OF_node", n1>>"#, "Str"),
            (r#"<< <<>>, <<[term |-> 1]>> >>"#, "Seq([term: Int])"),
            (r#"<< <<{1}, {"a"}>> >>"#, "<<Set(Int), Set(Str)>>"),
            (r#"<< <<5>>, (2 :> 6) >>"#, "(Int -> Int)"),
            (r#"<<"a_OF_NODE", "none">>"#, r#"it holds both "a_OF_NODE" and "none""#),
            (r#"<<{[a |-> 1]}, {[b |-> 1]}>>"#, "it holds both [a |-> 1] and [b |-> 1]"),
        ] {
            let values = value::parse(values, &base::Limits::DEFAULT).unwrap();
            let kind = Type::of(values.as_tuple().unwrap());
            assert_eq!(kind.obstacle().map_or(kind.to_string(), String::from), expected);
        }
    }
}
