//! Loops that look at one kind of record, as `\E m \in messages : m.type = "vote" /\ …` does.

use crate::node::{Binder, Node, Op, Place, Quantified, Tag};

/// `condition` gives the part of the body without which a member does not count.
pub fn tagged(mut over: Box<Quantified>, condition: fn(&Node) -> Option<&Node>) -> Box<Quantified> {
    if let [Binder { width: None, .. }] = &*over.binders {
        over.tag = condition(&over.body).and_then(tag);
    }
    over
}

pub fn premise(body: &Node) -> Option<&Node> {
    if let Op::Implies(sides) = &body.op { Some(&sides[0]) } else { None }
}

fn tag(condition: &Node) -> Option<Tag> {
    match &condition.op {
        Op::And(parts) => tag(parts.first()?),
        Op::Equal(sides) => {
            let (Op::Index(path), Op::Literal(value)) = (&sides[0].op, &sides[1].op) else { return None };
            let (Op::Local(Place { up: 0, .. }), Op::Literal(field)) = (&path[0].op, &path[1].op) else { return None };
            Some(Tag { field: field.clone(), value: value.clone() })
        }
        _ => None,
    }
}
