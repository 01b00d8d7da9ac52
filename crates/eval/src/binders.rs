//! Iterating over the members of sets: quantifiers and `CHOOSE`.

use base::{Error, Result};
use smallvec::SmallVec;
use value::{CowValue, Form, Kind, Value};

use super::context::{Context, shown};
use super::env::{Env, Slot};
use super::node::{Binder, Node, Op, Quantified};

/// A set whose members can be enumerated.
pub enum Members<'a> {
    Listed(CowValue<'a>),
    /// Both ends included.
    Range(i32, i32),
    /// Too large to list, with its size.
    Counted(CowValue<'a>, u64),
}

impl Members<'_> {
    /// Only to run through: the result is no canonical set.
    pub fn in_tlc_order(self, context: &Context) -> Self {
        let Self::Listed(set) = &self else { return self };
        let ordered = context.model.ordered(set.as_set().unwrap_or_default());
        Self::Listed(Value::sorted_set(ordered.into_iter().cloned()).into())
    }

    /// Stops at the first member that passes.
    #[inline(always)]
    pub fn any(&self, context: &Context, mut test: impl FnMut(&Value) -> Result<bool>) -> Result<bool> {
        let listed = if let Self::Listed(set) = self { set.as_set().unwrap_or_default() } else { &[] };
        for position in 0..self.size() {
            context.poll()?;
            let made;
            let member = match listed.get(position as usize) {
                Some(member) => member,
                None => {
                    made = self.get(position);
                    &made
                }
            };
            if test(member)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    #[inline]
    pub fn size(&self) -> u64 {
        match self {
            Self::Listed(set) => set.as_set().map_or(0, |members| members.len() as u64),
            Self::Range(low, high) => (i64::from(*high) - i64::from(*low) + 1).max(0) as u64,
            Self::Counted(_, size) => *size,
        }
    }

    #[inline]
    pub fn get(&self, position: u64) -> Value {
        match self {
            Self::Range(low, _) => Value::int(low.wrapping_add(position as i32)),
            Self::Listed(set) | Self::Counted(set, _) => set.set_member(position),
        }
    }
}

impl Context<'_> {
    #[inline]
    pub fn members<'e>(&'e self, node: &'e Node, env: &'e Env<'e>) -> Result<Members<'e>> {
        let set = match &node.op {
            Op::Rule(Form::Interval, ends) => {
                return Ok(Members::Range(self.int(&ends[0], env)?, self.int(&ends[1], env)?));
            }
            Op::Domain(function) if !function.may_be_constructor() && !self.is_recording() => {
                let function = self.eval(function, env)?;
                match function.as_tuple() {
                    Some(items) => return Ok(Members::Range(1, items.len() as i32)),
                    None => Self::domain_of(&function, node)?,
                }
            }
            _ => self.eval(node, env)?,
        };
        if set.kind() == Kind::Set { Ok(Members::Listed(set)) } else { self.counted(set, node) }
    }

    #[cold]
    pub fn counted<'e>(&self, set: CowValue<'e>, node: &Node) -> Result<Members<'e>> {
        let size = set.set_size().ok_or_else(|| self.unlistable(&set).at(&node.span))?;
        Ok(Members::Counted(set, size))
    }

    /// Why a value is not a listed set.
    #[cold]
    pub fn unlistable(&self, value: &Value) -> Error {
        // The size of a union or a difference is not known, and may be small.
        fn is_rule(set: &Value) -> bool {
            set.as_symbolic().is_none_or(|set| {
                !matches!(set.form, Form::Cup | Form::Cap | Form::Minus) && set.operands.iter().all(is_rule)
            })
        }
        match value.kind() {
            Kind::Symbolic if value.is_infinite() => {
                Error::input(format!("cannot list the members of the infinite set {}", shown(value)))
                    .help("bound it, or replace its definition with a finite set")
            }
            Kind::Symbolic if value.set_size().is_none_or(|size| size > i32::MAX as u64) && is_rule(value) => {
                Error::input(format!("cannot list {}, whose size overflows 32-bit integers", shown(value)))
                    .help("use smaller constants")
            }
            Kind::Symbolic => self.model.too_large(&shown(value)),
            _ => Error::input(format!("expected a set, and found {}", shown(value))),
        }
    }

    #[inline(always)]
    pub fn bind<T>(binder: &Binder, member: &Value, env: &Env, then: impl FnOnce(&Env) -> Result<T>) -> Result<T> {
        if binder.width.is_some() && member.as_tuple().map(<[Value]>::len) != binder.width {
            return Err(binder.set.expected(&format!("members that fit {}", binder.name), member));
        }
        then(&env.inner(&[Slot::Value(member)]))
    }

    /// Runs `test` on each way to bind the names, until it gives true.
    #[inline]
    pub fn any_case(&self, binders: &[Binder], env: &Env, mut test: impl FnMut(&Env) -> Result<bool>) -> Result<bool> {
        let [binder] = binders else { return self.any_combination(binders, env, &mut test) };
        self.members(&binder.set, env)?.any(self, |member| {
            self.count_work(1);
            Self::bind(binder, member, env, &mut test)
        })
    }

    /// As [`Self::any_case`], without the members that the tag rules out.
    #[inline]
    pub fn any_tagged_case(
        &self,
        over: &Quantified,
        env: &Env,
        mut test: impl FnMut(&Env) -> Result<bool>,
    ) -> Result<bool> {
        let [binder] = &*over.binders else { return self.any_combination(&over.binders, env, &mut test) };
        self.tagged_members(over, env)?.any(self, |member| {
            self.count_work(1);
            Ok(!over.passes_over(member) && Self::bind(binder, member, env, &mut test)?)
        })
    }

    fn any_combination(
        &self,
        binders: &[Binder],
        env: &Env,
        test: &mut dyn FnMut(&Env) -> Result<bool>,
    ) -> Result<bool> {
        fn nest(
            context: &Context,
            binders: &[Binder],
            sets: &[Members],
            env: &Env,
            test: &mut dyn FnMut(&Env) -> Result<bool>,
        ) -> Result<bool> {
            sets[0].any(context, |member| {
                context.count_work(1);
                Context::bind(&binders[0], member, env, |inner| match binders.len() {
                    1 => test(inner),
                    _ => nest(context, &binders[1..], &sets[1..], inner, test),
                })
            })
        }
        let mut sets = SmallVec::<[Members; 4]>::new();
        for binder in binders {
            sets.push(self.members(&binder.set, env)?);
        }
        nest(self, binders, &sets, env, test)
    }

    /// As [`Self::any_case`]. In TLC's order, the first name changes fastest.
    #[cold]
    pub fn any_case_in_tlc_order(
        &self,
        binders: &[Binder],
        env: &Env,
        test: &dyn Fn(&Env) -> Result<bool>,
    ) -> Result<bool> {
        fn bound(cases: &[(&Binder, Value)], env: &Env, test: &dyn Fn(&Env) -> Result<bool>) -> Result<bool> {
            let [(binder, member), rest @ ..] = cases else { return test(env) };
            Context::bind(binder, member, env, |inner| bound(rest, inner, test))
        }
        let sets = binders.iter().map(|binder| Ok(self.members(&binder.set, env)?.in_tlc_order(self)));
        let sets = sets.collect::<Result<Vec<_>>>()?;
        for mut rest in 0..sets.iter().map(Members::size).fold(1, u64::saturating_mul) {
            self.poll()?;
            let case = binders.iter().zip(&sets).map(|(binder, set)| {
                let member = set.get(rest % set.size());
                rest /= set.size();
                (binder, member)
            });
            if bound(&case.collect::<SmallVec<[_; 4]>>(), env, test)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The first member that fits, in TLC's order.
    #[inline(never)]
    pub fn choose(&self, over: &Quantified, node: &Node, env: &Env) -> Result<CowValue<'static>> {
        let binder = &over.binders[0];
        let members = self.members(&binder.set, env)?;
        self.count_work(2 * members.size().min(64) as usize);
        if let (Op::Literal(always), Members::Listed(set), None) = (&over.body.op, &members, binder.width)
            && always.is(&Value::TRUE)
            && let Some(first) = self.model.first_in_order(set.as_set().unwrap_or_default())
        {
            return Ok(first.clone().into());
        }
        let mut chosen = None;
        let mut fits = |member: &Value| {
            let fits = Self::bind(binder, member, env, |inner| self.truth(&over.body, inner))?;
            chosen = fits.then(|| member.clone());
            Ok(fits)
        };
        match &members {
            Members::Listed(set) => {
                for member in self.model.ordered(set.as_set().unwrap_or_default()) {
                    self.poll()?;
                    if fits(member)? {
                        break;
                    }
                }
            }
            // Past the limit, only an interval is known to run in TLC's order.
            Members::Counted(set, _) if set.as_symbolic().is_some_and(|set| set.form != Form::Interval) => {
                return Err(self.unlistable(set).at(&binder.set.span));
            }
            _ => drop(members.any(self, &mut fits)?),
        }
        chosen.map(CowValue::from).ok_or_else(|| {
            let set = self.eval(&binder.set, env).map_or(String::new(), |set| shown(&set));
            node.error(format!("CHOOSE finds no member of {set} that meets its condition"))
        })
    }
}
