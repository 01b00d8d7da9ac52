//! One copy of each value that states hold, shared by all threads and kept for good.
//!
//! Most models have far fewer values than states. A shared value is copied and dropped without touching a count, and two
//! that are equal are one word.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::{Value, ValueBuilder};

const MOST_PLACES: usize = 1 << 20;
/// With the values themselves, the table then takes at most a 64th of the memory limit.
const PLACES_PER_MIB: usize = 256;
/// Each value counts for at least twice this, so at most half of the places are filled.
const WORDS_PER_PLACE: usize = 4;
const HEAVIEST: u16 = 2048;
/// The last of the room is kept for values up to this weight, which are the parts of many others.
const LIGHT: u16 = 16;

pub struct SharedValues {
    /// Open addressing. A power of two in length.
    places: Box<[OnceLock<Value>]>,
    words: AtomicUsize,
}

impl SharedValues {
    /// That of the process. The first caller's memory limit, in MiB, sets its size.
    pub fn get(max_memory: usize) -> &'static Self {
        static TABLE: OnceLock<SharedValues> = OnceLock::new();
        TABLE.get_or_init(|| Self::new(max_memory.saturating_mul(PLACES_PER_MIB).clamp(16, MOST_PLACES)))
    }

    pub(super) fn new(places: usize) -> Self {
        Self { places: (0..1 << places.ilog2()).map(|_| OnceLock::new()).collect(), words: AtomicUsize::new(0) }
    }

    /// An equal value: the shared one if there is room for it, else one whose new parts are shared.
    #[inline]
    pub fn share(&self, value: Value) -> Value {
        if value.lasting_word().is_some() { value } else { self.share_block(value) }
    }

    fn share_block(&self, mut value: Value) -> Value {
        let (hash, weight) = (value.fingerprint(), value.weight());
        if weight <= HEAVIEST {
            let mut at = hash as usize;
            while let Some(known) = self.place(at).get() {
                if known.fingerprint() == hash && *known == value {
                    return known.clone();
                }
                at = at.wrapping_add(1);
            }
            if self.take_room(value.slots().len(), weight) {
                let copy =
                    ValueBuilder::filled(value.kind(), value.slots().iter().map(|slot| self.share(slot.clone())))
                        .pinned();
                copy.fingerprint();
                // Another value may have taken the place meanwhile.
                loop {
                    let known = self.place(at).get_or_init(|| copy.clone());
                    if *known == copy {
                        return known.clone();
                    }
                    at = at.wrapping_add(1);
                }
            }
        }
        value.replace_own_parts(|part| self.share_block(part));
        value
    }

    #[inline]
    fn place(&self, at: usize) -> &OnceLock<Value> {
        &self.places[at & (self.places.len() - 1)]
    }

    fn take_room(&self, slots: usize, weight: u16) -> bool {
        let all = self.places.len() * WORDS_PER_PLACE;
        let (room, words) = (if weight <= LIGHT { all } else { all / 4 * 3 }, (slots + 2).max(2 * WORDS_PER_PLACE));
        self.words.fetch_update(Relaxed, Relaxed, |used| Some(used + words).filter(|&used| used <= room)).is_ok()
    }
}
