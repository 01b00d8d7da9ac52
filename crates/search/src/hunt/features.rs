//! Coarse descriptions of a state, which do not depend on how its processes are named.
//!
//! A *column* is a variable, or one field of it. A *feature* is a column at some level of detail, the pattern of an
//! invariant, or the last alternative taken. It has a hash for each process if it is a function of them, and otherwise
//! one for all.

use smallvec::SmallVec;
use value::{State, Value, View, mix};

use super::processes::{MOST_PROCESSES, Processes};

/// In a set of changes, the part of a feature that belongs to no process.
pub const SHARED: u32 = 1 << MOST_PROCESSES;
const REMEMBERED_HASHES: usize = 1 << 14;
const MOST_FIELDS: usize = 32;

#[derive(Clone, Copy, PartialEq)]
enum Detail {
    /// Only how the processes compare in a number, or in the size of a collection.
    Order,
    /// Without numbers, and without the order and repetitions in a collection.
    Shape,
    /// With the numbers.
    Content,
    Full,
}

pub const DETAILS: usize = 4;

pub struct Column {
    pub variable: usize,
    /// A field of the variable.
    outer: Option<Value>,
    /// A field of what each process has there.
    inner: Option<Value>,
    /// What the hashes were made from.
    value: Option<Value>,
}

pub struct Features<'a> {
    pub processes: &'a Processes,
    pub columns: Vec<Column>,
    /// For each invariant, the variables that it reads.
    pub invariants: Vec<Vec<usize>>,
    /// For each feature, a hash for each process and then the shared one.
    hashes: Vec<u64>,
    /// For each feature, the processes whose hashes differ from those of the state before.
    pub changes: Vec<u32>,
    /// For each feature, whether a projection looks at it. The others are not kept up to date.
    is_used: Vec<bool>,
    /// Hashes of collections, by their fingerprint, owner and detail.
    remembered: Vec<(u64, u64)>,
}

impl<'a> Features<'a> {
    /// `start` shows which variables have fields.
    pub fn new(processes: &'a Processes, start: &State, invariants: Vec<Vec<usize>>) -> Self {
        let fields = |value: &Value| {
            let record =
                value.as_function().filter(|function| function.is_record() && processes.spread(value).is_none());
            let names = record.and_then(|record| record.keys()).unwrap_or_default().iter().take(MOST_FIELDS);
            std::iter::once(None).chain(names.cloned().map(Some)).collect::<Vec<_>>()
        };
        let mut columns = Vec::new();
        for (variable, value) in start.values().iter().enumerate() {
            for outer in fields(value) {
                let inners =
                    processes.spread(field(value, outer.as_ref())).map_or(vec![None], |parts| fields(&parts[0]));
                columns.extend(inners.into_iter().map(|inner| Column {
                    variable,
                    outer: outer.clone(),
                    inner,
                    value: None,
                }));
            }
        }
        let count = columns.len() * DETAILS + invariants.len() + 1;
        let (hashes, remembered) = (vec![0; count * (processes.members.len() + 1)], vec![(0, 0); REMEMBERED_HASHES]);
        Self {
            processes,
            columns,
            invariants,
            hashes,
            changes: vec![0; count],
            is_used: vec![false; count],
            remembered,
        }
    }

    /// `detail` counts from the coarsest.
    pub fn of_column(&self, column: usize, detail: usize) -> usize {
        column * DETAILS + detail
    }

    pub fn of_invariant(&self, invariant: usize) -> usize {
        self.columns.len() * DETAILS + invariant
    }

    pub fn of_alternative(&self) -> usize {
        self.changes.len() - 1
    }

    pub fn keep_only(&mut self, features: impl Iterator<Item = usize>) {
        self.is_used.fill(false);
        features.for_each(|feature| self.is_used[feature] = true);
        self.columns.iter_mut().for_each(|column| column.value = None);
    }

    /// Those of each process, then the shared one.
    #[inline]
    pub fn hashes(&self, feature: usize) -> &[u64] {
        let width = self.processes.members.len() + 1;
        &self.hashes[feature * width..][..width]
    }

    pub fn describe(&mut self, state: &State) {
        self.changes.fill(0);
        for position in 0..self.columns.len() {
            let column = &mut self.columns[position];
            let value = field(&state.values()[column.variable], column.outer.as_ref());
            if !column.value.as_ref().is_some_and(|known| known.is(value)) {
                column.value = Some(value.clone());
                let inner = column.inner.clone();
                for (level, detail) in
                    [Detail::Order, Detail::Shape, Detail::Content, Detail::Full].into_iter().enumerate()
                {
                    let feature = self.of_column(position, level);
                    if self.is_used[feature] {
                        self.describe_column(feature, value, inner.as_ref(), detail);
                    }
                }
            }
        }
    }

