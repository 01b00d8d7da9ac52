//! Breadth-first search that also keeps the graph, and looks for loops in it as it grows.

use std::sync::atomic::Ordering::Relaxed;

use base::{Cancellation, Error, Result};
use value::State;

use super::components::{is_satisfiable, satisfying_paths};
use super::goal::Goal;
use super::letter::Letter;
use super::states::{Expansion, StateGraph};
use crate::system::Check;
use crate::task::{Extent, Progress, Search, SearchResult};
use crate::workers::{Halt, Strategy, Worker, Workers};

const BATCH: usize = 2048;
const PIECE: usize = 32;
/// A smaller graph is finished first, which gives the shortest lassos.
const STATES_AT_FIRST_LOOK: usize = 20_000;
/// So the looks at the unfinished graph together cost little more than the last.
const GROWTH_BETWEEN_LOOKS: usize = 4;

/// Checks all that [`crate::BreadthFirst`] does, and proves the goal's properties or leaves their lassos in it.
///
/// The search must have no symmetry, under which a loop of orbits may be unfair though it looks fair.
pub struct Exhaustive<'a> {
    pub goal: &'a Goal,
    /// As [`Search::until`], for the goal's properties. Each comes with its safety half, which may be broken instead.
    pub until: Vec<(usize, Option<Check>)>,
}

/// A broken check, in a state that was reached from this node or is a start.
struct Finding {
    check: Check,
    parent: Option<u32>,
    state: State,
}

/// What one worker made of a run of states.
#[derive(Default)]
struct Piece {
    /// For each state that was expanded, its number of edges.
    degrees: Vec<usize>,
    edges: Vec<(Target, Letter)>,
    generated: u64,
    findings: Vec<Finding>,
}

enum Target {
    Known(u32),
    Unseen(u64, State),
}

struct Levels<'a, 'w> {
    strategy: &'a Exhaustive<'a>,
    search: &'a Search,
    workers: &'a Workers<'w>,
    states: StateGraph,
    /// By node.
    parents: Vec<u32>,
    /// The states of the first nodes after the prefix, which are their own parents.
    starts: Vec<State>,
    progress: Progress,
    findings: Vec<Finding>,
}

/// What the workers share.
#[derive(Clone, Copy)]
struct Level<'a> {
    search: &'a Search,
    states: &'a StateGraph,
    parents: &'a [u32],
    depth: usize,
    broken: &'a [Check],
}

impl Strategy for Exhaustive<'_> {
    fn run(&self, search: &Search, workers: &Workers) -> Result<SearchResult> {
        assert!(search.symmetry.is_none(), "liveness is checked without symmetry");
        let (states, (starts, progress, findings)) = (StateGraph::new(&self.goal.prefix), Default::default());
        let parents = (0..states.first).collect();
        let mut levels = Levels { strategy: self, search, workers, states, parents, starts, progress, findings };
        let halt = levels.visit_all().err();
        workers.host.check_interrupt()?;
        let is_cut_short = levels.is_answered();
        if !is_cut_short && !matches!(halt, Some(Halt::Failed(_))) {
            levels.look_for_loops()?;
        }
        let extent = match halt {
            None if !is_cut_short && levels.findings.is_empty() => Extent::Complete,
            _ if levels.is_answered() => Extent::Stopped,
            Some(Halt::Failed(error)) => return Err(error),
            Some(Halt::Budget) => Extent::Budget,
            None => Extent::Complete,
        };
        if extent == Extent::Complete && !self.goal.is_any_violated() {
            let cancellation = Cancellation::new(workers.host.clone(), &workers.limits);
            let has_fair_behaviour = is_satisfiable(&levels.states.graph, &self.goal.fairness, &cancellation)?;
            self.goal.lacks_fair_behaviour.store(!has_fair_behaviour, Relaxed);
        }
        if search.until.is_empty() && levels.broken().contains(&Check::Deadlock) {
            // The others lie one step further.
            levels.findings.retain(|finding| finding.check == Check::Deadlock);
        }
        let found = levels.findings.iter().map(|finding| Ok((finding.check, levels.trace(finding)?)));
        Ok(SearchResult { extent, progress: levels.progress, found: found.collect::<Result<_>>()? })
    }
}

