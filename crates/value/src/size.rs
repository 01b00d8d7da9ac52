//! How large a value is when it is written out. Its parts are shared in memory, so that may be exponentially more.

use std::sync::atomic::Ordering::Relaxed;

use super::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Excess {
    Depth,
    Parts,
}

impl Value {
    /// The number of its parts at every depth, itself included, up to `u16::MAX`.
    #[inline]
    pub fn weight(&self) -> u16 {
        self.weight_cell().map_or(1, |cell| {
            self.fingerprint();
            cell.load(Relaxed)
        })
    }

    /// Fails if it has more parts, or is nested more deeply. Parts below the greatest weight add no depth.
    #[inline]
    pub fn check_size(&self, max_depth: usize, mut max_parts: u64) -> Result<(), Excess> {
        if self.weight() < u16::MAX { Ok(()) } else { self.count_down(max_depth, &mut max_parts) }
    }

    fn count_down(&self, depth: usize, parts: &mut u64) -> Result<(), Excess> {
        let depth = depth.checked_sub(1).ok_or(Excess::Depth)?;
        self.slots().iter().try_for_each(|slot| match slot.weight() {
            u16::MAX => slot.count_down(depth, parts),
            weight => parts.checked_sub(weight.into()).map(|left| *parts = left).ok_or(Excess::Parts),
        })
    }
}
