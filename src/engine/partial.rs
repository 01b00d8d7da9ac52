//! A state whose variables get their values one by one, and lose them again on the way back.

use std::cell::Cell;

use crate::value::{Held, State, Value};

pub struct Partial<'a> {
    /// The state that unchanged variables are read from.
    base: &'a [Value],
    entries: Box<[Entry]>,
    open: Cell<usize>,
}

#[derive(Default)]
struct Entry {
    assigned: Cell<bool>,
    /// Absent where the variable is unchanged.
    value: Cell<Option<Value>>,
}

impl<'a> Partial<'a> {
    pub fn new(variables: usize, base: &'a [Value]) -> Self {
        Self { base, entries: (0..variables).map(|_| Entry::default()).collect(), open: Cell::new(variables) }
    }

    #[inline]
    pub fn is_complete(&self) -> bool {
        self.open.get() == 0
    }

    #[inline]
    pub fn has(&self, variable: usize) -> bool {
        self.entries[variable].assigned.get()
    }

    #[inline]
    pub fn is_based_on(&self, state: &[Value]) -> bool {
        !state.is_empty() && std::ptr::eq(self.base, state)
    }

    #[inline]
    pub fn get(&self, variable: usize) -> Option<Held<'a>> {
        let entry = Some(&self.entries[variable]).filter(|entry| entry.assigned.get())?;
        let Some(value) = entry.value.take() else { return Some(Held::borrow(&self.base[variable])) };
        entry.value.set(Some(value.clone()));
        Some(value.into())
    }

    /// No value means that of the base.
    #[inline]
    pub fn assign(&self, variable: usize, value: Option<Value>) {
        self.entries[variable].assigned.set(true);
        self.entries[variable].value.set(value);
        self.open.set(self.open.get() - 1);
    }

    #[inline]
    pub fn retract(&self, variable: usize) {
        self.entries[variable].assigned.set(false);
        self.entries[variable].value.set(None);
        self.open.set(self.open.get() + 1);
    }

    pub fn unassigned(&self) -> impl Iterator<Item = usize> {
        (0..self.entries.len()).filter(|&variable| !self.has(variable))
    }

    #[inline]
    pub fn state(&self) -> Option<State> {
        let values = (0..self.entries.len()).map(|variable| self.get(variable).map_or(Value::FALSE, Held::into_value));
        self.is_complete().then(|| State::from_values(values))
    }
}
