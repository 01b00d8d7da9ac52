//! The keys of the states that a search has seen. They are divided into shards, so that workers insert without locks.

use std::hint::black_box;
use std::num::NonZeroU64;

use base::Result;

use super::key_table::KeyTable;
use super::shares::Share;
use super::sorted_keys::{KEY_BYTES, SortedKeys};
use crate::stream::{Input, Output};
use crate::workers::Workers;

const SHARDS: usize = 64;
/// For fewer keys, waking the other workers costs more than it saves.
const FEWEST_KEYS_TO_SHARE: usize = 512;
const KEYS_AT_ONCE: usize = 1 << 13;

pub(crate) struct SeenStates {
    shards: Vec<Shard>,
}

/// Aligned so that no two share a cache line.
#[derive(Default)]
#[repr(align(128))]
struct Shard {
    recent: KeyTable,
    stored: Option<SortedKeys>,
}

/// Which keys of some lists were new.
pub(crate) struct Insertions {
    /// A shard's number, shifted right by so many bits, is that of its group.
    shift: u32,
    groups: Vec<GroupInsertions>,
}

#[derive(Default)]
struct GroupInsertions {
    /// For each key of the group, in order.
    is_new: Vec<bool>,
    /// For each list, the position of its first key.
    starts: Vec<usize>,
}

impl Default for SeenStates {
    fn default() -> Self {
        Self { shards: std::iter::repeat_with(Shard::default).take(SHARDS).collect() }
    }
}

impl SeenStates {
    #[inline]
    pub fn contains(&self, key: u64) -> Result<bool> {
        let (Shard { recent, stored }, key) = (&self.shards[shard_of(key)], non_zero(key));
        if recent.contains(key) { Ok(true) } else { stored.as_ref().map_or(Ok(false), |keys| keys.contains(key.get())) }
    }

    /// Brings into the cache what the lookups of these keys will read.
    #[inline]
    pub fn prefetch(&self, keys: &[u64]) {
        black_box(keys.iter().fold(0, |sum, &key| {
            let Shard { recent, stored } = &self.shards[shard_of(key)];
            sum ^ recent.touch(non_zero(key)) ^ stored.as_ref().map_or(0, |keys| keys.touch(key))
        }));
    }

    /// As if the keys were inserted one by one, in order. None was contained before.
    pub fn insert(&mut self, lists: &[&[u64]], workers: &Workers) -> Insertions {
        let count: usize = lists.iter().map(|keys| keys.len()).sum();
        let groups = if count < FEWEST_KEYS_TO_SHARE { 1 } else { workers.count().next_power_of_two().min(SHARDS) };
        let size = SHARDS / groups;
        let groups = workers.map(self.shards.chunks_mut(size).enumerate().collect(), |_, (group, shards)| {
            let (mut insertions, mut own) = (GroupInsertions::default(), Vec::new());
            for keys in lists {
                // Without a branch, which would be mispredicted.
                own.resize(keys.len(), 0);
                let kept = keys.iter().fold(0, |kept, &key| {
                    own[kept] = key;
                    kept + usize::from(shard_of(key) >> size.ilog2() == group)
                });
                insertions.starts.push(insertions.is_new.len());
                let own = own[..kept].iter().map(|&key| (shard_of(key) & (size - 1), non_zero(key)));
                black_box(own.clone().fold(0, |sum, (shard, key)| sum ^ shards[shard].recent.touch(key)));
                insertions.is_new.extend(own.map(|(shard, key)| shards[shard].recent.insert(key)));
            }
            insertions
        });
        Insertions { shift: size.ilog2(), groups }
    }

    /// Undoes the last [`Self::insert`], given all its keys.
    pub fn remove(&mut self, keys: impl Iterator<Item = u64>) {
        keys.for_each(|key| self.shards[shard_of(key)].recent.remove(non_zero(key)));
    }

    pub fn disk_bytes(&self) -> u64 {
        self.shards.iter().flat_map(|shard| &shard.stored).map(|keys| keys.len() as u64 * KEY_BYTES as u64).sum()
    }

