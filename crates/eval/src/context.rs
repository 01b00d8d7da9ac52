//! The states in which an expression is evaluated, and the unfolding of calls, `LET`s and conditions.

use std::cell::{Cell, OnceCell, RefCell};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use base::Cancellation;
use base::{Error, Result};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use value::{CowValue, Value};

use super::Model;
use super::decisions::{PointDecisions, ProbeId, Recorder};
use super::env::{Env, Slot, Thunk};
use super::formula::WORK_BEFORE_SPECIALISING;
use super::known_members::KnownMembers;
use super::memo::Memo;
use super::node::{Constant, Node, Op, Place};
use super::partial::PartialState;
use super::run::RunState;

/// The innermost places that an error keeps.
const CALLS_SHOWN: usize = 12;

pub struct Context<'a> {
    pub model: &'a Model,
    pub thread: &'a EvaluatorState,
    /// The current state if it is whole, else nothing.
    pub state: &'a [Value],
    pub now: Side<'a>,
    pub next: Side<'a>,
    /// Whether only the first successor matters, as under `ENABLED`.
    pub stops_at_first: bool,
    /// Whether `now` is the next state of the formula that is being evaluated.
    pub is_primed: bool,
    /// Between two whole states, those of the first 64 variables that differ.
    pub changed: u64,
    /// The values of state-level definitions, by address.
    pub definitions: Definitions,
    /// The same of the next state, if that is whole.
    pub next_definitions: Definitions,
    /// Where state-level functions have been applied, by address.
    pub points: OnceCell<Box<StatePoints>>,
}

type Definitions = RefCell<SmallVec<[(usize, Value); 2]>>;
type StatePoints = RefCell<FxHashMap<(usize, Value), Value>>;

