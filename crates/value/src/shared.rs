//! One copy of each value that states hold, shared by all threads and kept for good.
//!
//! Most models have far fewer values than states. A shared value is copied and dropped without touching a count, and two
//! that are equal are one word.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{LazyLock, OnceLock};

use parking_lot::Mutex;

use super::{Value, ValueBuilder};

/// A short run would not repay the clearing of a large table.
const FIRST_PLACES: usize = 1 << 12;
const MOST_PLACES: usize = 1 << 20;
/// With the values themselves, the table then takes at most a 64th of the memory limit.
const PLACES_PER_MIB: usize = 256;
/// Each value counts for at least twice this, so at most half of the places are filled.
const WORDS_PER_PLACE: usize = 4;
const HEAVIEST: u16 = 2048;
/// The last of the room is kept for values up to this weight, which are the parts of many others.
const LIGHT: u16 = 16;

static ALL: LazyLock<SharedValues> = LazyLock::new(|| SharedValues::new(FIRST_PLACES, MOST_PLACES));

/// Open addressing. A power of two in length.
type Places = Box<[OnceLock<Value>]>;

pub(super) struct SharedValues {
    first: Places,
    /// It has all that the first has, and takes over when that is full.
    second: OnceLock<Places>,
    second_length: AtomicUsize,
    /// Held to add to the first table and to make the second, so that no value is missed and then shared twice.
    growth: Mutex<()>,
    words: AtomicUsize,
}

/// Sizes the table of shared values for a memory limit in MiB, unless it has grown already.
pub fn limit_sharing(max_memory: usize) {
    ALL.second_length.store(max_memory.saturating_mul(PLACES_PER_MIB).clamp(FIRST_PLACES, MOST_PLACES), Relaxed);
}

impl Value {
    /// An equal value: the shared one if there is room for it, else one whose new parts are shared.
    #[inline]
    pub fn shared(self) -> Value {
        if self.lasting_word().is_some() { self } else { ALL.share_block(self) }
    }
}

impl SharedValues {
    pub fn new(first_length: usize, second_length: usize) -> Self {
        let (second, growth, words) = Default::default();
        Self { first: places(first_length), second, second_length: second_length.into(), growth, words }
    }

    #[inline]
    pub fn share(&self, value: Value) -> Value {
        if value.lasting_word().is_some() { value } else { self.share_block(value) }
    }

    fn share_block(&self, mut value: Value) -> Value {
        if value.weight() <= HEAVIEST {
            let (table, hash) = (self.second.get().unwrap_or(&self.first), value.fingerprint());
            let mut filled = probed(table, hash).map_while(OnceLock::get);
            if let Some(known) = filled.find(|known| known.fingerprint() == hash && **known == value) {
                return known.clone();
            }
            if self.take_room(value.slots().len(), value.weight()) {
                return self.add(&value);
            }
        }
        value.replace_own_parts(|part| self.share_block(part));
        value
    }

    fn add(&self, value: &Value) -> Value {
        let copy =
            ValueBuilder::filled(value.kind(), value.slots().iter().map(|slot| self.share(slot.clone()))).pinned();
        let _growth = self.second.get().is_none().then(|| self.growth.lock());
        if self.second.get().is_none() && self.words.load(Relaxed) <= self.first.len() * WORDS_PER_PLACE {
            return insert(&self.first, value, &copy);
        }
        let second = self.second.get_or_init(|| {
            let second = places(self.second_length.load(Relaxed));
            self.first.iter().filter_map(OnceLock::get).for_each(|known| drop(insert(&second, known, known)));
            second
        });
        insert(second, value, &copy)
    }

    fn take_room(&self, slots: usize, weight: u16) -> bool {
        let places =
            self.second.get().map_or_else(|| 1 << self.second_length.load(Relaxed).ilog2(), |second| second.len());
        let all = places * WORDS_PER_PLACE;
        let (room, words) = (if weight <= LIGHT { all } else { all / 4 * 3 }, (slots + 2).max(2 * WORDS_PER_PLACE));
        self.words.fetch_update(Relaxed, Relaxed, |used| Some(used + words).filter(|&used| used <= room)).is_ok()
    }
}

fn places(length: usize) -> Places {
    (0..1 << length.ilog2()).map(|_| OnceLock::new()).collect()
}

/// The places in which a value with this hash may be, in order. One of them is free.
#[inline]
fn probed(table: &Places, hash: u64) -> impl Iterator<Item = &OnceLock<Value>> {
    (0..).map(move |step| &table[(hash as usize).wrapping_add(step) & (table.len() - 1)])
}

/// Another thread may have added the value meanwhile. The copy cannot show that, since shared values compare as words.
fn insert(table: &Places, value: &Value, copy: &Value) -> Value {
    let mut known = probed(table, copy.fingerprint()).map(|place| place.get_or_init(|| copy.clone()));
    known.find(|known| known.is(copy) || *known == value).expect("the places never end").clone()
}
