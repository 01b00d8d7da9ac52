//! Breadth-first search, a level at a time.
//!
//! A level is taken in batches, and all workers take a batch in three rounds. They make successors while the seen states
//! stand still. They enter the new keys, each worker those of its shards, in order. They check the states that got in.
//! Nothing is locked, and of several states with one key the same is kept as by TLC with one worker.

use base::{Error, Result};
use value::State;

use crate::piece::{Batch, Piece, TraceEnd};
use crate::store::{Link, Predecessors, SeenStates, Shares, StateNumber, StateQueue};
use crate::stream::{Input, Output};
use crate::system::Check;
use crate::task::{Extent, Progress, Search, SearchResult};
use crate::trace;
use crate::workers::{Halt, Strategy, Workers};

const LARGEST_BATCH: usize = 4096;
const SMALLEST_BATCH: usize = 32;
/// Batches shrink so that their states take about this much. It is fixed, so that no result depends on the limit.
const BYTES_IN_A_BATCH: usize = 8 << 20;
const PIECES_IN_A_BATCH: usize = 128;
const SMALLEST_PIECE: usize = 4;
/// The size of a state is measured each time so many states were added, and more often at first.
const STATES_BETWEEN_SAMPLES: u64 = 1 << 13;
const STATES_AT_FIRST_SAMPLE: u64 = 1 << 4;
/// The memory in use is measured each time the added states have taken this much.
const BYTES_BETWEEN_MEASUREMENTS: usize = 1 << 19;

/// Finds a shortest trace to each broken check, or proves that there is none. What does not fit in memory goes to disk.
pub struct BreadthFirst;

/// A search that can be taken a batch at a time.
pub(crate) struct Levels<'a, 'w> {
    search: &'a Search,
    workers: &'a Workers<'w>,
    seen: SeenStates,
    queue: StateQueue,
    predecessors: Predecessors,
    /// Absent if everything stays in memory.
    shares: Option<Shares>,
    /// The count of states when the shares were measured.
    measured_at: u64,
    /// How many states have left the queue.
    expanded: u64,
    /// That of the states being expanded, and the number of the first state beyond it.
    depth: usize,
    level_end: u64,
    /// The most states that the next batch expands.
    batch: usize,
    pub progress: Progress,
    pub broken: Vec<Check>,
    /// For each broken check.
    trace_ends: Vec<TraceEnd>,
    /// The state in which, or in a step from which, evaluation failed.
    failed_at: Option<TraceEnd>,
    /// Whether a batch that is stopped from outside is undone, so that the search can be saved.
    undoes: bool,
    /// False while only a part of a batch has been entered.
    is_between_batches: bool,
}

impl Strategy for BreadthFirst {
    fn run(&self, search: &Search, workers: &Workers) -> Result<SearchResult> {
        let mut levels = Levels::new(search, workers).with_disk();
        let halt = levels.enter_starts().and_then(|()| levels.finish(|_| Ok(()))).err();
        levels.result(halt)
    }
}

impl<'a, 'w> Levels<'a, 'w> {
    /// Keeps everything in memory.
    pub fn new(search: &'a Search, workers: &'a Workers<'w>) -> Self {
        Self {
            search,
            workers,
            seen: SeenStates::default(),
            queue: StateQueue::default(),
            predecessors: Predecessors::default(),
            shares: None,
            measured_at: 0,
            expanded: 0,
            depth: 0,
            level_end: 0,
            batch: SMALLEST_BATCH,
            progress: Progress::default(),
            broken: Vec::new(),
            trace_ends: Vec::new(),
            failed_at: None,
            undoes: false,
            is_between_batches: false,
        }
    }

    pub fn with_disk(self) -> Self {
        Self { shares: Shares::measure(&*self.workers.host, &self.workers.limits), ..self }
    }

