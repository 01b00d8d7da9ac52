//! Operators on sets and functions.

use base::Result;
use value::Value;

use crate::Call;

/// `Quantify(set, test)`
pub fn quantify(call: &Call) -> Result<Value> {
    let count = |count, member| Ok(count + i32::from(call.test(1, &[member])?));
    call.set(0)?.iter().try_fold(0, count).map(Value::int)
}

/// `kSubset(size, set)`
pub fn subsets_of_size(call: &Call) -> Result<Value> {
    let (size, members) = (call.int(0)?, call.set(1)?);
    let Some(size) = usize::try_from(size).ok().filter(|&size| size <= members.len()) else {
        return Ok(Value::set([]));
    };
    call.check_size(super::numbers::binomial(members.len() as u64, size as u64).unwrap_or(u64::MAX))?;
    let (mut chosen, mut subsets): (Vec<usize>, _) = ((0..size).collect(), Vec::new());
    loop {
        subsets.push(Value::sorted_set(chosen.iter().map(|&at| members[at].clone())));
        let Some(movable) = (0..size).rfind(|&at| chosen[at] < members.len() - size + at) else { break };
        let positions = chosen[movable] + 1..;
        chosen[movable..].iter_mut().zip(positions).for_each(|(slot, position)| *slot = position);
    }
    Ok(Value::sorted_set(subsets.into_iter()))
}

/// `SetToSeq(set)`
pub fn to_sequence(call: &Call) -> Result<Value> {
    Ok(Value::tuple(call.ordered(&call.set(0)?).into_iter().cloned()))
}

/// `SetToSeqs(set)`
pub fn to_sequences(call: &Call) -> Result<Value> {
    let members = call.set(0)?;
    call.check_size((1..=members.len() as u64).fold(1, u64::saturating_mul))?;
    let mut orders: Vec<Vec<Value>> = vec![Vec::new()];
    for member in members.chunks(1) {
        let places = orders.iter().flat_map(|order| (0..=order.len()).map(|at| order.split_at(at)));
        orders = places.map(|(before, after)| [before, member, after].concat()).collect();
    }
    Ok(Value::set(orders.into_iter().map(Value::tuple)))
}

/// `IsInjective(function)`
pub fn is_injective(call: &Call) -> Result<Value> {
    let values = call.function(0)?.view().values().to_vec();
    let count = values.len() as u64;
    Ok(Value::bool(call.make_set(values)?.set_size() == Some(count)))
}

/// `AntiFunction(function)`
pub fn inverse(call: &Call) -> Result<Value> {
    let function = call.function(0)?;
    if is_injective(call)? != Value::TRUE {
        return Err(call.wrong("an injective function", function.whole()));
    }
    Ok(Value::function(function.view().entries().map(|(key, value)| (value.clone(), key))))
}
