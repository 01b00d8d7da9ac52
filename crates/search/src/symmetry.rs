//! One key for all the states that a symmetry maps to each other.
//!
//! No permuted state is built. Each value has a row of hashes, one for its image under each permutation, made from the
//! rows of its parts. Most parts recur from state to state, so rows are kept. The key is a sum over the row,
//! which is spread evenly. The least hash of the row would not be, and would make collisions likelier.

use std::sync::Arc;

use base::{Error, Host, Limits, Result};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;
use value::{Function, Kind, Value, View, mix};

/// Beyond this many hashes or rows, a worker forgets its rows.
const MOST_HASHES: usize = 1 << 20;
const MOST_ROWS: usize = 1 << 17;
const RECENT_KEYS: usize = 1 << 13;
/// The largest prime of 64 bits. A sum whose terms repeat would lose bits modulo a power of two.
const PRIME: u128 = (1 << 64) - 59;

pub struct Group {
    order: usize,
    /// The model values that it acts on.
    moved: Vec<Value>,
    /// Their rows, one after another.
    hashes: Vec<u64>,
}

#[derive(Clone, Copy)]
enum Row {
    /// The value holds nothing that is moved.
    Fixed(u64),
    /// Where it starts among the hashes.
    From(usize),
}

pub struct Orbits {
    group: Arc<Group>,
    /// By fingerprint, since equal values that share no memory are slow to compare.
    rows: FxHashMap<u64, Row>,
    hashes: Vec<u64>,
    /// Fingerprints with their keys. Most states are reached several times, by steps that lie near each other.
    recent_keys: Box<[Option<(u64, u64)>]>,
}

impl Group {
    /// As in TLC, the set need only generate the group.
    pub fn generated_by(set: &Value, host: &dyn Host, limits: &Limits) -> Result<Self> {
        let wrong = |found: &Value| {
            Error::input(format!("SYMMETRY needs a set of permutations of model values, and got {found}"))
        };
        let mut moved = IndexSet::<Value, FxBuildHasher>::default();
        let mut generators = Vec::new();
        for member in set.as_set().ok_or_else(|| wrong(set))? {
            let permutes = |function: &Function| {
                let keys = function.domain();
                function.values().iter().all(|image| image.kind() == Kind::Model)
                    && Value::set(function.values().to_vec()) == keys
            };
            let function = member.as_function().filter(permutes).ok_or_else(|| wrong(member))?;
            moved.extend(function.values().iter().cloned());
            generators.push(function);
        }
        let mut group = IndexSet::<Vec<usize>, FxBuildHasher>::from_iter([(0..moved.len()).collect()]);
        let mut needed: Vec<Vec<usize>> = Vec::new();
        for function in generators {
            let image = |(at, value)| function.get(value).and_then(|image| moved.get_index_of(image)).unwrap_or(at);
            let generator: Vec<usize> = moved.iter().enumerate().map(image).collect();
            if group.contains(&generator) {
                continue;
            }
            needed.push(generator);
            let mut done = 0;
            while let Some(known) = group.get_index(done).cloned() {
                group.extend(needed.iter().map(|generator| known.iter().map(|&at| generator[at]).collect()));
                done += 1;
                host.check_interrupt()?;
                if group.len() > limits.max_set_size {
                    let what = format!("the symmetry has more than {} permutations", limits.max_set_size);
                    return Err(Error::limit(what, "--max-set-size"));
                }
            }
        }
        let images = (0..moved.len()).flat_map(|at| group.iter().map(move |permutation| permutation[at]));
        let hashes = images.map(|image| moved[image].fingerprint()).collect();
        Ok(Self { order: group.len(), moved: moved.into_iter().collect(), hashes })
    }
}

impl Orbits {
    pub fn new(group: Arc<Group>) -> Self {
        Self { group, rows: FxHashMap::default(), hashes: Vec::new(), recent_keys: vec![None; RECENT_KEYS].into() }
    }

    #[inline]
    pub fn key(&mut self, value: &Value) -> u64 {
        let (fingerprint, place) = (value.fingerprint(), value.fingerprint() as usize % RECENT_KEYS);
        let known = self.recent_keys[place].filter(|(known, _)| *known == fingerprint);
        let key = known.map_or_else(|| self.new_key(value), |(_, key)| key);
        self.recent_keys[place] = Some((fingerprint, key));
        key
    }

    fn new_key(&mut self, value: &Value) -> u64 {
        if self.hashes.is_empty()
            || self.hashes.len() > MOST_HASHES + self.group.hashes.len()
            || self.rows.len() > MOST_ROWS
        {
            self.hashes.clone_from(&self.group.hashes);
            self.rows.clear();
            let rows = (0..).step_by(self.group.order).map(Row::From);
            self.rows.extend(self.group.moved.iter().map(Value::fingerprint).zip(rows));
        }
        // A whole state seldom recurs, so its row is not kept.
        match if value.is_scalar() { self.row(value) } else { self.new_row(value) } {
            Row::Fixed(hash) => hash,
            Row::From(start) => {
                let row = &self.hashes[start..start + self.group.order];
                let sum: u128 = row.iter().map(|&hash| u128::from(mix(hash))).sum();
                if !value.is_scalar() {
                    self.hashes.truncate(start);
                }
                (sum % PRIME) as u64
            }
        }
    }

    fn row(&mut self, value: &Value) -> Row {
        if matches!(value.kind(), Kind::Bool | Kind::Int | Kind::Str) {
            return Row::Fixed(value.fingerprint());
        }
        if let Some(&row) = self.rows.get(&value.fingerprint()) {
            return row;
        }
        let row = self.new_row(value);
        self.rows.insert(value.fingerprint(), row);
        row
    }

    /// A collection is hashed as a sum over its entries, which needs no sorting. A set's keys are all alike.
    fn new_row(&mut self, value: &Value) -> Row {
        let (keys, parts, salt) = match value.view() {
            View::Set(members) => (None, members, None),
            View::Function(function) => (function.keys(), function.values(), Some(1)),
            View::Infinite(set) => (None, set.operands, Some((set.form as u64 + 1) << 32)),
            _ => return Row::Fixed(value.fingerprint()),
        };
        let (mut fixed, mut varying) = (value.kind() as u64, SmallVec::<[(Row, Row); 16]>::new());
        for (at, part) in parts.iter().enumerate() {
            let key = keys.map_or(Row::Fixed(salt.map_or(0, |salt| salt + at as u64)), |keys| self.row(&keys[at]));
            match (key, self.row(part)) {
                (Row::Fixed(key), Row::Fixed(part)) => fixed = fixed.wrapping_add(entry(key, part)),
                rows => varying.push(rows),
            }
        }
        if varying.is_empty() {
            return Row::Fixed(value.fingerprint());
        }
        let start = self.hashes.len();
        self.hashes.resize(start + self.group.order, fixed);
        let (known, sums) = self.hashes.split_at_mut(start);
        let hash = |row, permutation: usize| match row {
            Row::Fixed(hash) => hash,
            Row::From(start) => known[start + permutation],
        };
        for (key, part) in varying {
            for (permutation, sum) in sums.iter_mut().enumerate() {
                *sum = sum.wrapping_add(entry(hash(key, permutation), hash(part, permutation)));
            }
        }
        Row::From(start)
    }
}

#[inline]
fn entry(key: u64, part: u64) -> u64 {
    mix(key.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(31) ^ part)
}
