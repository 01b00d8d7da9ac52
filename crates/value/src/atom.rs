//! Interned text, so that strings and model values compare as one word.

use std::cmp::Ordering;
use std::sync::LazyLock;

use parking_lot::RwLock;
use rustc_hash::FxHashMap;

use super::mix::mix;

/// Lives as long as the process. Two atoms with one text are one atom.
#[derive(Debug)]
#[repr(align(8))]
pub struct Atom {
    /// The first eight bytes, which settle most comparisons.
    prefix: u64,
    pub(super) hash: u64,
    text: &'static str,
    model_type: Option<u8>,
}

impl Atom {
    pub fn new(text: &str) -> &'static Atom {
        static ALL: LazyLock<RwLock<FxHashMap<&'static str, &'static Atom>>> = LazyLock::new(RwLock::default);
        if let Some(atom) = ALL.read().get(text) {
            return atom;
        }
        let mut all = ALL.write();
        if let Some(atom) = all.get(text) {
            return atom;
        }
        let text: &'static str = String::from(text).leak();
        let mut words = text.as_bytes().chunks(8).map(big_endian).peekable();
        let prefix = words.peek().copied().unwrap_or(0);
        let hash = words.fold(mix(!(text.len() as u64)), |hash, word| mix(hash ^ word));
        let model_type = if let [letter, b'_', _, ..] = text.as_bytes() { Some(*letter) } else { None };
        let atom = Box::leak(Box::new(Atom { prefix, hash, text, model_type }));
        all.insert(text, atom);
        atom
    }

    pub fn text(&self) -> &'static str {
        self.text
    }

    /// TLC takes a model value such as `p_1` to be of type `p`.
    #[inline]
    pub fn model_type(&self) -> Option<u8> {
        self.model_type
    }

    #[inline]
    pub(super) fn alphabetical(&self, other: &Atom) -> Ordering {
        self.prefix.cmp(&other.prefix).then_with(|| self.text.cmp(other.text))
    }
}

fn big_endian(bytes: &[u8]) -> u64 {
    let mut word = [0; 8];
    word[..bytes.len()].copy_from_slice(bytes);
    u64::from_be_bytes(word)
}