    pub fn set_shared(&mut self, feature: usize, hash: u64) {
        self.set(feature, self.processes.members.len(), hash);
    }

    fn describe_column(&mut self, feature: usize, value: &Value, inner: Option<&Value>, detail: Detail) {
        let Some(parts) = self.processes.spread(value) else {
            let hash = match magnitude(value) {
                // Many messages make too many cells, so a large size is rounded.
                Some(size) if detail == Detail::Order => {
                    if size < 4 {
                        size as u64
                    } else {
                        2 + u64::from(size.ilog2())
                    }
                }
                _ => self.hash(value, None, if value.is_scalar() { Detail::Full } else { detail }),
            };
            return self.set_shared(feature, hash);
        };
        let parts: SmallVec<[&Value; MOST_PROCESSES]> = parts.iter().map(|part| field(part, inner)).collect();
        let is_compared = |part: &Value| detail == Detail::Order || detail == Detail::Shape && part.is_scalar();
        let sizes: SmallVec<[_; MOST_PROCESSES]> =
            parts.iter().map(|part| is_compared(part).then(|| magnitude(part)).flatten()).collect();
        for (at, part) in parts.iter().enumerate() {
            let is_new_below =
                |(other, size): &(usize, &Option<i64>)| **size < sizes[at] && !sizes[..*other].contains(size);
            let hash = match sizes[at] {
                Some(_) if detail == Detail::Order => sizes.iter().enumerate().filter(is_new_below).count() as u64,
                Some(_) => u64::from(sizes.iter().all(|size| *size <= sizes[at])),
                None => self.hash(part, Some(at), detail),
            };
            self.set(feature, at, hash);
        }
    }

    /// Of the processes, it tells only `owner` from the others.
    fn hash(&mut self, value: &Value, owner: Option<usize>, detail: Detail) -> u64 {
        match value.view() {
            View::Int(_) if detail == Detail::Shape => 1,
            View::Model(_) | View::Str(_) => match self.processes.position(value) {
                Some(process) => 2 + u64::from(Some(process) == owner),
                None if self.processes.is_interchangeable(value) => 4,
                None => value.fingerprint(),
            },
            View::Set(_) | View::Function(_) => {
                let key =
                    mix(value.fingerprint() ^ mix((owner.map_or(0, |at| at + 1) * DETAILS + detail as usize) as u64));
                let slot = key as usize % REMEMBERED_HASHES;
                if self.remembered[slot].0 != key {
                    self.remembered[slot] = (key, self.hash_of_collection(value, owner, detail));
                }
                self.remembered[slot].1
            }
            _ => value.fingerprint(),
        }
    }

    fn hash_of_collection(&mut self, value: &Value, owner: Option<usize>, detail: Detail) -> u64 {
        let function = value.as_function();
        let (keys, members) =
            (function.and_then(|function| function.keys()), function.map(|function| function.values()));
        let mut hashes = SmallVec::<[u64; 16]>::new();
        for (position, member) in members.or(value.as_set()).unwrap_or_default().iter().enumerate() {
            let key = match keys {
                Some(keys) => self.hash(&keys[position], owner, detail),
                None if function.is_some() && detail == Detail::Full => position as u64,
                None => 0,
            };
            hashes.push(mix(mix(key.wrapping_add(7)).rotate_left(17) ^ self.hash(member, owner, detail)));
        }
        if detail != Detail::Full {
            hashes.sort_unstable();
            hashes.dedup();
        }
        hashes.into_iter().fold(6, u64::wrapping_add)
    }

    fn set(&mut self, feature: usize, owner: usize, hash: u64) {
        let shared = self.processes.members.len();
        let salted = mix(hash.wrapping_add(mix(feature as u64 + 1)));
        if std::mem::replace(&mut self.hashes[feature * (shared + 1) + owner], salted) != salted {
            self.changes[feature] |= if owner == shared { SHARED } else { 1 << owner };
        }
    }
}

/// The whole value, if it has no such field.
fn field<'v>(value: &'v Value, name: Option<&Value>) -> &'v Value {
    name.and_then(|name| value.as_function()?.get(name)).unwrap_or(value)
}

/// A number itself, or how much a collection holds. A record counts as the sum of its fields.
fn magnitude(value: &Value) -> Option<i64> {
    match value.view() {
        View::Int(number) => Some(number.into()),
        View::Set(members) => Some(members.len() as i64),
        View::Function(function) if function.keys().is_some_and(|keys| keys.iter().all(Value::is_scalar)) => {
            Some(function.values().iter().map(|part| magnitude(part).unwrap_or(1)).sum())
        }
        View::Function(function) => Some(function.len() as i64),
        _ => None,
    }
}