impl Levels<'_, '_> {
    fn visit_all(&mut self) -> Result<(), Halt> {
        let mut piece = Piece::default();
        let workers = self.workers;
        let halt = workers.current().attempt(|worker| self.start(worker, &mut piece));
        self.absorb(piece, 0, &mut Vec::new()).map_err(Halt::Failed)?;
        let (mut level, mut halt) = (self.starts.clone(), halt);
        let (mut expanded, mut next_look) = (self.states.first as usize, STATES_AT_FIRST_LOOK);
        for depth in 0.. {
            halt = self.check(&level, expanded, depth).or(halt);
            if let Some(halt) = halt {
                return Err(halt);
            }
            self.progress.depth = if level.is_empty() { self.progress.depth } else { depth };
            if level.is_empty() || self.is_answered() {
                break;
            }
            let mut waiting = std::mem::take(&mut level).into_iter();
            while halt.is_none() && waiting.len() > 0 {
                let batch: Vec<State> = waiting.by_ref().take(BATCH).collect();
                halt = self.expand(&batch, expanded, depth, &mut level);
                expanded += batch.len();
                self.progress.queued = (waiting.len() + level.len()) as u64;
                self.workers.report(self.progress);
                if expanded >= next_look && halt.is_none() {
                    next_look = expanded * GROWTH_BETWEEN_LOOKS;
                    self.look_for_loops().map_err(Halt::Failed)?;
                    if self.is_answered() && self.findings.is_empty() {
                        return Ok(());
                    }
                }
            }
            expanded += waiting.len();
        }
        Ok(())
    }

    fn start(&mut self, worker: &mut Worker, piece: &mut Piece) -> Result<()> {
        for state in &self.search.starts {
            piece.generated += 1;
            if !worker.system.admits(state, 0, None)? {
                worker.system.check_state(state, 0, &[], &mut |check| piece.note(check, None, state))?;
            } else if let (node, true) = self.states.enter_start(worker.key(state, 0)?, state)? {
                self.starts.push(state.clone());
                self.parents.push(node);
            }
        }
        Ok(())
    }

    fn check(&mut self, states: &[State], first: usize, depth: usize) -> Option<Halt> {
        self.in_pieces(states, first, depth, &mut Vec::new(), |level, worker, piece, _, node, state| {
            worker
                .system
                .check_state(state, depth, level.broken, &mut |check| piece.note(check, level.parent(node), state))
        })
    }

    fn expand(&mut self, states: &[State], first: usize, depth: usize, entered: &mut Vec<State>) -> Option<Halt> {
        self.in_pieces(states, first, depth, entered, |level, worker, piece, expansion, node, state| {
            expansion.fill(worker, state, depth)?;
            level.add_edges(worker, piece, expansion, node, state)
        })
    }

    /// Shares the states, whose nodes count from `first`, among the workers, and merges their results in order.
    fn in_pieces(
        &mut self,
        states: &[State],
        first: usize,
        depth: usize,
        entered: &mut Vec<State>,
        work: impl Fn(Level, &mut Worker, &mut Piece, &mut Expansion, u32, &State) -> Result<()> + Sync,
    ) -> Option<Halt> {
        let broken = self.broken();
        let level = Level { search: self.search, states: &self.states, parents: &self.parents, depth, broken: &broken };
        let runs = (first as u32..).step_by(PIECE).zip(states.chunks(PIECE)).collect();
        let pieces = self.workers.map(runs, |worker, (first, states): (u32, &[State])| {
            let (mut piece, mut expansion) = Default::default();
            let mut nodes = (first..).zip(states);
            let halt = worker.attempt(|worker| {
                nodes.try_for_each(|(node, state)| work(level, worker, &mut piece, &mut expansion, node, state))
            });
            (first, piece, halt)
        });
        pieces
            .into_iter()
            .find_map(|(first, piece, halt)| self.absorb(piece, first, entered).err().map(Halt::Failed).or(halt))
    }

