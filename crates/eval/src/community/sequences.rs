//! Operators of `SequencesExt`. Some take strings too.

use std::ops::Range;

use base::Result;
use value::Value;

use crate::Call;

/// `Contains(sequence, item)`
pub fn contains(call: &Call) -> Result<Value> {
    let (items, wanted) = (call.sequence(0)?, call.value(1)?);
    Ok(Value::bool(first(0..items.len(), |at| call.equal(&items[at], &wanted))?.is_some()))
}

/// `IsPrefix(start, whole)`
pub fn is_prefix(call: &Call) -> Result<Value> {
    let (start, whole) = (call.value(0)?, call.value(1)?);
    if let (Some(start), Some(whole)) = (start.as_str(), whole.as_str()) {
        return Ok(Value::bool(whole.starts_with(start)));
    }
    starts_with(call, items(call, &whole)?, items(call, &start)?).map(Value::bool)
}

/// `LongestCommonPrefix(set)`
pub fn longest_common_prefix(call: &Call) -> Result<Value> {
    let members = call.set(0)?;
    let (one, others) = members.split_first().ok_or_else(|| call.wrong("a set that is not empty", members.whole()))?;
    if let Some(text) = one.as_str() {
        let shared = |other: &Value| {
            text.chars()
                .zip(other.as_str().unwrap_or_default().chars())
                .take_while(|(left, right)| left == right)
                .count()
        };
        let length = others.iter().map(shared).min().unwrap_or(usize::MAX);
        return Ok(Value::string(&text.chars().take(length).collect::<String>()));
    }
    let mut prefix = items(call, one)?;
    for other in others {
        let (other, length) = (items(call, other)?, prefix.len());
        let differs = |at: usize| Ok(at == other.len() || !call.equal(&prefix[at], &other[at])?);
        prefix = &prefix[..first(0..length, differs)?.unwrap_or(length)];
    }
    Ok(Value::tuple(prefix.iter().cloned()))
}

/// `SelectInSeq(sequence, test)`, from the start or from the end.
pub fn select<const LAST: bool>(call: &Call) -> Result<Value> {
    let items = call.sequence(0)?;
    position::<LAST>(0..items.len(), |at| call.test(1, &[&items[at]]))
}

/// `SelectInSubSeq(sequence, from, to, test)`, from the start or from the end. The position is in the whole sequence.
pub fn select_between<const LAST: bool>(call: &Call) -> Result<Value> {
    let (items, from, to) = (call.sequence(0)?, call.int(1)?, call.int(2)?);
    if from > to {
        return Ok(Value::int(0));
    }
    if from < 1 || to as usize > items.len() {
        return Err(call.wrong(&format!("a sequence with positions {from} to {to}"), items.whole()));
    }
    position::<LAST>(from as usize - 1..to as usize, |at| call.test(3, &[&items[at]]))
}

/// `RemoveFirst(sequence, item)`
pub fn remove_first(call: &Call) -> Result<Value> {
    let unwanted = call.value(1)?;
    without_first(call, |item| call.equal(item, &unwanted))
}

/// `RemoveFirstMatch(sequence, test)`
pub fn remove_first_match(call: &Call) -> Result<Value> {
    without_first(call, |item| call.test(1, &[item]))
}

/// `Suffixes(sequence)`
pub fn suffixes(call: &Call) -> Result<Value> {
    let items = call.sequence(0)?;
    Ok(Value::set((0..=items.len()).map(|start| Value::tuple(items[start..].iter().cloned()))))
}

/// `AllSubSeqs(sequence)`
pub fn subsequences(call: &Call) -> Result<Value> {
    let items = call.sequence(0)?;
    let count = 2u64.saturating_pow(items.len() as u32);
    call.check_size(count)?;
    let chosen =
        |bits: u64| items.iter().enumerate().filter(move |(at, _)| bits >> at & 1 == 1).map(|(_, item)| item.clone());
    call.make_set((0..count).map(|bits| Value::tuple(chosen(bits))).collect())
}

/// `ReplaceAllSubSeqs(new, old, whole)`, at most `times` times from the left. An empty `old` stands before each item.
pub fn replace(call: &Call, mut times: usize) -> Result<Value> {
    let (new, old, whole) = (call.value(0)?, call.value(1)?, call.value(2)?);
    if let (Some(new), Some(old), Some(whole)) = (new.as_str(), old.as_str(), whole.as_str()) {
        let times = times.min(whole.chars().count().max(1));
        call.check_size((whole.matches(old).take(times).count() * new.len() + whole.len()) as u64)?;
        return Ok(Value::string(&whole.replacen(old, new, times)));
    }
    let (new, old, mut rest) = (items(call, &new)?, items(call, &old)?, items(call, &whole)?);
    let mut result = Vec::new();
    loop {
        let matched = times > 0 && starts_with(call, rest, old)?;
        if matched {
            result.extend_from_slice(new);
            call.check_size(result.len() as u64)?;
            (times, rest) = (times - 1, &rest[old.len()..]);
        }
        if !matched || old.is_empty() {
            result.extend(rest.split_off_first().cloned());
        }
        if rest.is_empty() {
            return Ok(Value::tuple(result));
        }
    }
}

fn items<'v>(call: &Call, value: &'v Value) -> Result<&'v [Value]> {
    value.as_tuple().ok_or_else(|| call.wrong("a sequence", value))
}

fn starts_with(call: &Call, whole: &[Value], start: &[Value]) -> Result<bool> {
    let differs = |at: usize| Ok(!call.equal(&start[at], &whole[at])?);
    Ok(start.len() <= whole.len() && first(0..start.len(), differs)?.is_none())
}

fn without_first(call: &Call, test: impl Fn(&Value) -> Result<bool>) -> Result<Value> {
    let items = call.sequence(0)?;
    Ok(match first(0..items.len(), |at| test(&items[at]))? {
        Some(at) => Value::tuple(items[..at].iter().chain(&items[at + 1..]).cloned()),
        None => items.whole().clone(),
    })
}

/// From 1, or 0 for none.
fn position<const LAST: bool>(among: Range<usize>, test: impl Fn(usize) -> Result<bool>) -> Result<Value> {
    let found = if LAST { first(among.rev(), test)? } else { first(among, test)? };
    Ok(Value::int(found.map_or(0, |at| at as i32 + 1)))
}

fn first(mut among: impl Iterator<Item = usize>, test: impl Fn(usize) -> Result<bool>) -> Result<Option<usize>> {
    among.find_map(|at| test(at).map(|passes| passes.then_some(at)).transpose()).transpose()
}
