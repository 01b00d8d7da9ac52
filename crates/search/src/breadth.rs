//! Breadth-first search, a level at a time.
//!
//! A level is taken in batches, and a batch in three rounds: all workers make successors while the seen-set stands
//! still; one thread enters the new keys in order; all workers check the states that got in. Nothing is locked, and of
//! several states with one key the same is kept as by TLC with one worker.

use base::{Error, Result};
use value::State;

use crate::store::{FingerprintSet, Link, SeenStates, StateNumber, Stores};
use crate::system::Check;
use crate::task::{Extent, Progress, Search, SearchResult};
use crate::trace;
use crate::workers::{Halt, Strategy, Worker, Workers};

const BATCH: usize = 4096;
const PIECES_IN_A_BATCH: usize = 128;

/// Finds a shortest trace to each broken check, or proves that there is none.
pub struct BreadthFirst;

struct Candidate {
    state: State,
    link: Link,
    fate: Fate,
}

#[derive(Clone, Copy, PartialEq)]
enum Fate {
    /// New as far as its worker could tell.
    Unseen(u64),
    Duplicate,
    Entered,
    /// Checked, but neither counted nor gone on from.
    OutsideConstraints,
}

struct Finding {
    check: Check,
    state: State,
    link: Link,
}

/// What one worker made of a run of parents.
#[derive(Default)]
struct Piece {
    candidates: Vec<Candidate>,
    generated: u64,
    /// The first for each check.
    findings: Vec<Finding>,
    halt: Option<Halt>,
    /// The state that was being looked at when it halted.
    failed_at: Option<(State, Link)>,
}

/// A search that can be taken a batch at a time.
pub(crate) struct Levels<'a, 'w> {
    search: &'a Search,
    workers: &'a Workers<'w>,
    stores: Stores,
    /// How many states have left the queue.
    expanded: u64,
    /// That of the states being expanded, and the number of the first state beyond it.
    depth: usize,
    level_end: u64,
    pub progress: Progress,
    findings: Vec<Finding>,
    /// The checks of `findings`.
    pub broken: Vec<Check>,
    /// The state in which, or in a step from which, evaluation failed.
    failed_at: Option<(State, Link)>,
}

impl Strategy for BreadthFirst {
    fn run(&self, search: &Search, workers: &Workers) -> Result<SearchResult> {
        let mut levels = Levels::new(search, workers);
        let mut going = levels.enter_starts().map(|()| true);
        while let Ok(true) = going {
            workers.report(levels.progress);
            going = levels.advance(BATCH);
        }
        workers.host.check_interrupt()?;
        let extent = match going {
            // TLC would have stopped at the violation, short of a failure further on in its level.
            _ if search.is_answered(&levels.broken) => Extent::Stopped,
            Err(Halt::Failed(error)) => return Err(error),
            Err(Halt::Budget) => Extent::Budget,
            Ok(_) => Extent::Complete,
        };
        Ok(SearchResult { extent, progress: levels.progress, found: levels.found()? })
    }
}

impl<'a, 'w> Levels<'a, 'w> {
    pub fn new(search: &'a Search, workers: &'a Workers<'w>) -> Self {
        let (expanded, depth, level_end, progress, findings, broken, failed_at) = Default::default();
        let stores = Stores::in_memory();
        Self { search, workers, stores, expanded, depth, level_end, progress, findings, broken, failed_at }
    }

    pub fn enter_starts(&mut self) -> Result<(), Halt> {
        for (batch, starts) in self.search.starts.chunks(BATCH).enumerate() {
            let offer = |worker: &mut Worker, piece: &mut Piece, first: usize, starts: Vec<State>| {
                for (position, state) in (batch * BATCH + first..).zip(starts) {
                    let link = Link { parent: Link::START, mark: position as u32 };
                    piece.generated += 1;
                    let fate = self.fate(worker, &state, 0, None);
                    let fate = fate.inspect_err(|_| piece.failed_at = Some((state.clone(), link)))?;
                    piece.candidates.push(Candidate { state, link, fate });
                }
                Ok(())
            };
            let pieces = self.in_pieces(starts.to_vec(), offer);
            self.absorb(pieces, 0)?;
        }
        Ok(())
    }

