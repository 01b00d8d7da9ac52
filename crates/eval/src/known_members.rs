//! Values that were found to be in constant sets. A type invariant then looks only at the parts that a step changed.

use std::cell::{Cell, OnceCell};

type Place = Cell<(u64, u64)>;

const PLACES: usize = 1 << 15;

/// Pairs of a constant's number and a value's [`value::Value::lasting_word`]. A later pair may replace an earlier one.
#[derive(Default)]
pub struct KnownMembers {
    pairs: OnceCell<Box<[Place]>>,
    /// So that a short run pays for no table.
    tests: Cell<usize>,
}

impl KnownMembers {
    /// The place that holds this pair, if any does.
    #[inline]
    pub fn place(&self, (set, member): (u64, u64)) -> Option<&Place> {
        let pairs = self.pairs.get().map(|pairs| &**pairs).or_else(|| self.start())?;
        let hash = (member ^ set.rotate_right(20)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        pairs.get((hash >> (u64::BITS - PLACES.ilog2())) as usize)
    }

    #[cold]
    fn start(&self) -> Option<&[Place]> {
        let is_due = self.tests.replace(self.tests.get() + 1) >= PLACES / 8;
        is_due.then(|| &**self.pairs.get_or_init(|| vec![Cell::new((0, 0)); PLACES].into()))
    }
}
