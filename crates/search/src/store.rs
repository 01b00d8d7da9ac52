//! Where a search keeps the states that it has seen, those that wait, and how each was reached.

use std::collections::VecDeque;

use base::Result;
use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use value::State;

/// A state's place in the order of discovery.
pub type StateNumber = u32;

/// How a state was reached, in eight bytes.
#[derive(Clone, Copy)]
pub struct Link {
    /// [`Link::START`] for a start.
    pub parent: StateNumber,
    /// Tells the state from its parent's other successors. For a start, its position among the starts.
    pub mark: u32,
}

pub trait SeenStates: Send + Sync {
    fn contains(&self, key: u64) -> bool;

    /// Whether the key is new.
    fn insert(&mut self, key: u64) -> bool;
}

/// First in, first out.
pub trait StateQueue: Send + Sync {
    fn push(&mut self, state: State) -> Result<()>;

    /// The queue holds at least so many.
    fn take(&mut self, count: usize) -> Result<Vec<State>>;
}

pub trait Predecessors: Send + Sync {
    /// That of the state with the next number.
    fn push(&mut self, link: Link) -> Result<()>;

    fn get(&self, state: StateNumber) -> Result<Link>;
}

pub struct Stores {
    pub seen: Box<dyn SeenStates>,
    pub queue: Box<dyn StateQueue>,
    pub predecessors: Box<dyn Predecessors>,
}

/// Fingerprints are well mixed, so each is its own hash.
#[derive(Default)]
pub struct FingerprintSet(HashTable<u64>);

impl Stores {
    pub fn in_memory() -> Self {
        Self {
            seen: Box::new(FingerprintSet::default()),
            queue: Box::new(VecDeque::new()),
            predecessors: Box::new(Vec::new()),
        }
    }
}

impl Link {
    pub const START: StateNumber = StateNumber::MAX;

    pub fn to(state: &State, parent: StateNumber) -> Self {
        Self { parent, mark: state.fingerprint() as u32 }
    }
}

impl FingerprintSet {
    pub fn with_capacity(capacity: usize) -> Self {
        Self(HashTable::with_capacity(capacity))
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }
}

impl SeenStates for FingerprintSet {
    #[inline]
    fn contains(&self, key: u64) -> bool {
        self.0.find(key, |known| *known == key).is_some()
    }

    #[inline]
    fn insert(&mut self, key: u64) -> bool {
        match self.0.entry(key, |known| *known == key, |known| *known) {
            Entry::Occupied(_) => false,
            Entry::Vacant(place) => {
                place.insert(key);
                true
            }
        }
    }
}

impl StateQueue for VecDeque<State> {
    fn push(&mut self, state: State) -> Result<()> {
        self.push_back(state);
        Ok(())
    }

    fn take(&mut self, count: usize) -> Result<Vec<State>> {
        Ok(self.drain(..count).collect())
    }
}

impl Predecessors for Vec<Link> {
    fn push(&mut self, link: Link) -> Result<()> {
        Vec::push(self, link);
        Ok(())
    }

    fn get(&self, state: StateNumber) -> Result<Link> {
        Ok(self[state as usize])
    }
}