    /// Expands at most so many states. False once there are no more, or a whole level has answered the search.
    pub fn advance(&mut self, most: usize) -> Result<bool, Halt> {
        let search = self.search;
        if self.expanded == self.level_end {
            let depth = self.depth + usize::from(self.expanded > 0);
            let is_too_deep = search.depth == Some(depth) && !search.deadlock;
            if self.waiting() == 0 || search.is_answered(&self.broken) || is_too_deep {
                return Ok(false);
            }
            (self.depth, self.level_end) = (depth, self.progress.distinct);
        }
        let (number, depth) = (self.expanded as usize, self.depth);
        let count = most.min((self.level_end - self.expanded) as usize);
        let parents = self.stores.queue.take(count).map_err(Halt::Failed)?;
        self.expanded += count as u64;
        let pieces = self.in_pieces(parents, |worker, piece, first, parents| {
            self.expand(worker, piece, &parents, (number + first) as StateNumber, depth)
        });
        self.absorb(pieces, depth + 1).map(|()| true)
    }

    /// How many states are yet to be expanded.
    pub fn waiting(&self) -> u64 {
        self.progress.distinct - self.expanded
    }

    /// Every state within so many steps of the starts has been checked.
    pub fn checked_depth(&self) -> usize {
        self.depth
    }

    /// Each broken check with its trace.
    pub fn found(&self) -> Result<Vec<(Check, Vec<State>)>> {
        // Beside a deadlock, the others lie one step further.
        let only_deadlock = self.search.until.is_empty() && self.broken.contains(&Check::Deadlock);
        let findings = self.findings.iter().filter(|finding| !only_deadlock || finding.check == Check::Deadlock);
        findings.map(|finding| Ok((finding.check, self.trace_to(&finding.state, finding.link)?))).collect()
    }

    /// The trace to the state in which, or in a step from which, evaluation failed.
    pub fn trace_to_failure(&self) -> Option<Vec<State>> {
        self.failed_at.as_ref().and_then(|(state, link)| self.trace_to(state, *link).ok())
    }

    fn trace_to(&self, state: &State, link: Link) -> Result<Vec<State>> {
        let (links, starts) = (&*self.stores.predecessors, &self.search.starts);
        let mut trace = trace::leading_to(link, links, starts, &mut self.workers.current())?;
        trace.push(state.clone());
        Ok(trace)
    }

    /// `work` is given a run of the states, and the position of its first.
    fn in_pieces(
        &self,
        states: Vec<State>,
        work: impl Fn(&mut Worker, &mut Piece, usize, Vec<State>) -> Result<()> + Sync,
    ) -> Vec<Piece> {
        let (count, size) = (states.len(), states.len().div_ceil(PIECES_IN_A_BATCH).max(4));
        let mut states = states.into_iter();
        let runs = (0..count).step_by(size).map(|first| (first, states.by_ref().take(size).collect()));
        self.workers.map(runs.collect(), |worker, (first, states)| {
            let mut piece = Piece::default();
            piece.halt = worker.attempt(|worker| work(worker, &mut piece, first, states));
            piece
        })
    }

    fn expand(
        &self,
        worker: &mut Worker,
        piece: &mut Piece,
        parents: &[State],
        first: StateNumber,
        depth: usize,
    ) -> Result<()> {
        let search = self.search;
        let (mut successors, mut offered) = (Vec::new(), FingerprintSet::with_capacity(parents.len() * 4));
        let mut steps = FingerprintSet::default();
        let mut expand = |piece: &mut Piece, number: StateNumber, parent: &State| {
            worker.successors(parent, depth, parent.fingerprint(), &mut successors)?;
            if successors.is_empty() && search.deadlock {
                piece.note(Check::Deadlock, parent, self.stores.predecessors.get(number)?);
            }
            if search.depth == Some(depth) {
                return Ok(());
            }
            piece.generated += successors.len() as u64;
            // Many specs reach one successor in several ways.
            steps.clear();
            for state in successors.drain(..).filter(|state| steps.insert(state.fingerprint())) {
                let link = Link::to(&state, number);
                worker
                    .system
                    .check_step([parent, &state], depth, &self.broken, &mut |check| piece.note(check, &state, link))?;
                match self.fate(worker, &state, depth + 1, Some(parent))? {
                    Fate::Duplicate => {}
                    Fate::Unseen(key) if !offered.insert(key) => {}
                    fate => piece.candidates.push(Candidate { state, link, fate }),
                }
            }
            Ok(())
        };
        for (number, parent) in (first..).zip(parents) {
            if let Err(error) = expand(piece, number, parent) {
                piece.failed_at = Some((parent.clone(), self.stores.predecessors.get(number)?));
                return Err(error);
            }
        }
        Ok(())
    }

