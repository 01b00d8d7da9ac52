//! The states that wait to be expanded, first in and first out. The ends are in memory, and the middle may be on disk.

use std::collections::VecDeque;
use std::sync::Arc;

use base::{Error, Result, TemporaryFile};
use value::{State, codec};

use super::shares::Share;
use crate::stream::{Input, Output};
use crate::workers::Workers;

/// The workers encode and decode the blocks of a segment side by side.
const BLOCKS_IN_A_SEGMENT: usize = 32;
const MOST_STATES_IN_A_BLOCK: usize = 256;
const SAMPLED_STATES: usize = 32;

#[derive(Default)]
pub(crate) struct StateQueue {
    head: VecDeque<State>,
    stored: VecDeque<Segment>,
    tail: VecDeque<State>,
    /// About how much memory a state takes. Zero until it is measured.
    pub bytes_per_state: usize,
    disk_bytes: u64,
}

struct Segment {
    file: Arc<dyn TemporaryFile>,
    offset: u64,
    /// Where each block ends, counted from `offset`.
    ends: Vec<usize>,
}

impl StateQueue {
    pub fn extend(&mut self, states: Vec<State>) {
        if self.stored.is_empty() && self.tail.is_empty() {
            self.head.extend(states);
        } else {
            self.tail.extend(states);
        }
    }

    /// The queue holds at least so many.
    pub fn take(&mut self, count: usize, workers: &Workers) -> Result<Vec<State>> {
        self.read_ahead(count, workers)?;
        Ok(self.head.drain(..count).collect())
    }

    /// Undoes [`Self::take`].
    pub fn put_back(&mut self, states: Vec<State>) {
        states.into_iter().rev().for_each(|state| self.head.push_front(state));
    }

    pub fn disk_bytes(&self) -> u64 {
        self.disk_bytes
    }

    /// Estimates the size of a state from some that lie side by side.
    pub fn sample<'a>(&mut self, states: impl Iterator<Item = &'a State>) {
        let sample: Vec<&State> = states.take(SAMPLED_STATES).collect();
        let memory = codec::encode(sample.iter().copied(), &mut Vec::new());
        self.bytes_per_state = memory / sample.len().max(1) + 2 * size_of::<State>();
    }

    pub fn needs_disk(&self, share: &Share) -> bool {
        !self.stored.is_empty() || (self.head.len() + self.tail.len()) * self.bytes_per_state > share.bytes
    }

    /// Moves the newest states to disk if there are too many, and has the `next` oldest ready. A failure loses none.
    pub fn fit(&mut self, share: &Share, next: usize, workers: &Workers) -> Result<()> {
        let room = share.bytes / self.bytes_per_state.max(1);
        let block = (room / 4 / BLOCKS_IN_A_SEGMENT).clamp(1, MOST_STATES_IN_A_BLOCK);
        let (segment, kept) = (block * BLOCKS_IN_A_SEGMENT, room.max(next));
        if self.stored.is_empty() {
            self.head.append(&mut self.tail);
            if self.head.len() >= kept + segment {
                self.tail = self.head.split_off(kept);
            }
        }
        while self.tail.len() >= segment {
            self.store(segment, block, share, workers)?;
        }
        for end in [&mut self.head, &mut self.tail] {
            if end.capacity() > 4 * (end.len() + segment + next) {
                end.shrink_to(2 * (end.len() + segment + next));
            }
        }
        self.read_ahead(next, workers)
    }

    fn store(&mut self, count: usize, block: usize, share: &Share, workers: &Workers) -> Result<()> {
        let firsts = (0..count).step_by(block).collect();
        let blocks = workers.map(firsts, |_, first| encoded(self.tail.range(first..first + block)));
        // A file is closed, and its space is free, when its last segment has been read. So no more is added to the one
        // that is being read.
        let (file, offset) = match self.stored.front().zip(self.stored.back()) {
            Some((first, last)) if first.offset == 0 || !Arc::ptr_eq(&first.file, &last.file) => {
                (last.file.clone(), last.offset + last.bytes() as u64)
            }
            _ => (share.disk.temporary_file()?, 0),
        };
        file.write_at(offset, &blocks.concat())?;
        let ends = blocks.iter().scan(0, |end, block| {
            *end += block.len();
            Some(*end)
        });
        let segment = Segment { file, offset, ends: ends.collect() };
        self.disk_bytes += segment.bytes() as u64;
        self.stored.push_back(segment);
        let blocks: Vec<Vec<State>> = blocks.iter().map(|_| self.tail.drain(..block).collect()).collect();
        workers.map(blocks, |_, states| drop(states));
        Ok(())
    }

    fn read_ahead(&mut self, count: usize, workers: &Workers) -> Result<()> {
        while self.head.len() < count {
            let Some(segment) = self.stored.front() else {
                self.head.append(&mut self.tail);
                break;
            };
            let bytes = segment.read()?;
            let blocks = workers.map(segment.blocks(&bytes).collect(), |_, block| codec::decode(block));
            let blocks: Option<Vec<_>> = blocks.into_iter().collect();
            let damaged = || Error::no_verdict("states that the search wrote to disk came back changed");
            blocks.ok_or_else(damaged)?.into_iter().for_each(|states| self.head.extend(states));
            self.disk_bytes -= bytes.len() as u64;
            self.stored.pop_front();
        }
        Ok(())
    }

    /// As blocks of states, of which only the last is empty.
    pub fn save(&self, output: &mut dyn Output, workers: &Workers) -> Result<()> {
        let save_end = |end: &VecDeque<State>, output: &mut dyn Output| {
            let firsts: Vec<usize> = (0..end.len()).step_by(MOST_STATES_IN_A_BLOCK).collect();
            firsts.chunks(BLOCKS_IN_A_SEGMENT).try_for_each(|firsts| {
                let encode = |first| encoded(end.range(first..).take(MOST_STATES_IN_A_BLOCK));
                let blocks = workers.map(firsts.to_vec(), |_, first| encode(first));
                blocks.iter().try_for_each(|block| output.bytes(block))
            })
        };
        output.number(self.bytes_per_state as u64)?;
        save_end(&self.head, output)?;
        for segment in &self.stored {
            segment.blocks(&segment.read()?).try_for_each(|block| output.bytes(block))?;
        }
        save_end(&self.tail, output)?;
        output.states(&[])
    }

    pub fn restore(input: &mut dyn Input, share: Option<&Share>, workers: &Workers) -> Result<Self> {
        let mut queue = Self { bytes_per_state: input.number()? as usize, ..Self::default() };
        loop {
            let states = input.states()?;
            if states.is_empty() {
                return Ok(queue);
            }
            queue.extend(states);
            share.map_or(Ok(()), |share| queue.fit(share, 0, workers))?;
        }
    }
}

impl Segment {
    fn bytes(&self) -> usize {
        self.ends.last().copied().unwrap_or_default()
    }

    fn read(&self) -> Result<Vec<u8>> {
        let mut bytes = vec![0; self.bytes()];
        self.file.read_at(self.offset, &mut bytes).map(|()| bytes)
    }

    fn blocks<'a>(&'a self, bytes: &'a [u8]) -> impl Iterator<Item = &'a [u8]> {
        let starts = std::iter::once(&0).chain(&self.ends);
        starts.zip(&self.ends).map(|(&start, &end)| &bytes[start..end])
    }
}

fn encoded<'a>(states: impl ExactSizeIterator<Item = &'a State>) -> Vec<u8> {
    let mut bytes = Vec::new();
    codec::encode(states, &mut bytes);
    bytes
}
