//! One worker's share of a hunt: walks from the states of its own archive.

use std::sync::Arc;

use base::{Error, ErrorKind, Result};
use rustc_hash::FxHashSet;
use value::{State, Value, mix};

use super::archive::{Archive, Entry};
use super::features::Features;
use super::path::Path;
use super::processes::Processes;
use super::random::Random;
use super::swarm::{Swarm, Usage};
use crate::system::{Check, Nearness, Selection, TransitionSystem};
use crate::task::Search;

/// The size of the table in which the nearness of each invariant is remembered.
const REMEMBERED: usize = 1 << 14;
/// So many successors in a row outside the constraints end a walk.
const MOST_REFUSALS: usize = 8;
const FROM_A_START: f32 = 0.02;
/// The share of the walks that keep most preferences of the walk that found their first state.
const INHERITING: f32 = 0.5;
/// The share of the walks that start some steps before their cell.
const BACKING_UP: f32 = 0.1;
/// The chance that a walk changes some preferences after a step.
const NEW_PHASE: f32 = 0.02;
/// A walk goes on for at least so many steps after a surprise.
const AFTER_SURPRISE: usize = 12;
const WALK_FROM_A_START: usize = 100;
const SHORTEST_WALK: usize = 8;
const WALK_DOUBLINGS: usize = 4;
/// Stands for any greater distance, so that an invariant that cannot be broken does not hide the others.
const FARTHEST: f64 = 100.0;

pub struct Walker<'a> {
    search: &'a Search,
    /// No walk goes further from the starts.
    pub deepest_allowed: usize,
    random: Random,
    features: Features<'a>,
    pub archive: Archive,
    pub usage: Vec<Usage>,
    remembered: Vec<(u64, Nearness)>,
    /// For each invariant, the least distance to breaking it and the shortest run that came so near.
    pub nearest: Vec<Option<(f64, Path)>>,
    /// The fingerprints of the states of the current walk.
    visited: FxHashSet<u64>,
    ranks: Vec<u32>,
    pub generated: u64,
    pub walks: u64,
    pub deepest: usize,
    pub broken: Vec<Check>,
    pub found: Vec<(Check, Path)>,
    /// The run whose last state, or a step from it, is being evaluated.
    current: Option<Path>,
    /// The first evaluation error. It ends its walk, but not the hunt.
    pub failure: Option<(Error, Path)>,
}

impl<'a> Walker<'a> {
    /// The search has a start.
    pub fn new(
        search: &'a Search,
        processes: &'a Processes,
        system: &dyn TransitionSystem,
        deepest_allowed: usize,
        mut random: Random,
    ) -> Self {
        let mut features = Features::new(processes, &search.starts[0], system.invariant_variables());
        Self {
            search,
            deepest_allowed,
            archive: Archive::new(&mut features, &mut random),
            random,
            usage: vec![Usage::default(); system.alternatives()],
            remembered: vec![Default::default(); REMEMBERED],
            nearest: vec![None; features.invariants.len()],
            features,
            visited: FxHashSet::default(),
            ranks: vec![0; system.alternatives()],
            generated: 0,
            walks: 0,
            deepest: 0,
            broken: Vec::new(),
            found: Vec::new(),
            current: None,
            failure: None,
        }
    }

    /// Puts the states of a run into the archive, so that walks start along it.
    pub fn start_along(&mut self, system: &mut dyn TransitionSystem, trace: &[State]) {
        let mut path = Path::starting_at(trace[0].clone());
        for state in &trace[1..] {
            let swarm = Swarm::random(&self.usage, self.features.processes.members.len(), &mut self.random);
            path = path.then(state.clone());
            self.arrive(system, &path, &Arc::new(swarm), None);
        }
    }

    /// Takes walks until it has generated so many more states, or the search is answered.
    pub fn run(&mut self, system: &mut dyn TransitionSystem, states: u64) -> Result<()> {
        let end = self.generated + states;
        while self.generated < end && !self.search.is_answered(&self.broken) {
            self.archive.renew(&mut self.features, &mut self.random);
            let (path, swarm) = self.choose_start();
            self.generated += 1;
            if path.depth() > 0 || system.admits(path.state(), 0, None)? {
                match self.walk(system, path, Arc::new(swarm)) {
                    Err(error) if error.kind() == ErrorKind::BadInput => {
                        self.failure = self.failure.take().or(self.current.take().map(|path| (error, path)));
                    }
                    walked => walked?,
                }
            }
        }
        Ok(())
    }

    fn choose_start(&mut self) -> (Path, Swarm) {
        let (random, processes, starts) =
            (&mut self.random, self.features.processes.members.len(), &self.search.starts);
        let entry = if random.chance(FROM_A_START) { None } else { self.archive.choose(random) };
        let swarm = match entry.filter(|_| random.chance(INHERITING)) {
            Some(entry) => entry.swarm.varied(&self.usage, processes, random),
            None => Swarm::random(&self.usage, processes, random),
        };
        let start = || Path::starting_at(starts[random.below(starts.len())].clone());
        let mut path = entry.map(|entry| entry.path.clone()).unwrap_or_else(start);
        let back = if random.chance(BACKING_UP) { random.size(path.depth()) } else { 0 };
        for _ in 0..back {
            path = path.before().unwrap_or(&path).clone();
        }
        (path, swarm)
    }

