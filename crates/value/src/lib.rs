//! One canonical TLA+ value, its text and its diff.
//!
//! Equal values have one form: sets are sorted, and a function on `1..n` is always a tuple. Equality, order, hashes
//! and text depend on content alone.

mod atom;
pub mod codec;
mod diff;
mod function;
mod mix;
mod order;
mod parse;
#[allow(unsafe_code)]
mod pool;
mod print;
mod shared;
mod size;
mod state;
mod symbolic;
#[cfg(test)]
mod tests;
#[allow(unsafe_code)]
mod word;

use std::cell::Cell;

pub use atom::Atom;
pub use diff::{Change, ChangeKind, diff};
pub use function::Function;
pub use mix::mix;
pub use parse::parse;
pub use shared::limit_sharing;
pub use size::Excess;
pub use state::{State, StateEditor};
pub use symbolic::{Form, Symbolic};
pub use word::{CowValue, Kind, Value, ValueBuilder};

/// A value taken apart.
#[derive(Clone, Copy)]
pub enum View<'a> {
    Bool(bool),
    Int(i32),
    Str(&'a str),
    Model(&'a str),
    /// The members, in order.
    Set(&'a [Value]),
    /// Tuples and records too.
    Function(Function<'a>),
    /// A set that is infinite, or too large to list.
    Infinite(Symbolic<'a>),
}

impl Value {
    pub fn string(text: &str) -> Self {
        Self::from_string_atom(Atom::new(text))
    }

    pub fn model(name: &str) -> Self {
        Self::from_model_atom(Atom::new(name))
    }

    pub fn set(members: impl IntoIterator<Item = Value>) -> Self {
        let mut members: Vec<Value> = members.into_iter().collect();
        members.sort_unstable();
        members.dedup();
        Self::sorted_set(members.into_iter())
    }

    /// The members must already ascend strictly.
    pub fn sorted_set(members: impl ExactSizeIterator<Item = Value>) -> Self {
        ValueBuilder::filled(Kind::Set, members).finish()
    }

    pub fn tuple(items: impl IntoIterator<Item = Value>) -> Self {
        let items: smallvec::SmallVec<[Value; 16]> = items.into_iter().collect();
        ValueBuilder::filled(Kind::Tuple, items.into_iter()).finish()
    }

    pub fn record<'a>(fields: impl IntoIterator<Item = (&'a str, Value)>) -> Self {
        Self::function(fields.into_iter().map(|(name, value)| (Self::string(name), value)))
    }

    /// Of two entries with one key the first counts, as with `@@`.
    pub fn function(entries: impl IntoIterator<Item = (Value, Value)>) -> Self {
        let mut entries: Vec<(Value, Value)> = entries.into_iter().collect();
        entries.sort_by(|left, right| left.0.cmp(&right.0));
        entries.dedup_by(|later, earlier| later.0 == earlier.0);
        let domain = Self::sorted_set(entries.iter().map(|(key, _)| key.clone()));
        Self::function_on(&domain, entries.into_iter().map(|(_, value)| value))
    }

    /// The function on a listed set, given one value for each member in order.
    pub fn function_on(domain: &Value, values: impl IntoIterator<Item = Value>) -> Self {
        let mut builder = ValueBuilder::function(domain);
        builder.values().iter_mut().zip(values).for_each(|(slot, value)| *slot = value);
        builder.finish()
    }

    pub fn view(&self) -> View<'_> {
        match self.kind() {
            Kind::Bool => View::Bool(self.is(&Value::TRUE)),
            Kind::Int => View::Int(self.as_int().unwrap_or_default()),
            Kind::Str => View::Str(self.atom().map_or("", Atom::text)),
            Kind::Model => View::Model(self.atom().map_or("", Atom::text)),
            Kind::Set => View::Set(self.slots()),
            Kind::Tuple => View::Function(Function::of_tuple(self.slots())),
            Kind::Function => View::Function(Function::of_slots(self.slots())),
            Kind::Symbolic => View::Infinite(Symbolic::of_slots(self.slots())),
        }
    }

    pub fn as_str(&self) -> Option<&str> {
        self.atom().filter(|_| self.kind() == Kind::Str).map(Atom::text)
    }

    #[inline]
    pub fn as_tuple(&self) -> Option<&[Value]> {
        self.slots_of(Kind::Tuple)
    }

    #[inline]
    pub fn as_set(&self) -> Option<&[Value]> {
        self.slots_of(Kind::Set)
    }

    /// Tuples and records too.
    #[inline]
    pub fn as_function(&self) -> Option<Function<'_>> {
        self.slots_of(Kind::Function).map(Function::of_slots).or_else(|| self.as_tuple().map(Function::of_tuple))
    }

    /// Nothing outside the domain, or if this is no function.
    #[inline(always)]
    pub fn applied_to(&self, key: &Value) -> Option<&Value> {
        if let Some(items) = self.as_tuple() {
            return items.get((key.as_int()? as usize).wrapping_sub(1));
        }
        Function::of_slots(self.slots_of(Kind::Function)?).get(key)
    }

    /// As [`Self::applied_to`], for a caller that keeps where the key stood last time, which is where it mostly stands.
    #[inline(always)]
    pub fn applied_near(&self, key: &Value, position: &Cell<u32>) -> Option<&Value> {
        let Some(function) = self.slots_of(Kind::Function).map(Function::of_slots) else { return self.applied_to(key) };
        if !function.keys()?.get(position.get() as usize).is_some_and(|known| known.is(key)) {
            position.set(function.position(key)? as u32);
        }
        function.values().get(position.get() as usize)
    }

    pub fn as_symbolic(&self) -> Option<Symbolic<'_>> {
        self.slots_of(Kind::Symbolic).map(Symbolic::of_slots)
    }

    pub fn field(&self, name: &str) -> Option<&Value> {
        self.as_function()?.get(&Self::string(name))
    }

    /// Visits this value, then its members, keys and values at every depth.
    pub fn each_part(&self, visit: &mut dyn FnMut(&Value)) {
        visit(self);
        let function = self.as_function();
        let inner = [self.as_set(), function.and_then(Function::keys), function.map(Function::values)];
        inner.into_iter().flatten().flatten().for_each(|part| part.each_part(visit));
    }

    /// This value with each model value replaced by its image under a function, where it has one.
    pub fn permuted(&self, permutation: Function<'_>) -> Value {
        self.changed_by(permutation).unwrap_or_else(|| self.clone())
    }

    /// Nothing where nothing changes, so that untouched parts stay shared.
    fn changed_by(&self, permutation: Function<'_>) -> Option<Value> {
        let all = |items: &[Value]| -> Option<smallvec::SmallVec<[Value; 16]>> {
            let (at, first) =
                items.iter().enumerate().find_map(|(at, item)| Some((at, item.changed_by(permutation)?)))?;
            let rest = items[at + 1..].iter().map(|item| item.permuted(permutation));
            Some(items[..at].iter().cloned().chain([first]).chain(rest).collect())
        };
        match self.kind() {
            Kind::Bool | Kind::Int | Kind::Str => None,
            Kind::Model => permutation.get(self).filter(|image| !image.is(self)).cloned(),
            Kind::Set => {
                let mut members = all(self.slots())?;
                members.sort_unstable();
                (members[..] != *self.slots()).then(|| Self::sorted_set(members.into_iter()))
            }
            kind @ (Kind::Tuple | Kind::Symbolic) => {
                Some(ValueBuilder::filled(kind, all(self.slots())?.into_iter()).finish())
            }
            Kind::Function => {
                let (domain, values) = self.slots().split_first()?;
                let Some(keys) = all(domain.slots()) else { return Some(Self::function_on(domain, all(values)?)) };
                let images = values.iter().map(|value| value.permuted(permutation));
                let mut entries: smallvec::SmallVec<[(Value, Value); 8]> = keys.into_iter().zip(images).collect();
                entries.sort_unstable_by(|left, right| left.0.cmp(&right.0));
                let keys = entries.iter().map(|(key, _)| key);
                let domain =
                    if keys.clone().eq(domain.slots()) { domain.clone() } else { Self::sorted_set(keys.cloned()) };
                Some(Self::function_on(&domain, entries.into_iter().map(|(_, value)| value)))
            }
        }
    }
}
