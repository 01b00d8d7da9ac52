//! Sorting a log by its vector clocks.

use std::collections::BTreeMap;

use base::{Error, Result};
use value::Value;

use crate::Call;

struct Event<'a> {
    entry: &'a Value,
    own_time: i32,
    /// For each other node, how many of its events come before this one.
    after: Vec<(Value, usize)>,
}

/// `CausalOrder(log, clock, node, domain)`. The nodes take turns, each with its next event whose causes are all placed.
pub fn causal_order(call: &Call) -> Result<Value> {
    let log = call.sequence(0)?;
    let mut nodes = BTreeMap::<Value, Vec<Event>>::new();
    for entry in log.iter() {
        let (clock, node) = (call.apply(1, &[entry])?, call.apply(2, &[entry])?);
        let time = |node: &Value| {
            let time = clock.applied_to(node).and_then(Value::as_int).filter(|&time| time >= 0);
            time.ok_or_else(|| call.wrong(&format!("a clock with a natural number for {node}"), &clock))
        };
        let domain = call.apply(3, &[&clock])?;
        let others = domain
            .as_set()
            .ok_or_else(|| call.wrong("a set of nodes", &domain))?
            .iter()
            .filter(|other| **other != node);
        let after = others.map(|other| Ok((other.clone(), time(other)? as usize))).collect::<Result<_>>()?;
        let event = Event { entry, own_time: time(&node)?, after };
        nodes.entry(node).or_default().push(event);
    }
    nodes.values_mut().for_each(|events| events.sort_by_key(|event| event.own_time));
    let (mut sorted, mut placed) = (Vec::new(), BTreeMap::<&Value, usize>::new());
    while sorted.len() < log.len() {
        let (before, mut waiting) = (sorted.len(), None);
        for (node, events) in &nodes {
            let count = |node: &Value| placed.get(node).copied().unwrap_or(0);
            let Some(event) = events.get(count(node)) else { continue };
            if event.after.iter().all(|(other, needed)| count(other) >= *needed) {
                sorted.push(event.entry.clone());
                *placed.entry(node).or_default() += 1;
            } else {
                waiting = Some(event.entry);
            }
        }
        if let Some(entry) = waiting.filter(|_| sorted.len() == before) {
            let message = format!("the clock of {} names an event that cannot come before it", entry.abridged(200));
            return Err(Error::input(message).help("the log lacks that event, or its clocks are inconsistent"));
        }
    }
    Ok(Value::tuple(sorted))
}
