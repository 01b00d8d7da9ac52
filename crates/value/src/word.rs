//! How a value lies in memory. All of the layer's `unsafe` is here and in the pool.
//!
//! A value is one word. An odd word holds a Boolean, an integer or an atom. An even word points to a counted block:
//! a header, then the slots. Compared with an enum of `Arc`s, this halves a state, takes one allocation for a
//! collection, and lets [`CowValue`] borrow without touching a count.

use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::num::NonZeroU64;
use std::ops::Deref;
use std::sync::atomic::{AtomicU16, AtomicU64, Ordering};

use super::{Atom, pool};

/// A TLA+ value. Cheap to clone.
#[repr(transparent)]
pub struct Value(NonZeroU64);

/// A value that is either owned or borrowed for `'a`, in one word.
#[repr(transparent)]
pub struct CowValue<'a>(ManuallyDrop<Value>, PhantomData<&'a Value>);

/// A collection that nothing else points to yet. Whoever fills it keeps it canonical.
pub struct ValueBuilder(Value);

/// In the order in which unlike values sort.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[repr(u8)]
pub enum Kind {
    Bool,
    Model,
    Int,
    Str,
    /// The slots are the members.
    Set,
    /// The slots are the items.
    Tuple,
    /// The slots are the domain, which is a set but never `1..n`, then a value for each member.
    Function,
    /// The slots are a form, then its operands.
    Symbolic,
}

#[repr(C, align(8))]
struct Header {
    count: AtomicU16,
    /// See [`Value::weight`]. It is set with the hash.
    weight: AtomicU16,
    /// The number of slots, then two bits of kind.
    shape: u32,
    /// Zero until it is asked for.
    hash: AtomicU64,
}

const TAG: u64 = 0b111;
const BOOL: u64 = 0b001;
const MODEL: u64 = 0b011;
const INT: u64 = 0b101;
const STR: u64 = 0b111;
/// On a pointer inside a [`CowValue`] that holds no count.
const BORROWED: u64 = 0b010;
/// On a pointer to a block that was made to last, so that a copy or a drop need not read the count.
const LASTING: u64 = 0b100;
/// A block with this count or more is never freed, so threads share it without writing to it.
const PINNED: u16 = 1 << 15;
/// Leaves room on both sides for the changes that other threads have under way.
const PINNED_COUNT: u16 = PINNED + PINNED / 2;
const MAX_SLOTS: usize = (1 << 30) - 1;

impl Value {
    pub const FALSE: Self = Self::bool(false);
    pub const TRUE: Self = Self::bool(true);

    #[inline]
    pub const fn bool(truth: bool) -> Self {
        Self::immediate((truth as u64) << 32 | BOOL)
    }

    #[inline]
    pub const fn int(number: i32) -> Self {
        Self::immediate((number as u32 as u64) << 32 | INT)
    }

    #[inline]
    pub fn as_bool(&self) -> Option<bool> {
        (self.0.get() as u32 == BOOL as u32).then_some(self.0.get() >> 32 != 0)
    }

    #[inline]
    pub fn as_int(&self) -> Option<i32> {
        (self.0.get() as u32 == INT as u32).then_some((self.0.get() >> 32) as i32)
    }

