//! Follows the tree of alternatives in one state, and leaves the rest of each to the successor generator.

use std::cell::{Cell, RefCell};

use base::Result;
use smallvec::SmallVec;
use value::{State, Value, mix};

use super::tree::Branch;
use super::{ActionCall, Actions, Selection};
use crate::act::{SuccessorGenerator, Then};
use crate::binders::Members;
use crate::context::{Context, Side};
use crate::env::Env;
use crate::node::{Node, Op, Quantified};

/// Each is prime and larger than any set that is listed, so stepping by it visits every member once.
const STRIDES: [u64; 8] = [1000003, 1000033, 1299709, 1500007, 1700021, 2000003, 2750159, 3000017];

pub struct Traversal<'a> {
    generator: SuccessorGenerator<'a>,
    selection: Selection<'a>,
    keeps_calls: bool,
    /// Only alternatives of a lower rank are entered.
    limit: Cell<u32>,
    numbers: Cell<u64>,
    bound: RefCell<Vec<Value>>,
    /// The one that was entered last.
    alternative: Cell<usize>,
    /// The calls on the way to it, if they are kept.
    calls: RefCell<Vec<ActionCall>>,
}

pub struct Found<'a> {
    pub alternative: usize,
    pub bound: &'a [Value],
    pub state: State,
    calls: &'a [ActionCall],
}

impl<'a> Found<'a> {
    pub fn calls(&self) -> &'a [ActionCall] {
        self.calls
    }
}

