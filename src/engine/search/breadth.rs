//! Breadth-first search, a level at a time.
//!
//! A level is taken in batches, and a batch in three rounds: all workers make successors while the seen-set stands
//! still; one thread enters the new keys in order; all workers check the states that got in. Nothing is locked, and of
//! several states with one key the same is kept as by TLC with one worker.

use std::collections::VecDeque;

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use rayon::prelude::*;

use super::trail::{self, Link, Number};
use super::worker::{Halt, Team, Worker};
use super::{Check, Ending, Progress, Searched};
use crate::base::{Error, Result, interrupt};
use crate::value::State;

const BATCH: usize = 4096;
const PIECES_IN_A_BATCH: usize = 128;

/// Keys are well mixed, so each is its own hash.
#[derive(Default)]
pub(super) struct Keys(HashTable<u64>);

impl Keys {
    fn contains(&self, key: u64) -> bool {
        self.0.find(key, |known| *known == key).is_some()
    }

    /// Whether it is new.
    pub(super) fn insert(&mut self, key: u64) -> bool {
        match self.0.entry(key, |known| *known == key, |known| *known) {
            Entry::Occupied(_) => false,
            Entry::Vacant(place) => {
                place.insert(key);
                true
            }
        }
    }
}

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
}

struct Breadth<'a> {
    team: &'a Team<'a>,
    seen: Keys,
    /// By the states' numbers.
    links: Vec<Link>,
    /// The last states to get a number.
    queue: VecDeque<State>,
    progress: Progress,
    findings: Vec<Finding>,
    /// The checks of `findings`.
    broken: Vec<Check>,
}

pub(super) fn run<'a>(team: &'a Team<'a>) -> Result<Searched> {
    let mut breadth = Breadth {
        team,
        seen: Keys::default(),
        links: Vec::new(),
        queue: VecDeque::new(),
        progress: Progress::default(),
        findings: Vec::new(),
        broken: Vec::new(),
    };
    let halt = breadth.levels().err();
    interrupt::check()?;
    let Breadth { links, mut findings, broken, progress: Progress { distinct, generated, depth }, .. } = breadth;
    let ending = match halt {
        // TLC would have stopped at the violation, short of a failure further on in its level.
        _ if team.search.is_answered(&broken) => Ending::Stopped,
        Some(Halt::Failed(error)) => return Err(error),
        Some(Halt::Budget) => Ending::Budget,
        None => Ending::Complete,
    };
    if team.search.until.is_empty() && broken.contains(&Check::Deadlock) {
        // The others lie one step further.
        findings.retain(|finding| finding.check == Check::Deadlock);
    }
    let traced = |Finding { check, state, link }| {
        let mut trace = trail::leading_to(link, &links, &team.search.starts, &mut team.worker())?;
        trace.push(state);
        Ok((check, trace))
    };
    Ok(Searched { ending, distinct, generated, depth, found: findings.into_iter().map(traced).collect::<Result<_>>()? })
}

