//! Putting the arguments of a call into the body of a small definition, such as `Term(entry) == entry.term`.

use std::sync::Arc;

use tla::Level;

use super::Compiler;
use crate::node::{Builtin, Node, Op};

const MOST_NODES: usize = 48;

struct Copier<'a> {
    compiler: &'a Compiler<'a>,
    room: usize,
    /// For each argument, whether it has been put in.
    used: Vec<bool>,
}

impl Compiler<'_> {
    /// Only if nothing in it binds a name or has a site, and no argument would be computed twice.
    pub(super) fn inlined(&self, body: &Node, arguments: &[Node]) -> Option<Node> {
        let is_plain = |node: &Node| node.facts.level <= Level::State && !node.facts.has_effects();
        let mut copier = Copier { compiler: self, room: MOST_NODES, used: vec![false; arguments.len()] };
        let is_worth_it = !arguments.is_empty() && is_plain(body) && arguments.iter().all(is_plain);
        is_worth_it.then(|| copier.copy(body, Some(arguments))).flatten()
    }
}

impl Copier<'_> {
    /// Without `arguments`, the node is the caller's, and its names stay.
    fn copy(&mut self, node: &Node, arguments: Option<&[Node]>) -> Option<Node> {
        self.room = self.room.checked_sub(1).filter(|_| node.site.is_none())?;
        let mut all =
            |nodes: &[Node]| nodes.iter().map(|node| self.copy(node, arguments)).collect::<Option<Box<[Node]>>>();
        let op = match (&node.op, arguments) {
            (Op::Local(place), Some(arguments)) => {
                let (argument, used) = (arguments.get(place.index as usize)?, &mut self.used[place.index as usize]);
                let is_again = std::mem::replace(used, true);
                return (!is_again || argument.facts.is_path).then(|| self.copy(argument, None)).flatten();
            }
            (Op::Local(place), None) => return Some(Node::new(Op::Local(*place), node.facts, node.span.clone())),
            (Op::Constant(constant), _) => {
                return Some(Node::new(Op::Constant(Arc::clone(constant)), node.facts, node.span.clone()));
            }
            (Op::Call(..), _) => return self.copy(node.inlined.as_deref()?, arguments),
            (Op::Literal(value), _) => Op::Literal(value.clone()),
            (Op::Variable(variable), _) => Op::Variable(*variable),
            (Op::Index(parts), _) => Op::Index(all(&**parts)?.try_into().ok()?),
            (Op::Equal(parts), _) => Op::Equal(all(&**parts)?.try_into().ok()?),
            (Op::In(parts), _) => Op::In(all(&**parts)?.try_into().ok()?),
            (Op::Compare(relation, parts), _) => Op::Compare(*relation, all(&**parts)?.try_into().ok()?),
            (Op::Arithmetic(operation, parts), _) => Op::Arithmetic(*operation, all(&**parts)?.try_into().ok()?),
            (Op::If(parts), _) => Op::If(all(&**parts)?.try_into().ok()?),
            (Op::And(parts), _) => Op::And(all(parts)?),
            (Op::Or(parts), _) => Op::Or(all(parts)?),
            (Op::Tuple(parts), _) => Op::Tuple(all(parts)?),
            (Op::Set(parts), _) => Op::Set(all(parts)?),
            (Op::Native(Builtin { name, run }, parts), _) if asks_once(name) => {
                Op::Native(Builtin { name: name.clone(), run: *run }, all(parts)?)
            }
            (Op::Not(inner), _) => Op::Not(Box::new(self.copy(inner, arguments)?)),
            (Op::Record(names, fields), _) => {
                let fields = fields.iter().map(|(position, field)| Some((*position, self.copy(field, arguments)?)));
                Op::Record(names.clone(), fields.collect::<Option<_>>()?)
            }
            _ => return None,
        };
        Some(self.compiler.node(op, &node.span))
    }
}

/// Whether this built-in evaluates each argument once, and depends on nothing else.
fn asks_once(name: &str) -> bool {
    matches!(name, "Len" | "Head" | "Tail" | "Append" | "SubSeq" | "\\o" | "Cardinality" | ":>" | "@@")
}
