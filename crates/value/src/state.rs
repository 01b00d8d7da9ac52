//! A value for each variable.

use super::{CowValue, Kind, Value, ValueBuilder};

/// The values stand in the order in which the spec declares its variables. Cheap to clone.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct State(Value);

/// Makes a state that differs from another in a few variables.
pub struct StateEditor<'a> {
    original: &'a State,
    copy: Option<ValueBuilder>,
}

impl State {
    pub fn new(values: Vec<Value>) -> Self {
        Self::from_values(values.into_iter())
    }

    #[inline]
    pub fn from_values(values: impl ExactSizeIterator<Item = Value>) -> Self {
        Self(ValueBuilder::filled(Kind::Tuple, values).finish())
    }

    /// Brings the state and the start of each value into the cache. Several calls in a row wait for memory together.
    #[inline]
    pub fn prefetch(&self) {
        // A scalar has nothing to fetch. The state stands in for it, since a branch would be mispredicted.
        let block = |value| std::hint::select_unpredictable(Value::is_scalar(value), &self.0, value);
        std::hint::black_box(self.values().iter().map(|value| block(value).slots().len()).sum::<usize>());
    }

    #[inline]
    pub fn editor(&self) -> StateEditor<'_> {
        StateEditor { original: self, copy: None }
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

impl StateEditor<'_> {
    /// At most once for each variable.
    #[inline]
    pub fn set(&mut self, variable: usize, value: Value) {
        if !value.is(&self.original.values()[variable]) {
            self.copy.get_or_insert_with(|| ValueBuilder::edit(CowValue::borrow(&self.original.0))).values()
                [variable] = value;
        }
    }

    #[inline]
    pub fn finish(self) -> State {
        self.copy.map_or_else(|| self.original.clone(), |copy| State(copy.finish()))
    }
}
