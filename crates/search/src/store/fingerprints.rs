//! A set of fingerprints in memory.

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;

/// Fingerprints are well mixed, so each is its own hash.
#[derive(Default)]
pub struct FingerprintSet(HashTable<u64>);

impl FingerprintSet {
    pub fn with_capacity(capacity: usize) -> Self {
        Self(HashTable::with_capacity(capacity))
    }

    #[inline]
    pub fn contains(&self, key: u64) -> bool {
        self.0.find(key, |known| *known == key).is_some()
    }

    /// Whether the key is new.
    #[inline]
    pub fn insert(&mut self, key: u64) -> bool {
        match self.0.entry(key, |known| *known == key, |known| *known) {
            Entry::Occupied(_) => false,
            Entry::Vacant(place) => {
                place.insert(key);
                true
            }
        }
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    pub(super) fn remove(&mut self, key: u64) {
        if let Ok(entry) = self.0.find_entry(key, |known| *known == key) {
            entry.remove();
        }
    }

    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    pub(super) fn memory(&self) -> usize {
        self.0.allocation_size()
    }

    pub(super) fn sorted(&self) -> Vec<u64> {
        let mut keys: Vec<u64> = self.0.iter().copied().collect();
        keys.sort_unstable();
        keys
    }
}
