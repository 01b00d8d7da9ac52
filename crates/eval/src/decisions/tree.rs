//! The decision trees of one evaluator. Each branch has a small hash table of its own, from answers to links.

use value::Value;

use super::edits::EditId;
use super::probes::{NO_ANSWER, ProbeId, Probes, Word};
use crate::context::Context;

/// The variables that a step changes.
pub type Outcome = Box<[(u32, EditId)]>;

/// What a case comes to in all the states that reach this leaf.
pub struct Leaf {
    /// Whether its goal is met, or what a gate gives.
    pub value: Value,
    pub outcomes: Box<[Outcome]>,
    /// They only must not fail.
    pub fruitless: Outcome,
}

/// A branch, a leaf, or neither.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Link {
    /// Of the first edge of a branch, or of a leaf.
    position: u32,
    /// The probe, then five bits for the logarithm of the length of the table. Zero where this is no branch.
    branch: u32,
}

#[derive(Default)]
pub struct Trees {
    /// At most half of the edges of a branch are in use.
    edges: Vec<(Word, Link)>,
    /// For each branch that has several edges, by its position: how many.
    counts: rustc_hash::FxHashMap<u32, u32>,
    leaves: Vec<Leaf>,
    pub bytes: usize,
}

impl Link {
    pub const UNKNOWN: Self = Self { position: u32::MAX, branch: 0 };
    /// A leaf with no successor, whose goal is not met. Most are so.
    pub const NOTHING: Self = Self { position: u32::MAX - 1, branch: 0 };

    #[inline(always)]
    fn probe(self) -> ProbeId {
        self.branch >> 5
    }

    #[inline(always)]
    fn length(self) -> usize {
        1 << (self.branch & 31)
    }
}

impl Trees {
    /// Never a branch.
    #[inline(always)]
    pub fn walk(&self, context: &Context, probes: &mut Probes, mut link: Link) -> Link {
        while link.branch != 0 {
            link = self.edges[self.edge(link, probes.answer(context, link.probe()))].1;
        }
        link
    }

    #[inline]
    pub fn leaf(&self, link: Link) -> Option<&Leaf> {
        self.leaves.get(link.position as usize)
    }

    /// The position of the edge for this answer, or else of the unused one in its place.
    #[inline(always)]
    fn edge(&self, branch: Link, answer: Word) -> usize {
        let mut hash = ((answer ^ answer >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40) as usize;
        loop {
            let position = branch.position as usize + (hash & (branch.length() - 1));
            let known = self.edges[position].0;
            if known == answer || known == NO_ANSWER {
                return position;
            }
            hash += 1;
        }
    }

    /// Leads the current state to this leaf, by way of the branches that it meets and then of the other probes that were
    /// observed. Evaluations need not observe in one order, since remembered results change it.
    pub fn add(
        &mut self,
        context: &Context,
        probes: &mut Probes,
        root: &mut Link,
        observed: &[ProbeId],
        leaf: Leaf,
    ) -> Option<Link> {
        let (mut missing, mut link, mut way) = (observed.to_vec(), *root, Vec::new());
        while link.branch != 0 {
            missing.retain(|&other| probes.lineage(other).all(|settling| settling != link.probe()));
            let answer = Some(probes.answer(context, link.probe())).filter(|&answer| answer != NO_ANSWER)?;
            way.push((link, answer));
            link = self.edges[self.edge(link, answer)].1;
        }
        if link != Link::UNKNOWN || missing.iter().any(|&probe| probes.answer(context, probe) == NO_ANSWER) {
            return None;
        }
        let end = self.store(leaf);
        let below = missing.iter().rev().fold(end, |below, &probe| {
            let branch = self.new_branch(probe, 1);
            self.put(branch, probes.answer(context, probe), below);
            branch
        });
        let Some((branch, answer)) = way.pop() else {
            *root = below;
            return Some(end);
        };
        let branch = self.with_room(branch);
        self.put(branch, answer, below);
        match way.pop() {
            Some((above, answer)) => self.put(above, answer, branch),
            None => *root = branch,
        }
        Some(end)
    }

    fn store(&mut self, leaf: Leaf) -> Link {
        if leaf.value.is(&Value::FALSE) && leaf.outcomes.is_empty() && leaf.fruitless.is_empty() {
            return Link::NOTHING;
        }
        let outcomes = leaf.outcomes.iter().chain([&leaf.fruitless]).map(|outcome| 16 + size_of_val(&outcome[..]));
        self.bytes += size_of::<Leaf>() + super::bytes_kept_alive(&leaf.value) + outcomes.sum::<usize>();
        self.leaves.push(leaf);
        Link { position: self.leaves.len() as u32 - 1, branch: 0 }
    }

    fn new_branch(&mut self, probe: ProbeId, bits: u32) -> Link {
        let branch = Link { position: self.edges.len() as u32, branch: probe << 5 | bits };
        self.edges.resize(self.edges.len() + branch.length(), (NO_ANSWER, Link::UNKNOWN));
        self.bytes += branch.length() * size_of::<(Word, Link)>();
        branch
    }

    fn put(&mut self, branch: Link, answer: Word, link: Link) {
        let position = self.edge(branch, answer);
        self.edges[position] = (answer, link);
    }

    /// The branch, or a larger copy of it, with room for one more edge.
    fn with_room(&mut self, branch: Link) -> Link {
        let count = self.counts.remove(&branch.position).unwrap_or(1) + 1;
        let mut roomy = branch;
        if count as usize * 2 > branch.length() {
            roomy = self.new_branch(branch.probe(), (branch.branch & 31) + 1);
            for position in (branch.position as usize..).take(branch.length()) {
                let (answer, link) = self.edges[position];
                if answer != NO_ANSWER {
                    self.put(roomy, answer, link);
                }
            }
        }
        self.counts.insert(roomy.position, count);
        roomy
    }
}