    /// The text of a string or model value.
    #[inline]
    pub fn atom(&self) -> Option<&'static Atom> {
        // SAFETY: words with these tags are made from a `&'static Atom`, which is aligned to 8.
        (self.0.get() & MODEL == MODEL).then(|| unsafe { &*std::ptr::with_exposed_provenance(self.address()) })
    }

    #[inline]
    pub fn kind(&self) -> Kind {
        const KINDS: [Kind; 8] =
            [Kind::Bool, Kind::Model, Kind::Int, Kind::Str, Kind::Set, Kind::Tuple, Kind::Function, Kind::Symbolic];
        match self.header() {
            Some(header) => KINDS[4 + (header.shape & 3) as usize],
            None => KINDS[(self.0.get() >> 1 & 3) as usize],
        }
    }

    /// Whether this is a Boolean, an integer, a string or a model value.
    #[inline]
    pub fn is_scalar(&self) -> bool {
        self.0.get() & 1 == 1
    }

    /// Whether both are one word. That implies equality, and for a scalar it is equality.
    #[inline]
    pub fn is(&self, other: &Value) -> bool {
        self.0 == other.0
    }

    /// Whether both are Booleans, both integers or both strings.
    #[inline]
    pub fn is_plainly_like(&self, other: &Value) -> bool {
        self.is_scalar() && self.has_tag_of(other) && self.0.get() & TAG != MODEL
    }

    #[inline]
    pub(super) fn has_tag_of(&self, other: &Value) -> bool {
        self.0.get() & TAG == other.0.get() & TAG
    }

    /// Such a value can be compared with any other.
    #[inline]
    pub fn is_untyped_model(&self) -> bool {
        self.0.get() & TAG == MODEL && self.atom().is_some_and(|name| name.model_type().is_none())
    }

    /// Whether both point to one block.
    #[inline]
    pub(super) fn shares_block(&self, other: &Value) -> bool {
        (self.0.get() | BORROWED) == (other.0.get() | BORROWED)
    }

    /// For a scalar or a shared value: a word that will never stand for another value.
    #[inline]
    pub fn lasting_word(&self) -> Option<u64> {
        self.is_uncounted().then_some(self.0.get())
    }

    /// Whether one is a scalar or both are shared, so that they are equal only if they are one word.
    #[inline]
    pub fn compares_as_word_with(&self, other: &Value) -> bool {
        self.is_scalar() || other.is_scalar() || self.0.get() & other.0.get() & LASTING != 0
    }

    #[inline]
    fn is_uncounted(&self) -> bool {
        self.0.get() & (LASTING | 1) != 0
    }

    #[inline]
    fn counted_header(&self) -> Option<&Header> {
        if self.is_uncounted() { None } else { self.header() }
    }

    /// Puts an equal value in place of each part that nothing else can reach.
    pub(super) fn replace_own_parts(&mut self, mut equal: impl FnMut(Value) -> Value) {
        let is_own = |value: &Value| value.header().is_some_and(|header| header.count.load(Ordering::Acquire) == 1);
        if is_own(self) {
            // SAFETY: this is the only pointer to the block.
            let slots =
                unsafe { std::slice::from_raw_parts_mut(self.block().add(1).cast::<Value>(), self.slots().len()) };
            for slot in slots.iter_mut().filter(|slot| is_own(slot)) {
                *slot = equal(std::mem::replace(slot, Value::FALSE));
            }
        }
    }

    #[inline]
    pub(super) fn from_string_atom(atom: &'static Atom) -> Self {
        Self::immediate(std::ptr::from_ref(atom).expose_provenance() as u64 | STR)
    }

    #[inline]
    pub(super) fn from_model_atom(atom: &'static Atom) -> Self {
        Self::immediate(std::ptr::from_ref(atom).expose_provenance() as u64 | MODEL)
    }

    /// For a scalar, a word that no other scalar has.
    #[inline]
    pub(super) fn bits(&self) -> u64 {
        self.0.get()
    }

    /// Empty for a scalar.
    #[inline]
    pub(super) fn slots(&self) -> &[Value] {
        let Some(header) = self.header() else { return &[] };
        // SAFETY: the block is alive while `self` is, and that many initialised slots follow its header.
        unsafe { std::slice::from_raw_parts(self.block().add(1).cast(), (header.shape >> 2) as usize) }
    }

    #[inline]
    pub(super) fn slots_of(&self, kind: Kind) -> Option<&[Value]> {
        (self.header()?.shape & 3 == kind as u32 & 3).then(|| self.slots())
    }

    #[inline]
    pub(super) fn hash_cell(&self) -> Option<&AtomicU64> {
        self.header().map(|header| &header.hash)
    }

    #[inline]
    pub(super) fn weight_cell(&self) -> Option<&AtomicU16> {
        self.header().map(|header| &header.weight)
    }

    #[inline]
    const fn immediate(word: u64) -> Self {
        Self(NonZeroU64::new(word | 1).unwrap())
    }

    #[inline]
    fn address(&self) -> usize {
        (self.0.get() & !TAG) as usize
    }

    #[inline]
    fn block(&self) -> *mut Header {
        std::ptr::with_exposed_provenance_mut(self.address())
    }

    #[inline]
    fn header(&self) -> Option<&Header> {
        // SAFETY: an even word points to a block that it counts, or that a borrow keeps alive.
        (!self.is_scalar()).then(|| unsafe { &*self.block() })
    }

    #[inline]
    fn is_borrowed(&self) -> bool {
        self.0.get() & (BORROWED | 1) == BORROWED
    }

    /// # Safety
    /// Nothing may point to the block any more.
    #[inline(never)]
    unsafe fn free(block: *mut Header) {
        // SAFETY: nothing else can see the block, which `ValueBuilder::allocate` made with this size.
        unsafe {
            let length = ((*block).shape >> 2) as usize;
            std::ptr::drop_in_place(std::ptr::slice_from_raw_parts_mut(block.add(1).cast::<Value>(), length));
            pool::give_back(block.cast(), units(length));
        }
    }
}

