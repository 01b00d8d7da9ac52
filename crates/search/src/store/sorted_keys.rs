//! Fingerprints in ascending order in a file. An index and a Bloom filter in memory keep a lookup to one read, and
//! most lookups of an absent key to none.

use std::sync::Arc;

use base::{Result, TemporaryFile};

use super::key_table::scaled;

pub(super) const KEY_BYTES: usize = 8;
const KEYS_AT_ONCE: usize = 1 << 13;
const FEWEST_KEYS_IN_A_BUCKET: usize = 32;
/// About 2% of absent keys pass such a filter.
const MOST_FILTER_BITS_FOR_A_KEY: usize = 10;
const KEYS_READ_ON_THE_STACK: usize = 64;

pub(super) struct SortedKeys {
    file: Arc<dyn TemporaryFile>,
    offset: u64,
    len: usize,
    /// The range of all keys is cut into equal buckets. This has the position at which each starts, and then `len`.
    starts: Vec<u32>,
    /// A key sets some bits of one word. Empty if there is no filter.
    filter: Vec<u64>,
    bits_set: u32,
}

/// Is given the keys in ascending order.
pub(super) struct SortedKeysWriter {
    keys: SortedKeys,
    buckets: usize,
    unwritten: Vec<[u8; KEY_BYTES]>,
}

impl SortedKeys {
    /// For `count` keys from `offset` on. The index and the filter will take at most `memory` bytes.
    pub fn writer(file: Arc<dyn TemporaryFile>, offset: u64, count: usize, memory: usize) -> SortedKeysWriter {
        let buckets = (count / FEWEST_KEYS_IN_A_BUCKET).min(memory / 4 / size_of::<u32>()).max(1);
        let words = (count * MOST_FILTER_BITS_FOR_A_KEY / 64).min(memory * 3 / 4 / size_of::<u64>());
        let bits_set = (words * 64 / count.max(1)).div_ceil(2).clamp(1, 5) as u32;
        let (starts, filter) = (Vec::with_capacity(buckets + 1), vec![0; words]);
        let keys = Self { file, offset, len: 0, starts, filter, bits_set };
        SortedKeysWriter { keys, buckets, unwritten: Vec::new() }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn memory(&self) -> usize {
        size_of_val(&self.starts[..]) + size_of_val(&self.filter[..])
    }

    pub fn drop_filter(&mut self) {
        self.filter = Vec::new();
    }

    /// What a lookup would read first.
    #[inline]
    pub fn touch(&self, key: u64) -> u64 {
        self.filter.get(scaled(key, self.filter.len())).copied().unwrap_or_default()
    }

    #[inline]
    pub fn contains(&self, key: u64) -> Result<bool> {
        let (word, bits) = (self.filter.get(scaled(key, self.filter.len())), self.bits(key));
        if word.is_some_and(|word| word & bits != bits) { Ok(false) } else { self.is_in_file(key) }
    }

    fn is_in_file(&self, key: u64) -> Result<bool> {
        let bucket = scaled(key, self.starts.len() - 1);
        let (start, end) = (self.starts[bucket] as usize, self.starts[bucket + 1] as usize);
        let mut keys = smallvec::SmallVec::<[_; KEYS_READ_ON_THE_STACK]>::from_elem([0; KEY_BYTES], end - start);
        self.file.read_at(self.offset_of(start), keys.as_flattened_mut())?;
        Ok(keys.contains(&key.to_le_bytes()))
    }

    /// In ascending order.
    pub fn each(&self, mut visit: impl FnMut(u64) -> Result<()>) -> Result<()> {
        let mut keys = Vec::new();
        for first in (0..self.len).step_by(KEYS_AT_ONCE) {
            keys.resize(KEYS_AT_ONCE.min(self.len - first), [0; KEY_BYTES]);
            self.file.read_at(self.offset_of(first), keys.as_flattened_mut())?;
            keys.iter().try_for_each(|&key| visit(u64::from_le_bytes(key)))?;
        }
        Ok(())
    }

    fn offset_of(&self, position: usize) -> u64 {
        self.offset + position as u64 * KEY_BYTES as u64
    }

    /// From the low half of the key, since the high half chooses the word.
    #[inline]
    fn bits(&self, key: u64) -> u64 {
        (0..self.bits_set).fold(0, |bits, at| bits | 1 << (key >> (6 * at) & 63))
    }
}

impl SortedKeysWriter {
    #[inline]
    pub fn push(&mut self, key: u64) -> Result<()> {
        let keys = &mut self.keys;
        while keys.starts.len() <= scaled(key, self.buckets) {
            keys.starts.push(keys.len as u32);
        }
        let (word, bits) = (scaled(key, keys.filter.len()), keys.bits(key));
        keys.filter.get_mut(word).into_iter().for_each(|word| *word |= bits);
        keys.len += 1;
        self.unwritten.push(key.to_le_bytes());
        if self.unwritten.len() == KEYS_AT_ONCE { self.flush() } else { Ok(()) }
    }

    pub fn finish(mut self) -> Result<SortedKeys> {
        self.flush()?;
        self.keys.starts.resize(self.buckets + 1, self.keys.len as u32);
        Ok(self.keys)
    }

    fn flush(&mut self) -> Result<()> {
        let offset = self.keys.offset_of(self.keys.len - self.unwritten.len());
        self.keys.file.write_at(offset, self.unwritten.as_flattened())?;
        self.unwritten.clear();
        Ok(())
    }
}
