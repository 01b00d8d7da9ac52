//! `TLCGet`, `TLCSet` and the other operators that depend on the run.

use std::collections::BTreeMap;

use base::{Error, Result};
use value::{State, Value, View};

use super::Call;
use crate::context::Side;
use crate::run::{RunSettings, Statistics};

/// The names whose values change as a search goes on.
pub const STATISTICS: [&str; 5] = ["stats", "queue", "distinct", "generated", "diameter"];
const NAMED_REGISTER: &str = "s:";

pub fn get(call: &Call) -> Result<Value> {
    let name = call.value(0)?;
    let (context, run) = (call.context, &call.context.thread.run);
    let unset = || Error::input(format!("`TLCGet({name})` is read before `TLCSet` has given it a value"));
    match name.as_str().filter(|text| !text.starts_with(NAMED_REGISTER)) {
        None => register(call, &name)?.ok_or_else(unset),
        Some("level") if run.is_initialising.get() => Ok(Value::int(0)),
        Some("level") => Ok(number((run.level.get() + usize::from(context.is_primed)) as u64)),
        Some("config") => Ok(settings(context.model.settings())),
        Some("duration") => Ok(duration(call)),
        Some("all") => Ok(all_registers(call, |name| name.as_int().is_some())),
        Some("all:named") => Ok(all_registers(call, |name| name.as_str().is_some())),
        Some(field) if STATISTICS.contains(&field) => {
            let undefined = || Error::input(format!("`TLCGet({name})` has no value before the search starts"));
            let all = statistics(call, run.statistics(context.state).ok_or_else(undefined)?);
            Ok(all.field(field).unwrap_or(&all).clone())
        }
        // The switch by which TLC evaluates `\cdot`, as this engine always does.
        Some("-Dtlc2.tool.impl.Tool.cdot") => Ok(Value::string("true")),
        Some(text) if ["spec", "action", "revision"].contains(&text) || text.starts_with("-D") => {
            Err(unsupported(call, &name))
        }
        Some(_) => Err(Error::input(format!("TLC has no `TLCGet({name})`"))
            .help("a register is a natural number, or a string that starts with `s:`")),
    }
}

pub fn get_or_default(call: &Call) -> Result<Value> {
    register(call, &call.value(0)?)?.map_or_else(|| call.value(1), Ok)
}

pub fn get_and_set(call: &Call) -> Result<Value> {
    let old = register(call, &call.value(0)?)?.map_or_else(|| call.value(3), Ok)?;
    store(call, call.apply(1, &[&old, &call.value(2)?])?).map(|()| old)
}

pub fn set(call: &Call) -> Result<Value> {
    store(call, call.value(1)?).map(|()| Value::TRUE)
}

/// `TLCCache(expression, key)`. As in TLC, an expression that names no variable is evaluated once for each key.
pub fn cache(call: &Call) -> Result<Value> {
    let (expression, cache) = (call.node(0)?, &call.context.model.cache);
    if expression.facts.reads != 0 || expression.facts.level == tla::Level::Action {
        return call.value(0);
    }
    let key = (expression.span.clone(), call.value(1)?);
    if let Some(known) = cache.lock().get(&key) {
        return Ok(known.clone());
    }
    let value = call.value(0)?;
    Ok(cache.lock().entry(key).or_insert(value).clone())
}

/// `Trace`: the states up to the current one, as records.
pub fn trace(call: &Call) -> Result<Value> {
    let (context, path) = (call.context, call.context.thread.run.path.borrow());
    let before = context.thread.run.level.get().checked_sub(1).and_then(|steps| path.get(..steps));
    let (Some(before), Side::Whole(current), false) = (before, context.now, context.is_primed) else {
        return Err(Error::unsupported("`Trace` has a value only in the states of an exhaustive search"));
    };
    let record = |values: &[Value]| {
        Value::record(context.model.variables().iter().map(|name| &**name).zip(values.iter().cloned()))
    };
    Ok(Value::tuple(before.iter().map(State::values).chain([current]).map(record)))
}

fn register(call: &Call, name: &Value) -> Result<Option<Value>> {
    if !matches!(name.view(), View::Int(0..) | View::Str(_)) {
        return Err(call.wrong("a natural number or a string", name));
    }
    let own = call.context.thread.run.registers.borrow().get(name).cloned();
    Ok(own.or_else(|| call.context.model.registers.lock().get(name).cloned()))
}

/// As in TLC, each worker has its own registers, which start as the assumptions and the initial predicate left them.
fn store(call: &Call, value: Value) -> Result<()> {
    let (name, run) = (call.value(0)?, &call.context.thread.run);
    match name.view() {
        View::Str("exit") => run.wants_exit.set(run.wants_exit.get() || value == Value::TRUE),
        View::Str(text) if text == "pause" || text.starts_with("-D") => return Err(unsupported(call, &name)),
        View::Str(text) if !text.starts_with(NAMED_REGISTER) => {
            return Err(call.wrong("a string that starts with `s:`", &name));
        }
        View::Int(0..) | View::Str(_) if run.is_initialising.get() || matches!(call.context.now, Side::Absent) => {
            run.registers.borrow_mut().remove(&name);
            call.context.model.registers.lock().insert(name.clone(), value);
        }
        View::Int(0..) | View::Str(_) => drop(run.registers.borrow_mut().insert(name.clone(), value)),
        _ => return Err(call.wrong("a natural number or a string", &name)),
    }
    Ok(())
}

/// Each with a tuple of its values in all workers.
fn all_registers(call: &Call, is_wanted: fn(&Value) -> bool) -> Value {
    let (shared, own) = (call.context.model.registers.lock(), call.context.thread.run.registers.borrow());
    let all: BTreeMap<&Value, &Value> = shared.iter().chain(own.iter()).filter(|(name, _)| is_wanted(name)).collect();
    Value::function(all.into_iter().map(|(name, value)| (name.clone(), Value::tuple([value.clone()]))))
}

fn settings(RunSettings { checks_deadlock, simulation }: RunSettings) -> Value {
    let mut fields = vec![
        ("mode", Value::string(if simulation.is_some() { "simulate" } else { "bfs" })),
        ("deadlock", Value::bool(checks_deadlock)),
        ("worker", Value::int(1)),
        ("seed", Value::string(&simulation.map_or(0, |simulation| simulation.seed).to_string())),
    ];
    match simulation {
        Some(simulation) => {
            let bound = |bound: Option<u64>| bound.map_or(Value::int(-1), number);
            fields.extend([
                ("depth", bound(simulation.depth.map(|depth| depth as u64))),
                ("traces", bound(simulation.walks)),
            ]);
        }
        None => fields.push(("fingerprint", Value::string("0"))),
    }
    Value::record(fields)
}

fn statistics(call: &Call, Statistics { initial, generated, distinct, queue, diameter }: Statistics) -> Value {
    let counts = [
        ("initial", initial),
        ("generated", generated),
        ("distinct", distinct),
        ("queue", queue),
        ("diameter", diameter),
        ("worker", 0),
    ];
    Value::record(counts.into_iter().map(|(name, count)| (name, number(count))).chain([("duration", duration(call))]))
}

fn duration(call: &Call) -> Value {
    number(call.host().now().saturating_sub(call.context.model.started).as_secs())
}

/// As in TLC, a count that overflows is -1.
fn number(count: u64) -> Value {
    Value::int(i32::try_from(count).unwrap_or(-1))
}

fn unsupported(call: &Call, name: &Value) -> Error {
    Error::unsupported(format!("the embedded engine does not have `{}({name})`", call.name()))
        .help("TLC has it: use --engine tlc")
}