    fn fate(&self, worker: &mut Worker, state: &State, depth: usize, parent: Option<&State>) -> Result<Fate> {
        // A state that was seen needs no constraints, unless a view hides what they read.
        let viewed = worker.system.has_view();
        if viewed && !worker.system.admits(state, depth, parent)? {
            return Ok(Fate::OutsideConstraints);
        }
        let key = worker.key(state, depth)?;
        Ok(if self.stores.seen.contains(key) {
            Fate::Duplicate
        } else if viewed || worker.system.admits(state, depth, parent)? {
            Fate::Unseen(key)
        } else {
            Fate::OutsideConstraints
        })
    }

    /// Enters and checks the candidates, which lie at `depth`.
    fn absorb(&mut self, mut pieces: Vec<Piece>, depth: usize) -> Result<(), Halt> {
        pieces.truncate(pieces.iter().position(|piece| piece.halt.is_some()).map_or(usize::MAX, |last| last + 1));
        for candidate in pieces.iter_mut().flat_map(|piece| &mut piece.candidates) {
            if let Fate::Unseen(key) = candidate.fate {
                candidate.fate = if self.stores.seen.insert(key) { Fate::Entered } else { Fate::Duplicate };
            }
        }
        self.workers.map(pieces.iter_mut().collect(), |worker, piece| piece.check(worker, depth, &self.broken));
        for piece in pieces {
            self.progress.generated += piece.generated;
            for Candidate { state, link, .. } in piece.candidates {
                self.stores
                    .predecessors
                    .push(link)
                    .and_then(|()| self.stores.queue.push(state))
                    .map_err(Halt::Failed)?;
                self.progress.distinct += 1;
                self.progress.depth = depth;
            }
            for finding in piece.findings {
                if !self.broken.contains(&finding.check) {
                    self.broken.push(finding.check);
                    self.findings.push(finding);
                }
            }
            self.failed_at = piece.failed_at;
            piece.halt.map_or(Ok(()), Err)?;
        }
        if self.progress.distinct + (1 << 28) >= u64::from(Link::START) {
            return Err(Halt::Failed(Error::no_verdict(format!(
                "the search has more than {} states",
                self.progress.distinct
            ))));
        }
        Ok(())
    }
}

impl Piece {
    fn note(&mut self, check: Check, state: &State, link: Link) {
        if self.findings.iter().all(|finding| finding.check != check) {
            self.findings.push(Finding { check, state: state.clone(), link });
        }
    }

    /// Leaves only the candidates that were entered and checked.
    fn check(&mut self, worker: &mut Worker, depth: usize, known: &[Check]) {
        let mut candidates = std::mem::take(&mut self.candidates);
        candidates.retain(|candidate| candidate.fate != Fate::Duplicate);
        let mut checked = 0;
        let halt = worker.attempt(|worker| {
            for Candidate { state, link, .. } in &candidates {
                worker.system.check_state(state, depth, known, &mut |check| self.note(check, state, *link))?;
                checked += 1;
            }
            Ok(())
        });
        if let Some(Candidate { state, link, .. }) = candidates.get(checked) {
            self.failed_at = Some((state.clone(), *link));
        }
        candidates.truncate(checked);
        candidates.retain(|candidate| candidate.fate == Fate::Entered);
        (self.candidates, self.halt) = (candidates, halt.or(self.halt.take()));
    }
}