    pub fn enter_starts(&mut self) -> Result<(), Halt> {
        for (number, starts) in self.search.starts.chunks(LARGEST_BATCH).enumerate() {
            let batch = Batch { search: self.search, seen: &self.seen, broken: &self.broken };
            let size = piece_size(starts.len());
            let runs = (number * LARGEST_BATCH..).step_by(size).zip(starts.chunks(size)).collect();
            let mut pieces = self.workers.map(runs, |worker, (first, run)| Piece::of_starts(batch, worker, run, first));
            self.check(&mut pieces, 0);
            self.enter(pieces, 0)?;
        }
        self.is_between_batches = true;
        Ok(())
    }

    /// Goes on to the end, and calls `between` before each batch.
    pub fn finish(&mut self, mut between: impl FnMut(&Self) -> Result<()>) -> Result<(), Halt> {
        loop {
            self.workers.report(self.progress);
            between(self).map_err(Halt::Failed)?;
            if !self.advance(LARGEST_BATCH)? {
                return Ok(());
            }
        }
    }

    /// Expands at most so many states. False once there are no more, or a whole level has answered the search.
    pub fn advance(&mut self, most: usize) -> Result<bool, Halt> {
        let search = self.search;
        if self.expanded == self.level_end {
            let depth = self.depth + usize::from(self.expanded > 0);
            if self.waiting() == 0 || search.is_answered(&self.broken) || !search.expands(depth) {
                return Ok(false);
            }
            (self.depth, self.level_end) = (depth, self.progress.distinct);
        }
        let count = (most.min(self.batch) as u64).min(self.level_end - self.expanded) as usize;
        let parents = self.queue.take(count, self.workers).map_err(Halt::Failed)?;
        let (mut pieces, disk) = self.expand(parents);
        let candidates: usize = pieces.iter().map(Piece::candidate_count).sum();
        let halted = self.check(&mut pieces, self.depth + 1);
        if self.undoes && self.is_cut_short(&pieces[..halted]) {
            return Err(self.undo(pieces));
        }
        pieces.truncate(halted);
        if self.undoes {
            self.workers.map(pieces.iter_mut().collect(), |_, piece| piece.parents.clear());
        }
        self.expanded += count as u64;
        self.is_between_batches = false;
        self.enter(pieces, self.depth + 1)?;
        let bytes_for_a_parent = self.queue.bytes_per_state * (1 + candidates / count);
        self.batch = (BYTES_IN_A_BATCH / bytes_for_a_parent.max(1)).clamp(SMALLEST_BATCH, LARGEST_BATCH);
        self.is_between_batches = true;
        disk.and_then(|()| self.fit_seen_states()).map_err(Halt::Failed)?;
        Ok(true)
    }

    /// The first round. Meanwhile the queue and the predecessors use the disk, with the result that is given last.
    fn expand(&mut self, parents: Vec<State>) -> (Vec<Piece>, Result<()>) {
        let (workers, depth, keeps_parents, next) = (self.workers, self.depth, self.undoes, self.batch);
        let batch = Batch { search: self.search, seen: &self.seen, broken: &self.broken };
        let (count, size, mut parents) = (parents.len(), piece_size(parents.len()), parents.into_iter());
        let first = self.expanded as StateNumber;
        let run = |at| (first + at as StateNumber, parents.by_ref().take(size).collect::<Vec<_>>());
        let runs = (0..count).step_by(size).map(run).collect();
        let expand = || {
            workers.map(runs, |worker, (first, parents)| {
                let mut piece = Piece::of_parents(batch, worker, &parents, first, depth);
                if keeps_parents {
                    piece.parents = parents;
                }
                piece
            })
        };
        let (queue, links) = (&mut self.queue, &mut self.predecessors);
        match &self.shares {
            Some(shares) if queue.needs_disk(&shares.queue) || links.needs_disk(&shares.predecessors) => {
                let use_disk =
                    || links.fit(&shares.predecessors).and_then(|()| queue.fit(&shares.queue, next, workers));
                let (disk, pieces) = workers.join(use_disk, expand);
                (pieces, disk)
            }
            _ => (expand(), Ok(())),
        }
    }

