//! Results that are remembered from state to state.
//!
//! A step changes few variables, so most parts of an invariant or an action read the same values as they did before.
//! Each loop and each costly definition is a site, whose results are keyed by the fingerprints of what it reads. A site
//! that saves less than its lookups cost goes to sleep, for longer each time.

use std::cell::{Cell, RefCell};
use std::sync::OnceLock;

use base::Result;
use value::{CowValue, Value};

use super::context::Context;
use super::env::{Env, Slot};
use super::node::{Op, Place};

/// The table starts small, since clearing a large one is much of a short run. It grows when it has been filled once.
const FIRST_ENTRIES: usize = 1 << 12;
const MOST_ENTRIES: usize = 1 << 16;
/// Sites whose numbers differ by this much share a record, which only costs speed.
const SITE_SLOTS: usize = 1 << 10;
/// So that a short run pays for no table.
const FIRST_RUNS: u16 = 32;
const TRIES_IN_A_ROUND: u16 = 512;
/// In units of [`super::context::EvaluatorState::work`].
const LOOKUP_COST: u64 = 3;
const LONGEST_SLEEP: u8 = 8;
/// The most members of a result that is kept.
const LARGEST_RESULT: usize = 512;

pub struct Site {
    pub number: u64,
    /// The local names that are read.
    pub inputs: Box<[Place]>,
    /// Set once the definitions that it calls are settled.
    pub reads: OnceLock<Reads>,
}

pub struct Reads {
    pub variables: Box<[usize]>,
    /// Whether an input might be primed or assigned, so that its value in this state does not tell all.
    pub shifts: bool,
    pub is_action: bool,
}

/// One site may be asked in several ways.
#[derive(Clone, Copy)]
pub enum Question {
    Value,
    ThoroughTruth,
    Outcomes,
}

pub struct Memo {
    statistics: Box<[SiteStatistics; SITE_SLOTS]>,
    /// A power of two in length, or empty.
    entries: RefCell<Vec<MemoEntry>>,
    stores: Cell<usize>,
}

type MemoEntry = (u64, Option<Value>);

#[derive(Default)]
struct SiteStatistics {
    /// How many more runs it sits out.
    sleep: Cell<u32>,
    /// What the misses of this round cost.
    work: Cell<u32>,
    tries: Cell<u16>,
    hits: Cell<u16>,
    /// How many first runs there were, and how many of them needed all their lazy inputs.
    first_runs: Cell<u16>,
    strict_runs: Cell<u16>,
    bad_rounds: Cell<u8>,
}

pub enum Lookup {
    Hit(Value),
    /// With the key and the work done so far.
    Miss(u64, u64),
    Skipped,
}

impl Default for Memo {
    fn default() -> Self {
        let statistics = Box::new(std::array::from_fn(|_| SiteStatistics::default()));
        Self { statistics, entries: RefCell::default(), stores: Cell::new(0) }
    }
}

impl Memo {
    #[inline(always)]
    fn statistics(&self, site: &Site) -> &SiteStatistics {
        &self.statistics[site.number as usize % SITE_SLOTS]
    }

    #[inline(always)]
    pub fn is_awake(&self, site: &Site) -> bool {
        let sleep = &self.statistics(site).sleep;
        sleep.replace(sleep.get().saturating_sub(1)) == 0
    }

    #[inline]
    fn get(&self, key: u64) -> Option<Value> {
        let entries = self.entries.borrow();
        let (known, value) = entries.get(key as usize & entries.len().wrapping_sub(1))?;
        value.as_ref().filter(|_| *known == key).cloned()
    }

    fn insert(&self, key: u64, value: Value) {
        let mut entries = self.entries.borrow_mut();
        if entries.len() < MOST_ENTRIES && self.stores.replace(self.stores.get() + 1) >= entries.len() {
            *entries = vec![(0, None); if entries.is_empty() { FIRST_ENTRIES } else { MOST_ENTRIES }];
        }
        let place = key as usize & (entries.len() - 1);
        entries[place] = (key, Some(value));
    }
}

impl SiteStatistics {
    #[inline]
    fn count_try(&self) {
        if self.tries.replace(self.tries.get() + 1) < TRIES_IN_A_ROUND {
            return;
        }
        let (tries, hits) = (u64::from(self.tries.take()), u64::from(self.hits.take()));
        let (work, misses) = (u64::from(self.work.take()), tries.saturating_sub(hits));
        if hits * work >= tries * LOOKUP_COST * misses || misses * 8 < tries {
            self.bad_rounds.set(0);
        } else {
            self.sleep.set(u32::from(TRIES_IN_A_ROUND) << self.bad_rounds.get());
            self.bad_rounds.set((self.bad_rounds.get() + 1).min(LONGEST_SLEEP));
        }
    }
}

