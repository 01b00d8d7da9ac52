//! A graph with a letter on each edge, and a path in it that ends in a loop.

use std::ops::Range;

use base::{Error, Result};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::formula::Formula;
use super::letter::Letter;

/// Nodes are numbers. One that was given no edges lies on no behaviour.
#[derive(Clone, Default)]
pub struct Graph {
    pub starts: Vec<u32>,
    rows: Vec<Range<u32>>,
    edges: Vec<Edge>,
    letters: IndexSet<Letter, FxBuildHasher>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Edge {
    pub to: u32,
    pub(super) letter: u32,
}

/// The edges from `loop_start` on lead back to where they begin.
#[derive(Clone, Debug)]
pub struct Path {
    pub start: u32,
    pub edges: Vec<Edge>,
    pub loop_start: usize,
}

impl Graph {
    /// Gives a node all its edges.
    pub fn connect(&mut self, node: u32, edges: impl IntoIterator<Item = (u32, Letter)>) -> Result<()> {
        let (first, mut last_node) = (self.edges.len(), node);
        for (to, letter) in edges {
            last_node = last_node.max(to);
            self.edges.push(Edge { to, letter: self.letters.insert_full(letter).0 as u32 });
        }
        let too_many = |_| Error::no_verdict(format!("the state graph has more than {} edges", u32::MAX));
        let end = u32::try_from(self.edges.len()).map_err(too_many)?;
        if self.rows.len() <= last_node as usize {
            self.rows.resize(last_node as usize + 1, 0..0);
        }
        self.rows[node as usize] = first as u32..end;
        Ok(())
    }

    #[inline]
    pub fn edges(&self, node: u32) -> &[Edge] {
        self.rows.get(node as usize).map_or(&[], |row| &self.edges[row.start as usize..row.end as usize])
    }

    pub fn letter(&self, edge: Edge) -> &Letter {
        &self.letters[edge.letter as usize]
    }

    pub(super) fn letters(&self) -> impl Iterator<Item = &Letter> {
        self.letters.iter()
    }

    pub(super) fn node_count(&self) -> usize {
        self.rows.len()
    }
}

impl Path {
    /// The node after so many edges.
    pub fn node(&self, position: usize) -> u32 {
        position.checked_sub(1).map_or(self.start, |last| self.edges[last].to)
    }

    pub fn letters(&self, graph: &Graph) -> Vec<Letter> {
        self.edges.iter().map(|&edge| graph.letter(edge).clone()).collect()
    }

    pub fn allows(&self, formula: &Formula, graph: &Graph) -> bool {
        formula.truth(&self.letters(graph), self.loop_start)[0]
    }
}