    /// The other two rounds. Gives how many pieces count: all, or those up to the first that halted.
    fn check(&mut self, pieces: &mut [Piece], depth: usize) -> usize {
        let up_to_halt = |all: &[Piece]| all.iter().position(|one| one.halt.is_some()).map_or(all.len(), |at| at + 1);
        let count = up_to_halt(pieces);
        let keys: Vec<&[u64]> = pieces[..count].iter().map(|piece| &piece.keys[..]).collect();
        let insertions = self.seen.insert(&keys, self.workers);
        self.workers.map(pieces[..count].iter_mut().enumerate().collect(), |worker, (position, piece)| {
            piece.check(worker, depth, &self.broken, insertions.of_list(position));
            if !self.search.expands(depth) {
                piece.entered.clear();
            }
        });
        up_to_halt(pieces)
    }

    /// What a limit cuts short is kept if it has a finding, since that may be the search's answer.
    fn is_cut_short(&self, pieces: &[Piece]) -> bool {
        pieces.last().and_then(|piece| piece.halt.as_ref()).is_some_and(Halt::is_from_outside)
            && (self.workers.host.is_interrupted() || pieces.iter().all(|piece| piece.findings.is_empty()))
    }

    fn undo(&mut self, mut pieces: Vec<Piece>) -> Halt {
        self.seen.remove(pieces.iter().flat_map(|piece| piece.keys.iter().copied()));
        self.queue.put_back(pieces.iter_mut().flat_map(|piece| piece.parents.drain(..)).collect());
        pieces.into_iter().find_map(|piece| piece.halt).expect("a piece has halted")
    }

    /// Numbers and queues the new states, which lie at `depth`.
    fn enter(&mut self, pieces: Vec<Piece>, depth: usize) -> Result<(), Halt> {
        let before = self.progress.distinct;
        let after = before + pieces.iter().map(|piece| piece.links.len() as u64).sum::<u64>();
        let period = (before + 1).next_power_of_two().clamp(STATES_AT_FIRST_SAMPLE, STATES_BETWEEN_SAMPLES);
        if before / period != after / period && self.search.expands(depth) {
            self.queue.sample(pieces.iter().flat_map(|piece| &piece.entered));
        }
        let mut halt = None;
        for piece in pieces {
            self.progress.generated += piece.generated;
            self.progress.distinct += piece.links.len() as u64;
            self.predecessors.extend(&piece.links);
            self.queue.extend(piece.entered);
            for (check, end) in piece.findings {
                if !self.broken.contains(&check) {
                    self.broken.push(check);
                    self.trace_ends.push(end);
                }
            }
            if piece.halt.is_some() {
                (halt, self.failed_at) = (piece.halt, piece.failed_at);
                break;
            }
        }
        if self.progress.distinct > before {
            self.progress.depth = depth;
        }
        self.progress.queued = self.waiting();
        if after + (1 << 28) >= u64::from(Link::START) {
            let error = Error::no_verdict(format!("the search has more than {after} states"));
            halt = halt.or(Some(Halt::Failed(error.help("the embedded engine counts no further; TLC does"))));
        }
        halt.map_or(Ok(()), Err)
    }

    fn fit_seen_states(&mut self) -> Result<()> {
        let added =
            (self.progress.distinct - self.measured_at) * self.queue.bytes_per_state.max(size_of::<State>()) as u64;
        if self.shares.is_none() || added < BYTES_BETWEEN_MEASUREMENTS as u64 {
            return Ok(());
        }
        self.measured_at = self.progress.distinct;
        self.shares = Shares::measure(&*self.workers.host, &self.workers.limits);
        self.shares.as_ref().map_or(Ok(()), |shares| self.seen.fit(&shares.seen, self.workers))?;
        self.progress.disk_bytes = self.seen.disk_bytes() + self.queue.disk_bytes() + self.predecessors.disk_bytes();
        Ok(())
    }

