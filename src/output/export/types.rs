//! A type in Apalache's notation that all the values of a variable have. Apalache reads no trace without them.

use std::fmt;

use value::{Function, Value, View};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Type {
    /// Of the members of an empty collection, of which nothing is known.
    Open,
    /// Of values that have no one type.
    Mixed,
    Bool,
    Int,
    Str,
    Set(Box<Type>),
    Sequence(Box<Type>),
    Tuple(Vec<Type>),
    RunGraph(Vec<(String, Type)>),
    Function(Box<(Type, Type)>),
}

impl Type {
    pub fn of(values: &[&Value]) -> Self {
        let Some(first) = values.first() else { return Self::Open };
        let all = |test: fn(View) -> bool, kind| {
            if values.iter().all(|value| test(value.view())) { kind } else { Self::Mixed }
        };
        match first.view() {
            View::Bool(_) => all(|view| matches!(view, View::Bool(_)), Self::Bool),
            View::Int(_) => all(|view| matches!(view, View::Int(_)), Self::Int),
            View::Str(_) | View::Model(_) => all(|view| matches!(view, View::Str(_) | View::Model(_)), Self::Str),
            View::Infinite(_) => Self::Mixed,
            View::Set(_) => match values.iter().map(|value| value.as_set()).collect::<Option<Vec<_>>>() {
                Some(sets) => Self::Set(Box::new(Self::of(&sets.into_iter().flatten().collect::<Vec<_>>()))),
                None => Self::Mixed,
            },
            View::Function(_) => {
                let functions: Option<Vec<_>> = values.iter().map(|value| value.as_function()).collect();
                functions.map_or(Self::Mixed, |functions| Self::of_functions(&functions))
            }
        }
    }

    /// Whether Apalache has such a type.
    pub fn is_sound(&self) -> bool {
        match self {
            Self::Mixed => false,
            Self::Open | Self::Bool | Self::Int | Self::Str => true,
            Self::Set(inner) | Self::Sequence(inner) => inner.is_sound(),
            Self::Tuple(items) => items.iter().all(Self::is_sound),
            Self::RunGraph(fields) => fields.iter().all(|(_, field)| field.is_sound()),
            Self::Function(sides) => sides.0.is_sound() && sides.1.is_sound(),
        }
    }

    fn of_functions(functions: &[Function]) -> Self {
        let first = functions[0];
        let is_one_domain = functions.iter().all(|other| other.keys() == first.keys() && other.len() == first.len());
        let column = |at: usize| Self::of(&functions.iter().map(|each| &each.values()[at]).collect::<Vec<_>>());
        if functions.iter().all(|function| is_record(*function)) {
            let name = |at: usize| first.key(at).as_str().unwrap_or_default().to_owned();
            let fields = || (0..first.len()).map(|at| (name(at), column(at))).collect();
            return if is_one_domain { Self::RunGraph(fields()) } else { Self::Mixed };
        }
        let range = Self::of(&functions.iter().flat_map(|function| function.values()).collect::<Vec<_>>());
        if functions.iter().any(|function| function.keys().is_some()) {
            let keys: Vec<Value> =
                functions.iter().flat_map(|function| function.entries()).map(|(key, _)| key).collect();
            return Self::Function(Box::new((Self::of(&keys.iter().collect::<Vec<_>>()), range)));
        }
        if is_one_domain
            && range == Self::Mixed
            && !functions.iter().flat_map(|each| each.values()).all(|item| item.as_function().is_some_and(is_record))
        {
            Self::Tuple((0..first.len()).map(column).collect())
        } else {
            Self::Sequence(Box::new(range))
        }
    }
}

/// Whether it has keys, and each is a name.
pub fn is_record(function: Function) -> bool {
    let is_name = |key: &str| {
        key.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
            && key.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
    };
    function.keys().is_some_and(|keys| keys.iter().all(|key| key.as_str().is_some_and(is_name)))
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool => f.write_str("Bool"),
            Self::Int => f.write_str("Int"),
            Self::Str | Self::Open | Self::Mixed => f.write_str("Str"),
            Self::Set(member) => write!(f, "Set({member})"),
            Self::Sequence(item) => write!(f, "Seq({item})"),
            Self::Tuple(items) => write!(f, "<<{}>>", items.iter().map(Self::to_string).collect::<Vec<_>>().join(", ")),
            Self::RunGraph(fields) => {
                let fields: Vec<String> = fields.iter().map(|(name, field)| format!("{name}: {field}")).collect();
                write!(f, "{{ {} }}", fields.join(", "))
            }
            Self::Function(sides) => write!(f, "({} -> {})", sides.0, sides.1),
        }
    }
}
