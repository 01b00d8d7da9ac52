//! Membership, decided from the way in which a set is written so that it need not be listed.

use std::slice;

use base::{Error, Result};
use value::{CowValue, Form, Kind, Value};

use super::Model;
use super::compare::is_unlike;
use super::context::{Context, shown};
use super::env::Env;
use super::node::{Node, Op, Shape};

/// The operands of a set's [`Form`], as expressions or as values.
trait Operands {
    fn count(&self) -> usize;
    fn value(&self, operand: usize) -> Result<Value>;
    fn has_all(&self, operand: usize, members: &[Value]) -> Result<bool>;
}

struct Written<'a>(&'a Context<'a>, &'a [Node], &'a Env<'a>);
struct Computed<'a>(&'a Model, &'a [Value]);

impl Context<'_> {
    #[inline(never)]
    pub fn membership(&self, [left, set]: &[Node; 2], env: &Env) -> Result<bool> {
        if let Op::Tuple(items) = &left.op
            && let Some(found) = self.peek_pair_in(items, set, env)
        {
            return Ok(found);
        }
        let member = self.eval(left, env)?;
        let found = match if set.facts.is_path { self.peek(set, env) } else { None } {
            Some(listed) => self.model.contains(listed, &member).map_err(|error| error.at(&set.span)),
            None if self.is_recorded_place(set, env) => self.observed_membership(set, env, &member),
            None => self.contains(set, env, &member),
        };
        found.or_else(|error| self.mismatch(error, left, env))
    }

    /// `<<a, b>> \in relation` without making the pair. Nothing unless all three lie ready, and plainly can be compared.
    #[inline]
    fn peek_pair_in(&self, items: &[Node], relation: &Node, env: &Env) -> Option<bool> {
        const MOST_PAIRS: usize = 64;
        let [first, second] = items else { return None };
        let (first, second) = (self.peek(first, env)?, self.peek(second, env)?);
        let pairs = self.peek(relation, env)?.as_set().filter(|pairs| pairs.len() <= MOST_PAIRS)?;
        self.count_work(2);
        let wanted = Value::tuple_fingerprint([first, second].into_iter());
        let mut candidates = pairs.iter().filter(|pair| pair.fingerprint() == wanted);
        if candidates.any(|pair| matches!(pair.as_tuple(), Some([left, right]) if left == first && right == second)) {
            return Some(true);
        }
        let [left, right] = pairs.last()?.as_tuple()? else { return None };
        let difference = if left == first { second.compare(right) } else { first.compare(left) };
        (!difference.is_unlike()).then_some(false)
    }

    #[inline(never)]
    pub fn inclusion(&self, [part, whole]: &[Node; 2], env: &Env) -> Result<bool> {
        let subset =
            if part.facts.shape == Shape::Rule { self.unlisted(part, env)?.into() } else { self.eval(part, env)? };
        if let Some(members) = subset.as_set() {
            return self.contains_all(whole, env, members).or_else(|error| self.mismatch(error, part, env));
        }
        // A set that cannot be described, such as a filter of `Nat`, may still have members that can be tested.
        let described = self.unlisted(whole, env).ok();
        match described.and_then(|whole| self.model.includes(&whole, &subset)) {
            Some(included) => Ok(included),
            None => Ok(!self.counted(subset, part)?.any(self, |member| Ok(!self.contains(whole, env, member)?))?),
        }
    }

    /// The value of a set, left as a rule if it is written as one.
    fn unlisted(&self, set: &Node, env: &Env) -> Result<Value> {
        match &set.op {
            Op::Rule(form, operands) => self.rule(*form, operands, env, 0).map(CowValue::into_value),
            _ if set.unfolds(env) && !self.is_best_listed(set, env) => {
                self.unfold(set, env, |set, env| self.unlisted(set, env))
            }
            _ => self.value(set, env),
        }
    }

    #[inline]
    pub fn contains(&self, set: &Node, env: &Env, member: &Value) -> Result<bool> {
        self.contains_all(set, env, slice::from_ref(member))
    }

    #[inline]
    fn contains_all(&self, set: &Node, env: &Env, members: &[Value]) -> Result<bool> {
        match (&set.op, members) {
            (Op::Constant(constant), [first, ..])
                if (!first.is_scalar() || set.facts.shape != Shape::Plain) && !self.thread.memo.is_off =>
            {
                self.in_constant(set, constant.number, env, members)
            }
            _ => self.contains_all_afresh(set, env, members),
        }
    }

    fn in_constant(&self, set: &Node, number: u64, env: &Env, members: &[Value]) -> Result<bool> {
        all(members, |member| {
            let pair = member.lasting_word().map(|word| (number, word));
            let place = pair.and_then(|pair| Some((self.thread.known_members.place(pair)?, pair)));
            if place.is_some_and(|(place, pair)| place.get() == pair) {
                return Ok(true);
            }
            let is_member = self.contains_all_afresh(set, env, slice::from_ref(member))?;
            if let Some((place, pair)) = place.filter(|_| is_member) {
                place.set(pair);
            }
            Ok(is_member)
        })
    }

    fn contains_all_afresh(&self, set: &Node, env: &Env, members: &[Value]) -> Result<bool> {
        let is_rule = matches!(set.facts.shape, Shape::Parameter | Shape::Range | Shape::Rule);
        self.count_work(members.len());
        let is_passed = |set: &Node| set.facts.shape == Shape::Parameter;
        let place = |error: Error| if error.labels().is_empty() { error.at(&set.span) } else { error };
        match &set.op {
            Op::Rule(form, operands) => {
                all(members, |member| fits(*form, &Written(self, operands, env), member)).map_err(place)
            }
            Op::Cup(sets) => {
                let listed = sets.iter().map(|set| match set.facts.shape {
                    Shape::Plain if members.len() > 1 => self.any_set(set, env).ok(),
                    _ => None,
                });
                let listed: smallvec::SmallVec<[_; 2]> = listed.collect();
                let has = |side: usize, member: &Value| match &listed[side] {
                    Some(listed) => self.model.contains(listed, member).map_err(place),
                    None => self.contains(&sets[side], env, member),
                };
                all(members, |member| in_any(0..2, |side| has(side, member)))
            }
            Op::Cap(sets) => {
                Ok(self.contains_all(&sets[0], env, members)? && self.contains_all(&sets[1], env, members)?)
            }
            Op::Minus(sets) if is_rule || members.len() == 1 || is_passed(&sets[0]) => Ok(self
                .contains_all(&sets[0], env, members)?
                && all(members, |member| Ok(!self.contains(&sets[1], env, member)?))?),
            Op::Set(listed) if members.len() == 1 => {
                in_any(listed, |listed| self.model.equal(&members[0], &*self.eval(listed, env)?).map_err(place))
            }
            Op::Filter(over) if is_rule || is_passed(&over.binders[0].set) => {
                let binder = &over.binders[0];
                let meets = |member: &Value| Self::bind(binder, member, env, |inner| self.truth(&over.body, inner));
                Ok(self.contains_all(&binder.set, env, members)? && all(members, meets)?)
            }
            Op::Union(sets) if is_rule => all(members, |member| self.in_one_of(sets, env, member)),
            Op::Domain(function) if !function.may_be_constructor() => {
                let value = match self.eval(function, env) {
                    Ok(value) => value,
                    Err(error) => {
                        let domain = self.domain_unbuilt(function, env, error)?;
                        return all(members, |member| self.model.contains(&domain, member)).map_err(place);
                    }
                };
                let function = value.as_function().ok_or_else(|| function.expected("a function", &value))?;
                all(members, |member| match function.listed_domain() {
                    Some(domain) => self.model.contains(domain, member),
                    None => Ok(function.position(member).is_some()
                        || (!function.is_empty() && integer(member).map(|_| false)?)),
                })
                .map_err(place)
            }
            _ if is_rule && set.unfolds(env) && !self.is_best_listed(set, env) => self.in_unfolded(set, env, members),
            _ => match self.any_set(set, env) {
                Ok(set) => all(members, |member| self.model.contains(&set, member)).map_err(place),
                Err(error) if is_unlike(&error) => self.in_mixed(set, env, members, error),
                Err(error) => Err(error),
            },
        }
    }

    /// A set with members of several kinds cannot be listed, but its parts can be tested one by one.
    #[cold]
    fn in_mixed(&self, set: &Node, env: &Env, members: &[Value], error: Error) -> Result<bool> {
        match &set.op {
            Op::Set(_) => all(members, |member| self.contains(set, env, member)),
            Op::Union(sets) => all(members, |member| self.in_one_of(sets, env, member)),
            _ if set.unfolds(env) => self.in_unfolded(set, env, members),
            _ => Err(error),
        }
    }

    #[inline(never)]
    fn in_unfolded(&self, set: &Node, env: &Env, members: &[Value]) -> Result<bool> {
        self.unfold(set, env, |set, env| self.contains_all(set, env, members))
    }

    fn is_best_listed(&self, set: &Node, env: &Env) -> bool {
        match (&set.op, set.thunk(env)) {
            (Op::Constant(constant), _) => constant.value.get().is_some_and(|set| set.kind() == Kind::Set),
            (_, Some((thunk, _))) => self.cached(thunk).is_some() || thunk.node.facts.shape < Shape::Parameter,
            _ => false,
        }
    }

    fn in_one_of(&self, sets: &Node, env: &Env, member: &Value) -> Result<bool> {
        match &sets.op {
            Op::Set(sets) => in_any(sets, |set| self.contains(set, env, member)),
            Op::Map(over) => self.any_case(&over.binders, env, |inner| self.contains(&over.body, inner, member)),
            _ if sets.unfolds(env) => self.unfold(sets, env, |sets, env| self.in_one_of(sets, env, member)),
            _ => self
                .members(sets, env)?
                .any(self, |set| self.model.contains(set, member).map_err(|error| error.at(&sets.span))),
        }
    }
}

