//! Printed values back to values.

use base::{Error, Limits, Result};
use pest::Parser;
use pest::iterators::Pair;

use super::{Form, Kind, Value};

#[derive(pest_derive::Parser)]
#[grammar = "../grammar/value.pest"]
struct Grammar;

/// Reads what TLC prints, and what `Display` does. An unknown name is a model value.
pub fn parse(text: &str, limits: &Limits) -> Result<Value> {
    if nesting(text) > limits.max_nesting {
        return Err(Error::limit(format!("a value is nested more than {} deep", limits.max_nesting), "--max-nesting"));
    }
    let mut pairs = Grammar::parse(Rule::text, text).map_err(|error| {
        let (pest::error::InputLocation::Pos(at) | pest::error::InputLocation::Span((at, _))) = error.location;
        if at == text.len() { Error::input("a TLA+ value ends too early") } else { unreadable(&text[at..]) }
    })?;
    build(pairs.next().ok_or_else(|| unreadable(text))?, limits)
}

fn unreadable(text: &str) -> Error {
    Error::input(format!("cannot read `{}` as a TLA+ value", text.chars().take(40).collect::<String>()))
}

/// A bound on how deep the parser will recurse, and on the depth of the value.
fn nesting(text: &str) -> usize {
    // For each open bracket, the operators met since its last comma.
    let mut operators = vec![0];
    let (mut depth, mut deepest, mut quoted) = (0usize, 0, false);
    let mut rest = text.as_bytes();
    while !rest.is_empty() {
        let mut length = 1;
        match rest {
            [b'"', ..] => quoted = !quoted,
            [b'\\', _, ..] if quoted => length = 2,
            _ if quoted => {}
            [b'{' | b'[' | b'(', ..] | [b'<', b'<', ..] => {
                length += usize::from(rest[0] == b'<');
                operators.push(0);
                depth += 1;
            }
            [b'}' | b']' | b')', ..] | [b'>', b'>', ..] => {
                length += usize::from(rest[0] == b'>');
                depth = depth.saturating_sub(1 + operators.pop().unwrap_or(0));
            }
            [b',', ..] => depth = depth.saturating_sub(operators.last_mut().map_or(0, std::mem::take)),
            [b'\\', ..] | [b'S', b'U', b'B', b'S', b'E', b'T', ..] => {
                operators.last_mut().into_iter().for_each(|count| *count += 1);
                depth += 1;
            }
            _ => {}
        }
        deepest = deepest.max(depth);
        rest = &rest[length..];
    }
    deepest
}

fn build(pair: Pair<'_, Rule>, limits: &Limits) -> Result<Value> {
    let (rule, text) = (pair.as_rule(), pair.as_str());
    let named = |form| Value::set_of(form, &[], 0);
    match rule {
        Rule::integer => return text.parse().map(Value::int).map_err(|_| unreadable(text)),
        Rule::string => return Ok(Value::string(&unescape(&text[1..text.len() - 1]))),
        Rule::operand => return chain(pair, limits),
        Rule::name => {
            return Ok(match text {
                "TRUE" => Value::TRUE,
                "FALSE" => Value::FALSE,
                "BOOLEAN" => Value::set([Value::FALSE, Value::TRUE]),
                "Nat" => named(Form::Nat),
                "Int" => named(Form::Int),
                "Real" => named(Form::Real),
                "STRING" => named(Form::Strings),
                _ => Value::model(text),
            });
        }
        _ => {}
    }
    let mut parts = Vec::new();
    for part in pair.into_inner().filter(|part| part.as_rule() != Rule::subset) {
        parts.push(match (rule, part.as_rule()) {
            (Rule::record | Rule::records, Rule::name) => Value::string(part.as_str()),
            _ => build(part, limits)?,
        });
    }
    let function = |parts: &[Value]| Value::function(parts.chunks(2).map(|entry| (entry[0].clone(), entry[1].clone())));
    match rule {
        Rule::set => Ok(Value::set(parts)),
        Rule::tuple => Ok(Value::tuple(parts)),
        Rule::value if parts.len() == 1 => Ok(parts.remove(0)),
        Rule::records => set_of(Form::Records, function(&parts).slots(), text, limits),
        Rule::functions => set_of(Form::Functions, &parts, text, limits),
        Rule::sequences => set_of(Form::Sequences, &parts, text, limits),
        Rule::subsets => set_of(Form::Subsets, &parts, text, limits),
        _ => Ok(function(&parts)),
    }
}

fn set_of(form: Form, sets: &[Value], text: &str, limits: &Limits) -> Result<Value> {
    if sets.iter().all(|set| matches!(set.kind(), Kind::Set | Kind::Symbolic)) {
        Ok(Value::set_of(form, sets, limits.max_set_size))
    } else {
        Err(unreadable(text))
    }
}

/// Operands with one sign between them all.
fn chain(pair: Pair<'_, Rule>, limits: &Limits) -> Result<Value> {
    let text = pair.as_str();
    let (mut operands, mut sign) = (Vec::new(), None);
    for part in pair.into_inner() {
        if part.as_rule() != Rule::sign {
            operands.push(build(part, limits)?);
        } else if *sign.get_or_insert(part.as_str()) != part.as_str() {
            return Err(unreadable(text));
        }
    }
    let Some(sign) = sign else { return Ok(operands.remove(0)) };
    if let [left, right] = &operands[..]
        && let (Some(low), Some(high)) = (left.as_int(), right.as_int())
    {
        return match sign {
            ".." => Ok(Value::set_of(Form::Interval, &operands, limits.max_set_size)),
            "-" => low.checked_sub(high).map(Value::int).ok_or_else(|| unreadable(text)),
            _ => Err(unreadable(text)),
        };
    }
    let form = match sign {
        "\\X" => return set_of(Form::Product, &operands, text, limits),
        "\\cup" => Form::Cup,
        "\\cap" => Form::Cap,
        "\\" => Form::Minus,
        _ => return Err(unreadable(text)),
    };
    let first = operands.remove(0);
    operands.into_iter().try_fold(first, |left, right| match (left.as_set(), right.as_set()) {
        (Some(left), Some(right)) if form == Form::Cup => Ok(Value::set(left.iter().chain(right).cloned())),
        (Some(left), Some(right)) => {
            let kept = |member: &&Value| right.binary_search(member).is_ok() == (form == Form::Cap);
            Ok(Value::set(left.iter().filter(kept).cloned()))
        }
        _ => set_of(form, &[left, right], text, limits),
    })
}

fn unescape(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    let mut characters = text.chars();
    while let Some(character) = characters.next() {
        plain.push(match (character == '\\').then(|| characters.next()).flatten() {
            Some('t') => '\t',
            Some('n') => '\n',
            Some('r') => '\r',
            Some('f') => '\x0c',
            Some(escaped) => escaped,
            None => character,
        });
    }
    plain
}
