//! The graph of a transition system. It keeps the key of each state, and gets a state back by taking its steps again.

use base::Result;
use hashbrown::HashTable;
use rustc_hash::FxHashMap;
use value::State;

use super::graph::Graph;
use super::letter::{Labels, Letter};
use crate::workers::Worker;

/// Steps that were taken before a search, and that a temporal formula must see too. They have no cycle.
#[derive(Default)]
pub struct Prefix {
    pub graph: Graph,
    pub exits: Vec<Exit>,
}

/// A node of a [`Prefix`] at which the search starts.
pub struct Exit {
    pub node: u32,
    pub state: State,
    /// Of stuttering there.
    pub letter: Letter,
}

/// The prefix has the first nodes. Of each other node, the first edge is the step that stutters.
pub struct StateGraph {
    pub graph: Graph,
    pub keys: Vec<u64>,
    numbers: HashTable<(u32, u32)>,
    /// The first node after the prefix.
    pub first: u32,
    /// Those of the prefix by their states, until they are connected.
    exits: FxHashMap<State, Vec<(u32, Letter)>>,
    /// The state of each exit, or without a prefix of each start.
    pub origins: FxHashMap<u32, State>,
}

/// The steps from one state. It is reused for the next.
#[derive(Default)]
pub struct Expansion {
    /// Each once, and without the state itself.
    pub successors: Vec<State>,
    pub labels: Labels,
    /// With the state itself, if it is its own successor.
    pub generated: usize,
}

impl StateGraph {
    pub fn new(prefix: &Prefix) -> Self {
        let (graph, mut exits) = (prefix.graph.clone(), FxHashMap::<_, Vec<_>>::default());
        for Exit { node, state, letter } in &prefix.exits {
            exits.entry(state.clone()).or_default().push((*node, letter.clone()));
        }
        let first = prefix.exits.iter().map(|exit| exit.node + 1).fold(graph.node_count() as u32, u32::max);
        Self {
            graph,
            keys: vec![0; first as usize],
            numbers: HashTable::new(),
            first,
            exits,
            origins: FxHashMap::default(),
        }
    }

    /// As [`Self::enter`], for a state at which the search starts.
    pub fn enter_start(&mut self, key: u64, state: &State) -> Result<(u32, bool)> {
        let (node, is_new) = self.enter(key);
        if self.first == 0 && is_new {
            self.graph.starts.push(node);
            self.origins.insert(node, state.clone());
        }
        for (exit, letter) in self.exits.remove(state).unwrap_or_default() {
            self.graph.connect(exit, [(node, letter)])?;
            self.origins.insert(exit, state.clone());
        }
        Ok((node, is_new))
    }

    #[inline]
    pub fn number(&self, key: u64) -> Option<u32> {
        // Half of the key lies beside the number, so that a miss seldom reads `keys`.
        let is_it = |&(number, half): &(u32, u32)| half == key as u32 && self.keys[number as usize] == key;
        self.numbers.find(spread(key as u32), is_it).map(|(number, _)| *number)
    }

    /// The number of the state with this key, and whether it is new.
    #[inline]
    pub fn enter(&mut self, key: u64) -> (u32, bool) {
        if let Some(number) = self.number(key) {
            return (number, false);
        }
        let number = self.keys.len() as u32;
        self.keys.push(key);
        self.numbers.insert_unique(spread(key as u32), (number, key as u32), |(_, half)| spread(*half));
        (number, true)
    }

    /// A successor that is this node, by a step with this letter if one is given.
    pub fn follow(
        &self,
        worker: &mut Worker,
        (state, depth): (&State, usize),
        node: u32,
        letter: Option<&Letter>,
    ) -> Result<Option<State>> {
        let (mut expansion, mut outside_constraints) = (Expansion::default(), None);
        expansion.fill(worker, state, depth)?;
        for (position, next) in expansion.successors.iter().enumerate() {
            if letter.is_some_and(|letter| *letter != expansion.labels.of_step(position)) {
                continue;
            }
            let is_admitted = worker.system.admits(next, depth + 1, Some(state))?;
            match worker.key(next, depth + 1) {
                Ok(key) if key != self.keys[node as usize] => {}
                Ok(_) if is_admitted => return Ok(Some(next.clone())),
                Ok(_) => outside_constraints = outside_constraints.or(Some(next.clone())),
                Err(error) if is_admitted => return Err(error),
                Err(_) => {}
            }
        }
        Ok(outside_constraints)
    }
}

impl Expansion {
    pub fn fill(&mut self, worker: &mut Worker, state: &State, depth: usize) -> Result<()> {
        worker.distinct_successors(state, depth, &mut self.successors)?;
        self.generated = self.successors.len();
        self.successors.retain(|next| next.fingerprint() != state.fingerprint());
        self.labels.clear();
        worker.system.label(state, depth, &self.successors, &mut self.labels)
    }
}

/// The table reads both ends of a hash.
#[inline]
fn spread(half: u32) -> u64 {
    u64::from(half).wrapping_mul(0x9E37_79B9_7F4A_7C15)
}