    fn absorb(&mut self, piece: Piece, first: u32, entered: &mut Vec<State>) -> Result<()> {
        let (mut edges, mut row) = (piece.edges.into_iter(), Vec::new());
        for (node, degree) in (first..).zip(piece.degrees) {
            row.extend(edges.by_ref().take(degree).map(|(target, letter)| match target {
                Target::Known(to) => (to, letter),
                Target::Unseen(key, state) => {
                    let (to, is_new) = self.states.enter(key);
                    if is_new {
                        self.parents.push(node);
                        entered.push(state);
                    }
                    (to, letter)
                }
            }));
            self.states.graph.connect(node, row.drain(..))?;
        }
        self.progress.generated += piece.generated;
        self.progress.distinct = self.parents.len() as u64 - u64::from(self.states.first);
        for finding in piece.findings {
            if self.findings.iter().all(|known| known.check != finding.check) {
                self.findings.push(finding);
            }
        }
        Ok(())
    }

    fn look_for_loops(&self) -> Result<()> {
        let (goal, states, Workers { host, limits, .. }) = (self.strategy.goal, &self.states, self.workers);
        let violations: Vec<_> = goal.open().into_iter().map(|property| &goal.violations[property]).collect();
        for (property, path) in goal.open().into_iter().zip(satisfying_paths(&states.graph, &violations, self.workers))
        {
            let Some(path) = path? else { continue };
            let cancellation = Cancellation::new(host.clone(), limits);
            goal.note(goal.lasso((property, &path), states, (&mut self.workers.current(), &cancellation))?);
        }
        Ok(())
    }

    fn broken(&self) -> Vec<Check> {
        self.findings.iter().map(|finding| finding.check).collect()
    }

    fn is_answered(&self) -> bool {
        let (Exhaustive { goal, until }, broken) = (self.strategy, self.broken());
        (goal.is_any_violated() || !broken.is_empty())
            && self.search.until.iter().all(|check| broken.contains(check))
            && until.iter().all(|(property, half)| {
                !goal.open().contains(property) || half.is_some_and(|half| broken.contains(&half))
            })
    }

    fn trace(&self, finding: &Finding) -> Result<Vec<State>> {
        let parent = |&node: &u32| Some(self.parents[node as usize]).filter(|&parent| parent != node);
        let mut path: Vec<u32> = std::iter::successors(finding.parent, parent).collect();
        let mut trace: Vec<State> =
            path.pop().map(|start| self.starts[(start - self.states.first) as usize].clone()).into_iter().collect();
        let mut worker = self.workers.current();
        worker.lift_limits();
        while let (Some(node), Some(state)) = (path.pop(), trace.last()) {
            let next = self.states.follow(&mut worker, (state, trace.len() - 1), node, None)?;
            trace.push(next.ok_or_else(|| {
                Error::unsupported("the search found a violation, but the steps to it cannot be taken again")
            })?);
        }
        trace.push(finding.state.clone());
        Ok(trace)
    }
}

impl Level<'_> {
    fn parent(&self, node: u32) -> Option<u32> {
        Some(self.parents[node as usize]).filter(|&parent| parent != node)
    }

    fn add_edges(
        &self,
        worker: &mut Worker,
        piece: &mut Piece,
        expansion: &Expansion,
        node: u32,
        state: &State,
    ) -> Result<()> {
        let (depth, first_edge) = (self.depth, piece.edges.len());
        if expansion.generated == 0 && self.search.deadlock {
            piece.note(Check::Deadlock, self.parent(node), state);
        }
        piece.edges.push((Target::Known(node), expansion.labels.of_stuttering()));
        let is_last = self.search.depth == Some(depth);
        piece.generated += if is_last { 0 } else { expansion.generated as u64 };
        for (position, next) in expansion.successors.iter().enumerate().filter(|_| !is_last) {
            let mut broken = |check| piece.note(check, Some(node), next);
            worker.system.check_step([state, next], depth, self.broken, &mut broken)?;
            if !worker.system.admits(next, depth + 1, Some(state))? {
                worker.system.check_state(next, depth + 1, self.broken, &mut broken)?;
                continue;
            }
            let key = worker.key(next, depth + 1)?;
            let target = self.states.number(key).map_or_else(|| Target::Unseen(key, next.clone()), Target::Known);
            piece.edges.push((target, expansion.labels.of_step(position)));
        }
        piece.degrees.push(piece.edges.len() - first_edge);
        Ok(())
    }
}

impl Piece {
    fn note(&mut self, check: Check, parent: Option<u32>, state: &State) {
        if self.findings.iter().all(|finding| finding.check != check) {
            self.findings.push(Finding { check, parent, state: state.clone() });
        }
    }
}
