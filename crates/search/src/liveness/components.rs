//! Finds a strongly connected component of a product in which a loop can meet every condition, and a short such loop.

use std::collections::VecDeque;

use base::{Cancellation, Result};
use rustc_hash::{FxHashMap, FxHashSet};

use super::bits::Bits;
use super::cases::{Case, cases_of};
use super::formula::Formula;
use super::graph::{Edge, Graph, Path};
use super::product::{Cursor, Link, Product};
use crate::workers::Workers;

const UNVISITED: u32 = 0;
/// In a finished component, or outside the nodes that are being split.
const DONE: u32 = u32::MAX;

/// A short path whose letters satisfy the formula, if there is any path that does.
pub fn satisfying_path(graph: &Graph, formula: &Formula, cancellation: &Cancellation) -> Result<Option<Path>> {
    shortest(cases_of(formula).into_iter().map(|case| path_of_case(graph, &case, cancellation)))
}

/// Whether there is a [`satisfying_path`]. The first component that will do ends the search.
pub(super) fn is_satisfiable(graph: &Graph, formula: &Formula, cancellation: &Cancellation) -> Result<bool> {
    for case in cases_of(formula) {
        let product = Product::new(graph, &case, cancellation)?;
        if accepting_component(&product, &case, Wanted::Any, cancellation)?.is_some() {
            return Ok(true);
        }
    }
    Ok(false)
}

/// A [`satisfying_path`] for each formula. The workers share the cases.
pub(super) fn satisfying_paths(graph: &Graph, formulas: &[&Formula], workers: &Workers) -> Vec<Result<Option<Path>>> {
    let cases: Vec<Vec<Case>> = formulas.iter().map(|formula| cases_of(formula)).collect();
    let counts: Vec<usize> = cases.iter().map(Vec::len).collect();
    let paths = workers.map(cases.into_iter().flatten().collect(), |_, case| {
        path_of_case(graph, &case, &Cancellation::new(workers.host.clone(), &workers.limits))
    });
    let mut paths = paths.into_iter();
    counts.into_iter().map(|count| shortest(Vec::from_iter(paths.by_ref().take(count)))).collect()
}

fn shortest(paths: impl IntoIterator<Item = Result<Option<Path>>>) -> Result<Option<Path>> {
    let paths = paths.into_iter().collect::<Result<Vec<_>>>()?;
    Ok(paths.into_iter().flatten().min_by_key(|path| path.edges.len()))
}

fn path_of_case(graph: &Graph, case: &Case, cancellation: &Cancellation) -> Result<Option<Path>> {
    let product = Product::new(graph, case, cancellation)?;
    let Some((entry, component)) = accepting_component(&product, case, Wanted::Nearest, cancellation)? else {
        return Ok(None);
    };
    let (start, mut edges) = product.path_to(entry);
    let loop_start = edges.len();
    edges.extend(loop_through(&product, entry, &component, cancellation)?);
    Ok(Some(Path { start, edges, loop_start }))
}

/// With its lowest node.
fn accepting_component(
    product: &Product,
    case: &Case,
    wanted: Wanted,
    cancellation: &Cancellation,
) -> Result<Option<(u32, Region)>> {
    let mut splitter = Splitter { product, cancellation, wanted, order: vec![DONE; product.len()], nearest: None };
    let mut regions = vec![Region { nodes: (0..product.len() as u32).collect(), banned: case.never_granted() }];
    while let Some(region) = regions.pop().filter(|_| !splitter.is_answered()) {
        splitter.split(&region, &mut regions)?;
    }
    Ok(splitter.nearest)
}

#[derive(PartialEq, Eq)]
enum Wanted {
    Any,
    Nearest,
}

/// Nodes, without the links that request a banned pair.
struct Region {
    nodes: Vec<u32>,
    banned: Bits,
}

/// What a loop through some links would leave unmet.
#[derive(Default)]
struct Balance {
    requested: Bits,
    granted: Bits,
    /// By every link. Nothing before the first.
    postponed: Option<Bits>,
}

struct Splitter<'a> {
    product: &'a Product<'a>,
    cancellation: &'a Cancellation,
    wanted: Wanted,
    /// For a node on the stack, its position there plus one.
    order: Vec<u32>,
    /// The accepting component with the lowest node, and that node.
    nearest: Option<(u32, Region)>,
}

