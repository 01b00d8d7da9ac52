//! The reachable part of the product of a graph with the tableau of one case. Its edges are not stored.

use std::borrow::Cow;

use base::{Cancellation, Error, Result};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::bits::Bits;
use super::cases::{Case, Meaning};
use super::formula::Formula;
use super::graph::{Edge, Graph};
use super::letter::Letter;
use super::tableau::{Move, Tableau};

/// Nodes are numbered breadth first.
pub struct Product<'a> {
    graph: &'a Graph,
    nodes: Vec<Node>,
    /// By the tableau's state, then the graph's node: the number plus one.
    numbers: Vec<Vec<u32>>,
    /// By letter.
    meanings: Cow<'a, [Meaning]>,
    /// By letter: the same for letters that the tableau cannot tell apart.
    classes: Vec<u32>,
    /// By the tableau's state, then the class.
    moves: Vec<Vec<Option<Box<[Move]>>>>,
}

#[derive(Clone, Copy)]
struct Node {
    in_graph: u32,
    in_tableau: u32,
    /// Itself, for a start.
    parent: u32,
}

#[derive(Clone, Copy)]
pub struct Link<'a> {
    pub to: u32,
    pub edge: Edge,
    pub meaning: &'a Meaning,
    pub postponed: &'a Bits,
}

/// A place among the links of a node.
#[derive(Clone, Copy, Default)]
pub struct Cursor {
    edge: u32,
    choice: u32,
}

impl<'a> Product<'a> {
    pub fn new(graph: &'a Graph, case: &'a Case, cancellation: &Cancellation) -> Result<Self> {
        let mask = Letter::mask(case.rest.iter().flat_map(Formula::atoms));
        let (mut masked, meanings) = (IndexSet::with_hasher(FxBuildHasher), case.meanings(graph, cancellation)?);
        let classes = graph.letters().map(|letter| masked.insert_full(letter.only(&mask)).0 as u32).collect();
        let mut product = Self { graph, nodes: Vec::new(), numbers: Vec::new(), meanings, classes, moves: Vec::new() };
        for &start in graph.starts.iter().filter(|&&start| !graph.edges(start).is_empty()) {
            product.enter(Node { in_graph: start, in_tableau: 0, parent: product.nodes.len() as u32 })?;
        }
        let (mut tableau, mut moves, mut parent) = (Tableau::new(&case.rest), Vec::<Vec<Option<_>>>::new(), 0);
        while let Some(&Node { in_graph, in_tableau, .. }) = product.nodes.get(parent as usize) {
            cancellation.poll()?;
            while moves.len() <= in_tableau as usize {
                moves.push((0..masked.len()).map(|_| None).collect());
            }
            for edge in graph.edges(in_graph) {
                let class = product.classes[edge.letter as usize] as usize;
                let known = match &mut moves[in_tableau as usize][class] {
                    Some(known) => known,
                    unknown => unknown.insert(tableau.moves(in_tableau, &masked[class], cancellation)?),
                };
                for choice in &**known {
                    product.enter(Node { in_graph: edge.to, in_tableau: choice.to, parent })?;
                }
            }
            parent += 1;
        }
        Ok(Self { moves, ..product })
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    /// The link at the cursor, which then moves on.
    #[inline]
    pub fn next_link(&self, node: u32, cursor: &mut Cursor) -> Option<Link<'_>> {
        let Node { in_graph, in_tableau, .. } = self.nodes[node as usize];
        loop {
            let edge = *self.graph.edges(in_graph).get(cursor.edge as usize)?;
            let (meaning, class) = (&self.meanings[edge.letter as usize], self.classes[edge.letter as usize]);
            let moves = self.moves[in_tableau as usize][class as usize].as_deref().unwrap_or_default();
            if let Some(Move { to, postponed }) = moves.get(cursor.choice as usize) {
                cursor.choice += 1;
                return Some(Link { to: self.numbers[*to as usize][edge.to as usize] - 1, edge, meaning, postponed });
            }
            *cursor = Cursor { edge: cursor.edge + 1, choice: 0 };
        }
    }

    pub fn links(&self, node: u32) -> impl Iterator<Item = Link<'_>> {
        let mut cursor = Cursor::default();
        std::iter::from_fn(move || self.next_link(node, &mut cursor))
    }

    /// A start of the graph, and a shortest path from it to this node.
    pub fn path_to(&self, mut node: u32) -> (u32, Vec<Edge>) {
        let mut edges = Vec::new();
        loop {
            let Node { in_graph, parent, .. } = self.nodes[node as usize];
            if parent == node {
                edges.reverse();
                return (in_graph, edges);
            }
            edges.extend(self.links(parent).find(|link| link.to == node).map(|link| link.edge));
            node = parent;
        }
    }

    #[inline]
    fn enter(&mut self, node: Node) -> Result<()> {
        while self.numbers.len() <= node.in_tableau as usize {
            self.numbers.push(vec![0; self.graph.node_count()]);
        }
        let number = &mut self.numbers[node.in_tableau as usize][node.in_graph as usize];
        if *number == 0 {
            self.nodes.push(node);
            *number = self.nodes.len() as u32;
            if *number == u32::MAX - 1 {
                return Err(Error::no_verdict(format!("the search for loops has more than {number} nodes")));
            }
        }
        Ok(())
    }
}