    /// Shrinks the tables that pass their share. If one is too full for that, all are merged with the keys on disk into a
    /// new file. A failure loses no key.
    pub fn fit(&mut self, share: &Share, workers: &Workers) -> Result<()> {
        let room = share.bytes / SHARDS;
        let too_large: Vec<_> = self.shards.iter_mut().filter(|shard| shard.is_too_large(room)).collect();
        if too_large.iter().all(|shard| KeyTable::memory_for(shard.recent.len()) <= shard.shrunk_size(room)) {
            workers.map(too_large, |_, shard| shard.recent.resize(shard.shrunk_size(room)));
            return Ok(());
        }
        let (file, mut end) = (share.disk.temporary_file()?, 0);
        let placed = self.shards.iter_mut().map(|shard| {
            let offset = end;
            end += shard.len() as u64 * KEY_BYTES as u64;
            (shard, offset)
        });
        let merged = workers.map(placed.collect(), |_, (shard, offset)| {
            workers.host.check_interrupt()?;
            shard.stored.iter_mut().for_each(SortedKeys::drop_filter);
            let mut writer = SortedKeys::writer(file.clone(), offset, shard.len(), room / 2);
            shard.each(|key| writer.push(key))?;
            shard.stored = Some(writer.finish()?);
            if shard.is_too_large(room) {
                shard.recent = KeyTable::default();
            }
            shard.recent.clear();
            Ok(())
        });
        merged.into_iter().collect()
    }

    pub fn save(&self, output: &mut dyn Output) -> Result<()> {
        let mut keys = Vec::new();
        for shard in &self.shards {
            output.number(shard.len() as u64)?;
            shard.each(|key| {
                if keys.len() == KEYS_AT_ONCE {
                    output.write(std::mem::take(&mut keys).as_flattened())?;
                }
                keys.push(key.to_le_bytes());
                Ok(())
            })?;
            output.write(std::mem::take(&mut keys).as_flattened())?;
        }
        Ok(())
    }

    /// `count` is the number of keys.
    pub fn restore(input: &mut dyn Input, count: u64, share: Option<&Share>) -> Result<Self> {
        let too_small = share.filter(|share| KeyTable::memory_for(count as usize) > share.bytes);
        let disk = too_small.map(|share| Ok::<_, base::Error>((share.disk.temporary_file()?, share.bytes / SHARDS)));
        let (disk, mut seen, mut offset) = (disk.transpose()?, Self::default(), 0);
        for shard in &mut seen.shards {
            let count = input.number()? as usize;
            let mut writer = disk.clone().map(|(file, room)| SortedKeys::writer(file, offset, count, room / 2));
            if writer.is_none() {
                shard.recent.resize(KeyTable::memory_for(count));
            }
            for first in (0..count).step_by(KEYS_AT_ONCE) {
                let mut keys = vec![[0; KEY_BYTES]; KEYS_AT_ONCE.min(count - first)];
                input.read(keys.as_flattened_mut())?;
                for key in keys.into_iter().map(u64::from_le_bytes) {
                    match &mut writer {
                        Some(writer) => writer.push(key)?,
                        None => _ = shard.recent.insert(non_zero(key)),
                    }
                }
            }
            shard.stored = writer.map(|writer| writer.finish()).transpose()?;
            offset += count as u64 * KEY_BYTES as u64;
        }
        Ok(seen)
    }
}

impl Shard {
    fn len(&self) -> usize {
        self.recent.len() + self.stored.as_ref().map_or(0, SortedKeys::len)
    }

    fn table_room(&self, room: usize) -> usize {
        room - self.stored.as_ref().map_or(0, SortedKeys::memory).min(room / 2)
    }

    fn is_too_large(&self, room: usize) -> bool {
        self.recent.memory() > self.table_room(room)
    }

    /// Less than the table may take, since the share varies.
    fn shrunk_size(&self, room: usize) -> usize {
        self.table_room(room) / 8 * 7
    }

    /// In ascending order.
    fn each(&self, mut visit: impl FnMut(u64) -> Result<()>) -> Result<()> {
        let mut recent = self.recent.sorted().into_iter().peekable();
        if let Some(stored) = &self.stored {
            stored.each(|key| {
                while let Some(less) = recent.next_if(|&other| other < key) {
                    visit(less)?;
                }
                visit(key)
            })?;
        }
        recent.try_for_each(visit)
    }
}

impl Insertions {
    /// Is given the keys of that list in order, and says of each whether it was new.
    pub fn of_list(&self, list: usize) -> impl FnMut(u64) -> bool {
        let mut cursors: smallvec::SmallVec<[_; 16]> =
            self.groups.iter().map(|group| group.is_new[group.starts[list]..].iter()).collect();
        move |key| cursors[shard_of(key) >> self.shift].next() == Some(&true)
    }
}

/// From the middle of the key, since tables, indexes and filters use its two ends.
#[inline]
fn shard_of(key: u64) -> usize {
    (key >> 30) as usize % SHARDS
}

/// Takes 0 for 1, which is no likelier a collision than any other.
#[inline]
fn non_zero(key: u64) -> NonZeroU64 {
    NonZeroU64::new(key).unwrap_or(NonZeroU64::MIN)
}
