//! Comparisons that refuse unlike values, as TLC's do.

use std::cmp::Ordering;

use base::{Error, Result};
use smallvec::SmallVec;
use value::{Excess, Kind, Value};

use super::Model;
use super::context::shown;

pub const UNLIKE: &str = "TLC compares only values of one kind; a model value can be compared with anything";

/// A state may have this many times the parts of the largest set.
const PARTS_PER_MEMBER: u64 = 64;

/// Whether this error comes from comparing values of different kinds.
pub fn is_unlike(error: &Error) -> bool {
    error.hint() == Some(UNLIKE)
}

impl Model {
    #[inline(always)]
    pub(super) fn equal(&self, left: &Value, right: &Value) -> Result<bool> {
        if left.is(right) {
            Ok(true)
        } else if left.is_plainly_like(right) || left.is_untyped_model() {
            Ok(false)
        } else {
            self.equal_further(left, right)
        }
    }

    fn equal_further(&self, left: &Value, right: &Value) -> Result<bool> {
        if right.is_untyped_model() {
            return Ok(false);
        }
        self.compare(left, right).map(Ordering::is_eq)
    }

    /// The order of the members of a set.
    #[inline]
    pub(super) fn compare(&self, left: &Value, right: &Value) -> Result<Ordering> {
        let comparison = left.compare(right);
        if comparison.is_unlike() {
            self.check_comparable(left, right)?;
        }
        Ok(comparison.ordering())
    }

    /// TLC goes through fields in another order, and may find a difference before it meets the unlike parts.
    #[cold]
    fn check_comparable(&self, left: &Value, right: &Value) -> Result<()> {
        let Err((first, second)) = self.tlc_order().compare(left, right) else { return Ok(()) };
        let message = format!("cannot compare {} with {}", shown(&first), shown(&second));
        if [&first, &second].iter().all(|set| matches!(set.kind(), Kind::Set | Kind::Symbolic)) {
            let forms = [&first, &second].map(|set| set.as_symbolic().filter(|set| set.operands.is_empty()));
            return match forms {
                [Some(_), Some(_)] => Ok(()),
                _ if first.is_infinite() || second.is_infinite() => Err(Error::input(message + ", as one is infinite")),
                _ => Err(Error::unsupported(message + ", as not both can be listed")),
            };
        }
        let within = if first == *left { String::new() } else { format!(", in {} and {}", shown(left), shown(right)) };
        Err(Error::input(message + &within).help(UNLIKE))
    }

    /// Where a value is among the members of a set, or where it would go.
    pub(super) fn search(&self, members: &[Value], wanted: &Value) -> Result<std::result::Result<usize, usize>> {
        let (mut low, mut high) = (0, members.len());
        while low < high {
            let middle = low + (high - low) / 2;
            match self.compare(wanted, &members[middle])? {
                Ordering::Less => high = middle,
                Ordering::Equal => return Ok(Ok(middle)),
                Ordering::Greater => low = middle + 1,
            }
        }
        Ok(Err(low))
    }

    /// Takes the members out of the slice.
    pub(super) fn make_set(&self, members: &mut [Value]) -> Result<Value> {
        members.sort_unstable();
        let mut kept = members.len().min(1);
        for at in 1..members.len() {
            if self.compare(&members[kept - 1], &members[at])?.is_ne() {
                members.swap(kept, at);
                kept += 1;
            }
        }
        self.check_size(kept as u64)?;
        Ok(Value::sorted_set(members[..kept].iter_mut().map(|member| std::mem::replace(member, Value::FALSE))))
    }

    #[inline]
    pub(super) fn check_size(&self, size: u64) -> Result<()> {
        if size > self.limits().max_set_size as u64 { Err(self.too_large("a collection")) } else { Ok(()) }
    }

    /// Refuses a value that could not be compared or printed within the limits.
    #[inline]
    pub(super) fn check_parts(&self, value: &Value, what: &str) -> Result<()> {
        let depth = self.limits().max_recursion;
        let parts = PARTS_PER_MEMBER.saturating_mul(self.limits().max_set_size as u64);
        value.check_size(depth, parts).map_err(|excess| match excess {
            Excess::Depth => Error::limit(format!("{what} is nested more than {depth} deep"), "--max-recursion"),
            Excess::Parts => Error::limit(format!("{what} has more than {parts} parts"), "--max-set-size"),
        })
    }

    #[cold]
    pub(super) fn too_large(&self, what: &str) -> Error {
        Error::limit(format!("{what} has more than {} members", self.limits().max_set_size), "--max-set-size")
    }

    pub(super) fn first_in_order<'v>(&self, members: &'v [Value]) -> Option<&'v Value> {
        match members {
            [_, _, ..] if members.iter().any(has_text) => {
                let tlc_order = self.tlc_order();
                members.iter().min_by(|left, right| tlc_order.order(left, right))
            }
            _ => members.first(),
        }
    }

    /// The members of a set in TLC's order.
    pub(super) fn ordered<'v>(&self, members: &'v [Value]) -> SmallVec<[&'v Value; 16]> {
        match members {
            [_, _, ..] if members.iter().any(has_text) => self.tlc_order().sorted(members),
            _ => members.iter().collect(),
        }
    }
}

/// Without strings and model values, TLC's order is ours.
#[inline]
fn has_text(value: &Value) -> bool {
    let parts = || value.as_tuple().or_else(|| value.as_set());
    if value.is_scalar() { value.atom().is_some() } else { parts().is_none_or(|parts| parts.iter().any(has_text)) }
}
