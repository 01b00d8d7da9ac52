//! Which expressions may have their results remembered, and what each of those reads.

use std::sync::{Arc, OnceLock};

use tla::Level;

use super::Compiler;
use crate::memo::{Reads, Site};
use crate::node::{Facts, Node, Op, Shape};

/// A use of a local name.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Mention {
    pub frame: u32,
    pub index: u32,
    pub is_operator: bool,
}

/// Whether this node itself runs through a collection.
pub fn is_loop(op: &Op) -> bool {
    match op {
        Op::Exists(_) | Op::Forall(_) | Op::Choose(_) | Op::Filter(_) | Op::Map(_) | Op::Function(_) => true,
        Op::Subset(_) | Op::Enabled(_) | Op::EnabledIn(..) | Op::Union(_) => true,
        Op::In(sides) => sides[1].facts.shape == Shape::Rule && !matches!(sides[1].op, Op::Literal(_)),
        Op::Rule(form, _) => *form != value::Form::Interval,
        Op::Native(_, arguments) => arguments.iter().any(|argument| matches!(argument.op, Op::Lambda(..))),
        _ => false,
    }
}

impl Compiler<'_> {
    /// Makes a site of a node whose local names are those mentioned from this position on.
    pub(super) fn with_site(&mut self, mut node: Node, first_mention: usize) -> Node {
        let mentions = self.body.mentions[first_mention..].iter().filter(|mention| mention.frame < self.body.depth);
        let mut inputs: Vec<Mention> = mentions.copied().collect();
        let is_leaf = matches!(node.op, Op::Constant(_) | Op::Local(_) | Op::Lambda(..));
        if is_leaf || node.site.is_some() || inputs.iter().any(|input| input.is_operator) {
            return node;
        }
        inputs.sort_unstable();
        inputs.dedup();
        let inputs = inputs.iter().map(|input| self.body.place(input.frame, input.index)).collect();
        let site = Arc::new(Site { number: self.model.new_site_number(), inputs, reads: OnceLock::new() });
        if node.facts.unsettled {
            self.library.unsettled_sites.push(Arc::clone(&site));
        } else {
            self.settle_site(&site, node.facts);
        }
        node.site = Some(site);
        node
    }

    pub(super) fn settle_site(&self, site: &Site, facts: Facts) {
        if facts.level < Level::Temporal && !facts.random {
            let variables =
                (0..self.model.variables().len()).filter(|&variable| facts.reads & Facts::bit(variable) != 0);
            site.reads.get_or_init(|| Reads {
                variables: variables.collect(),
                shifts: facts.shifts,
                is_action: facts.level == Level::Action,
            });
        }
    }
}
