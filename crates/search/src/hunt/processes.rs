//! The processes of a system: the domain that most of its variables share. A system may have none.

use value::{Kind, State, Value};

/// A set of processes must fit in a word, with a bit to spare.
pub const MOST_PROCESSES: usize = 16;

#[derive(Default)]
pub struct Processes {
    pub members: Vec<Value>,
    /// Model values that a symmetry exchanges.
    interchangeable: Vec<Value>,
}

impl Processes {
    pub fn of(start: &State, symmetry: Option<&Value>) -> Self {
        let mut functions: Vec<_> = start.values().iter().filter_map(Value::as_function).collect();
        // The fields of a record may be processes that are named by strings, but any other domain is likelier.
        functions.sort_by_key(|function| function.is_record());
        let domains: Vec<Value> = functions.into_iter().map(|function| function.domain()).collect();
        let fits = |domain: &&Value| domain.as_set().is_some_and(|set| (2..=MOST_PROCESSES).contains(&set.len()));
        let count = |domain: &&Value| domains.iter().filter(|other| other == domain).count();
        let commonest = domains.iter().rev().filter(fits).max_by_key(count);
        let permutations = symmetry.and_then(Value::as_set).unwrap_or_default().iter().filter_map(Value::as_function);
        let moved = Value::set(permutations.flat_map(|permutation| permutation.values().iter().cloned()));
        let members = |set: Option<&Value>| set.and_then(Value::as_set).unwrap_or_default().to_vec();
        Self { members: members(commonest), interchangeable: members(Some(&moved)) }
    }

    #[inline]
    pub fn position(&self, value: &Value) -> Option<usize> {
        match value.is_scalar() {
            true => self.members.iter().position(|member| member.is(value)),
            false => self.members.last().filter(|last| !last.is_scalar()).and(self.members.binary_search(value).ok()),
        }
    }

    /// The set of those that a value is, or has as a field. A number in a field is taken for a quantity.
    pub fn named_in(&self, value: &Value) -> u32 {
        let bit = |value: &Value| self.position(value).map_or(0, |position| 1 << position);
        match value.as_function() {
            Some(fields) => {
                let names = fields.values().iter().filter(|field| matches!(field.kind(), Kind::Model | Kind::Str));
                names.fold(0, |all, field| all | bit(field))
            }
            None => bit(value),
        }
    }

    /// A value for each process, if this is a function of them.
    pub fn spread<'v>(&self, value: &'v Value) -> Option<&'v [Value]> {
        let function = value.as_function().filter(|function| function.len() == self.members.len().max(1))?;
        let is_theirs = match function.keys() {
            Some(keys) => keys == self.members,
            None => self.members.first() == Some(&Value::int(1)),
        };
        is_theirs.then(|| function.values())
    }

    pub fn is_interchangeable(&self, value: &Value) -> bool {
        self.interchangeable.iter().any(|each| each.is(value))
    }
}
