//! A value for each variable.

use super::{Kind, Value, ValueBuilder};

/// The values stand in the order in which the spec declares its variables. Cheap to clone.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct State(Value);

impl State {
    pub fn new(values: Vec<Value>) -> Self {
        Self::from_values(values.into_iter())
    }

    #[inline]
    pub fn from_values(values: impl ExactSizeIterator<Item = Value>) -> Self {
        Self(ValueBuilder::filled(Kind::Tuple, values).finish())
    }

    pub(super) fn from_tuple(values: Value) -> Self {
        Self(values)
    }

    #[inline]
    pub fn values(&self) -> &[Value] {
        self.0.slots()
    }

    /// The tuple of the values.
    #[inline]
    pub fn as_value(&self) -> &Value {
        &self.0
    }

    #[inline]
    pub fn fingerprint(&self) -> u64 {
        self.0.fingerprint()
    }
}
