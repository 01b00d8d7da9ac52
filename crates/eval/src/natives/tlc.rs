//! The modules TLC and TLCExt. Nothing is printed.

use std::cmp::Ordering;

use base::{Error, ErrorKind, Result};
use smallvec::SmallVec;
use value::{Form, Value, View};

use super::Intrinsic::{self, Ordered, Pure, Random, Refused, Set, Volatile};
use super::{Call, random, registers};
use crate::context::shown;
use crate::tlc_order::TlcOrder;

pub fn find(name: &str) -> Option<Intrinsic> {
    Some(match name {
        "Print" => Pure(|call| call.held(0).and_then(|_| call.value(1))),
        "PrintT" => Pure(|call| call.held(0).map(|_| Value::TRUE)),
        "Assert" => Pure(assert),
        ":>" => Pure(|call| Ok(Value::function_on(&Value::sorted_set([call.value(0)?].into_iter()), [call.value(1)?]))),
        "@@" => Pure(merge),
        "Permutations" => Pure(permutations),
        "SortSeq" => Pure(sort),
        "ToString" => Pure(|call| Ok(Value::string(&printed(call.context.model.tlc_order(), &*call.held(0)?)))),
        "TLCEval" => Pure(|call| call.value(0)),
        "TLCModelValue" => Pure(|call| Ok(Value::model(call.text(0)?))),
        "Any" => Set(Form::Anything),
        "RandomElement" => Random(random::element),
        "TLCGet" => Ordered(registers::get),
        "TLCSet" => Ordered(registers::set),
        "TLCGetOrDefault" => Volatile(registers::get_or_default),
        "TLCGetAndSet" => Ordered(registers::get_and_set),
        "TLCCache" => Pure(registers::cache),
        "Trace" => Ordered(registers::trace),
        "AssertError" => Pure(fails),
        // A postcondition is evaluated only after a search that found nothing.
        "CounterExample" => Pure(|_| Ok(Value::record([("action", Value::set([])), ("state", Value::set([]))]))),
        "TLCFP" => Pure(|call| Ok(Value::int(call.held(0)?.fingerprint() as i32))),
        "ToTrace" => Pure(to_trace),
        "JavaTime" | "TLCDefer" | "PickSuccessor" | "TLCEvalDefinition" => Refused,
        _ => return None,
    })
}

fn assert(call: &Call) -> Result<Value> {
    if call.truth(0)? {
        Ok(Value::TRUE)
    } else {
        Err(Error::input(format!("assertion failed: {}", shown(&call.value(1)?))))
    }
}

/// `AssertError(message, expression)`. The message is in TLC's words, and is not compared with ours.
fn fails(call: &Call) -> Result<Value> {
    match call.held(1) {
        Err(error) if error.kind() == ErrorKind::BadInput => Ok(Value::TRUE),
        other => other.map(|_| Value::FALSE),
    }
}

/// The states of a `CounterExample`, each of which is a pair of its position and itself.
fn to_trace(call: &Call) -> Result<Value> {
    let example = call.value(0)?;
    let state = |pair: &Value| pair.as_tuple()?.get(1).cloned();
    let states = example
        .field("state")
        .and_then(Value::as_set)
        .and_then(|pairs| pairs.iter().map(state).collect::<Option<Vec<_>>>());
    states.map(Value::tuple).ok_or_else(|| call.wrong("a counterexample", &example))
}

fn merge(call: &Call) -> Result<Value> {
    let (first, second) = (call.function(0)?, call.function(1)?);
    let (left, right) = (first.view(), second.view());
    let mut entries = SmallVec::<[(Value, &Value); 16]>::new();
    let (mut own, mut others) = (left.entries().peekable(), right.entries().peekable());
    while let (Some((key, _)), Some((other, _))) = (own.peek(), others.peek()) {
        let order = call.context.model.compare(key, other)?;
        let later = others.next_if(|_| order != Ordering::Less);
        entries.extend(own.next_if(|_| order != Ordering::Greater).or(later));
    }
    entries.extend(own.chain(others));
    call.check_size(entries.len() as u64)?;
    let kept = [left, right].into_iter().find(|side| side.len() == entries.len()).and_then(|side| side.listed_domain());
    let domain = kept.cloned().unwrap_or_else(|| Value::sorted_set(entries.iter().map(|(key, _)| key.clone())));
    Ok(Value::function_on(&domain, entries.iter().map(|(_, value)| (*value).clone())))
}

fn permutations(call: &Call) -> Result<Value> {
    let base = call.set(0)?;
    let total = (1..=base.len() as u64).fold(1u64, u64::saturating_mul);
    call.check_size(total)?;
    let nth = |mut rest: usize| {
        let mut unused = base.to_vec();
        let images = (1..=base.len()).rev().map(|choices| {
            let image = unused.remove(rest % choices);
            rest /= choices;
            image
        });
        Value::function_on(base.whole(), images)
    };
    call.make_set((0..total as usize).map(nth).collect())
}

/// By insertion, as TLC sorts, since the operator need not be a strict order.
fn sort(call: &Call) -> Result<Value> {
    let mut items = call.sequence(0)?.to_vec();
    for mut at in 1..items.len() {
        while at > 0 && call.test(1, &[&items[at], &items[at - 1]])? {
            items.swap(at, at - 1);
            at -= 1;
        }
    }
    Ok(Value::tuple(items))
}

/// Our text of a value, with members and fields in TLC's order.
fn printed(tlc_order: &TlcOrder, value: &Value) -> String {
    let list = |items: &mut dyn Iterator<Item = &Value>| {
        items.map(|item| printed(tlc_order, item)).collect::<Vec<_>>().join(", ")
    };
    match value.view() {
        View::Set(members) => format!("{{{}}}", list(&mut tlc_order.sorted(members).into_iter())),
        View::Function(function) if function.keys().is_none() => format!("<<{}>>", list(&mut function.values().iter())),
        View::Function(function) => {
            let is_name = |text: &str| {
                text.chars().all(|c| c.is_alphanumeric() || c == '_') && text.chars().any(char::is_alphabetic)
            };
            let is_record = function.entries().all(|(key, _)| key.as_str().is_some_and(is_name));
            let entries = tlc_order.positions(function).into_iter().map(|at| {
                let (key, value) = (function.key(at), printed(tlc_order, &function.values()[at]));
                match key.as_str().filter(|_| is_record) {
                    Some(name) => format!("{name} |-> {value}"),
                    None => format!("{} :> {value}", printed(tlc_order, &key)),
                }
            });
            let entries: Vec<String> = entries.collect();
            if is_record { format!("[{}]", entries.join(", ")) } else { format!("({})", entries.join(" @@ ")) }
        }
        _ => value.to_string(),
    }
}
