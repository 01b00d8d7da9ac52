//! Results that are remembered from state to state.
//!
//! A step changes few variables, so most parts of an invariant or an action read the same values as they did before.
//! Each loop and each costly definition is a site, whose results are kept with the values that it read. A site that
//! saves less than its lookups cost goes to sleep, for longer each time.

use std::cell::{Cell, RefCell};
use std::sync::OnceLock;

use base::Result;
use smallvec::SmallVec;
use value::{CowValue, Kind, Value, ValueBuilder};

use super::context::Context;
use super::env::{Env, Slot};
use super::node::{Op, Place};

/// The table starts small, since clearing a large one is much of a short run. It grows each time it has been filled.
const FIRST_ENTRIES: usize = 1 << 10;
const MOST_ENTRIES: usize = 1 << 15;
const GROWTH: usize = 8;
/// With so many, an entry fills one cache line.
const INPUTS_IN_AN_ENTRY: usize = 6;
/// Sites whose numbers differ by this much share a record, which only costs speed.
const SITE_SLOTS: usize = 1 << 11;
/// So that a short run pays for no table.
const FIRST_RUNS: u16 = 32;
const TRIES_IN_A_ROUND: u16 = 512;
/// In units of [`super::context::EvaluatorState::work`].
const LOOKUP_COST: u64 = 6;
const LONGEST_SLEEP: u8 = 8;
/// The most members of a result that is kept.
const LARGEST_RESULT: usize = 512;
/// The parts of inputs that a table may keep alive, for each MiB of the memory limit. That is at most a 16th of it.
const WEIGHT_PER_MIB: u64 = 1 << 13;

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
    /// Of all the entries.
    weight: Cell<u64>,
    pub is_off: bool,
}

#[derive(Clone, Default)]
#[repr(align(64))]
struct MemoEntry {
    /// The site and the question.
    asked: u32,
    weight: u32,
    result: Option<Value>,
    inputs: KeptInputs,
}

/// The last place holds a tuple of all the inputs for which the others have no room.
type KeptInputs = [Option<Value>; INPUTS_IN_AN_ENTRY];

/// An entry that lacks only its result.
pub struct Vacancy {
    key: u64,
    asked: u32,
    inputs: KeptInputs,
    /// The work that had been done at the lookup.
    pub work: u64,
}

type Inputs<'a> = SmallVec<[&'a Value; 16]>;

#[derive(Default)]
struct SiteStatistics {
    /// How many more evaluations skip the memo table.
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
    Miss(Vacancy),
    Skipped,
}