impl Model {
    #[inline]
    pub(super) fn contains(&self, set: &Value, member: &Value) -> Result<bool> {
        /// Up to this many members, comparing words or fingerprints one by one beats a binary search.
        const SCAN: usize = 16;
        let Some(members) = set.as_set() else { return self.contains_unlisted(set, member) };
        match members.last() {
            Some(last) if member.is_scalar() && members.len() <= SCAN => {
                Ok(members.iter().any(|known| known.is(member)) || self.equal(member, last)?)
            }
            Some(last) if members.len() <= 2 * SCAN && members.len() > 2 => {
                let wanted = member.fingerprint();
                let is_it = |known: &Value| match known.compares_as_word_with(member) {
                    true => known.is(member),
                    false => known.fingerprint() == wanted && known == member,
                };
                Ok(members.iter().any(is_it) || self.equal(member, last)?)
            }
            _ => Ok(self.search(members, member)?.is_ok()),
        }
    }

    /// Whether `part \subseteq whole`, where that can be told without listing `part`.
    fn includes(&self, whole: &Value, part: &Value) -> Option<bool> {
        use Form::{Functions, Int, Interval, Nat, Real, Sequences, Subsets};
        if let Some(members) = part.as_set() {
            return all(members, |member| self.contains(whole, member)).ok();
        }
        let (rule, other) = (part.as_symbolic()?, whole.as_symbolic()?);
        match ((rule.form, rule.operands), (other.form, other.operands)) {
            _ if part == whole => Some(true),
            ((Nat, _), (Int | Real, _)) | ((Int, _), (Real, _)) => Some(true),
            ((Int, _), (Nat, _)) | ((Nat | Int, _), (Interval, _)) => Some(false),
            ((Interval, ends), (Interval | Nat | Int | Real, _)) => all(ends, |end| self.contains(whole, end)).ok(),
            ((Subsets, [part]), (Subsets, [whole])) | ((Sequences, [part]), (Sequences, [whole])) => {
                self.includes(whole, part)
            }
            ((Functions, [keys, part]), (Functions, [others, whole]))
                if keys == others && keys.set_size() > Some(0) =>
            {
                self.includes(whole, part)
            }
            _ => None,
        }
    }