#[derive(Clone, Copy)]
pub enum Side<'a> {
    Absent,
    Whole(&'a [Value]),
    /// Whole, but read only through the [`Recorder`].
    Recorded(&'a [Value]),
    Open(&'a PartialState<'a>),
}

/// What one evaluator keeps for itself.
pub struct EvaluatorState {
    /// Evaluation stops before the stack grows down to this address.
    pub stack_floor: Cell<usize>,
    pub depth: Cell<usize>,
    /// How many assignments are in force.
    pub assigned: Cell<u32>,
    /// Counts reads of variables whose assignment may be taken back.
    pub tentative_reads: Cell<u64>,
    /// Counts calls, turns of loops and values built, each of which takes about as long.
    pub work: Cell<u64>,
    pub work_before_specialising: u64,
    pub memo: Memo,
    pub recorder: RefCell<Recorder>,
    pub points_decided: RefCell<PointDecisions>,
    pub known_members: KnownMembers,
    pub cancellation: Cancellation,
    pub run: RunState,
    pub seed: u64,
    /// See [`super::Evaluator::match_steps_by_value`].
    pub matches_by_value: bool,
    /// Successors come in the order in which TLC generates them, and as often.
    pub in_tlc_order: bool,
    /// How many times in a row a function could neither be built nor applied unbuilt.
    pub failed_applications: Cell<u32>,
    /// Counts random numbers drawn.
    pub draws: Cell<u64>,
    /// Where constant functions have been applied, by address. Each is kept alive so that no other gets its address.
    pub points: RefCell<ConstantPoints>,
}

type ConstantPoints = FxHashMap<(usize, Value), (Arc<Constant>, Value)>;

impl EvaluatorState {
    #[inline]
    pub fn begin_evaluation(&self) {
        self.draws.set(0);
        self.failed_applications.set(0);
    }

    pub fn new(cancellation: Cancellation) -> Self {
        let (stack_floor, depth, assigned, tentative_reads, work, memo) = Default::default();
        let (run, seed, matches_by_value, in_tlc_order, failed_applications, draws, points) = Default::default();
        Self {
            stack_floor,
            depth,
            assigned,
            tentative_reads,
            work,
            work_before_specialising: WORK_BEFORE_SPECIALISING,
            memo,
            recorder: RefCell::default(),
            points_decided: RefCell::default(),
            known_members: KnownMembers::default(),
            cancellation,
            run,
            seed,
            matches_by_value,
            in_tlc_order,
            failed_applications,
            draws,
            points,
        }
    }
}

/// Near the top of the stack.
#[inline(always)]
pub fn stack_position() -> usize {
    let marker = std::mem::MaybeUninit::<u8>::uninit();
    marker.as_ptr().addr()
}

impl<'a> Context<'a> {
    pub fn new(model: &'a Model, thread: &'a EvaluatorState, now: Side<'a>, next: Side<'a>) -> Self {
        let state = if let Side::Whole(state) = now { state } else { &[] };
        let changed = match next {
            Side::Whole(next) => {
                (0..64).zip(state.iter().zip(next)).fold(0, |all, (at, (old, new))| all | u64::from(old != new) << at)
            }
            _ => 0,
        };
        Self {
            changed,
            model,
            thread,
            state,
            now,
            next,
            stops_at_first: false,
            is_primed: false,
            definitions: RefCell::default(),
            next_definitions: RefCell::default(),
            points: OnceCell::new(),
        }
    }

    pub fn between<'b>(&'b self, now: Side<'b>, next: Side<'b>) -> Context<'b> {
        Context { stops_at_first: self.stops_at_first, ..Context::new(self.model, self.thread, now, next) }
    }

    pub fn blank_state(&self) -> PartialState<'a> {
        PartialState::new(self.model.variables().len(), self.whole_state(), self.is_recording())
    }

    /// The current state even if it is being recorded, for what passes values on without looking at them.
    #[inline(always)]
    pub fn whole_state(&self) -> &'a [Value] {
        if let Side::Recorded(state) = self.now { state } else { self.state }
    }

    #[inline]
    pub fn read(&self, side: Side<'a>, variable: usize, node: &Node) -> Result<CowValue<'a>> {
        let value = match side {
            Side::Whole(state) => state.get(variable).map(CowValue::borrow),
            Side::Recorded(_) => Some(self.observe(variable as ProbeId)?.into()),
            Side::Open(partial) => {
                // The next value may be made from the current one.
                if partial.is_recorded {
                    self.observe(variable as ProbeId)?;
                }
                self.note_tentative_read();
                partial.get(variable)
            }
            Side::Absent => None,
        };
        value.ok_or_else(|| self.unreadable(side, variable, node))
    }

    #[inline]
    pub fn note_tentative_read(&self) {
        self.thread.tentative_reads.set(self.thread.tentative_reads.get() + 1);
    }

    #[cold]
    fn unreadable(&self, side: Side, variable: usize, node: &Node) -> Error {
        let name = &self.model.variables()[variable];
        let prime = if matches!(node.op, Op::Variable(_)) { "" } else { "'" };
        match side {
            Side::Open(_) => node
                .error(format!("`{name}{prime}` is read before it has a value"))
                .help("conjuncts run in order, and only `v' = e`, `v' \\in S` and `UNCHANGED v` give `v'` a value (in an initial predicate, `v = e` and `v \\in S`)"),
            _ => node.error(format!("`{name}{prime}` has no value here")).help(match self.now {
                Side::Absent => "this must be a constant expression, or is primed where there is no next state",
                _ => "a state predicate cannot use primes",
            }),
        }
    }

    #[inline(always)]
    fn identity(&self) -> usize {
        std::ptr::from_ref(self).addr()
    }

    #[inline(always)]
    pub fn thunk<'e>(&self, node: &'e Node, env: Option<&'e Env<'e>>) -> Slot<'e> {
        let (context, assigned) = (self.identity(), self.thread.assigned.get());
        Slot::Lazy(Thunk { node, env, context, assigned, value: OnceCell::new(), points: OnceCell::new() })
    }

    #[inline(always)]
    fn argument<'e>(&'e self, node: &'e Node, env: &'e Env<'e>, by_value: bool) -> Slot<'e> {
        if by_value
            && node.facts.is_path
            && let Some(value) = self.peek(node, env)
        {
            return Slot::Value(value);
        }
        match &node.op {
            Op::Literal(value) => Slot::Value(value),
            Op::Local(place) => match env.find(*place) {
                (Slot::Value(value), _) => Slot::Value(value),
                // So that a name which a recursion passes on does not form a chain.
                (Slot::Lazy(Thunk { node: further @ Node { op: Op::Local(_), .. }, env: Some(scope), .. }), _) => {
                    self.thunk(further, Some(scope))
                }
                (Slot::Lazy(_), _) => self.thunk(node, Some(env)),
            },
            _ => self.thunk(node, Some(env)),
        }
    }

    #[inline(always)]
    pub fn cached<'e>(&self, thunk: &'e Thunk) -> Option<&'e Value> {
        thunk.value.get().filter(|_| self.owns(thunk))
    }

    #[inline(always)]
    pub fn owns(&self, thunk: &Thunk) -> bool {
        thunk.context == self.identity()
    }

    /// Computes something from a thunk, and says whether that stays true while the thunk lives.
    #[inline(always)]
    pub fn lasting<T>(&self, thunk: &Thunk, compute: impl FnOnce() -> Result<T>) -> Result<(T, bool)> {
        self.check_stack(thunk.node)?;
        let reads = self.thread.tentative_reads.get();
        let result = compute()?;
        let settled = reads == self.thread.tentative_reads.get() || thunk.assigned == self.thread.assigned.get();
        Ok((result, settled && self.owns(thunk)))
    }

    /// Runs `then` in a frame with a slot for each node.
    #[inline(always)]
    fn framed<'e, T>(
        nodes: &'e [Node],
        slot: impl Fn(&'e Node) -> Slot<'e>,
        parent: Option<&Env>,
        then: impl FnOnce(&Env) -> Result<T>,
    ) -> Result<T> {
        let (one, two, three, four);
        let many: Vec<Slot>;
        let slots: &[Slot] = match nodes {
            [] => &[],
            [a] => {
                one = [slot(a)];
                &one
            }
            [a, b] => {
                two = [slot(a), slot(b)];
                &two
            }
            [a, b, c] => {
                three = [slot(a), slot(b), slot(c)];
                &three
            }
            [a, b, c, d] => {
                four = [slot(a), slot(b), slot(c), slot(d)];
                &four
            }
            _ => {
                many = nodes.iter().map(slot).collect();
                &many
            }
        };
        then(&Env { slots, parent })
    }

    /// Goes one step into a node for which [`Node::unfolds`]. Adds no place to an error.
    #[inline(always)]
    pub fn enter<T>(&self, node: &Node, env: &Env, then: impl FnOnce(&Node, &Env) -> Result<T>) -> Result<T> {
        self.enter_with(true, node, env, then)
    }

    /// As [`Self::enter`], where it matters which variable an argument is, and not only its value.
    pub fn enter_by_name<T>(&self, node: &Node, env: &Env, then: impl FnOnce(&Node, &Env) -> Result<T>) -> Result<T> {
        self.enter_with(false, node, env, then)
    }

    #[inline(always)]
    fn enter_with<T>(
        &self,
        values_will_do: bool,
        node: &Node,
        env: &Env,
        then: impl FnOnce(&Node, &Env) -> Result<T>,
    ) -> Result<T> {
        let (arguments, body, parent) = match &node.op {
            Op::Call(procedure, arguments) => (arguments, procedure.body(), None),
            Op::CallLocal(place, arguments) => {
                let Some((Node { op: Op::Lambda(_, body), .. }, scope)) = Self::operator(*place, env) else {
                    return Err(node.not_an_operator());
                };
                (arguments, &**body, Some(scope))
            }
            Op::Let(definitions, body) => (definitions, &**body, Some(env)),
            _ => {
                let (inner, scope) = self.select(node, env)?;
                return then(inner, scope);
            }
        };
        let is_let = matches!(node.op, Op::Let(..));
        let by_value =
            values_will_do && matches!(&node.op, Op::Call(procedure, _) if procedure.takes_values.load(Relaxed));
        let slot = |node| if is_let { self.thunk(node, None) } else { self.argument(node, env, by_value) };
        self.deeper(node, usize::from(!is_let), || Self::framed(arguments, slot, parent, |frame| then(body, frame)))
    }

    /// As [`Self::enter`], with calls added to the stack that an error shows.
    #[inline(always)]
    pub fn unfold<T>(&self, node: &Node, env: &Env, then: impl FnOnce(&Node, &Env) -> Result<T>) -> Result<T> {
        self.enter(node, env, then).map_err(|error| node.on_stack(error))
    }

    /// The branch that is taken, or the expression that a name stands for.
    pub fn select<'e>(&self, node: &'e Node, env: &'e Env<'e>) -> Result<(&'e Node, &'e Env<'e>)> {
        match &node.op {
            Op::If(parts) => Ok((&parts[if self.truth(&parts[0], env)? { 1 } else { 2 }], env)),
            Op::Case(arms, other) => {
                for [condition, value] in arms {
                    if self.truth(condition, env)? {
                        return Ok((value, env));
                    }
                }
                Ok((other.as_ref().ok_or_else(|| node.error("no condition of this CASE is true"))?, env))
            }
            Op::Constant(constant) => Ok((&constant.node, env)),
            _ => {
                self.check_stack(node)?;
                node.thunk(env).map(|(thunk, scope)| (thunk.node, scope)).ok_or_else(|| node.not_an_operator())
            }
        }
    }

    /// The `LAMBDA` in a slot, and the frame that it closes over.
    #[inline]
    pub fn operator<'e>(mut place: Place, mut env: &'e Env<'e>) -> Option<(&'e Node, &'e Env<'e>)> {
        loop {
            let (Slot::Lazy(thunk), frame) = env.find(place) else { return None };
            env = thunk.env.unwrap_or(frame);
            match &thunk.node.op {
                Op::Lambda(..) => return Some((thunk.node, env)),
                Op::Local(further) => place = *further,
                _ => return None,
            }
        }
    }

    #[inline(always)]
    pub fn deeper<T>(&self, node: &Node, levels: usize, run: impl FnOnce() -> Result<T>) -> Result<T> {
        let depth = self.thread.depth.get();
        if depth >= self.model.max_depth {
            return Err(self.too_deep(node));
        }
        self.poll()?;
        self.check_stack(node)?;
        self.count_work(1);
        self.thread.depth.set(depth + levels);
        let result = run();
        self.thread.depth.set(depth);
        result
    }

    /// Every long loop calls this regularly.
    #[inline(always)]
    pub fn poll(&self) -> Result<()> {
        self.thread.cancellation.poll()
    }

    #[inline(always)]
    pub fn count_work(&self, amount: usize) {
        self.thread.work.set(self.thread.work.get() + amount as u64);
    }

    #[inline(always)]
    pub fn check_stack(&self, node: &Node) -> Result<()> {
        if stack_position() < self.thread.stack_floor.get() { Err(self.too_deep(node)) } else { Ok(()) }
    }

    #[cold]
    fn too_deep(&self, node: &Node) -> Error {
        let what = format!("evaluation goes deeper than {} calls allow", self.model.limits().max_recursion);
        Error::limit(what, "--max-recursion").at(&node.span)
    }
}

