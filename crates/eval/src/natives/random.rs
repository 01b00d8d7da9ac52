//! Random choices. The seed and the state decide them, so that a search does not depend on its workers.

use std::collections::BTreeSet;

use base::Result;
use value::Value;

use super::{Call, Intrinsic};

pub fn find(name: &str) -> Option<Intrinsic> {
    Some(match name {
        "RandomSubset" => Intrinsic::Random(subset),
        "RandomSetOfSubsets" => Intrinsic::Random(set_of_subsets),
        "TestRandomSetOfSubsets" => Intrinsic::Refused,
        _ => return None,
    })
}

pub fn element(call: &Call) -> Result<Value> {
    let members = call.context.members(call.node(0)?, call.env)?;
    match members.size() {
        0 => Err(call.wrong("a set that is not empty", &Value::set([]))),
        size => Ok(members.get(below(call, size))),
    }
}

fn below(call: &Call, bound: u64) -> u64 {
    let thread = call.context.thread;
    let draw = thread.draws.replace(thread.draws.get() + 1);
    let words = [thread.seed as i32, (thread.seed >> 32) as i32, draw as i32].map(Value::int);
    let sources: Vec<&Value> = words.iter().chain(call.context.state).collect();
    Value::tuple_fingerprint(sources.into_iter()) % bound
}

fn count(call: &Call, argument: usize) -> Result<u64> {
    let count = call.int(argument)?;
    u64::try_from(count).map_err(|_| call.wrong("a natural number", &Value::int(count)))
}

/// Floyd's sampling, which never lists the set.
fn subset(call: &Call) -> Result<Value> {
    let members = call.context.members(call.node(1)?, call.env)?;
    let (size, wanted) = (members.size(), count(call, 0)?.min(members.size()));
    call.check_size(wanted)?;
    let mut chosen = BTreeSet::new();
    for last in size - wanted..size {
        if !chosen.insert(below(call, last + 1)) {
            chosen.insert(last);
        }
    }
    call.make_set(chosen.into_iter().map(|position| members.get(position)).collect())
}

fn set_of_subsets(call: &Call) -> Result<Value> {
    let (subsets, average, base) = (count(call, 0)?, count(call, 1)?, call.set(2)?);
    let draw = |_| {
        call.check_size(subsets)?;
        Ok(Value::set(base.iter().filter(|_| below(call, base.len() as u64) < average).cloned()))
    };
    call.make_set((0..subsets).map(draw).collect::<Result<_>>()?)
}