impl Splitter<'_> {
    fn is_answered(&self) -> bool {
        self.wanted == Wanted::Any && self.nearest.is_some()
    }

    /// Tarjan's algorithm. Components that must do without more links are added to `smaller`.
    fn split(&mut self, region: &Region, smaller: &mut Vec<Region>) -> Result<()> {
        region.nodes.iter().for_each(|&node| self.order[node as usize] = UNVISITED);
        let (mut stack, mut calls) = (Vec::new(), Vec::<(u32, u32, Cursor)>::new());
        for &root in &region.nodes {
            let mut entering = (self.order[root as usize] == UNVISITED).then_some(root);
            loop {
                if let Some(node) = entering.take() {
                    self.cancellation.poll()?;
                    stack.push(node);
                    self.order[node as usize] = stack.len() as u32;
                    calls.push((node, stack.len() as u32, Cursor::default()));
                }
                let Some((node, lowest, cursor)) = calls.last_mut() else { break };
                if let Some(link) = self.product.next_link(*node, cursor) {
                    match self.order[link.to as usize] {
                        _ if link.meaning.requests.meets(&region.banned) => {}
                        UNVISITED => entering = Some(link.to),
                        order => *lowest = order.min(*lowest),
                    }
                    continue;
                }
                let (is_root, lowest) = (*lowest == self.order[*node as usize], *lowest);
                calls.pop();
                if is_root {
                    smaller.extend(self.judge(&stack[lowest as usize - 1..], &region.banned));
                    if self.is_answered() {
                        return Ok(());
                    }
                    stack.drain(lowest as usize - 1..).for_each(|node| self.order[node as usize] = DONE);
                } else if let Some((_, outer, _)) = calls.last_mut() {
                    *outer = lowest.min(*outer);
                }
            }
        }
        Ok(())
    }

    /// Notes a component that is accepting. Returns one of which a part may be.
    fn judge(&mut self, nodes: &[u32], banned: &Bits) -> Option<Region> {
        let entry = *nodes.iter().min()?;
        if self.nearest.as_ref().is_some_and(|(nearest, _)| *nearest < entry) {
            return None;
        }
        let mut balance = Balance::default();
        for link in nodes.iter().flat_map(|&node| self.product.links(node)) {
            if self.order[link.to as usize] != DONE && !link.meaning.requests.meets(banned) {
                balance.add(link);
            }
        }
        balance.postponed.as_ref().filter(|postponed| postponed.is_empty())?;
        let mut owed = balance.owed();
        if owed.is_empty() {
            self.nearest = Some((entry, Region { nodes: nodes.to_vec(), banned: banned.clone() }));
            return None;
        }
        owed.add(banned);
        let keeps_a_link = |&node: &u32| {
            let mut links = self.product.links(node);
            links.any(|link| self.order[link.to as usize] != DONE && !link.meaning.requests.meets(&owed))
        };
        let nodes: Vec<u32> = nodes.iter().copied().filter(keeps_a_link).collect();
        (!nodes.is_empty()).then_some(Region { nodes, banned: owed })
    }
}

impl Balance {
    #[inline]
    fn add(&mut self, link: Link) {
        self.requested.add(&link.meaning.requests);
        self.granted.add(&link.meaning.grants);
        self.postponed.get_or_insert_with(|| link.postponed.clone()).keep(link.postponed);
    }

    fn owed(&self) -> Bits {
        let mut owed = self.requested.clone();
        owed.remove(&self.granted);
        owed
    }
}

/// Goes to the nearest link that meets an open condition until there is none, and then back.
fn loop_through(product: &Product, entry: u32, component: &Region, cancellation: &Cancellation) -> Result<Vec<Edge>> {
    let inside: FxHashSet<u32> = component.nodes.iter().copied().collect();
    let is_usable = |link: &Link| inside.contains(&link.to) && !link.meaning.requests.meets(&component.banned);
    let (mut edges, mut balance, mut at) = (Vec::new(), Balance::default(), entry);
    loop {
        let (owed, postponed) = (balance.owed(), balance.postponed.clone().unwrap_or_default());
        let is_settled = owed.is_empty() && postponed.is_empty();
        if is_settled && at == entry && !edges.is_empty() {
            return Ok(edges);
        }
        let is_wanted = |link: &Link| match is_settled {
            true => link.to == entry,
            false => link.meaning.grants.meets(&owed) || !postponed.is_subset(link.postponed),
        };
        for link in nearest_link(product, at, is_usable, is_wanted, cancellation)? {
            balance.add(link);
            edges.push(link.edge);
            at = link.to;
        }
    }
}

/// A shortest path that ends with a wanted link.
fn nearest_link<'p>(
    product: &'p Product,
    from: u32,
    is_usable: impl Fn(&Link) -> bool,
    is_wanted: impl Fn(&Link) -> bool,
    cancellation: &Cancellation,
) -> Result<Vec<Link<'p>>> {
    let (mut reached_by, mut queue) = (FxHashMap::<u32, (u32, Link)>::default(), VecDeque::from([from]));
    while let Some(node) = queue.pop_front() {
        cancellation.poll()?;
        for link in product.links(node).filter(&is_usable) {
            if is_wanted(&link) {
                let back = std::iter::successors(Some((node, link)), |(node, _)| reached_by.get(node).copied());
                let mut path: Vec<Link> = back.map(|(_, link)| link).collect();
                path.reverse();
                return Ok(path);
            }
            if link.to != from && !reached_by.contains_key(&link.to) {
                reached_by.insert(link.to, (node, link));
                queue.push_back(link.to);
            }
        }
    }
    unreachable!("an accepting component is strongly connected, and has a link for each condition")
}