impl Default for Memo {
    fn default() -> Self {
        let statistics = Box::new(std::array::from_fn(|_| SiteStatistics::default()));
        Self { statistics, entries: RefCell::default(), stores: Cell::new(0), weight: Cell::new(0), is_off: false }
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

    /// The key only finds the entry. What decides is that the site and all its inputs are equal.
    #[inline]
    fn get(&self, key: u64, asked: u32, inputs: &[&Value]) -> Option<Value> {
        let entries = self.entries.borrow();
        let entry = entries.get(key as usize & entries.len().wrapping_sub(1)).filter(|entry| entry.asked == asked)?;
        let ((first, further), [known @ .., known_further]) = (split(inputs), &entry.inputs);
        let is_same = first.iter().zip(known).all(|(input, known)| known.as_ref() == Some(*input))
            && (further.is_empty() || known_further.as_ref()?.as_tuple()?.iter().eq(further.iter().copied()));
        if is_same { entry.result.clone() } else { None }
    }

    fn insert(&self, Vacancy { key, asked, inputs, .. }: Vacancy, result: Value, max_weight: u64) {
        let mut entries = self.entries.borrow_mut();
        let grows = entries.len() < MOST_ENTRIES && self.stores.replace(self.stores.get() + 1) >= entries.len();
        if grows || self.weight.get() > max_weight {
            *entries = vec![MemoEntry::default(); (entries.len() * GROWTH).clamp(FIRST_ENTRIES, MOST_ENTRIES)];
            self.weight.set(0);
        }
        let kept_alive = inputs.iter().flatten().filter(|input| input.lasting_word().is_none());
        let weight: u32 = kept_alive.map(|input| u32::from(input.weight())).sum();
        let place = key as usize & (entries.len() - 1);
        self.weight.set(self.weight.get() + u64::from(weight) - u64::from(entries[place].weight));
        entries[place] = MemoEntry { asked, weight, result: Some(result), inputs };
    }
}

/// Those that have a place of their own in an entry, and the others.
#[inline]
fn split<'a, 'v>(inputs: &'a [&'v Value]) -> (&'a [&'v Value], &'a [&'v Value]) {
    inputs.split_at(inputs.len().min(INPUTS_IN_AN_ENTRY - 1))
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
            Lookup::Miss(vacancy) => self.store(site, vacancy, &value),
            _ => self.note_run(site, env),
        }
        Ok(value)
    }

    pub fn look_up(&self, site: &Site, question: Question, env: &Env) -> Lookup {
        let (memo, work) = (&self.thread.memo, &self.thread.work);
        let statistics = memo.statistics(site);
        if statistics.first_runs.get() < FIRST_RUNS || memo.is_off || self.must_observe(site) {
            return Lookup::Skipped;
        }
        statistics.count_try();
        let mut inputs = Inputs::new();
        if self.gather_inputs(site, statistics, question, env, &mut inputs).is_none() {
            return Lookup::Skipped;
        }
        let asked = (site.number << 2 | question as u64) as u32;
        let key = Value::mixed(inputs.iter().fold(u64::from(asked), |key, input| input.identity_folded_into(key)));
        let Some(value) = memo.get(key, asked, &inputs) else {
            let ((first, further), mut inputs) = (split(&inputs), KeptInputs::default());
            inputs.iter_mut().zip(first).for_each(|(place, &input)| *place = Some(input.clone()));
            if !further.is_empty() {
                let further = ValueBuilder::filled(Kind::Tuple, further.iter().copied().cloned());
                inputs[INPUTS_IN_AN_ENTRY - 1] = Some(further.finish());
            }
            return Lookup::Miss(Vacancy { key, asked, inputs, work: work.get() });
        };
        statistics.hits.set(statistics.hits.get() + 1);
        work.set(work.get() + LOOKUP_COST);
        Lookup::Hit(value)
    }

    /// A record must see each read of the state.
    #[inline]
    fn must_observe(&self, site: &Site) -> bool {
        self.is_recording() && site.reads.get().is_none_or(|reads| !reads.variables.is_empty())
    }

    pub fn store(&self, site: &Site, vacancy: Vacancy, value: &Value) {
        let (statistics, work) = (self.thread.memo.statistics(site), self.thread.work.get() - vacancy.work);
        statistics.work.set(statistics.work.get().saturating_add(work.min(1 << 20) as u32));
        let size = value.as_set().or(value.as_function().map(|function| function.values())).map_or(0, <[Value]>::len);
        if size <= LARGEST_RESULT {
            let max_weight = WEIGHT_PER_MIB.saturating_mul(self.model.limits().max_memory as u64);
            // What is computed from no variable has few values, and they are used again and again.
            let is_pure = site.reads.get().is_some_and(|reads| reads.variables.is_empty());
            let value = if is_pure { value.clone().shared() } else { value.clone() };
            self.thread.memo.insert(vacancy, value, max_weight);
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

    /// Nothing if the result may rest on more than the values that are at hand.
    #[inline]
    fn gather_inputs<'e>(
        &'e self,
        site: &Site,
        statistics: &SiteStatistics,
        question: Question,
        env: &'e Env<'e>,
        inputs: &mut Inputs<'e>,
    ) -> Option<()> {
        let reads = site.reads.get()?;
        // A value may rest on the next state where the level of a recursive call was not known in time.
        let assigns = matches!(question, Question::Outcomes);
        if reads.is_action && !assigns {
            return None;
        }
        for &variable in &reads.variables {
            inputs.push(self.state.get(variable)?);
        }
        for &input in &site.inputs {
            inputs.push(match env.find(input) {
                (Slot::Value(value), _) => value,
                _ if reads.shifts || assigns => return None,
                _ => self.known_value(input, env).or_else(|| self.forced_early(input, statistics, env))?,
            });
        }
        Some(())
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
        if statistics.strict_runs.get() < FIRST_RUNS / 2
            || !self.owns(thunk)
            || self.model.has_effects()
            || self.is_recording()
        {
            return None;
        }
        let value = self.force(thunk, frame).ok().and_then(|_| self.cached(thunk));
        if value.is_none() {
            statistics.strict_runs.set(0);
        }
        value
    }
}