impl Traversal<'_> {
    /// `visit` returns the new limit on ranks.
    pub fn run(
        context: &Context,
        env: &Env,
        actions: &Actions,
        selection: Selection,
        keeps_calls: bool,
        visit: &mut dyn FnMut(Found) -> u32,
    ) -> Result<()> {
        let (target, next) = (context.blank_state(), &actions.next.0);
        let context = context.between(context.now, Side::Open(&target));
        let Some(generator) = SuccessorGenerator::of(&context) else { return Ok(()) };
        let (bound, alternative, calls) = Default::default();
        let (limit, numbers) = (Cell::new(u32::MAX), Cell::new(selection.shuffle.unwrap_or_default()));
        let traversal = Traversal { generator, selection, keeps_calls, limit, numbers, bound, alternative, calls };
        let visit = RefCell::new(visit);
        let found = || {
            let state = traversal.generator.finished(next)?;
            let (bound, calls) = (traversal.bound.borrow(), traversal.calls.borrow());
            let found = Found { alternative: traversal.alternative.get(), bound: &bound, state, calls: &calls };
            traversal.limit.set(visit.borrow_mut()(found));
            Ok(traversal.limit.get() == 0)
        };
        traversal.follow(&actions.root, next, env, &found).map(drop)
    }

    #[inline]
    fn rank(&self, branch: &Branch) -> u32 {
        self.selection.ranks[branch.alternatives.clone()].iter().copied().min().unwrap_or(u32::MAX)
    }

    fn follow(&self, branch: &Branch, node: &Node, env: &Env, then: Then) -> Result<bool> {
        if self.rank(branch) < self.limit.get() { self.enter(branch, node, env, then) } else { Ok(false) }
    }

    fn enter(&self, branch: &Branch, node: &Node, env: &Env, then: Then) -> Result<bool> {
        let (generator, children) = (&self.generator, &branch.children[..]);
        if children.is_empty() || !(branch.chooses || self.keeps_calls) || generator.only_tests(node) {
            let first = branch.alternatives.start;
            self.alternative.set(first);
            return Ok(self.selection.ranks[first] < self.limit.get() && generator.act(node, env, then)?);
        }
        match &node.op {
            Op::Or(parts) => self.disjunction(children, parts, env, then),
            Op::And(parts) => self.conjunction(&parts[..branch.conjunct], env, &|| {
                let later = &parts[branch.conjunct + 1..];
                self.follow(&children[0], &parts[branch.conjunct], env, &|| self.conjunction(later, env, then))
            }),
            Op::Exists(over) => {
                let mut sets = SmallVec::<[Members; 4]>::new();
                for binder in &over.binders {
                    sets.push(generator.context.members(&binder.set, env)?);
                }
                self.bind(self.rank(branch), (branch, over), &sets, env, then)
            }
            Op::If(parts) => {
                let taken = usize::from(!generator.context.truth(&parts[0], env)?);
                self.follow(&children[taken], &parts[1 + taken], env, then)
            }
            Op::Case(arms, _) => {
                let (action, env) = generator.context.select(node, env)?;
                let taken = arms.iter().position(|[_, arm]| std::ptr::eq(arm, action)).unwrap_or(arms.len());
                self.follow(&children[taken], action, env, then)
            }
            _ => self.call(branch, node, env, then),
        }
    }

    fn disjunction(&self, children: &[Branch], parts: &[Node], env: &Env, then: Then) -> Result<bool> {
        let ranked = children.iter().enumerate().map(|(at, child)| (self.rank(child), at as u32));
        let mut order: SmallVec<[(u32, u32); 24]> = ranked.filter(|(rank, _)| *rank < self.limit.get()).collect();
        order.sort_unstable();
        for (rank, at) in order {
            if rank < self.limit.get() && self.enter(&children[at as usize], &parts[at as usize], env, then)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn conjunction(&self, mut parts: &[Node], env: &Env, then: Then) -> Result<bool> {
        while let [first, rest @ ..] = parts {
            if !self.generator.only_tests(first) {
                self.generator.context.check_stack(first)?;
                return self.generator.act(first, env, &|| self.conjunction(rest, env, then));
            }
            if !self.generator.test(first, env)? {
                return Ok(false);
            }
            parts = rest;
        }
        then()
    }

    /// `sets` are those of the names that are still to be bound.
    fn bind(
        &self,
        rank: u32,
        (branch, over): (&Branch, &Quantified),
        sets: &[Members],
        env: &Env,
        then: Then,
    ) -> Result<bool> {
        let Some(set) = sets.first() else { return self.enter(&branch.children[0], &over.body, env, then) };
        let (size, outside, at) = (set.size(), self.bound.borrow().len(), over.binders.len() - sets.len());
        let guards = branch.guards[at].as_ref().filter(|_| size > 1 && !self.keeps_calls);
        if guards.is_some_and(|guards| guards.rule_out(self.generator.context, sets.len(), &over.body, env)) {
            return Ok(false);
        }
        let (mut position, stride) = self.order(size);
        for _ in 0..size {
            if rank >= self.limit.get() {
                break;
            }
            self.generator.context.poll()?;
            let member = set.get(position);
            position += stride;
            position -= if position >= size { size } else { 0 };
            if (self.selection.may_bind)(outside, &member) {
                self.bound.borrow_mut().push(member.clone());
                let rest = |inner: &Env| self.bind(rank, (branch, over), &sets[1..], inner, then);
                let stopped = Context::bind(&over.binders[at], &member, env, rest);
                self.bound.borrow_mut().pop();
                if stopped? {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// The first position and the stride with which to run through a set of this size.
    fn order(&self, size: u64) -> (u64, u64) {
        if self.selection.shuffle.is_none() || size < 2 {
            return if self.selection.is_reversed && size > 1 { (size - 1, size - 1) } else { (0, 1) };
        }
        self.numbers.set(self.numbers.get().wrapping_add(0x9e37_79b9_7f4a_7c15));
        let number = mix(self.numbers.get());
        ((number >> 3) % size, if size < STRIDES[0] { STRIDES[number as usize % STRIDES.len()] % size } else { 1 })
    }

    /// A call or a `LET`.
    fn call(&self, branch: &Branch, node: &Node, env: &Env, then: Then) -> Result<bool> {
        let context = self.generator.context;
        // What comes after a call is not on its stack.
        let failed_later = Cell::new(false);
        let then = || {
            let given = if let Op::Call(_, arguments) = &node.op { &arguments[..] } else { &[] };
            // Inner calls finish first, and are already listed. An argument may read what the action has assigned.
            let sites = if self.keeps_calls { &branch.sites[..] } else { &[] };
            for &(site, arity) in sites.iter().rev() {
                let own = &given[given.len().saturating_sub(arity)..];
                let arguments = own.iter().map(|argument| context.value(argument, env).ok()).collect();
                self.calls.borrow_mut().insert(0, ActionCall { site, arguments });
            }
            let stopped = then().inspect_err(|_| failed_later.set(true));
            if !sites.is_empty() {
                self.calls.borrow_mut().drain(..sites.len());
            }
            stopped
        };
        let stopped = context.enter(node, env, |body, env| self.enter(&branch.children[0], body, env, &then));
        stopped.map_err(|error| if failed_later.get() { error } else { node.on_stack(error) })
    }
}