    /// How many states are yet to be expanded.
    pub fn waiting(&self) -> u64 {
        self.progress.distinct - self.expanded
    }

    /// Every state within so many steps of the starts has been checked.
    pub fn checked_depth(&self) -> usize {
        self.depth
    }

    pub fn result(&self, halt: Option<Halt>) -> Result<SearchResult> {
        self.workers.report(self.progress);
        self.workers.host.check_interrupt()?;
        let extent = match halt {
            // TLC would have stopped at the violation, short of a failure further on in its level.
            _ if self.search.is_answered(&self.broken) => Extent::Stopped,
            Some(Halt::Failed(error)) => return Err(error),
            Some(Halt::Budget) => Extent::Budget,
            None => Extent::Complete,
        };
        Ok(SearchResult { extent, progress: self.progress, found: self.found()? })
    }

    /// Each broken check with its trace.
    pub fn found(&self) -> Result<Vec<(Check, Vec<State>)>> {
        // Beside a deadlock, the others lie one step further.
        let only_deadlock = self.search.until.is_empty() && self.broken.contains(&Check::Deadlock);
        let findings = self.broken.iter().zip(&self.trace_ends);
        let findings = findings.filter(|(check, _)| !only_deadlock || **check == Check::Deadlock);
        findings.map(|(check, end)| Ok((*check, self.trace_to(end)?))).collect()
    }

    /// The trace to the state in which, or in a step from which, evaluation failed.
    pub fn trace_to_failure(&self) -> Option<Vec<State>> {
        self.failed_at.as_ref().and_then(|end| self.trace_to(end).ok())
    }

    fn trace_to(&self, end: &TraceEnd) -> Result<Vec<State>> {
        let (links, starts) = (&self.predecessors, &self.search.starts);
        let mut trace = trace::leading_to(end.numbered, links, starts, &mut self.workers.current())?;
        trace.extend(end.last.clone());
        Ok(trace)
    }
}

/// For checkpoints.
impl Levels<'_, '_> {
    pub fn undoing(self) -> Self {
        Self { undoes: true, ..self }
    }

    pub fn can_be_saved(&self) -> bool {
        self.is_between_batches
    }

    pub fn save(&self, output: &mut dyn Output) -> Result<()> {
        self.progress.save(output)?;
        let numbers = [self.expanded, self.level_end, self.depth as u64, self.batch as u64, self.broken.len() as u64];
        numbers.into_iter().try_for_each(|number| output.number(number))?;
        for (check, end) in self.broken.iter().zip(&self.trace_ends) {
            output.check(*check)?;
            output.number(end.numbered.into())?;
            output.states(end.last.as_slice())?;
        }
        self.seen.save(output)?;
        self.predecessors.save(output)?;
        self.queue.save(output, self.workers)
    }

    pub fn restore(&mut self, input: &mut dyn Input) -> Result<()> {
        self.progress = Progress::restore(input)?;
        (self.expanded, self.level_end) = (input.number()?, input.number()?);
        (self.depth, self.batch) = (input.number()? as usize, input.number()? as usize);
        for _ in 0..input.number()? {
            self.broken.push(input.check()?);
            self.trace_ends.push(TraceEnd { numbered: input.number()? as StateNumber, last: input.states()?.pop() });
        }
        let shares = self.shares.as_ref();
        self.seen = SeenStates::restore(input, self.progress.distinct, shares.map(|shares| &shares.seen))?;
        self.predecessors = Predecessors::restore(input, shares.map(|shares| &shares.predecessors))?;
        self.queue = StateQueue::restore(input, shares.map(|shares| &shares.queue), self.workers)?;
        self.is_between_batches = true;
        Ok(())
    }
}

fn piece_size(states: usize) -> usize {
    states.div_ceil(PIECES_IN_A_BATCH).max(SMALLEST_PIECE)
}
