//! Operators on integers.

use base::{Error, Result};
use value::Value;

use crate::Call;

/// `Not(number)`: flips the bits up to the highest one that is set.
pub fn not(call: &Call) -> Result<Value> {
    let number = call.int(0)?;
    Ok(Value::int(!number & i32::MAX.wrapping_shr(number.leading_zeros().wrapping_sub(1))))
}

/// `shiftR(number, places)`, which is Java's `>>>`.
pub fn shift_right(call: &Call) -> Result<Value> {
    Ok(Value::int((call.int(0)? as u32).wrapping_shr(call.int(1)? as u32) as i32))
}

/// `choose(n, k)`
pub fn choose(call: &Call) -> Result<Value> {
    let ways = binomial(natural(call, 0)?, natural(call, 1)?).and_then(|ways| i32::try_from(ways).ok());
    ways.map(Value::int).ok_or_else(|| Error::input("`choose` overflows: integers have 32 bits"))
}

/// `Reduce(fraction)`
pub fn reduce(call: &Call) -> Result<Value> {
    let fraction = call.value(0)?;
    let part = |name| fraction.field(name).and_then(Value::as_int).ok_or_else(|| call.wrong("a fraction", &fraction));
    let (numerator, denominator) = (i64::from(part("num")?), i64::from(part("den")?));
    let (mut divisor, mut rest) = (numerator.abs(), denominator.abs());
    while rest != 0 {
        (divisor, rest) = (rest, divisor % rest);
    }
    let divided = |part: i64| Value::int((part / divisor) as i32);
    match divisor {
        0 => Err(call.wrong("a fraction", &fraction)),
        1 => Ok(fraction),
        _ => Ok(Value::record([("num", divided(numerator)), ("den", divided(denominator))])),
    }
}

/// `atoi(text)`
pub fn from_text(call: &Call) -> Result<Value> {
    let text = call.text(0)?;
    text.parse().map(Value::int).map_err(|_| call.wrong("the digits of an integer", &Value::string(text)))
}

pub(super) fn binomial(n: u64, k: u64) -> Option<u64> {
    let Some(others) = n.checked_sub(k) else { return Some(0) };
    (0..k.min(others)).try_fold(1u64, |ways, taken| Some(ways.checked_mul(n - taken)? / (taken + 1)))
}

fn natural(call: &Call, argument: usize) -> Result<u64> {
    let number = call.int(argument)?;
    u64::try_from(number).map_err(|_| call.wrong("a natural number", &Value::int(number)))
}