#[inline]
fn units(slots: usize) -> usize {
    (size_of::<Header>() + slots * size_of::<Value>()).div_ceil(pool::UNIT)
}

impl Clone for Value {
    #[inline]
    fn clone(&self) -> Self {
        let Some(header) = self.counted_header() else { return Self(self.0) };
        // A block that this many share is pinned, which leaks it and never frees it early.
        if header.count.load(Ordering::Relaxed) < PINNED && header.count.fetch_add(1, Ordering::Relaxed) >= PINNED / 2 {
            header.count.store(PINNED_COUNT, Ordering::Relaxed);
        }
        // SAFETY: a block's address is not zero.
        Self(unsafe { NonZeroU64::new_unchecked(self.0.get() & !TAG) })
    }
}

impl Drop for Value {
    #[inline]
    fn drop(&mut self) {
        let Some(header) = self.counted_header() else { return };
        let count = header.count.load(Ordering::Acquire);
        if count == 1 || (count < PINNED && header.count.fetch_sub(1, Ordering::AcqRel) == 1) {
            // SAFETY: this was the only count, and a borrowed word is never dropped.
            unsafe { Self::free(self.block()) }
        }
    }
}

impl<'a> CowValue<'a> {
    #[inline]
    pub fn borrow(value: &'a Value) -> Self {
        let mark = if value.is_uncounted() { 0 } else { BORROWED };
        Self(ManuallyDrop::new(Value(value.0 | mark)), PhantomData)
    }

    #[inline]
    pub fn into_value(self) -> Value {
        let this = ManuallyDrop::new(self);
        if this.0.is_borrowed() { Value::clone(&this.0) } else { Value(this.0.0) }
    }

    /// A part of this value, borrowed for as long as the whole is.
    #[inline]
    pub fn part(&self, pick: impl for<'v> FnOnce(&'v Value) -> Option<&'v Value>) -> Option<Self> {
        let part = pick(self)?;
        if self.is_borrowed() || self.is_uncounted() {
            // `pick` can only return the word itself, something inside its block, or something static.
            Some(Self(ManuallyDrop::new(Value(CowValue::borrow(part).0.0)), PhantomData))
        } else {
            Some(part.clone().into())
        }
    }
}

impl From<Value> for CowValue<'_> {
    #[inline]
    fn from(value: Value) -> Self {
        Self(ManuallyDrop::new(value), PhantomData)
    }
}