impl Context<'_> {
    #[inline(always)]
    pub fn remembered<'e>(
        &self,
        site: &Site,
        question: Question,
        env: &Env,
        compute: impl FnOnce() -> Result<CowValue<'e>>,
    ) -> Result<CowValue<'e>> {
        let lookup = self.look_up(site, question, env);
        if let Lookup::Hit(value) = lookup {
            return Ok(value.into());
        }
        let value = compute()?;
        match lookup {
            Lookup::Miss(key, work) => self.store(site, key, &value, self.thread.work.get() - work),
            _ => self.note_run(site, env),
        }
        Ok(value)
    }

    pub fn look_up(&self, site: &Site, question: Question, env: &Env) -> Lookup {
        let (memo, work) = (&self.thread.memo, &self.thread.work);
        let statistics = memo.statistics(site);
        if statistics.first_runs.get() < FIRST_RUNS {
            return Lookup::Skipped;
        }
        statistics.count_try();
        let Some(key) = self.key(site, statistics, question, env) else { return Lookup::Skipped };
        let Some(value) = memo.get(key) else { return Lookup::Miss(key, work.get()) };
        statistics.hits.set(statistics.hits.get() + 1);
        work.set(work.get() + LOOKUP_COST);
        Lookup::Hit(value)
    }

    pub fn store(&self, site: &Site, key: u64, value: &Value, work: u64) {
        let statistics = self.thread.memo.statistics(site);
        statistics.work.set(statistics.work.get().saturating_add(work.min(1 << 20) as u32));
        let size = value.as_set().or(value.as_function().map(|function| function.values())).map_or(0, <[Value]>::len);
        if size <= LARGEST_RESULT {
            self.thread.memo.insert(key, value.clone());
        }
    }

    /// After a run without a key.
    pub fn note_run(&self, site: &Site, env: &Env) {
        let statistics = self.thread.memo.statistics(site);
        if statistics.first_runs.get() < FIRST_RUNS {
            let strict = site.inputs.iter().all(|&input| self.known_value(input, env).is_some());
            statistics.first_runs.set(statistics.first_runs.get() + 1);
            statistics.strict_runs.set(statistics.strict_runs.get() + u16::from(strict));
        }
    }

    #[inline]
    fn key(&self, site: &Site, statistics: &SiteStatistics, question: Question, env: &Env) -> Option<u64> {
        let reads = site.reads.get()?;
        // A value may rest on the next state where the level of a recursive call was not known in time.
        let assigns = matches!(question, Question::Outcomes);
        if reads.is_action && !assigns {
            return None;
        }
        let mut key = Value::mixed(site.number << 2 | question as u64);
        for &variable in &reads.variables {
            key = self.state.get(variable)?.folded_into(key);
        }
        for &input in &site.inputs {
            key = match env.find(input) {
                (Slot::Value(value), _) => value.folded_into(key),
                _ if reads.shifts || assigns => return None,
                _ => {
                    self.known_value(input, env).or_else(|| self.forced_early(input, statistics, env))?.folded_into(key)
                }
            };
        }
        Some(Value::mixed(key))
    }

    /// The value of a local name, if it is there without evaluation.
    fn known_value<'e>(&'e self, mut place: Place, mut env: &'e Env<'e>) -> Option<&'e Value> {
        loop {
            let (thunk, frame) = match env.find(place) {
                (Slot::Value(value), _) => return Some(value),
                (Slot::Lazy(thunk), frame) => (thunk, frame),
            };
            match (self.cached(thunk), &thunk.node.op) {
                (Some(value), _) | (_, Op::Literal(value)) => return Some(value),
                (_, Op::Variable(variable)) => return self.state.get(*variable),
                (_, Op::Constant(constant)) => return constant.value.get(),
                (_, Op::Local(further)) => (place, env) = (*further, thunk.env.unwrap_or(frame)),
                _ => return None,
            }
        }
    }

    /// Evaluates a lazy input ahead of its turn, if the site mostly needs it. The first failure ends that for good.
    fn forced_early<'e>(&'e self, place: Place, statistics: &SiteStatistics, env: &'e Env<'e>) -> Option<&'e Value> {
        let (Slot::Lazy(thunk), frame) = env.find(place) else { return None };
        if statistics.strict_runs.get() < FIRST_RUNS / 2 || !self.owns(thunk) || self.model.has_effects() {
            return None;
        }
        let value = self.force(thunk, frame).ok().and_then(|_| self.cached(thunk));
        if value.is_none() {
            statistics.strict_runs.set(0);
        }
        value
    }
}
