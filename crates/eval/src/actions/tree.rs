//! The top of a compiled next-state relation, down to where it offers no more choice of action.

use std::ops::Range;

use base::Span;
use tla::CallSite;

use super::Alternative;
use super::guards::Guards;
use crate::node::{NEXT, Node, Op};

/// Unfolding definitions can take exponential time. Past these, a formula is taken as one alternative.
const MOST_VISITS: usize = 20_000;
const DEEPEST: usize = 64;

/// Stands for one node.
pub struct Branch {
    /// Its positions among all alternatives.
    pub alternatives: Range<usize>,
    /// One for each disjunct or arm, or for the body, or for the conjunct that is followed. Empty at a leaf.
    pub children: Vec<Branch>,
    /// The position of the conjunct that is followed.
    pub conjunct: usize,
    /// The sites of this call, each with its arity. An overridden action and its replacement share a call.
    pub sites: Vec<(usize, usize)>,
    /// Whether a disjunction, a condition or an `\E` lies at or below it.
    pub chooses: bool,
    /// Of an `\E`, those that can be tested before each of its names is bound.
    pub guards: Vec<Option<Guards>>,
}

#[derive(Clone, Copy)]
struct Position<'a> {
    site: Option<usize>,
    named_by: Option<&'a Span>,
    /// Whether a call here is a choice of a disjunction.
    is_choice: bool,
    /// The `LET`s of which this is the body. A site spans them too.
    lets: Option<&'a Span>,
}

struct Grower<'a> {
    sites: &'a [CallSite],
    alternatives: Vec<Alternative>,
    /// The addresses of the nodes being unfolded.
    entered: Vec<usize>,
    visits: usize,
}

pub fn grow(next: &Node, sites: &[CallSite]) -> (Branch, Vec<Alternative>) {
    let mut grower = Grower { sites, alternatives: Vec::new(), entered: Vec::new(), visits: 0 };
    let root = grower.branch(next, Position { site: None, named_by: None, is_choice: true, lets: None });
    (root, grower.alternatives)
}

impl Grower<'_> {
    fn branch<'n>(&mut self, node: &'n Node, mut position: Position<'n>) -> Branch {
        let (first, address) = (self.alternatives.len(), std::ptr::from_ref(node).addr());
        let (mut children, mut sites, mut conjunct) = (Vec::new(), Vec::new(), 0);
        let span = position.lets.take().unwrap_or(&node.span);
        self.visits += 1;
        let unfolds = self.visits <= MOST_VISITS && self.entered.len() < DEEPEST && !self.entered.contains(&address);
        self.entered.push(address);
        match &node.op {
            _ if !unfolds || node.facts.assigns & NEXT == 0 => {}
            Op::Or(parts) => children = self.choices(parts.iter(), Position { is_choice: true, ..position }),
            Op::If(parts) => children = self.choices(parts[1..].iter(), position),
            Op::Case(arms, other) => {
                children = self.choices(arms.iter().map(|[_, action]| action).chain(other.as_deref()), position)
            }
            Op::Exists(over) => children.push(self.branch(&over.body, position)),
            Op::Let(_, body) => children.push(self.branch(body, Position { lets: Some(span), ..position })),
            Op::Call(procedure, _) => {
                let is_here = |site: &CallSite, parent| site.parent == parent && site.span == *span;
                while let Some(site) = self.sites.iter().position(|site| is_here(site, position.site)) {
                    sites.push((site, self.sites[site].arity));
                    position.site = Some(site);
                }
                let named_by = if position.is_choice { Some(&node.span) } else { position.named_by };
                children.push(self.branch(procedure.body(), Position { named_by, is_choice: false, ..position }));
            }
            Op::And(parts) => {
                let followed = self.richest(parts, position);
                conjunct = followed.as_ref().map_or(0, |(at, _)| *at);
                children.extend(followed.map(|(_, branch)| branch));
            }
            _ => {}
        }
        self.entered.pop();
        if children.is_empty() {
            let is_call = position.is_choice && matches!(node.op, Op::Call(..));
            let named_by = position.named_by.filter(|_| !is_call);
            let span = named_by.unwrap_or(&node.span).clone();
            self.alternatives.push(Alternative { span, is_call: is_call || named_by.is_some() });
        }
        let chooses = children.len() > 1
            || children.iter().any(|child| child.chooses || matches!(node.op, Op::Exists(_) | Op::Case(..)));
        let guards = match &node.op {
            Op::Exists(over) => (0..over.binders.len()).map(|bound| Guards::before_binder(over, bound)).collect(),
            _ => Vec::new(),
        };
        Branch { alternatives: first..self.alternatives.len(), children, conjunct, sites, chooses, guards }
    }

    fn choices<'n>(&mut self, nodes: impl Iterator<Item = &'n Node>, position: Position<'n>) -> Vec<Branch> {
        nodes.map(|node| self.branch(node, position)).collect()
    }

    /// The first conjunct with the most alternatives. Among equals, one that chooses goes first, then a call.
    fn richest<'n>(&mut self, parts: &'n [Node], position: Position<'n>) -> Option<(usize, Branch)> {
        let actions = || parts.iter().enumerate().filter(|(_, part)| part.facts.assigns & NEXT != 0);
        // A call among several conjoined actions is a helper, which does not name the step.
        let is_choice = position.is_choice && (actions().count() == 1 || position.named_by.is_none());
        let first = self.alternatives.len();
        let mut best: Option<(_, usize, Branch, Vec<Alternative>)> = None;
        for (at, part) in actions() {
            let branch = self.branch(part, Position { is_choice, ..position });
            let alternatives = self.alternatives.split_off(first);
            let merit = (alternatives.len(), branch.chooses, matches!(part.op, Op::Call(..)));
            if best.as_ref().is_none_or(|(known, ..)| merit > *known) {
                best = Some((merit, at, branch, alternatives));
            }
        }
        let (_, at, branch, alternatives) = best?;
        self.alternatives.extend(alternatives);
        Some((at, branch))
    }
}
