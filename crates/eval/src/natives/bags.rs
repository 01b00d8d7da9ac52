//! The module Bags. A bag maps each of its members to a positive count.

use std::collections::BTreeMap;

use base::Result;
use smallvec::SmallVec;
use value::Value;

use super::{Call, Native, integer};

type Counts = BTreeMap<Value, i64>;

pub fn find(name: &str) -> Option<Native> {
    Some(match name {
        "IsABag" => {
            |call| Ok(Value::bool(call.function(0)?.view().values().iter().all(|count| count.as_int() > Some(0))))
        }
        "BagToSet" => |call| Ok(call.function(0)?.view().domain()),
        "SetToBag" => |call| Ok(Value::function_on(call.set(0)?.whole(), std::iter::repeat(Value::int(1)))),
        "EmptyBag" => |_| Ok(Value::tuple([])),
        "BagIn" => |call| Ok(Value::bool(copies(call)?.as_int() > Some(0))),
        "CopiesIn" => copies,
        "BagCardinality" => |call| integer(sum(call, [(&call.value(0)?, 1)])?.values().sum()),
        "\\oplus" => |call| merged(call, 1),
        "\\ominus" => |call| merged(call, -1),
        "BagUnion" => |call| bag(call, sum(call, call.set(0)?.iter().map(|bag| (bag, 1)))?),
        "\\sqsubseteq" => |call| {
            let excess = sum(call, [(&call.value(0)?, 1), (&call.value(1)?, -1)])?;
            Ok(Value::bool(excess.values().all(|&count| count <= 0)))
        },
        "BagOfAll" => bag_of_all,
        "SubBag" => sub_bags,
        _ => return None,
    })
}

fn copies(call: &Call) -> Result<Value> {
    let member = call.value(0)?;
    Ok(call.function(1)?.view().get(&member).cloned().unwrap_or(Value::int(0)))
}

/// The first bag, with the second so many times. A step seldom changes more than a few members of a bag.
fn merged(call: &Call, times: i64) -> Result<Value> {
    let (first, second) = (call.held(0)?, call.held(1)?);
    let (own, other) = (entries(call, &first)?, entries(call, &second)?);
    let mut counts: SmallVec<[(Value, i64); 16]> = own.collect::<Result<_>>()?;
    let mut is_domain_kept = true;
    for entry in other {
        let (member, count) = entry?;
        match counts.binary_search_by(|(known, _)| known.cmp(&member)) {
            Ok(at) => counts[at].1 += times * count,
            Err(at) if times * count > 0 => {
                // The comparison refuses a member that is unlike the others.
                for (neighbour, _) in &counts[at.saturating_sub(1)..counts.len().min(at + 1)] {
                    call.equal(neighbour, &member)?;
                }
                counts.insert(at, (member, times * count));
                is_domain_kept = false;
            }
            Err(_) => {}
        }
    }
    is_domain_kept &= counts.iter().all(|(_, count)| *count > 0);
    counts.retain(|(_, count)| *count > 0);
    call.check_size(counts.len() as u64)?;
    let values = counts.iter().map(|(_, count)| integer(*count)).collect::<Result<SmallVec<[Value; 16]>>>()?;
    let kept = first.as_function().and_then(|bag| bag.listed_domain()).filter(|_| is_domain_kept).cloned();
    let domain = kept.unwrap_or_else(|| Value::sorted_set(counts.drain(..).map(|(member, _)| member)));
    Ok(Value::function_on(&domain, values))
}

fn entries(call: &Call, bag: &Value) -> Result<impl Iterator<Item = Result<(Value, i64)>>> {
    let wrong = || call.wrong("a bag", bag);
    let entries = bag.as_function().ok_or_else(wrong)?.entries();
    Ok(entries.map(move |(member, count)| Ok((member, i64::from(count.as_int().ok_or_else(wrong)?)))))
}

/// The counts of the bags, each taken so many times.
fn sum<'v>(call: &Call, bags: impl IntoIterator<Item = (&'v Value, i64)>) -> Result<Counts> {
    let mut counts = Counts::new();
    for (bag, times) in bags {
        for entry in entries(call, bag)? {
            let (member, count) = entry?;
            *counts.entry(member).or_default() += times * count;
        }
    }
    Ok(counts)
}

fn bag(call: &Call, mut counts: Counts) -> Result<Value> {
    counts.retain(|_, count| *count > 0);
    let values = counts.values().map(|&count| integer(count)).collect::<Result<Vec<_>>>()?;
    Ok(Value::function_on(&call.make_set(counts.into_keys().collect())?, values))
}

fn bag_of_all(call: &Call) -> Result<Value> {
    let mut images = Counts::new();
    for (member, count) in sum(call, [(&call.value(1)?, 1)])? {
        *images.entry(call.apply(0, &[&member])?).or_default() += count;
    }
    bag(call, images)
}

fn sub_bags(call: &Call) -> Result<Value> {
    let counts = sum(call, [(&call.value(0)?, 1)])?;
    let choices = |count: i64| count.max(0) as u64 + 1;
    let total = counts.values().fold(1u64, |total, &count| total.saturating_mul(choices(count)));
    call.check_size(total)?;
    let nth = |mut rest: u64| {
        let mut digit = |count: i64| {
            let digit = rest % choices(count);
            rest /= choices(count);
            digit as i64
        };
        bag(call, counts.iter().map(|(member, &count)| (member.clone(), digit(count))).collect())
    };
    call.make_set((0..total).map(nth).collect::<Result<_>>()?)
}