impl Breadth<'_> {
    fn levels(&mut self) -> Result<(), Halt> {
        let search = self.team.search;
        for (batch, starts) in search.starts.chunks(BATCH).enumerate() {
            let offer = |worker: &mut Worker, piece: &mut Piece, first: usize, starts: &[State]| {
                for (position, start) in (batch * BATCH + first..).zip(starts) {
                    let link = Link { parent: Link::START, mark: position as u32 };
                    piece.generated += 1;
                    let fate = self.fate(worker, start, 0, None)?;
                    piece.candidates.push(Candidate { state: start.clone(), link, fate });
                }
                Ok(())
            };
            let pieces = self.in_pieces(starts, offer);
            self.absorb(pieces, 0, Vec::new())?;
        }
        let mut depth = 0;
        while !self.queue.is_empty() && !search.is_answered(&self.broken) {
            if search.depth == Some(depth) && !search.deadlock {
                break;
            }
            let level_end = self.links.len();
            while self.links.len() - self.queue.len() < level_end {
                let number = self.links.len() - self.queue.len();
                let parents: Vec<State> = self.queue.drain(..BATCH.min(level_end - number)).collect();
                let pieces = self.in_pieces(&parents, |worker, piece, first, parents| {
                    self.expand(worker, piece, parents, (number + first) as Number, depth)
                });
                self.absorb(pieces, depth + 1, parents)?;
            }
            depth += 1;
        }
        Ok(())
    }

    /// `work` is given a run of the states, and the position of its first.
    fn in_pieces(
        &self,
        states: &[State],
        work: impl Fn(&mut Worker, &mut Piece, usize, &[State]) -> Result<()> + Sync,
    ) -> Vec<Piece> {
        let size = states.len().div_ceil(PIECES_IN_A_BATCH).max(4);
        let piece = |(index, states)| {
            let mut piece = Piece::default();
            piece.halt = self.team.worker().attempt(|worker| work(worker, &mut piece, index * size, states));
            piece
        };
        states.par_chunks(size).with_max_len(1).enumerate().map(piece).collect()
    }

    fn expand(
        &self,
        worker: &mut Worker,
        piece: &mut Piece,
        parents: &[State],
        first: Number,
        depth: usize,
    ) -> Result<()> {
        let search = self.team.search;
        let (mut successors, mut offered) = (Vec::new(), Keys(HashTable::with_capacity(parents.len() * 4)));
        let mut steps = Keys::default();
        for (number, parent) in (first..).zip(parents) {
            worker.successors(parent, depth, parent.fingerprint(), &mut successors)?;
            if successors.is_empty() && search.deadlock {
                piece.note(Check::Deadlock, parent, self.links[number as usize]);
            }
            if search.depth == Some(depth) {
                continue;
            }
            piece.generated += successors.len() as u64;
            // Many specs reach one successor in several ways.
            steps.0.clear();
            for state in successors.drain(..).filter(|state| steps.insert(state.fingerprint())) {
                let link = Link::to(&state, number);
                worker.check_step([parent, &state], depth, &self.broken, |check| piece.note(check, &state, link))?;
                match self.fate(worker, &state, depth + 1, Some(parent))? {
                    Fate::Duplicate => {}
                    Fate::Unseen(key) if !offered.insert(key) => {}
                    fate => piece.candidates.push(Candidate { state, link, fate }),
                }
            }
        }
        Ok(())
    }

    fn fate(&self, worker: &mut Worker, state: &State, depth: usize, parent: Option<&State>) -> Result<Fate> {
        // A state that was seen needs no constraints, unless a view hides what they read.
        let viewed = self.team.search.view.is_some();
        if viewed && !worker.admits(state, depth, parent)? {
            return Ok(Fate::OutsideConstraints);
        }
        let key = worker.key(state, depth)?;
        Ok(if self.seen.contains(key) {
            Fate::Duplicate
        } else if viewed || worker.admits(state, depth, parent)? {
            Fate::Unseen(key)
        } else {
            Fate::OutsideConstraints
        })
    }

    /// Enters and checks the candidates, which lie at `depth`. Frees `spent` meanwhile.
    fn absorb(&mut self, mut pieces: Vec<Piece>, depth: usize, spent: Vec<State>) -> Result<(), Halt> {
        pieces.truncate(pieces.iter().position(|piece| piece.halt.is_some()).map_or(usize::MAX, |last| last + 1));
        let mut enter = || {
            for candidate in pieces.iter_mut().flat_map(|piece| &mut piece.candidates) {
                if let Fate::Unseen(key) = candidate.fate {
                    candidate.fate = if self.seen.insert(key) { Fate::Entered } else { Fate::Duplicate };
                }
            }
        };
        if spent.len() < PIECES_IN_A_BATCH {
            enter();
        } else {
            rayon::join(enter, || drop(spent));
        }
        pieces.par_iter_mut().with_max_len(1).for_each(|piece| {
            piece.check(&mut self.team.worker(), depth, &self.broken);
        });
        for piece in pieces {
            self.progress.generated += piece.generated;
            for Candidate { state, link, .. } in piece.candidates {
                self.links.push(link);
                self.queue.push_back(state);
                self.progress.depth = depth;
            }
            self.progress.distinct = self.links.len() as u64;
            for finding in piece.findings {
                if !self.broken.contains(&finding.check) {
                    self.broken.push(finding.check);
                    self.findings.push(finding);
                }
            }
            piece.halt.map_or(Ok(()), Err)?;
        }
        if self.links.len() >= Link::START as usize {
            return Err(Halt::Failed(Error::no_verdict(format!("the search has more than {} states", Link::START))));
        }
        self.team.report(self.progress);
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
                worker.check_state(state, depth, known, |check| self.note(check, state, *link))?;
                checked += 1;
            }
            Ok(())
        });
        candidates.truncate(checked);
        candidates.retain(|candidate| candidate.fate == Fate::Entered);
        (self.candidates, self.halt) = (candidates, halt.or(self.halt.take()));
    }
}
