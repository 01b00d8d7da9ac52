//! Trying drafts with fewer steps. A quick replay on the first variant rejects most before they are fully checked.

use std::hash::BuildHasher;
use std::sync::Arc;
use std::time::Instant;

use base::{Error, Result};
use eval::At;
use rustc_hash::FxHashMap;
use system::interrupt;

use super::guarantees::{Guarantees, is_about_its_end};
use super::{ScriptLine, ShrinkOptions, Unit, routes, units};
use crate::tools::author::dry_run::{DryRun, DryRunResult};
use crate::witness::check::Progress;
use crate::witness::plan::{Outcome, Route, Witness};
use crate::witness::stepper::{Frontier, Stepper};

/// Steps further apart are not tried as a pair.
const FURTHEST_PAIR: usize = 40;

pub struct Shrinker<'a> {
    witness: &'a Witness,
    pub(super) units: Vec<Unit>,
    pub(super) draft: Vec<ScriptLine>,
    pub(super) options: ShrinkOptions,
    /// It steps the first variant, and does not evaluate its checks.
    pub(super) stepper: Stepper,
    dry_run: DryRun<'a>,
    /// One for each run of the original script.
    guarantees: Vec<Guarantees>,
    /// One for each route of the draft.
    pub(super) tracks: Vec<Track>,
    started: Instant,
    progress: &'a Progress,
}

/// The steps of a route that the first variant takes before its outcome.
pub(super) struct Track {
    /// Positions in the draft.
    pub stops: Vec<usize>,
    /// Before each, and after the last.
    pub runs: Vec<Frontier>,
    /// The invariants that are broken at the end.
    violated: Vec<usize>,
    /// Whether the stops from some one on lead some runs, by their hash, to a likely end.
    known: FxHashMap<(usize, u64), bool>,
}

impl<'a> Shrinker<'a> {
    pub fn new(witness: &'a Witness, options: ShrinkOptions, progress: &'a Progress) -> Result<Self> {
        let (units, mut dry_run) = (units(witness), DryRun::of(witness)?);
        let rehearsed = dry_run.run(&witness.routes)?;
        if let Some(failure) = rehearsed.failures.first() {
            let error = Error::failed(format!("only a witness that passes can be shrunk: {}", failure.message()));
            let error =
                failure.labels().iter().fold(error, |error, label| error.label(&label.span, label.text.clone()));
            return Err(error.help("`tlawitness run` says more; what is to be kept is declared with `then`"));
        }
        let mut shrinker = Self {
            draft: (0..units.len()).map(|unit| ScriptLine { unit, step: None }).collect(),
            stepper: Stepper::new(&witness.variants, 0)?.without_checks(),
            guarantees: Vec::new(),
            tracks: Vec::new(),
            started: Instant::now(),
            witness,
            units,
            options,
            dry_run,
            progress,
        };
        shrinker.guarantees = shrinker.substance_of(&rehearsed)?;
        shrinker.lay_tracks(&witness.routes, &rehearsed)?;
        Ok(shrinker)
    }

    /// Returns whether it finished within the budget.
    pub fn run(&mut self) -> Result<bool> {
        let mut size = self.removable().len().next_power_of_two();
        while size > 0 {
            self.drop_blocks(size)?;
            size /= 2;
        }
        while self.has_time()?
            && (self.drop_blocks(1)?
                || self.drop_dependent()?
                || self.detour(0)?
                || self.drop_pairs()?
                || self.detour(self.options.states)?)
        {}
        self.has_time()
    }

    pub fn length(&self) -> usize {
        self.draft.iter().map(|entry| if entry.step.is_some() { 1 } else { self.units[entry.unit].steps() }).sum()
    }

    pub fn has_finding(&self) -> bool {
        self.guarantees.iter().any(|guarantees| guarantees.ends().is_none())
    }

    pub fn into_draft(self) -> Vec<ScriptLine> {
        self.draft
    }

