//! A state whose variables are assigned one by one, and unassigned again on backtracking.

use std::cell::Cell;

use value::{CowValue, State, Value};

use super::node::InstanceVariables;

pub struct PartialState<'a> {
    /// The state that unchanged variables are read from.
    base: &'a [Value],
    entries: Box<[Assignment]>,
    open: Cell<usize>,
    /// Under `ENABLED` in an instance, its variables follow those of the spec.
    instance: Option<InstanceVariables>,
}

#[derive(Default)]
struct Assignment {
    assigned: Cell<bool>,
    /// Absent where the variable is unchanged.
    value: Cell<Option<Value>>,
}

impl<'a> PartialState<'a> {
    pub fn new(variables: usize, base: &'a [Value]) -> Self {
        let entries = (0..variables).map(|_| Assignment::default()).collect();
        Self { base, entries, open: Cell::new(variables), instance: None }
    }

    pub fn with_instance(self, instance: InstanceVariables) -> Self {
        Self { instance: Some(instance), ..Self::new(self.entries.len() + instance.count as usize, self.base) }
    }

    /// Where the variable of an instance stands, if this state has it.
    pub fn place_of(&self, instance: InstanceVariables, position: u32) -> Option<usize> {
        (self.instance == Some(instance)).then(|| self.entries.len() - (instance.count - position) as usize)
    }

    #[inline]
    pub fn is_complete(&self) -> bool {
        self.open.get() == 0
    }

    /// Whether nothing is assigned, and sets of its variables fit in 32 bits.
    #[inline]
    pub fn is_blank_and_small(&self) -> bool {
        self.open.get() == self.entries.len() && self.entries.len() <= 32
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
    pub fn get(&self, variable: usize) -> Option<CowValue<'a>> {
        let unchanged = || CowValue::borrow(&self.base[variable]);
        self.has(variable).then(|| self.own_value(variable).map_or_else(unchanged, CowValue::from))
    }

    /// Nothing for a variable that is unchanged or open.
    #[inline]
    pub fn own_value(&self, variable: usize) -> Option<Value> {
        let cell = &self.entries[variable].value;
        let value = cell.take()?;
        cell.set(Some(value.clone()));
        Some(value)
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

    pub fn assigned_set(&self) -> u32 {
        self.entries.iter().rev().fold(0, |set, entry| set << 1 | u32::from(entry.assigned.get()))
    }

    /// Of the assigned variables, the changed ones take the values in turn.
    pub fn assign_all(&self, assigned: u32, changed: u32, values: &[Value]) {
        let mut values = values.iter();
        for (variable, entry) in self.entries.iter().enumerate() {
            entry.assigned.set(assigned >> variable & 1 == 1);
            if changed >> variable & 1 == 1 {
                entry.value.set(values.next().cloned());
            }
        }
        self.open.set(self.entries.len() - assigned.count_ones() as usize);
    }

    pub fn retract_all(&self) {
        for entry in &self.entries {
            entry.assigned.set(false);
            entry.value.set(None);
        }
        self.open.set(self.entries.len());
    }

    pub fn unassigned(&self) -> impl Iterator<Item = usize> {
        (0..self.entries.len()).filter(|&variable| !self.has(variable))
    }

    #[inline]
    pub fn state(&self) -> Option<State> {
        let value = |variable| self.own_value(variable).unwrap_or_else(|| self.base[variable].clone());
        self.is_complete().then(|| State::from_values((0..self.entries.len()).map(value)))
    }
}
