//! Recorded changes, ready to be applied to the values of other states. Each remembers its latest results.

use rustc_hash::FxHashMap;
use value::{CowValue, State, Value, ValueBuilder};

use super::bytes_kept_alive;
use super::derive::{Draft, Operation};
use super::probes::{ProbeId, Query};
use super::statistics::Usefulness;
use crate::context::Context;

const RESULTS: usize = 1 << 15;

pub type EditId = u32;

#[derive(Default)]
pub struct Edits {
    all: Vec<(ProbeId, Edit)>,
    ids: FxHashMap<(ProbeId, Edit), EditId>,
    cache: ResultCache,
    pub bytes: usize,
}

/// A [`Draft`] whose parts are kept once.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Edit {
    Keep,
    Replace(Value),
    Parts(Vec<(Value, EditId)>),
    Operation(EditId, Operation),
}

#[derive(Default)]
struct ResultCache {
    /// An edit, a value, and what the edit makes of it. Both values are shared.
    results: Vec<Option<(EditId, Value, Value)>>,
    /// By probe. A place that has too many values gains nothing from the cache, nor from sharing them.
    places: Vec<Usefulness>,
}

impl Edits {
    /// Nothing for a draft that changes nothing in any state that the record is for.
    pub fn of_variable(&mut self, context: &Context, variable: usize, draft: &Draft) -> Option<EditId> {
        let id = self.add(context, variable as ProbeId, draft);
        (self.all[id as usize].1 != Edit::Keep).then_some(id)
    }

    fn add(&mut self, context: &Context, place: ProbeId, draft: &Draft) -> EditId {
        let is_settled = context.thread.recorder.borrow().is_settled(place);
        let old = context.unobserved(place).filter(|_| is_settled);
        let edit = match (old.as_ref().and_then(|old| draft.applied_to(context, old)), draft) {
            (Some(new), _) if Some(&new) == old.as_ref() => Edit::Keep,
            (Some(new), _) => Edit::Replace(new.shared()),
            (_, Draft::Keep) => Edit::Keep,
            (_, Draft::Replace(new)) => Edit::Replace(new.clone().shared()),
            (_, Draft::Parts(parts)) => {
                let part = |(key, part): &(Value, Draft)| {
                    (key.clone(), self.add(context, context.probe(place, Query::At(key.clone())), part))
                };
                Edit::Parts(parts.iter().map(part).collect())
            }
            (_, Draft::Operation(first, operation)) => {
                Edit::Operation(self.add(context, place, first), operation.clone())
            }
        };
        *self.ids.entry((place, edit)).or_insert_with_key(|key| {
            self.bytes += 2 * size_of_val(key)
                + match &key.1 {
                    Edit::Keep => 0,
                    Edit::Replace(new) => bytes_kept_alive(new),
                    Edit::Parts(parts) => 2 * size_of_val(&parts[..]),
                    Edit::Operation(_, operation) => 512 + operation.values().map(bytes_kept_alive).sum::<usize>(),
                };
            self.cache.make_room(place);
            self.all.push(key.clone());
            self.all.len() as EditId - 1
        })
    }

    #[inline]
    pub fn successor(&mut self, context: &Context, state: &State, outcome: &[(u32, EditId)]) -> Option<State> {
        let mut next = state.editor();
        for &(variable, edit) in outcome {
            next.set(variable as usize, self.apply(context, edit, &state.values()[variable as usize])?);
        }
        Some(next.finish())
    }

    /// As [`Draft::applied_to`].
    #[inline]
    pub fn apply(&mut self, context: &Context, edit: EditId, old: &Value) -> Option<Value> {
        self.cache.apply(context, &self.all, edit, old)
    }
}

impl ResultCache {
    fn make_room(&mut self, place: ProbeId) {
        self.results.resize(RESULTS, None);
        self.places.resize_with(self.places.len().max(place as usize + 1), Usefulness::default);
    }

    fn apply(&mut self, context: &Context, all: &[(ProbeId, Edit)], id: EditId, old: &Value) -> Option<Value> {
        let (place, edit) = &all[id as usize];
        if matches!(edit, Edit::Keep | Edit::Replace(_)) || !self.places[*place as usize].is_awake() {
            return self.compute(context, all, edit, old);
        }
        let shared = old.clone().shared();
        let slot = shared.lasting_word().map(|word| {
            ((word ^ u64::from(id).rotate_right(24)).wrapping_mul(0x9e37_79b9_7f4a_7c15)
                >> (u64::BITS - RESULTS.ilog2())) as usize
        });
        if let Some((known, before, after)) = slot.and_then(|slot| self.results[slot].as_ref())
            && *known == id
            && before.is(&shared)
        {
            self.places[*place as usize].count(true);
            return Some(after.clone());
        }
        self.places[*place as usize].count(false);
        let new = self.compute(context, all, edit, &shared)?.shared();
        if let Some(slot) = slot.filter(|_| new.lasting_word().is_some()) {
            self.results[slot] = Some((id, shared, new.clone()));
        }
        Some(new)
    }

    #[inline]
    fn compute(&mut self, context: &Context, all: &[(ProbeId, Edit)], edit: &Edit, old: &Value) -> Option<Value> {
        match edit {
            Edit::Keep => Some(old.clone()),
            Edit::Replace(new) => Some(new.clone()),
            Edit::Parts(parts) => with_parts(old, parts, |part, old| self.apply(context, all, *part, old)),
            Edit::Operation(first, operation) => match &all[*first as usize].1 {
                Edit::Keep => operation.applied_to(context, old),
                _ => operation.applied_to(context, &self.apply(context, all, *first, old)?),
            },
        }
    }
}

/// The function with the values at these keys changed. Nothing if a key is missing.
#[inline]
pub fn with_parts<T>(
    old: &Value,
    parts: &[(Value, T)],
    mut changed: impl FnMut(&T, &Value) -> Option<Value>,
) -> Option<Value> {
    let (function, mut copy) = (old.as_function()?, None);
    for (key, part) in parts {
        let position = function.position(key)?;
        let new = changed(part, &function.values()[position])?;
        if !new.is(&function.values()[position]) {
            copy.get_or_insert_with(|| ValueBuilder::edit(CowValue::borrow(old))).values()[position] = new;
        }
    }
    Some(copy.map_or_else(|| old.clone(), ValueBuilder::finish))
}
