//! What one worker makes of a run of states in a breadth-first search.

use base::Result;
use value::State;

use crate::store::{FingerprintSet, Link, SeenStates, StateNumber};
use crate::system::Check;
use crate::task::Search;
use crate::workers::{Halt, Worker};

/// What all the pieces of a batch read.
#[derive(Clone, Copy)]
pub(crate) struct Batch<'a> {
    pub search: &'a Search,
    pub seen: &'a SeenStates,
    /// The checks that are known to be broken.
    pub broken: &'a [Check],
}

/// The end of a trace: a state that has a number, and perhaps one step more.
#[derive(Clone)]
pub(crate) struct TraceEnd {
    /// [`Link::START`] if `last` is a start.
    pub numbered: StateNumber,
    pub last: Option<State>,
}

#[derive(Default)]
pub(crate) struct Piece {
    /// The states that it was made from, if they are kept.
    pub parents: Vec<State>,
    candidates: Vec<Candidate>,
    /// Of the candidates within the constraints. They were not seen before this batch.
    pub keys: Vec<u64>,
    /// The candidates that turned out to be new, and were checked.
    pub entered: Vec<State>,
    pub links: Vec<Link>,
    pub generated: u64,
    /// The first for each check.
    pub findings: Vec<(Check, TraceEnd)>,
    pub halt: Option<Halt>,
    /// The state that was being looked at when it halted.
    pub failed_at: Option<TraceEnd>,
}

struct Candidate {
    state: State,
    link: Link,
    /// A state outside the constraints is checked, but neither counted nor gone on from.
    is_admitted: bool,
}

impl TraceEnd {
    fn at(numbered: StateNumber) -> Self {
        Self { numbered, last: None }
    }

    fn after(numbered: StateNumber, last: &State) -> Self {
        Self { numbered, last: Some(last.clone()) }
    }
}

impl Piece {
    /// `first` is the position of the first of these among all the starts.
    pub fn of_starts(batch: Batch, worker: &mut Worker, starts: &[State], first: usize) -> Self {
        let (mut piece, mut offered) = (Self::default(), FingerprintSet::default());
        piece.halt = worker.attempt(|worker| {
            for (mark, state) in (first as u32..).zip(starts) {
                piece.generated += 1;
                let link = Link { parent: Link::START, mark };
                let outcome = piece.offer(batch, worker, &mut offered, (state.clone(), link), 0, None);
                outcome.inspect_err(|_| piece.failed_at = Some(TraceEnd::after(Link::START, state)))?;
            }
            Ok(())
        });
        piece
    }

    /// The parents lie at `depth`, and are numbered from `first`.
    pub fn of_parents(batch: Batch, worker: &mut Worker, parents: &[State], first: StateNumber, depth: usize) -> Self {
        let likely = parents.len() * 4;
        let mut piece =
            Self { candidates: Vec::with_capacity(likely), keys: Vec::with_capacity(likely), ..Self::default() };
        let (mut successors, mut offered) = (Vec::new(), FingerprintSet::with_capacity(likely * 2));
        let (mut keys, checks_steps) = (Vec::new(), worker.system.checks_steps());
        parents.iter().for_each(State::prefetch);
        let mut expand = |piece: &mut Self, worker: &mut Worker, number: StateNumber, parent: &State| {
            worker.distinct_successors(parent, depth, &mut successors)?;
            if successors.is_empty() && batch.search.deadlock {
                piece.note(Check::Deadlock, || TraceEnd::at(number));
            }
            if batch.search.depth == Some(depth) {
                return Ok(());
            }
            piece.generated += successors.len() as u64;
            if worker.keys_are_fingerprints() {
                keys.clear();
                keys.extend(successors.iter().map(State::fingerprint));
                batch.seen.prefetch(&keys);
            }
            for state in successors.drain(..) {
                if checks_steps {
                    let mut broken = |check| piece.note(check, || TraceEnd::after(number, &state));
                    worker.system.check_step([parent, &state], depth, batch.broken, &mut broken)?;
                }
                let link = Link::to(&state, number);
                piece.offer(batch, worker, &mut offered, (state, link), depth + 1, Some(parent))?;
            }
            Ok(())
        };
        piece.halt = worker.attempt(|worker| {
            (first..).zip(parents).try_for_each(|(number, parent)| {
                expand(&mut piece, worker, number, parent).inspect_err(|_| piece.failed_at = Some(TraceEnd::at(number)))
            })
        });
        piece
    }

    /// Makes the state a candidate, unless it was seen or this piece has `offered` it already.
    #[inline]
    fn offer(
        &mut self,
        batch: Batch,
        worker: &mut Worker,
        offered: &mut FingerprintSet,
        (state, link): (State, Link),
        depth: usize,
        parent: Option<&State>,
    ) -> Result<()> {
        // A state that was seen needs no constraints, unless a view hides what they read.
        let viewed = worker.system.has_view();
        let mut is_admitted = !viewed || worker.system.admits(&state, depth, parent)?;
        if is_admitted {
            let key = worker.key(&state, depth)?;
            if offered.contains(key) || batch.seen.contains(key)? {
                return Ok(());
            }
            is_admitted = viewed || worker.system.admits(&state, depth, parent)?;
            if is_admitted {
                offered.insert(key);
                self.keys.push(key);
            }
        }
        self.candidates.push(Candidate { state, link, is_admitted });
        Ok(())
    }

    /// Checks the candidates, which lie at `depth`. `is_new` is asked about each key in turn.
    pub fn check(&mut self, worker: &mut Worker, depth: usize, known: &[Check], mut is_new: impl FnMut(u64) -> bool) {
        let (candidates, keys) = (std::mem::take(&mut self.candidates), std::mem::take(&mut self.keys));
        let mut are_new = keys.iter().map(|&key| is_new(key));
        candidates.iter().for_each(|candidate| candidate.state.prefetch());
        self.entered.reserve(keys.len());
        self.links.reserve(keys.len());
        let halt = worker.attempt(|worker| {
            for Candidate { state, link, is_admitted } in candidates {
                if is_admitted && are_new.next() == Some(false) {
                    continue;
                }
                let end = || TraceEnd::after(link.parent, &state);
                let outcome = worker.system.check_state(&state, depth, known, &mut |check| self.note(check, end));
                outcome.inspect_err(|_| self.failed_at = Some(end()))?;
                if is_admitted {
                    self.entered.push(state);
                    self.links.push(link);
                }
            }
            Ok(())
        });
        (self.keys, self.halt) = (keys, halt.or(self.halt.take()));
    }

    pub fn candidate_count(&self) -> usize {
        self.candidates.len()
    }

    fn note(&mut self, check: Check, end: impl FnOnce() -> TraceEnd) {
        if self.findings.iter().all(|(known, _)| *known != check) {
            self.findings.push((check, end()));
        }
    }
}