    fn contains_unlisted(&self, set: &Value, member: &Value) -> Result<bool> {
        let set = set.as_symbolic().ok_or_else(|| Error::input(format!("expected a set, and found {}", shown(set))))?;
        fits(set.form, &Computed(self, set.operands), member)
    }
}

#[inline]
fn fits(form: Form, operands: &impl Operands, member: &Value) -> Result<bool> {
    let has = |operand, member| operands.has_all(operand, slice::from_ref(member));
    let function = member.as_function();
    match form {
        Form::Anything => Ok(true),
        Form::Cup => in_any(0..2, |side| has(side, member)),
        Form::Cap => Ok(has(0, member)? && has(1, member)?),
        Form::Minus => Ok(has(0, member)? && !has(1, member)?),
        Form::Nat => Ok(integer(member)?.is_some_and(|number| number >= 0)),
        Form::Int | Form::Real => Ok(integer(member)?.is_some()),
        Form::Interval => {
            let end = |operand| {
                let end = operands.value(operand)?;
                end.as_int().ok_or_else(|| Error::input(format!("expected an integer, and found {}", shown(&end))))
            };
            let range = end(0)?..=end(1)?;
            Ok(!range.is_empty() && integer(member)?.is_some_and(|number| range.contains(&number)))
        }
        Form::Strings => Ok(member.kind() == Kind::Str || outsider(member, "strings")?),
        Form::Subsets => member.as_set().map_or_else(|| outsider(member, "sets"), |part| operands.has_all(0, part)),
        Form::Sequences => match member.as_tuple() {
            Some(items) => operands.has_all(0, items),
            None => Ok(function.is_none() && outsider(member, "sequences")?),
        },
        Form::Functions => {
            let Some(function) = function else { return outsider(member, "functions") };
            let domain = operands.value(0)?;
            let counts_to = |length: usize| match domain.as_set() {
                Some([]) => length == 0,
                Some(keys @ [first, ..]) => {
                    keys.len() == length && first.is(&Value::int(1)) && keys[length - 1].is(&Value::int(length as i32))
                }
                None => false,
            };
            let same = function.listed_domain().map_or_else(|| counts_to(function.len()), |own| *own == domain);
            Ok(same && operands.has_all(1, function.values())?)
        }
        Form::Records | Form::Product => {
            let Some(function) = function else { return outsider(member, "records or tuples") };
            let names = if form == Form::Records { Some(operands.value(0)?) } else { None };
            let first = usize::from(names.is_some());
            if function.listed_domain() != names.as_ref() || function.len() + first != operands.count() {
                return Ok(false);
            }
            // TLC may test another field first, so one that cannot be compared counts only if all others fit.
            let mut verdict = Ok(true);
            for (position, field) in function.values().iter().enumerate() {
                match has(position + first, field) {
                    Ok(true) => {}
                    Ok(false) => return Ok(false),
                    Err(error) => verdict = verdict.and(Err(error)),
                }
            }
            verdict
        }
    }
}

