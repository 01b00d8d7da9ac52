//! Equality, order and hashing.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::mix::mix;
use super::{Kind, Value};

const ODD: u64 = 0x9e37_79b9_7f4a_7c15;

/// An order that also says whether two values first differ in a way that TLC may refuse to compare.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(i8)]
pub enum Comparison {
    LessUnlike = -2,
    Less = -1,
    Equal = 0,
    Greater = 1,
    GreaterUnlike = 2,
}

impl Comparison {
    #[inline]
    pub fn ordering(self) -> Ordering {
        (self as i8).cmp(&0)
    }

    #[inline]
    pub fn is_unlike(self) -> bool {
        matches!(self, Self::LessUnlike | Self::GreaterUnlike)
    }

    #[inline]
    fn like(ordering: Ordering) -> Self {
        match ordering {
            Ordering::Less => Self::Less,
            Ordering::Equal => Self::Equal,
            Ordering::Greater => Self::Greater,
        }
    }

    fn new(ordering: Ordering, unlike: bool) -> Self {
        match ordering {
            Ordering::Less if unlike => Self::LessUnlike,
            Ordering::Greater if unlike => Self::GreaterUnlike,
            _ => Self::like(ordering),
        }
    }
}

impl Value {
    /// By kind, then by size, then slot by slot. Text is alphabetical.
    #[inline(always)]
    pub fn compare(&self, other: &Value) -> Comparison {
        if self.is(other) {
            Comparison::Equal
        } else if let (Some(left), Some(right)) = (self.as_int(), other.as_int()) {
            Comparison::like(left.cmp(&right))
        } else if let (Some(left), Some(right), true) = (self.atom(), other.atom(), self.has_tag_of(other)) {
            let unlike = left.model_type() != right.model_type() && !self.is_plainly_like(other);
            Comparison::new(left.alphabetical(right), unlike && left.model_type().and(right.model_type()).is_some())
        } else {
            self.compare_further(other)
        }
    }

    /// 64 well-mixed bits, the same in every process. A collection computes them once.
    #[inline(always)]
    pub fn fingerprint(&self) -> u64 {
        match (self.hash_cell(), self.atom()) {
            (Some(cell), _) => match cell.load(Acquire) {
                0 => self.first_fingerprint(),
                known => known,
            },
            (_, Some(atom)) => atom.hash.rotate_left((self.bits() & 4) as u32 * 5),
            _ => mix(self.bits()),
        }
    }

    /// The fingerprint of the tuple of these items, without making it.
    #[inline]
    pub fn tuple_fingerprint<'a>(items: impl ExactSizeIterator<Item = &'a Value>) -> u64 {
        combine(Kind::Tuple, items)
    }

    /// One step of the fingerprint of a list of values, which starts and ends with [`Self::mixed`].
    #[inline]
    pub fn folded_into(&self, hash: u64) -> u64 {
        (hash ^ self.fingerprint()).wrapping_mul(ODD).rotate_left(29)
    }

    /// As [`Self::folded_into`], but quicker, and only for a cache: equal values may give different hashes.
    #[inline]
    pub fn identity_folded_into(&self, hash: u64) -> u64 {
        let identity = self.lasting_word().unwrap_or_else(|| self.fingerprint());
        (hash.wrapping_mul(ODD).rotate_left(29) ^ identity).wrapping_mul(ODD).rotate_left(29)
    }

    #[inline]
    pub fn mixed(word: u64) -> u64 {
        mix(word)
    }

    #[inline(never)]
    fn first_fingerprint(&self) -> u64 {
        let mut weight = 1;
        let slots = self.slots();
        let hash = mix(slots.iter().fold(seed(self.kind(), slots.len()), |hash, slot| {
            let hash = slot.folded_into(hash);
            weight += slot.weight_cell().map_or(1, |cell| u64::from(cell.load(Relaxed)));
            hash
        }));
        if let (Some(hash_cell), Some(weight_cell)) = (self.hash_cell(), self.weight_cell()) {
            weight_cell.store(u16::try_from(weight).unwrap_or(u16::MAX), Relaxed);
            hash_cell.store(hash, Release);
        }
        hash
    }

    fn compare_further(&self, other: &Value) -> Comparison {
        let kind = self.kind();
        if kind != other.kind() {
            return self.compare_kinds(other);
        }
        if self.is_scalar() {
            return Comparison::like(self.bits().cmp(&other.bits()));
        }
        if self.shares_block(other) {
            return Comparison::Equal;
        }
        let (left, right) = (self.slots(), other.slots());
        let mut slots = left.iter().zip(right).map(|(left, right)| left.compare(right));
        let found = match left.len().cmp(&right.len()) {
            Ordering::Equal => slots.find(|found| *found != Comparison::Equal).unwrap_or(Comparison::Equal),
            by_size => Comparison::like(by_size),
        };
        if kind == Kind::Symbolic { Comparison::new(found.ordering(), true) } else { found }
    }

    #[inline(never)]
    fn compare_kinds(&self, other: &Value) -> Comparison {
        if let (Some(left), Some(right)) = (self.as_function(), other.as_function()) {
            let by_size = left.len().cmp(&right.len());
            return Comparison::new(by_size.then(self.kind().cmp(&other.kind())), by_size.is_eq());
        }
        Comparison::new(self.kind().cmp(&other.kind()), !self.is_untyped_model() && !other.is_untyped_model())
    }

    fn equal_blocks(&self, other: &Value) -> bool {
        let known = |value: &Value| value.hash_cell().map_or(0, |cell| cell.load(Relaxed));
        let (left, right) = (known(self), known(other));
        (left == right || left == 0 || right == 0)
            && self.kind() == other.kind()
            && self.slots().len() == other.slots().len()
            && self.slots().iter().zip(other.slots()).all(|(left, right)| left == right)
    }
}

#[inline]
fn combine<'a>(kind: Kind, slots: impl ExactSizeIterator<Item = &'a Value>) -> u64 {
    let seed = seed(kind, slots.len());
    mix(slots.fold(seed, |hash, slot| slot.folded_into(hash)))
}

#[inline]
fn seed(kind: Kind, length: usize) -> u64 {
    ((length as u64) << 3 | kind as u64).wrapping_mul(ODD)
}

impl PartialEq for Value {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.is(other) || (!self.compares_as_word_with(other) && (self.shares_block(other) || self.equal_blocks(other)))
    }
}

impl Eq for Value {}

impl Ord for Value {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        self.compare(other).ordering()
    }
}

impl PartialOrd for Value {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Hash for Value {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.fingerprint());
    }
}
