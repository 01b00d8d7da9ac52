//! States as bytes, for the disk.
//!
//! States are written in blocks, each of which can be read alone. Within a block, a string or collection that recurs is
//! written once, so the states that are read back share it again.

use rustc_hash::FxHashMap;

use super::{Kind, State, Value, ValueBuilder};

/// A value starts with a number whose lowest bits are one of these. The rest is the scalar, a length or a position.
mod tag {
    pub const BITS: u32 = 3;
    pub const BOOL: u64 = 0;
    pub const INT: u64 = 1;
    /// The rest is twice the length, and one more for a model value.
    pub const TEXT: u64 = 2;
    /// Refers to a text or collection of this block, in the order in which they were finished.
    pub const REPEATED: u64 = 3;
    pub const SET: u64 = 4;
    pub const TUPLE: u64 = 5;
    pub const FUNCTION: u64 = 6;
    pub const SYMBOLIC: u64 = 7;
}

/// Appends a block to `bytes`, and gives about how much memory the states take.
pub fn encode<'a>(states: impl ExactSizeIterator<Item = &'a State>, bytes: &mut Vec<u8>) -> usize {
    let written = FxHashMap::with_capacity_and_hasher(states.len() * 2, Default::default());
    let mut encoder = Encoder { bytes, written, memory: 0 };
    encoder.number(states.len() as u64);
    states.for_each(|state| encoder.collection(tag::TUPLE, state.values()));
    encoder.memory
}

/// The states of a block. Nothing if the bytes are not one. Their values become shared ones where they can.
pub fn decode(bytes: &[u8]) -> Option<Vec<State>> {
    let mut decoder = Decoder { bytes, finished: Vec::new() };
    let count = decoder.number()?;
    let mut states = Vec::with_capacity(decoder.length(count)?);
    for _ in 0..count {
        let length = decoder.number()? >> tag::BITS;
        states.push(State::from_tuple(decoder.collection(Kind::Tuple, length)?));
    }
    decoder.bytes.is_empty().then_some(states)
}

struct Encoder<'a, 'b> {
    bytes: &'b mut Vec<u8>,
    written: FxHashMap<&'a Value, u64>,
    memory: usize,
}

impl<'a> Encoder<'a, '_> {
    #[inline]
    fn value(&mut self, value: &'a Value) {
        if let Some(number) = value.as_int() {
            // So that -1 is short too.
            self.head(tag::INT, u64::from(number.wrapping_add(1) as u32));
        } else if let Some(truth) = value.as_bool() {
            self.head(tag::BOOL, u64::from(truth));
        } else if let Some(&position) = self.written.get(value) {
            self.head(tag::REPEATED, position);
        } else {
            self.first_occurrence(value);
        }
    }

    fn first_occurrence(&mut self, value: &'a Value) {
        match (value.atom(), value.kind()) {
            (Some(atom), kind) => {
                self.head(tag::TEXT, atom.text().len() as u64 * 2 + u64::from(kind == Kind::Model));
                self.bytes.extend_from_slice(atom.text().as_bytes());
            }
            (_, Kind::Set) => self.collection(tag::SET, value.slots()),
            (_, Kind::Tuple) => self.collection(tag::TUPLE, value.slots()),
            (_, Kind::Function) => self.collection(tag::FUNCTION, value.slots()),
            _ => self.collection(tag::SYMBOLIC, value.slots()),
        }
        self.written.insert(value, self.written.len() as u64);
    }

    fn collection(&mut self, tag: u64, slots: &'a [Value]) {
        self.head(tag, slots.len() as u64);
        self.memory += (slots.len() + 3) * size_of::<Value>();
        slots.iter().for_each(|slot| self.value(slot));
    }

    #[inline]
    fn head(&mut self, tag: u64, rest: u64) {
        self.number(rest << tag::BITS | tag);
    }

    /// LEB128.
    #[inline]
    fn number(&mut self, mut number: u64) {
        while number >= 0x80 {
            self.bytes.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.bytes.push(number as u8);
    }
}

struct Decoder<'a> {
    bytes: &'a [u8],
    finished: Vec<Value>,
}

impl Decoder<'_> {
    #[inline]
    fn value(&mut self) -> Option<Value> {
        let head = self.number()?;
        let rest = head >> tag::BITS;
        let value = match head & ((1 << tag::BITS) - 1) {
            tag::BOOL => return Some(Value::bool(rest != 0)),
            tag::INT => return Some(Value::int((rest as i32).wrapping_sub(1))),
            tag::REPEATED => return self.finished.get(rest as usize).cloned(),
            tag::TEXT => self.text(rest / 2).map(if rest % 2 == 1 { Value::model } else { Value::string }),
            tag::SET => self.collection(Kind::Set, rest),
            tag::TUPLE => self.collection(Kind::Tuple, rest),
            tag::FUNCTION => self.function(rest),
            _ => self.collection(Kind::Symbolic, rest),
        }?;
        let value = value.shared();
        self.finished.push(value.clone());
        Some(value)
    }

    fn text(&mut self, length: u64) -> Option<&str> {
        str::from_utf8(self.bytes.split_off(..self.length(length)?)?).ok()
    }

    fn collection(&mut self, kind: Kind, length: u64) -> Option<Value> {
        self.filled(ValueBuilder::new(kind, self.length(length)?))
    }

    fn function(&mut self, slots: u64) -> Option<Value> {
        let domain =
            self.value().filter(|domain| domain.as_set().is_some_and(|keys| keys.len() as u64 + 1 == slots))?;
        self.filled(ValueBuilder::function(&domain))
    }

    fn filled(&mut self, mut builder: ValueBuilder) -> Option<Value> {
        for slot in builder.values() {
            *slot = self.value()?;
        }
        Some(builder.finish())
    }

    /// Each item takes at least a byte.
    fn length(&self, items: u64) -> Option<usize> {
        (items <= self.bytes.len() as u64).then_some(items as usize)
    }

    #[inline]
    fn number(&mut self) -> Option<u64> {
        let (mut number, mut shift) = (0, 0);
        loop {
            let byte = *self.bytes.split_off_first()?;
            number |= u64::from(byte & 0x7f).checked_shl(shift)?;
            if byte < 0x80 {
                return Some(number);
            }
            shift += 7;
        }
    }
}
