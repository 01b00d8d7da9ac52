//! A set of fingerprints, for a walk or a piece of work.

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
}
