//! The module Sequences. Some of its operators take strings too, counted in UTF-16 units as in Java.

use base::{Error, Result};
use value::{Kind, Value, ValueBuilder};

use super::{Call, Native};
use crate::sets::Values;

pub fn find(name: &str) -> Option<Native> {
    Some(match name {
        "Len" => length,
        "\\o" => concatenate,
        "Append" => |call| joined(call, &call.sequence(0)?, std::slice::from_ref(&*call.held(1)?)),
        "Head" => |call| {
            let items = call.sequence(0)?;
            items.first().cloned().ok_or_else(|| call.wrong("a sequence that is not empty", items.whole()))
        },
        "Tail" => |call| {
            let whole = call.held(0)?;
            match size(call, &whole)? {
                0 => Err(call.wrong("a sequence that is not empty", &whole)),
                length => Ok(slice(&whole, 1, length)),
            }
        },
        "SubSeq" => subsequence,
        "SelectSeq" => select,
        _ => return None,
    })
}

#[inline]
fn size(call: &Call, whole: &Value) -> Result<usize> {
    let size = whole.as_tuple().map(<[Value]>::len).or_else(|| Some(whole.as_str()?.encode_utf16().count()));
    size.ok_or_else(|| call.wrong("a sequence", whole))
}

fn slice(whole: &Value, start: usize, end: usize) -> Value {
    match whole.as_tuple() {
        Some(items) if end - start == items.len() => whole.clone(),
        Some(items) => ValueBuilder::filled(Kind::Tuple, items[start..end].iter().cloned()).finish(),
        None => {
            let units: Vec<u16> = whole.as_str().unwrap_or_default().encode_utf16().collect();
            Value::string(&String::from_utf16_lossy(&units[start..end]))
        }
    }
}

fn length(call: &Call) -> Result<Value> {
    Ok(Value::int(size(call, &*call.held(0)?)? as i32))
}

#[inline]
fn joined(call: &Call, first: &[Value], second: &[Value]) -> Result<Value> {
    let length = first.len() + second.len();
    call.check_size(length as u64)?;
    let item = |at: usize| first.get(at).unwrap_or_else(|| &second[at - first.len()]).clone();
    Ok(ValueBuilder::filled(Kind::Tuple, (0..length).map(item)).finish())
}

fn concatenate(call: &Call) -> Result<Value> {
    let (first, second) = (call.held(0)?, call.held(1)?);
    if let (Some(first), Some(second)) = (first.as_str(), second.as_str()) {
        call.check_size((first.len() + second.len()) as u64)?;
        return Ok(Value::string(&[first, second].concat()));
    }
    match (first.as_tuple(), second.as_tuple()) {
        (Some(first), Some(second)) => joined(call, first, second),
        (None, _) if first.as_str().is_none() => Err(call.wrong("a sequence or a string", &first)),
        _ => Err(call.wrong("two sequences or two strings", &second)),
    }
}

fn subsequence(call: &Call) -> Result<Value> {
    let whole = call.held(0)?;
    let (length, from, to) = (size(call, &whole)?, call.int(1)?, call.int(2)?);
    if from > to {
        return Ok(slice(&whole, 0, 0));
    }
    if from < 1 || to as usize > length {
        let shown = crate::context::shown(&whole);
        return Err(Error::input(format!("`SubSeq` from {from} to {to} lies outside {shown}")));
    }
    Ok(slice(&whole, from as usize - 1, to as usize))
}

fn select(call: &Call) -> Result<Value> {
    let mut kept = Values::new();
    for item in call.sequence(0)?.iter() {
        if call.test(1, &[item])? {
            kept.push(item.clone());
        }
    }
    Ok(ValueBuilder::filled(Kind::Tuple, kept.drain(..)).finish())
}
