//! Functions, whether they are written as tuples, as records or with `:>`.

use super::Value;

#[derive(Clone, Copy)]
pub struct Function<'a> {
    /// Absent for a tuple.
    domain: Option<&'a Value>,
    values: &'a [Value],
}

/// Up to this many keys, comparing words one by one beats a binary search.
const SCAN: usize = 24;

impl<'a> Function<'a> {
    #[inline]
    pub fn len(self) -> usize {
        self.values.len()
    }

    pub fn is_empty(self) -> bool {
        self.values.is_empty()
    }

    /// In the order of their keys.
    #[inline]
    pub fn values(self) -> &'a [Value] {
        self.values
    }

    /// Absent for a tuple.
    #[inline]
    pub fn keys(self) -> Option<&'a [Value]> {
        self.domain.map(Value::slots)
    }

    pub fn key(self, position: usize) -> Value {
        self.keys().map_or(Value::int(position as i32 + 1), |keys| keys[position].clone())
    }

    pub fn domain(self) -> Value {
        self.domain.cloned().unwrap_or_else(|| Value::sorted_set((0..self.len()).map(|at| self.key(at))))
    }

    /// Absent for a tuple.
    #[inline]
    pub fn listed_domain(self) -> Option<&'a Value> {
        self.domain
    }

    pub fn entries(self) -> impl ExactSizeIterator<Item = (Value, &'a Value)> {
        self.values.iter().enumerate().map(move |(at, value)| (self.key(at), value))
    }

    #[inline(always)]
    pub fn get(self, key: &Value) -> Option<&'a Value> {
        self.values.get(self.position(key)?)
    }

    #[inline(always)]
    pub fn position(self, key: &Value) -> Option<usize> {
        match self.keys() {
            None => Some((key.as_int()? as usize).wrapping_sub(1)).filter(|&at| at < self.len()),
            Some(keys) if key.is_scalar() && keys.len() <= SCAN => keys.iter().position(|known| known.is(key)),
            Some(keys) => search(keys, key),
        }
    }

    /// Whether it has keys, and all are strings.
    pub fn is_record(self) -> bool {
        self.keys().is_some_and(|keys| keys.iter().all(|key| key.as_str().is_some()))
    }

    #[inline]
    pub(super) fn of_tuple(values: &'a [Value]) -> Self {
        Self { domain: None, values }
    }

    #[inline]
    pub(super) fn of_slots(slots: &'a [Value]) -> Self {
        Self { domain: slots.first(), values: slots.get(1..).unwrap_or_default() }
    }
}

#[inline(never)]
fn search(keys: &[Value], key: &Value) -> Option<usize> {
    keys.binary_search(key).ok()
}
