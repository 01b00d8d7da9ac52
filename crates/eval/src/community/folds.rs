//! Folds, each with the order of members and of operands that its override has.

use base::Result;
use value::Value;

use crate::Call;

/// `FoldSet(op, base, set)`
pub fn set(call: &Call) -> Result<Value> {
    let members = call.set(2)?;
    call.ordered(&members).into_iter().try_fold(call.value(1)?, |sum, member| call.apply(0, &[member, &sum]))
}

/// `FoldFunction(op, base, function)`
pub fn function(call: &Call) -> Result<Value> {
    let function = call.function(2)?;
    match function.view().keys() {
        Some(keys) => over_keys(call, keys),
        None => function.view().values().iter().try_fold(call.value(1)?, |sum, item| call.apply(0, &[item, &sum])),
    }
}

/// `FoldFunctionOnSet(op, base, function, keys)`
pub fn function_on_set(call: &Call) -> Result<Value> {
    over_keys(call, &call.set(3)?)
}

fn over_keys(call: &Call, keys: &[Value]) -> Result<Value> {
    let function = call.function(2)?;
    call.ordered(keys).into_iter().try_fold(call.value(1)?, |sum, key| {
        let value = function.view().get(key).ok_or_else(|| call.wrong("keys in the function's domain", key))?;
        call.apply(0, &[value, &sum])
    })
}

/// `FoldLeft(op, base, sequence)`, over the items or their positions.
pub fn left<const POSITIONS: bool>(call: &Call) -> Result<Value> {
    call.sequence(2)?.iter().enumerate().try_fold(call.value(1)?, |sum, (at, item)| {
        let position = Value::int(at as i32 + 1);
        call.apply(0, &[&sum, if POSITIONS { &position } else { item }])
    })
}

/// `FoldRight(op, sequence, base)`, over the items or their positions.
pub fn right<const POSITIONS: bool>(call: &Call) -> Result<Value> {
    call.sequence(1)?.iter().enumerate().try_rfold(call.value(2)?, |sum, (at, item)| {
        let position = Value::int(at as i32 + 1);
        call.apply(0, &[if POSITIONS { &position } else { item }, &sum])
    })
}

/// `FoldBag(op, base, bag)`
pub fn bag(call: &Call) -> Result<Value> {
    let (bag, mut sum) = (call.function(2)?, call.value(1)?);
    let mut entries: Vec<_> = bag.view().entries().collect();
    entries.sort_by(|left, right| call.order(&left.0, &right.0));
    for (member, copies) in entries {
        let copies = copies.as_int().filter(|&copies| copies > 0).ok_or_else(|| call.wrong("a bag", bag.whole()))?;
        call.check_size(copies as u64)?;
        sum = (0..copies).try_fold(sum, |sum, _| call.apply(0, &[&sum, &member]))?;
    }
    Ok(sum)
}