#[inline]
fn integer(member: &Value) -> Result<Option<i32>> {
    member.as_int().map_or_else(|| outsider(member, "integers").map(|_| None), |number| Ok(Some(number)))
}

/// False for an untyped model value, which differs from everything. Anything else cannot be compared.
fn outsider(member: &Value, kinds: &str) -> Result<bool> {
    if member.is_untyped_model() {
        return Ok(false);
    }
    match member.kind() {
        Kind::Symbolic => Err(Error::unsupported(format!("cannot tell whether {} is in a set", shown(member)))),
        _ => Err(Error::input(format!("cannot tell whether {} is in a set of {kinds}", shown(member)))
            .help(super::compare::UNLIKE)),
    }
}

/// A value that is in one part of a union is in the union, even if it cannot be compared with another part.
#[inline]
fn in_any<T>(parts: impl IntoIterator<Item = T>, mut has: impl FnMut(T) -> Result<bool>) -> Result<bool> {
    let mut verdict = Ok(false);
    for part in parts {
        match has(part) {
            Ok(false) => {}
            Err(error) if is_unlike(&error) => verdict = verdict.and(Err(error)),
            decided => return decided,
        }
    }
    verdict
}

#[inline]
fn all<T>(items: &[T], mut test: impl FnMut(&T) -> Result<bool>) -> Result<bool> {
    for item in items {
        if !test(item)? {
            return Ok(false);
        }
    }
    Ok(true)
}

impl Operands for Written<'_> {
    fn count(&self) -> usize {
        self.1.len()
    }

    #[inline]
    fn value(&self, operand: usize) -> Result<Value> {
        self.0.value(&self.1[operand], self.2)
    }

    #[inline]
    fn has_all(&self, operand: usize, members: &[Value]) -> Result<bool> {
        self.0.contains_all(&self.1[operand], self.2, members)
    }
}

impl Operands for Computed<'_> {
    fn count(&self) -> usize {
        self.1.len()
    }

    fn value(&self, operand: usize) -> Result<Value> {
        Ok(self.1[operand].clone())
    }

    fn has_all(&self, operand: usize, members: &[Value]) -> Result<bool> {
        all(members, |member| self.0.contains(&self.1[operand], member))
    }
}
