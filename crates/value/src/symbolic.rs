//! Sets given by a rule. One stays symbolic only if it is infinite or too large to list.

use super::{Kind, Value, ValueBuilder};

#[derive(Clone, Copy)]
pub struct Symbolic<'a> {
    pub form: Form,
    pub operands: &'a [Value],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Nat,
    Int,
    Real,
    Strings,
    /// `Any`, of the TLC module.
    Anything,
    Interval,
    Sequences,
    Subsets,
    /// `[S -> T]`
    Functions,
    /// The operands are the set of field names, then a set for each.
    Records,
    Product,
    Cup,
    Cap,
    Minus,
}

const FORMS: [Form; 14] = {
    use Form::*;
    [Nat, Int, Real, Strings, Anything, Interval, Sequences, Subsets, Functions, Records, Product, Cup, Cap, Minus]
};

impl Value {
    /// The set of that form, listed if it has at most `max_size` members. The operands must suit the form.
    pub fn set_of(form: Form, operands: &[Value], max_size: usize) -> Value {
        let symbolic = Symbolic { form, operands };
        match symbolic.size().filter(|&size| size <= max_size as u64) {
            Some(size) if form == Form::Subsets => Value::set((0..size).map(|at| symbolic.member(at))),
            Some(size) => Value::sorted_set((0..size as usize).map(|at| symbolic.member(at as u64))),
            None => {
                let mut builder = ValueBuilder::new(Kind::Symbolic, operands.len() + 1);
                builder.values()[0] = Value::int(form as i32);
                builder.values()[1..].clone_from_slice(operands);
                builder.finish()
            }
        }
    }

    /// The number of members of a set, if they can be counted in 64 bits.
    pub fn set_size(&self) -> Option<u64> {
        self.as_set().map(|members| members.len() as u64).or_else(|| self.as_symbolic()?.size())
    }

    /// Whether this is a set that is built from an infinite one.
    pub fn is_infinite(&self) -> bool {
        self.as_symbolic().is_some_and(|set| match set.form {
            Form::Nat | Form::Int | Form::Real | Form::Strings | Form::Anything | Form::Sequences => true,
            _ => set.operands.iter().any(Self::is_infinite),
        })
    }

    /// A member of a set, by a position below its [`Self::set_size`].
    pub fn set_member(&self, position: u64) -> Value {
        match self.as_symbolic() {
            Some(symbolic) => symbolic.member(position),
            None => self.slots()[position as usize].clone(),
        }
    }
}

impl<'a> Symbolic<'a> {
    pub fn size(self) -> Option<u64> {
        let product = |sets: &[Value]| match sets.iter().any(|set| set.set_size() == Some(0)) {
            true => Some(0),
            false => sets.iter().try_fold(1u64, |size, set| size.checked_mul(set.set_size()?)),
        };
        match (self.form, self.operands) {
            (Form::Interval, [low, high]) => {
                Some((i64::from(high.as_int()?) - i64::from(low.as_int()?) + 1).max(0) as u64)
            }
            (Form::Sequences, [items]) if items.set_size() == Some(0) => Some(1),
            (Form::Subsets, [base]) => 1u64.checked_shl(u32::try_from(base.as_set()?.len()).ok()?),
            (Form::Functions, [domain, range]) => match domain.as_set()?.len() {
                0 => Some(1),
                keys => range.set_size()?.checked_pow(u32::try_from(keys).ok()?),
            },
            (Form::Records, [_, sets @ ..]) | (Form::Product, sets) => product(sets),
            _ => None,
        }
    }

    /// Positions follow the order of values, except among subsets.
    fn member(self, position: u64) -> Value {
        let digits = |mut builder: ValueBuilder, set: &dyn Fn(usize) -> &'a Value| {
            let mut rest = position;
            for (at, slot) in builder.values().iter_mut().enumerate().rev() {
                let radix = set(at).set_size().unwrap_or(1);
                *slot = set(at).set_member(rest % radix);
                rest /= radix;
            }
            builder.finish()
        };
        match (self.form, self.operands) {
            (Form::Interval, [low, _]) => Value::int(low.as_int().unwrap_or(0).wrapping_add(position as i32)),
            (Form::Subsets, [base]) => {
                let mut chosen = base.slots().iter().enumerate().filter(|(at, _)| position >> at & 1 == 1);
                Value::sorted_set(
                    (0..position.count_ones()).map(|_| chosen.next().map_or(Value::FALSE, |c| c.1.clone())),
                )
            }
            (Form::Functions, [domain, range]) => digits(ValueBuilder::function(domain), &|_| range),
            (Form::Records, [names, sets @ ..]) => digits(ValueBuilder::function(names), &|at| &sets[at]),
            (Form::Product, sets) => digits(ValueBuilder::new(Kind::Tuple, sets.len()), &|at| &sets[at]),
            _ => Value::tuple([]),
        }
    }

    pub(super) fn of_slots(slots: &'a [Value]) -> Self {
        Self { form: FORMS[slots[0].as_int().unwrap_or(0) as usize], operands: &slots[1..] }
    }
}
