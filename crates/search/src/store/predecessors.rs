//! How each state was reached.

use std::sync::Arc;

use base::{Result, TemporaryFile};
use value::State;

use super::shares::Share;
use crate::stream::{Input, Output};

const LINK_BYTES: usize = 8;
const LINKS_AT_ONCE: usize = 1 << 14;

/// A state's place in the order of discovery.
pub(crate) type StateNumber = u32;

#[derive(Clone, Copy)]
pub(crate) struct Link {
    /// [`Link::START`] for a start.
    pub parent: StateNumber,
    /// Tells the state from its parent's other successors. For a start, its position among the starts.
    pub mark: u32,
}

/// A link for each state number. The oldest lie on disk.
#[derive(Default)]
pub(crate) struct Predecessors {
    file: Option<Arc<dyn TemporaryFile>>,
    stored: u64,
    recent: Vec<[u8; LINK_BYTES]>,
}

impl Link {
    pub const START: StateNumber = StateNumber::MAX;

    pub fn to(state: &State, parent: StateNumber) -> Self {
        Self { parent, mark: state.fingerprint() as u32 }
    }

    fn to_bytes(self) -> [u8; LINK_BYTES] {
        (u64::from(self.parent) << 32 | u64::from(self.mark)).to_le_bytes()
    }

    fn from_bytes(bytes: [u8; LINK_BYTES]) -> Self {
        let word = u64::from_le_bytes(bytes);
        Self { parent: (word >> 32) as u32, mark: word as u32 }
    }
}

impl Predecessors {
    /// Those of the states with the next numbers.
    pub fn extend(&mut self, links: &[Link]) {
        self.recent.extend(links.iter().map(|link| link.to_bytes()));
    }

    pub fn get(&self, state: StateNumber) -> Result<Link> {
        let (state, mut bytes) = (u64::from(state), [0; LINK_BYTES]);
        match &self.file {
            Some(file) if state < self.stored => file.read_at(state * LINK_BYTES as u64, &mut bytes)?,
            _ => bytes = self.recent[(state - self.stored) as usize],
        }
        Ok(Link::from_bytes(bytes))
    }

    pub fn disk_bytes(&self) -> u64 {
        self.stored * LINK_BYTES as u64
    }

    /// Links are read only for a trace, so once some are on disk the others soon follow.
    pub fn needs_disk(&self, share: &Share) -> bool {
        self.recent.len() * LINK_BYTES > share.bytes || self.file.is_some() && self.recent.len() >= LINKS_AT_ONCE
    }

    pub fn fit(&mut self, share: &Share) -> Result<()> {
        if self.needs_disk(share) {
            let file = self.file.clone().map_or_else(|| share.disk.temporary_file(), Ok)?;
            file.write_at(self.disk_bytes(), self.recent.as_flattened())?;
            (self.file, self.stored) = (Some(file), self.stored + self.recent.len() as u64);
            self.recent.clear();
            self.recent.shrink_to(4 * LINKS_AT_ONCE);
        }
        Ok(())
    }

    pub fn save(&self, output: &mut dyn Output) -> Result<()> {
        output.number(self.stored + self.recent.len() as u64)?;
        if let Some(file) = &self.file {
            for first in (0..self.stored).step_by(LINKS_AT_ONCE) {
                let mut bytes = vec![0; (self.stored - first).min(LINKS_AT_ONCE as u64) as usize * LINK_BYTES];
                file.read_at(first * LINK_BYTES as u64, &mut bytes)?;
                output.write(&bytes)?;
            }
        }
        output.write(self.recent.as_flattened())
    }

    pub fn restore(input: &mut dyn Input, share: Option<&Share>) -> Result<Self> {
        let (mut all, count) = (Self::default(), input.number()?);
        for first in (0..count).step_by(LINKS_AT_ONCE) {
            let kept = all.recent.len();
            all.recent.resize(kept + (count - first).min(LINKS_AT_ONCE as u64) as usize, [0; LINK_BYTES]);
            input.read(all.recent[kept..].as_flattened_mut())?;
            share.map_or(Ok(()), |share| all.fit(share))?;
        }
        Ok(all)
    }
}