impl Node {
    /// Whether [`Context::enter`] leads to another expression.
    #[inline(always)]
    pub fn unfolds(&self, env: &Env) -> bool {
        match self.op {
            Op::Call(..) | Op::CallLocal(..) | Op::Let(..) | Op::If(_) | Op::Case(..) | Op::Constant(_) => true,
            _ => self.thunk(env).is_some(),
        }
    }

    /// The thunk that this names, and the frame to read it in.
    #[inline(always)]
    pub fn thunk<'e>(&self, env: &'e Env<'e>) -> Option<(&'e Thunk<'e>, &'e Env<'e>)> {
        let Op::Local(place) = self.op else { return None };
        let (Slot::Lazy(thunk), frame) = env.find(place) else { return None };
        Some((thunk, thunk.env.unwrap_or(frame)))
    }

    #[cold]
    pub fn error(&self, message: impl Into<String>) -> Error {
        Error::input(message).at(&self.span)
    }

    #[cold]
    pub fn expected(&self, wanted: &str, found: &Value) -> Error {
        self.error(format!("expected {wanted}, and found {}", shown(found)))
    }

    #[cold]
    pub fn not_an_operator(&self) -> Error {
        self.error("an operator and a value are mixed up here")
    }

    #[cold]
    pub fn on_stack(&self, error: Error) -> Error {
        let is_call = matches!(self.op, Op::Call(..) | Op::CallLocal(..) | Op::Native(..));
        match error.labels().len() {
            0 => error.at(&self.span),
            1..CALLS_SHOWN if is_call => error.label(&self.span, "called from here"),
            _ => error,
        }
    }
}

/// A value, shortened for a message.
pub fn shown(value: &Value) -> String {
    value.abridged(200)
}