    pub(super) fn has_time(&self) -> Result<bool> {
        interrupt::check()?;
        Ok(self.started.elapsed() < self.options.budget)
    }

    pub(super) fn is_removable(&self, position: usize) -> bool {
        self.units[self.draft[position].unit].is_removable
    }

    fn removable(&self) -> Vec<usize> {
        (0..self.draft.len()).filter(|&position| self.is_removable(position)).collect()
    }

    /// It works from the end, so that no later step needs the steps that are removed.
    fn drop_blocks(&mut self, size: usize) -> Result<bool> {
        let (removable, mut has_shrunk) = (self.removable(), false);
        for block in removable.rchunks(size) {
            has_shrunk |= self.has_time()? && self.try_without(block)?;
        }
        Ok(has_shrunk)
    }

    fn drop_pairs(&mut self) -> Result<bool> {
        let removable = self.removable();
        for (number, &first) in removable.iter().enumerate() {
            for &second in removable[number + 1..].iter().take(FURTHEST_PAIR) {
                if self.has_time()? && self.try_without(&[first, second])? {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// A step goes together with all that cannot be taken without it.
    fn drop_dependent(&mut self) -> Result<bool> {
        for route in 0..self.tracks.len() {
            let stops = self.tracks[route].stops.clone();
            for (number, &first) in stops.iter().enumerate() {
                if !self.has_time()? {
                    return Ok(false);
                }
                let (mut runs, mut dropped) = (self.tracks[route].runs[number].clone(), vec![first]);
                for &stop in &stops[number + 1..] {
                    match self.pass(&runs, stop) {
                        Some(after) => runs = after,
                        None => dropped.push(stop),
                    }
                }
                if dropped.iter().all(|&stop| self.is_removable(stop)) && self.try_without(&dropped)? {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// The positions ascend.
    fn try_without(&mut self, dropped: &[usize]) -> Result<bool> {
        let is_dropped = |position: &usize| dropped.binary_search(position).is_ok();
        for route in 0..self.tracks.len() {
            let stops = self.tracks[route].stops.clone();
            let (Some(first), Some(last)) = (stops.iter().position(is_dropped), stops.iter().rposition(is_dropped))
            else {
                continue;
            };
            let start = self.tracks[route].runs[first].clone();
            let mut between = stops[first..last].iter().filter(|stop| !is_dropped(stop));
            let runs = between.try_fold(start, |runs, &stop| self.pass(&runs, stop));
            if !runs.is_some_and(|runs| self.is_promising(route, last + 1, runs)) {
                return Ok(false);
            }
        }
        let kept = self.draft.iter().enumerate().filter(|(position, _)| !is_dropped(position));
        self.try_draft(kept.map(|(_, entry)| entry.clone()).collect())
    }

    /// Accepts the draft if it passes and shows no less. A draft that cannot be evaluated is rejected.
    pub(super) fn try_draft(&mut self, draft: Vec<ScriptLine>) -> Result<bool> {
        let routes = routes(self.witness, &self.units, &draft)?;
        let passing = self.dry_run.run(&routes).ok().filter(|rehearsed| rehearsed.failures.is_empty());
        let guarantees = passing.as_ref().and_then(|rehearsed| self.substance_of(rehearsed).ok());
        interrupt::check()?;
        let shows_all =
            guarantees.is_some_and(|own| own.iter().zip(&self.guarantees).all(|(own, first)| own.covers(first)));
        let Some(rehearsed) = passing.filter(|_| shows_all) else { return Ok(false) };
        self.draft = draft;
        self.lay_tracks(&routes, &rehearsed)?;
        (self.progress)(&format!("shrinking: {} steps", self.length()));
        Ok(true)
    }

    /// Whether the stops from this one on take the runs to an end like the script's.
    pub(super) fn is_promising(&mut self, route: usize, mut stop: usize, mut runs: Frontier) -> bool {
        let mut met = Vec::new();
        let answer = loop {
            let key = (stop, rustc_hash::FxBuildHasher.hash_one(&runs.arrivals));
            if let Some(&known) = self.tracks[route].known.get(&key) {
                break known;
            }
            let Some(&position) = self.tracks[route].stops.get(stop) else { break self.ends_alike(route, &runs) };
            let Some(after) = self.pass(&runs, position) else { break false };
            met.push(key);
            (stop, runs) = (stop + 1, after);
        };
        self.tracks[route].known.extend(met.into_iter().map(|key| (key, answer)));
        answer
    }

    fn ends_alike(&mut self, route: usize, runs: &Frontier) -> bool {
        let (variant, states) = (self.stepper.variant(), runs.states());
        let ends = self.guarantees[route * self.witness.variants.len()].ends().filter(|ends| !ends.is_empty());
        let mut broken = self.tracks[route].violated.iter().filter_map(|&check| variant.checks[check].always.as_ref());
        let engine = &mut self.stepper.engine;
        ends.is_none_or(|ends| states.iter().any(|state| ends.contains(state)))
            && broken.all(|term| states.iter().any(|state| matches!(engine.truth(term, At::state(state)), Ok(false))))
    }

    fn pass(&mut self, runs: &Frontier, position: usize) -> Option<Frontier> {
        let (entry, stepper) = (&self.draft[position], &mut self.stepper);
        let after = match &entry.step {
            None => stepper.pass(runs.clone(), &self.units[entry.unit].items),
            Some(text) => stepper.written_step(text).and_then(|step| stepper.take(runs, &step)),
        };
        after.ok().filter(|after| !after.arrivals.is_empty())
    }

    fn substance_of(&mut self, rehearsed: &DryRunResult) -> Result<Vec<Guarantees>> {
        let mut all = Vec::new();
        for (route, runs) in self.witness.routes.iter().zip(rehearsed.runs.chunks(self.witness.variants.len())) {
            for (run, engine) in runs.iter().zip(&mut self.dry_run.players) {
                all.push(Guarantees::of(run, engine, is_about_its_end(route, runs))?);
            }
        }
        Ok(all)
    }

    fn lay_tracks(&mut self, routes: &[Route], rehearsed: &DryRunResult) -> Result<()> {
        self.tracks.clear();
        let start = self.stepper.start()?;
        for (number, (route, run)) in
            routes.iter().zip(rehearsed.runs.iter().step_by(self.witness.variants.len())).enumerate()
        {
            let ending = &run.ending;
            let falls = route
                .items
                .iter()
                .position(|item| ending.place.as_ref().is_some_and(|place| Arc::ptr_eq(place, &item.place)));
            let last_item = match ending.outcome {
                _ if ending.is_of_loop => route.items.len(),
                Outcome::Holds | Outcome::FindsNothing | Outcome::Unfair | Outcome::DoesNotClose => route.items.len(),
                Outcome::Blocks => falls.unwrap_or(0),
                Outcome::Violates | Outcome::Deadlocks => falls.map_or(0, |falls| falls + 1),
            };
            let mut track = Track {
                stops: Vec::new(),
                runs: vec![start.clone()],
                violated: ending.violated.clone(),
                known: FxHashMap::default(),
            };
            let mut items = 0;
            for position in (0..self.draft.len())
                .filter(|&position| self.units[self.draft[position].unit].is_on(number))
                .collect::<Vec<_>>()
            {
                let (entry, unit) = (&self.draft[position], &self.units[self.draft[position].unit]);
                items += if entry.step.is_some() { 1 } else { unit.items.len() };
                if items > last_item {
                    break;
                }
                if unit.steps() > 0 {
                    let Some(after) = self.pass(&track.runs[track.stops.len()], position) else { break };
                    track.stops.push(position);
                    track.runs.push(after);
                }
            }
            self.tracks.push(track);
            // A violation inside a loop, or of a property, need not show at the end of the track.
            let end = self.tracks[number].runs[self.tracks[number].stops.len()].clone();
            if !self.ends_alike(number, &end) {
                self.tracks[number].violated.clear();
            }
        }
        Ok(())
    }
}
