//! The seen keys that are in memory.
//!
//! Such a table is far larger than the cache, so what counts is how long a lookup waits for memory. Unlike a
//! `hashbrown` table, this one finds a key in one cache line, can fetch several lines at once, and can have any size.

use std::num::NonZeroU64;

const SMALLEST: usize = 16;

/// Linear probing, in a table that is at most three quarters full.
#[derive(Default)]
pub(super) struct KeyTable {
    slots: Vec<Option<NonZeroU64>>,
    len: usize,
}

impl KeyTable {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn memory(&self) -> usize {
        size_of_val(&self.slots[..])
    }

    /// Enough for so many keys, and an eighth more.
    pub fn memory_for(keys: usize) -> usize {
        (keys * 3 / 2 + SMALLEST) * size_of::<u64>()
    }

    /// What a lookup would read first. Several calls in a row wait for memory together.
    #[inline]
    pub fn touch(&self, key: NonZeroU64) -> u64 {
        self.slots.get(scaled(key.get(), self.slots.len())).copied().flatten().map_or(0, NonZeroU64::get)
    }

    #[inline]
    pub fn contains(&self, key: NonZeroU64) -> bool {
        self.len > 0 && self.slots[self.position(key)].is_some()
    }

    /// Whether the key is new.
    #[inline]
    pub fn insert(&mut self, key: NonZeroU64) -> bool {
        if self.len >= self.slots.len() / 4 * 3 {
            self.resize(2 * self.memory());
        }
        let position = self.position(key);
        let is_new = self.slots[position].replace(key).is_none();
        self.len += usize::from(is_new);
        is_new
    }

    pub fn remove(&mut self, key: NonZeroU64) {
        if self.contains(key) {
            let mut position = self.position(key);
            (self.slots[position], self.len) = (None, self.len - 1);
            // The keys after it may have been placed past it.
            loop {
                position = (position + 1) % self.slots.len();
                let Some(later) = self.slots[position].take() else { return };
                self.place(later);
            }
        }
    }

    pub fn clear(&mut self) {
        self.slots.fill(None);
        self.len = 0;
    }

    /// To so many bytes, or to what its keys need.
    #[cold]
    pub fn resize(&mut self, memory: usize) {
        let slots = vec![None; memory.max(Self::memory_for(self.len)) / size_of::<u64>()];
        std::mem::replace(&mut self.slots, slots).into_iter().flatten().for_each(|key| self.place(key));
    }

    pub fn sorted(&self) -> Vec<u64> {
        let mut keys = Vec::with_capacity(self.len);
        keys.extend(self.slots.iter().flatten().map(|key| key.get()));
        keys.sort_unstable();
        keys
    }

    fn place(&mut self, key: NonZeroU64) {
        let position = self.position(key);
        self.slots[position] = Some(key);
    }

    /// That of the key, or else of the free slot in which it belongs.
    #[inline]
    fn position(&self, key: NonZeroU64) -> usize {
        let mut position = scaled(key.get(), self.slots.len());
        while self.slots[position].is_some_and(|other| other != key) {
            position = if position + 1 == self.slots.len() { 0 } else { position + 1 };
        }
        position
    }
}

/// Which of so many equal parts of the range of keys this one lies in.
#[inline]
pub(super) fn scaled(key: u64, parts: usize) -> usize {
    ((u128::from(key) * parts as u128) >> 64) as usize
}
