//! Small questions about a state, each answered at most once for that state.

use rustc_hash::FxHashMap;
use value::{CowValue, Value};

use crate::context::Context;
use crate::node::Tag;
use crate::sets::Values;

/// The variables are the first probes, in their order.
pub type ProbeId = u32;

/// The [`Value::lasting_word`] of an answer.
pub type Word = u64;

/// In place of an answer where the expression would fail, or its value cannot be shared.
pub const NO_ANSWER: Word = 0;

/// What a probe asks of the answer to another.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Query {
    /// The value of the name that so many others are bound outside of. It is not worked out, but given.
    Bound(usize),
    At(Value),
    Head,
    Length,
    Domain,
    Has(Value),
    Equals(Value),
    /// The members that the tag does not rule out.
    Tagged(Tag),
}

#[derive(Default)]
pub struct Probes {
    /// For each probe, when it was last answered, and how.
    answers: Vec<(u64, Word)>,
    all: Vec<Probe>,
    ids: FxHashMap<(ProbeId, Query), ProbeId>,
    /// Counts the states that were entered.
    epoch: u64,
    pub bytes: usize,
}

struct Probe {
    parent: ProbeId,
    variable: u32,
    /// From the variable on.
    queries: Box<[Query]>,
    /// Where the key of each query last stood in its domain.
    positions: Box<[std::cell::Cell<u32>]>,
    /// What the last query was last asked of. States that are taken in a row share most of their values.
    last_whole: Word,
}

impl Probes {
    /// Forgets the answers. Until the next call, all contexts must have one current state, of so many variables.
    #[inline]
    pub fn enter(&mut self, variables: usize) {
        while self.all.len() < variables {
            self.add(self.all.len() as ProbeId, self.all.len() as u32, Vec::new());
        }
        self.epoch += 1;
    }

    pub fn id(&mut self, parent: ProbeId, query: Query) -> ProbeId {
        let key = (parent, query);
        if let Some(&known) = self.ids.get(&key) {
            return known;
        }
        let (id, Probe { variable, queries, .. }) = (self.all.len() as ProbeId, &self.all[parent as usize]);
        match &key.1 {
            Query::Bound(_) => self.add(id, 0, vec![key.1.clone()]),
            query => self.add(parent, *variable, [&queries[..], std::slice::from_ref(query)].concat()),
        }
        if let Query::At(value) | Query::Has(value) = &key.1 {
            self.bytes += super::bytes_kept_alive(value);
        }
        self.ids.insert(key, id);
        id
    }

    fn add(&mut self, parent: ProbeId, variable: u32, queries: Vec<Query>) {
        self.bytes += 4 * size_of::<Probe>() + size_of_val(&queries[..]);
        let positions = vec![0.into(); queries.len()].into();
        self.all.push(Probe { parent, variable, queries: queries.into(), positions, last_whole: NO_ANSWER });
        self.answers.push((0, NO_ANSWER));
    }

    /// The probe itself, and those whose answers settle it.
    pub fn lineage(&self, id: ProbeId) -> impl Iterator<Item = ProbeId> {
        std::iter::successors(Some(id), |&id| Some(self.all[id as usize].parent).filter(|&parent| parent != id))
    }

    /// For a [`Query::Bound`].
    #[inline]
    pub fn give(&mut self, id: ProbeId, value: &Value) {
        self.answers[id as usize] = (self.epoch, word_of(value));
    }

    #[inline(always)]
    pub fn answer(&mut self, context: &Context, id: ProbeId) -> Word {
        let (epoch, word) = self.answers[id as usize];
        if epoch == self.epoch { word } else { self.new_answer(context, id as usize) }
    }

    #[inline(never)]
    fn new_answer(&mut self, context: &Context, id: usize) -> Word {
        let (probe, answer) = (&mut self.all[id], &mut self.answers[id]);
        answer.0 = self.epoch;
        let (whole, rest) = probe.last_part(context.state);
        answer.1 = match (rest, whole.lasting_word().unwrap_or(NO_ANSWER)) {
            ([], _) => word_of(whole),
            ([_], word) if word != NO_ANSWER && word == probe.last_whole => return answer.1,
            (rest, word) => {
                let value = ask(context, whole, rest);
                probe.last_whole = if rest.len() == 1 { word } else { NO_ANSWER };
                answer.1 = value.and_then(|value| value.shared().lasting_word()).unwrap_or(NO_ANSWER);
                return answer.1;
            }
        };
        probe.last_whole = NO_ANSWER;
        answer.1
    }

    /// Nothing where the expression that it stands for would fail.
    pub fn value(&self, context: &Context, state: &[Value], id: ProbeId) -> Option<Value> {
        let (whole, rest) = self.all[id as usize].last_part(state);
        ask(context, whole, rest)
    }
}

impl Probe {
    /// Goes down as far as the answers lie ready in the state. Gives the queries that are left.
    #[inline(always)]
    fn last_part<'s>(&self, state: &'s [Value]) -> (&'s Value, &[Query]) {
        let mut value = &state[self.variable as usize];
        for (at, (query, position)) in self.queries.iter().zip(&self.positions).enumerate() {
            let part = match query {
                Query::At(key) => value.applied_near(key, position),
                Query::Head => value.as_tuple().and_then(<[Value]>::first),
                Query::Domain => value.as_function().and_then(|function| function.listed_domain()),
                _ => None,
            };
            let Some(part) = part else { return (value, &self.queries[at..]) };
            value = part;
        }
        (value, &[])
    }
}

#[inline(always)]
fn word_of(value: &Value) -> Word {
    value.lasting_word().or_else(|| value.clone().shared().lasting_word()).unwrap_or(NO_ANSWER)
}

fn ask(context: &Context, whole: &Value, queries: &[Query]) -> Option<Value> {
    let asked = queries
        .iter()
        .try_fold(CowValue::borrow(whole), |whole, query| query.asked_of(context, &whole).map(CowValue::from));
    asked.map(CowValue::into_value)
}

impl Query {
    #[inline]
    fn asked_of(&self, context: &Context, whole: &Value) -> Option<Value> {
        Some(match self {
            Self::Bound(_) => return None,
            Self::At(key) => whole.applied_to(key)?.clone(),
            Self::Head => whole.as_tuple()?.first()?.clone(),
            Self::Length => Value::int(whole.as_tuple()?.len() as i32),
            Self::Domain => whole.as_function()?.domain(),
            Self::Has(member) => Value::bool(context.model.contains(whole, member).ok()?),
            Self::Equals(other) => Value::bool(context.model.equal(whole, other).ok()?),
            Self::Tagged(tag) => {
                let mut members = Values::new();
                for member in whole.as_set()?.iter().filter(|member| !tag.rules_out(member)) {
                    members.push(member.clone());
                }
                Value::sorted_set(members.drain(..))
            }
        })
    }
}
