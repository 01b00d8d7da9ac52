//! A state whose variables are assigned one by one, and unassigned again on backtracking.

use std::cell::Cell;

use value::{CowValue, State, Value};

use super::node::InstanceVariables;

/// A set of variables is the bits of a word, so only so many can be in one.
pub const VARIABLES_IN_A_SET: usize = u64::BITS as usize;

pub struct PartialState<'a> {
    /// The state that unchanged variables are read from.
    base: &'a [Value],
    /// Absent where the variable is unchanged or open.
    values: Box<[Cell<Option<Value>>]>,
    assigned: Cell<u64>,
    /// For the variables that are too many for `assigned`.
    further_assigned: Box<[Cell<bool>]>,
    open: Cell<usize>,
    /// Under `ENABLED` in an instance, its variables follow those of the spec.
    instance: Option<InstanceVariables>,
    /// Whether the evaluation that fills it in is being recorded.
    pub is_recorded: bool,
}

impl<'a> PartialState<'a> {
    pub fn new(variables: usize, base: &'a [Value], is_recorded: bool) -> Self {
        let values = (0..variables).map(|_| Cell::new(None)).collect();
        let further_assigned = (VARIABLES_IN_A_SET..variables).map(|_| Cell::new(false)).collect();
        Self {
            base,
            values,
            assigned: Cell::new(0),
            further_assigned,
            open: Cell::new(variables),
            instance: None,
            is_recorded,
        }
    }

    pub fn with_instance(self, instance: InstanceVariables) -> Self {
        Self {
            instance: Some(instance),
            ..Self::new(self.values.len() + instance.count as usize, self.base, self.is_recorded)
        }
    }

    /// Where the variable of an instance stands, if this state has it.
    pub fn place_of(&self, instance: InstanceVariables, position: u32) -> Option<usize> {
        (self.instance == Some(instance)).then(|| self.values.len() - (instance.count - position) as usize)
    }

    #[inline]
    pub fn is_complete(&self) -> bool {
        self.open.get() == 0
    }

    /// Whether nothing is assigned, and sets of its variables fit in 32 bits.
    #[inline]
    pub fn is_blank_and_small(&self) -> bool {
        self.assigned.get() == 0 && self.values.len() <= 32
    }

    #[inline]
    pub fn has(&self, variable: usize) -> bool {
        match variable.checked_sub(VARIABLES_IN_A_SET) {
            None => self.assigned.get() >> variable & 1 == 1,
            Some(further) => self.further_assigned[further].get(),
        }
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
        let cell = &self.values[variable];
        let value = cell.take()?;
        cell.set(Some(value.clone()));
        Some(value)
    }

    /// No value means that of the base.
    #[inline]
    pub fn assign(&self, variable: usize, value: Option<Value>) {
        self.flip(variable);
        self.values[variable].set(value);
        self.open.set(self.open.get() - 1);
    }

    #[inline]
    pub fn retract(&self, variable: usize) {
        self.flip(variable);
        self.values[variable].set(None);
        self.open.set(self.open.get() + 1);
    }

    #[inline]
    pub fn assigned_set(&self) -> u64 {
        self.assigned.get()
    }

    /// For open variables. Those that are `changed` take the values in turn.
    #[inline]
    pub fn assign_set(&self, assigned: u64, changed: u64, values: &[Value]) {
        members(changed).zip(values).for_each(|(variable, value)| self.values[variable].set(Some(value.clone())));
        self.assigned.set(self.assigned.get() | assigned);
        self.open.set(self.open.get() - assigned.count_ones() as usize);
    }

    #[inline]
    pub fn retract_set(&self, assigned: u64, changed: u64) {
        members(changed).for_each(|variable| self.values[variable].set(None));
        self.assigned.set(self.assigned.get() & !assigned);
        self.open.set(self.open.get() + assigned.count_ones() as usize);
    }

    pub fn unassigned(&self) -> impl Iterator<Item = usize> {
        (0..self.values.len()).filter(|&variable| !self.has(variable))
    }

    #[inline]
    pub fn state(&self) -> Option<State> {
        let value = |variable| self.own_value(variable).unwrap_or_else(|| self.base[variable].clone());
        self.is_complete().then(|| State::from_values((0..self.values.len()).map(value)))
    }

    #[inline]
    fn flip(&self, variable: usize) {
        match variable.checked_sub(VARIABLES_IN_A_SET) {
            None => self.assigned.set(self.assigned.get() ^ 1 << variable),
            Some(further) => self.further_assigned[further].update(|is_assigned| !is_assigned),
        }
    }
}

#[inline]
fn members(mut set: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let first = (set != 0).then(|| set.trailing_zeros() as usize)?;
        set &= set - 1;
        Some(first)
    })
}