impl Deref for CowValue<'_> {
    type Target = Value;

    #[inline]
    fn deref(&self) -> &Value {
        &self.0
    }
}

impl Clone for CowValue<'_> {
    #[inline]
    fn clone(&self) -> Self {
        if self.0.0.get() & TAG == 0 {
            Value::clone(self).into()
        } else {
            Self(ManuallyDrop::new(Value(self.0.0)), PhantomData)
        }
    }
}

impl Drop for CowValue<'_> {
    #[inline]
    fn drop(&mut self) {
        if self.0.0.get() & TAG == 0 {
            // SAFETY: the word holds a count, and is not used again.
            unsafe { ManuallyDrop::drop(&mut self.0) }
        }
    }
}

impl ValueBuilder {
    /// Every slot starts as `FALSE`.
    #[inline]
    pub fn new(kind: Kind, length: usize) -> Self {
        Self::allocate(kind, length, |_| Value::FALSE)
    }

    #[inline]
    pub fn filled(kind: Kind, mut items: impl ExactSizeIterator<Item = Value>) -> Self {
        Self::allocate(kind, items.len(), |_| items.next().unwrap_or(Value::FALSE))
    }

    /// A function on a listed set, with its [`Self::values`] still to fill.
    #[inline]
    pub fn function(domain: &Value) -> Self {
        let keys = domain.slots();
        let counts_from_one = match keys {
            [] => true,
            [first, ..] => first.is(&Value::int(1)) && keys[keys.len() - 1].is(&Value::int(keys.len() as i32)),
        };
        if counts_from_one {
            return Self::new(Kind::Tuple, keys.len());
        }
        Self::allocate(Kind::Function, keys.len() + 1, |at| if at == 0 { domain.clone() } else { Value::FALSE })
    }

    /// The collection itself if nothing else points to it, else a copy.
    #[inline]
    pub fn edit(collection: CowValue<'_>) -> Self {
        match collection.header() {
            Some(header) if !collection.is_borrowed() && header.count.load(Ordering::Acquire) == 1 => {
                header.hash.store(0, Ordering::Relaxed);
                Self(collection.into_value())
            }
            _ => {
                let slots = collection.slots();
                Self::allocate(collection.kind(), slots.len(), |at| slots[at].clone())
            }
        }
    }

    /// The members of a set, the items of a tuple, or the values of a function.
    #[inline]
    pub fn values(&mut self) -> &mut [Value] {
        let skipped = usize::from(self.0.slots_of(Kind::Function).is_some());
        let length = self.0.slots().len();
        // SAFETY: a builder is the only pointer to its block.
        let slots = unsafe { std::slice::from_raw_parts_mut(self.0.block().add(1).cast::<Value>(), length) };
        &mut slots[skipped..]
    }

    #[inline]
    pub fn finish(self) -> Value {
        self.0
    }

    /// It will never be freed.
    pub(super) fn pinned(self) -> Value {
        if let Some(header) = self.0.header() {
            header.count.store(PINNED_COUNT, Ordering::Relaxed);
        }
        Value(self.0.0 | LASTING)
    }

    #[inline]
    fn allocate(kind: Kind, length: usize, mut slot: impl FnMut(usize) -> Value) -> Self {
        assert!(kind >= Kind::Set && length <= MAX_SLOTS, "a collection of at most {MAX_SLOTS} values");
        let shape = (length as u32) << 2 | (kind as u32 & 3);
        // SAFETY: the block is not null, has room for the header and the slots, and all are written before the word exists.
        unsafe {
            let block = pool::take(units(length)).cast::<Header>();
            let word = NonZeroU64::new_unchecked(block.expose_provenance() as u64);
            block.write(Header { count: AtomicU16::new(1), weight: AtomicU16::new(0), shape, hash: AtomicU64::new(0) });
            for at in 0..length {
                block.add(1).cast::<Value>().add(at).write(slot(at));
            }
            Self(Value(word))
        }
    }
}