    fn walk(&mut self, system: &mut dyn TransitionSystem, mut path: Path, mut swarm: Arc<Swarm>) -> Result<()> {
        let length = SHORTEST_WALK << self.random.below(WALK_DOUBLINGS);
        let (mut left, mut refusals) = (if path.depth() == 0 { WALK_FROM_A_START } else { length }, 0);
        self.walks += 1;
        self.visited.clear();
        self.arrive(system, &path, &swarm, None);
        while left > 0 && refusals < MOST_REFUSALS && path.depth() <= self.deepest_allowed {
            self.current = Some(path.clone());
            let Some((alternative, state)) = self.successor(system, &path, &swarm)? else {
                return self.check_deadlock(system, &path);
            };
            if path.depth() == self.deepest_allowed {
                break;
            }
            let next = path.then(state);
            self.check(system, &path, &next)?;
            if self.search.is_answered(&self.broken) {
                break;
            }
            self.current = Some(path.clone());
            if system.admits(next.state(), next.depth(), Some(path.state()))? {
                (path, refusals, left) = (next, 0, left - 1);
                if self.arrive(system, &path, &swarm, Some(alternative)) {
                    left = left.max(AFTER_SURPRISE);
                }
                if self.random.chance(NEW_PHASE) {
                    swarm =
                        Arc::new(swarm.varied(&self.usage, self.features.processes.members.len(), &mut self.random));
                }
            } else {
                self.visited.insert(next.state().fingerprint());
                refusals += 1;
            }
        }
        Ok(())
    }

    fn check(&mut self, system: &mut dyn TransitionSystem, path: &Path, next: &Path) -> Result<()> {
        let mut broken = Vec::new();
        system.check_step([path.state(), next.state()], path.depth(), &self.broken, &mut |check| broken.push(check))?;
        self.current = Some(next.clone());
        let checked = system.check_state(next.state(), next.depth(), &self.broken, &mut |check| broken.push(check));
        broken.into_iter().for_each(|check| self.note(check, next));
        checked
    }

    /// `by` is the alternative taken, if this is not the start of a walk. Gives whether the state is a surprise.
    fn arrive(
        &mut self,
        system: &mut dyn TransitionSystem,
        path: &Path,
        swarm: &Arc<Swarm>,
        by: Option<usize>,
    ) -> bool {
        self.visited.insert(path.state().fingerprint());
        self.deepest = self.deepest.max(path.depth());
        self.features.describe(path.state());
        self.features.set_shared(self.features.of_alternative(), by.map_or(0, |alternative| alternative as u64));
        let mut distance = 0.0;
        for invariant in 0..self.nearest.len() {
            let nearness = self.nearness(system, invariant, path);
            self.features.set_shared(self.features.of_invariant(invariant), nearness.pattern);
            distance += nearness.distance.min(FARTHEST) as f32;
            let nearest = &mut self.nearest[invariant];
            if nearest.as_ref().is_none_or(|(least, run)| (nearness.distance, path.depth()) < (*least, run.depth())) {
                *nearest = Some((nearness.distance, path.clone()));
            }
        }
        self.archive.file(&Entry { path: path.clone(), swarm: swarm.clone(), distance }, &self.features, by.is_none())
    }

    fn nearness(&mut self, system: &mut dyn TransitionSystem, invariant: usize, path: &Path) -> Nearness {
        let fold = |key, &variable: &usize| path.state().values()[variable].folded_into(key);
        let key = mix(self.features.invariants[invariant].iter().fold(mix(invariant as u64 + 1), fold));
        let entry = &mut self.remembered[key as usize % REMEMBERED];
        if entry.0 != key {
            *entry = (key, system.nearness(invariant, path.state(), path.depth()));
        }
        entry.1
    }

    /// Draws a rank for each alternative by its weight, and takes the lowest that leads to a state new to this walk.
    fn successor(
        &mut self,
        system: &mut dyn TransitionSystem,
        path: &Path,
        swarm: &Swarm,
    ) -> Result<Option<(usize, State)>> {
        let Self { random, ranks, visited, generated, usage, .. } = self;
        for (rank, weight) in ranks.iter_mut().zip(&swarm.weights) {
            // Positive numbers are ordered as their bits are.
            *rank =
                if *weight == 0.0 { u32::MAX } else { (random.fraction() / weight).to_bits().clamp(1, u32::MAX - 1) };
        }
        let processes = self.features.processes;
        let may_bind = |_, value: &Value| swarm.silent == 0 || processes.named_in(value) & swarm.silent == 0;
        let (leans, is_reversed) = (random.chance(swarm.lean.abs()), swarm.lean > 0.0);
        let selection = Selection { ranks, shuffle: (!leans).then(|| random.seed()), is_reversed, may_bind: &may_bind };
        let (mut best, mut limit, mut rivals) = (None, u32::MAX, 0);
        system.selected_successors(path.state(), path.depth(), selection, &mut |alternative, _, state| {
            *generated += 1;
            if !visited.contains(&state.fingerprint()) {
                rivals = if ranks[alternative] < limit { 1 } else { rivals + 1 };
                limit = ranks[alternative];
                if rivals == 1 || if leans { is_reversed } else { random.below(rivals) == 0 } {
                    best = Some((alternative, state));
                }
            }
            limit
        })?;
        for (usage, &rank) in usage.iter_mut().zip(&*ranks) {
            usage.tried += u64::from(rank <= limit && rank < u32::MAX);
        }
        let Some((alternative, state)) = best else { return Ok(None) };
        usage[alternative].taken += 1;
        Ok(Some((alternative, state)))
    }

    fn check_deadlock(&mut self, system: &mut dyn TransitionSystem, path: &Path) -> Result<()> {
        if self.search.deadlock && !self.broken.contains(&Check::Deadlock) {
            let mut successors = Vec::new();
            system.successors(path.state(), path.depth(), path.state().fingerprint(), &mut successors)?;
            self.generated += successors.len() as u64;
            if successors.is_empty() {
                self.note(Check::Deadlock, path);
            }
        }
        Ok(())
    }

    fn note(&mut self, check: Check, path: &Path) {
        self.broken.push(check);
        self.found.push((check, path.clone()));
    }
}
