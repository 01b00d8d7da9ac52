//! What an engine found, in the one form that both engines fill.

mod lasso;
mod search;

pub use ::search::Extent;
use base::{Error, Limits, Result};
use indexmap::IndexMap;
use value::State;

pub use self::lasso::{LoopRecord, RunLasso};
pub use self::search::{Fault, Findings};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Engine {
    Embedded,
    Tlc,
}

/// Every run of a plan, with runs merged where they meet. A node is numbered after the one that first led to it.
#[derive(Default)]
pub struct RunGraph {
    nodes: IndexMap<RunPosition, Node, rustc_hash::FxBuildHasher>,
    /// All the initial states of a model that has very many. Only those with which a story starts then have a node.
    pub many_starts: Vec<State>,
    /// Where the outcome depends on the loop of a `forever`.
    pub loop_record: Option<LoopRecord>,
}

/// A run at a point of the plan.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct RunPosition {
    pub steps: usize,
    pub point: usize,
    /// For each depth of loop, the rounds begun.
    pub rounds: Vec<usize>,
    pub state: State,
    /// The properties that the last step, or the start, broke.
    pub broken_on_entry: Vec<usize>,
}

#[derive(Debug, Default)]
pub struct Node {
    pub facts: Facts,
    /// Empty at the start.
    pub from: Vec<Edge>,
    pub goes_on: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Facts {
    /// Positions in the variant's checks, ascending. Those broken on entry are among them.
    pub broken: Vec<usize>,
    /// Asked only where nothing is broken.
    pub deadlocked: bool,
    /// The positions of the point's marks that are false here.
    pub failed: Vec<usize>,
    /// The watches that are true of the state.
    pub reached: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edge {
    pub node: usize,
    /// The watches that are true of the step.
    pub fired: Vec<usize>,
}

impl Engine {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Embedded => "embedded",
            Self::Tlc => "tlc",
        }
    }
}

impl RunPosition {
    pub fn start(state: State, loop_depth: usize) -> Self {
        Self { steps: 0, point: 0, rounds: vec![0; loop_depth], state, broken_on_entry: Vec::new() }
    }
}

impl RunGraph {
    /// For one of the [`Self::many_starts`].
    pub fn add_start(&mut self, start: RunPosition) {
        self.nodes.entry(start).or_default();
    }

    /// Returns the number of the node for this position, and adds the node if it is new.
    pub fn meet(&mut self, visit: RunPosition, by: Option<Edge>, limits: &Limits) -> Result<usize> {
        if let Some(edge) = &by {
            self.nodes[edge.node].goes_on = true;
        }
        let entry = self.nodes.entry(visit);
        let (number, node) = (entry.index(), entry.or_default());
        node.from.extend(by.filter(|edge| node.from.last() != Some(edge)));
        if number >= limits.max_runs {
            return Err(Error::limit(
                format!("the script's runs have more than {} states", limits.max_runs),
                "--max-runs",
            ));
        }
        Ok(number)
    }

    pub fn reserve(&mut self, nodes: usize) {
        self.nodes.reserve_exact(nodes);
    }

    pub fn describe(&mut self, node: usize, facts: Facts) {
        self.nodes[node].facts = facts;
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn is_empty(&self) -> bool {
        self.nodes.is_empty()
    }

    pub fn visit(&self, node: usize) -> &RunPosition {
        self.nodes.get_index(node).map(|(visit, _)| visit).expect("a node's number comes from its record")
    }

    pub fn node(&self, node: usize) -> &Node {
        &self.nodes[node]
    }

    pub fn find(&self, visit: &RunPosition) -> Option<usize> {
        self.nodes.get_index_of(visit)
    }

    pub fn iter(&self) -> impl Iterator<Item = (usize, &RunPosition, &Node)> + Clone {
        self.nodes.iter().enumerate().map(|(number, (visit, node))| (number, visit, node))
    }

    /// Whether some run gets to this point, and none breaks anything or deadlocks.
    pub fn finishes_cleanly(&self, last_point: usize) -> bool {
        self.nodes.keys().any(|visit| visit.point == last_point)
            && self.nodes.values().all(|node| node.facts.broken.is_empty() && !node.facts.deadlocked)
    }

    /// This node and those before it on one run, the same whichever engine made the record.
    pub fn back_from(&self, node: usize) -> impl Iterator<Item = usize> {
        let parent =
            |&node: &usize| self.nodes[node].from.iter().map(|edge| edge.node).min_by_key(|&from| self.visit(from));
        std::iter::successors(Some(node), parent)
    }

    pub fn path_to(&self, node: usize) -> Vec<usize> {
        let mut path: Vec<usize> = self.back_from(node).collect();
        path.reverse();
        path
    }

    /// The nodes on all runs to these, and these.
    pub fn ancestors(&self, nodes: &[usize]) -> Vec<usize> {
        let mut found: indexmap::IndexSet<usize> = nodes.iter().copied().collect();
        let mut next = 0;
        while let Some(&node) = found.get_index(next) {
            found.extend(self.nodes[node].from.iter().map(|edge| edge.node));
            next += 1;
        }
        found.into_iter().collect()
    }
}
