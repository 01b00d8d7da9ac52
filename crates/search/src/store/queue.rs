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
        } else if self.head.len() >= kept + kept / 2 + 2 * segment {
            self.store_head(kept, block, share, workers)?;
        }
        while self.tail.len() >= segment {
            self.store_tail(block, share, workers)?;
        }
        for end in [&mut self.head, &mut self.tail] {
            if end.capacity() > 4 * (end.len() + segment + next) {
                end.shrink_to(2 * (end.len() + segment + next));
            }
        }
        self.read_ahead(next, workers)
    }

    /// Moves a segment from the front of the tail to disk.
    fn store_tail(&mut self, block: usize, share: &Share, workers: &Workers) -> Result<()> {
        // A file is closed, and its space is free, when its last segment has been read. So no more is added to the one
        // that is being read.
        let place = match self.stored.front().zip(self.stored.back()) {
            Some((first, last)) if first.offset == 0 || !Arc::ptr_eq(&first.file, &last.file) => last.end(),
            _ => (share.disk.temporary_file()?, 0),
        };
        let segment = Segment::write(place, &self.tail, 0, block, workers)?;
        self.disk_bytes += segment.bytes() as u64;
        self.stored.push_back(segment);
        free(self.tail.drain(..block * BLOCKS_IN_A_SEGMENT), block, workers);
        Ok(())
    }

    /// For a share that has shrunk: moves segments from the back of the head to disk, until about `kept` states are left.
    fn store_head(&mut self, kept: usize, block: usize, share: &Share, workers: &Workers) -> Result<()> {
        let mut place = (share.disk.temporary_file()?, 0);
        while let Some(first) = self.head.len().checked_sub(block * BLOCKS_IN_A_SEGMENT).filter(|&at| at >= kept) {
            let segment = Segment::write(place, &self.head, first, block, workers)?;
            place = segment.end();
            self.disk_bytes += segment.bytes() as u64;
            self.stored.push_front(segment);
            free(self.head.drain(first..), block, workers);
        }
        Ok(())
    }

    fn read_ahead(&mut self, count: usize, workers: &Workers) -> Result<()> {
        while self.head.len() < count {
            let Some(segment) = self.stored.front() else {
                self.head.append(&mut self.tail);
                break;
            };
            let bytes = segment.read()?;
            let blocks = workers.map(segment.blocks(&bytes).collect(), |_, block| decoded(block));
            blocks.into_iter().collect::<Result<Vec<_>>>()?.into_iter().for_each(|states| self.head.extend(states));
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
            let states = decoded(&input.bytes()?)?;
            if states.is_empty() {
                return Ok(queue);
            }
            queue.extend(states);
            share.map_or(Ok(()), |share| queue.fit(share, 0, workers))?;
        }
    }
}

impl Segment {
    /// Of the states from position `first` on, in blocks of `block` states.
    fn write(
        (file, offset): (Arc<dyn TemporaryFile>, u64),
        states: &VecDeque<State>,
        first: usize,
        block: usize,
        workers: &Workers,
    ) -> Result<Self> {
        let firsts = (first..).step_by(block).take(BLOCKS_IN_A_SEGMENT).collect();
        let blocks = workers.map(firsts, |_, first| encoded(states.range(first..first + block)));
        file.write_at(offset, &blocks.concat())?;
        let ends = blocks.iter().scan(0, |end, block| {
            *end += block.len();
            Some(*end)
        });
        Ok(Self { file, offset, ends: ends.collect() })
    }

    fn end(&self) -> (Arc<dyn TemporaryFile>, u64) {
        (self.file.clone(), self.offset + self.bytes() as u64)
    }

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

fn decoded(block: &[u8]) -> Result<Vec<State>> {
    codec::decode(block).ok_or_else(|| Error::no_verdict("states that the search wrote to disk came back changed"))
}

fn free(states: impl Iterator<Item = State>, block: usize, workers: &Workers) {
    let mut states = states.peekable();
    let blocks = std::iter::from_fn(|| states.peek().is_some().then(|| Vec::from_iter(states.by_ref().take(block))));
    workers.map(blocks.collect(), |_, states| drop(states));
}
