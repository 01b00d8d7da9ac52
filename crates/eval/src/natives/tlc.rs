//! The modules TLC and TLCExt. Nothing is printed.

use std::cmp::Ordering;

use base::{Error, Result};
use smallvec::SmallVec;
use value::{Form, Value, View};

use super::Intrinsic::{self, Pure, Random, Refused, Set, Volatile};
use super::{Call, random};
use crate::context::{Side, shown};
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
        "TLCGet" => Volatile(get),
        "TLCSet" => Volatile(|call| set(call, call.value(1)?).map(|()| Value::TRUE)),
        "TLCGetOrDefault" => Volatile(|call| register(call)?.map_or_else(|| call.value(1), Ok)),
        "TLCGetAndSet" => Volatile(|call| {
            let old = register(call)?.map_or_else(|| call.value(3), Ok)?;
            set(call, call.apply(1, &[&old, &call.value(2)?])?).map(|()| old)
        }),
        "JavaTime" | "AssertError" | "Trace" | "CounterExample" | "ToTrace" | "TLCDefer" | "PickSuccessor"
        | "TLCFP" | "TLCEvalDefinition" => Refused,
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

fn register_name(call: &Call) -> Result<Value> {
    let name = call.value(0)?;
    match name.view() {
        View::Int(0..) => Ok(name),
        View::Str(_) => Err(Error::unsupported(format!("the embedded engine does not have `{}({name})`", call.name()))),
        _ => Err(call.wrong("a natural number or a string", &name)),
    }
}

fn register(call: &Call) -> Result<Option<Value>> {
    let name = register_name(call)?;
    let own = call.context.thread.registers.borrow().get(&name).cloned();
    Ok(own.or_else(|| call.context.model.registers.lock().get(&name).cloned()))
}

fn get(call: &Call) -> Result<Value> {
    let name = call.value(0)?;
    match name.as_str() {
        Some("level") => return super::integer(call.context.thread.level as i64),
        // The switch by which TLC evaluates `\cdot`, as this engine always does.
        Some("-Dtlc2.tool.impl.Tool.cdot") => return Ok(Value::string("true")),
        _ => {}
    }
    register(call)?
        .ok_or_else(|| Error::input(format!("`TLCGet({name})` is read before `TLCSet` has given it a value")))
}

/// As in TLC, each worker has its own registers, which start as the assumptions and the initial predicate left them.
fn set(call: &Call, value: Value) -> Result<()> {
    let name = register_name(call)?;
    match call.context.now {
        Side::Whole(_) => call.context.thread.registers.borrow_mut().insert(name, value),
        _ => call.context.model.registers.lock().insert(name, value),
    };
    Ok(())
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
