//! Replacing a stretch of steps by fewer that are not in the script.

use std::ops::Range;

use base::Result;
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use value::State;

use super::ScriptLine;
use super::trials::Shrinker;
use crate::witness::engine::Move;
use crate::witness::stepper::Frontier;

/// Of the paths from one state that suit the first variant, at most this many are checked on all variants.
const MOST_JUDGED: usize = 24;
/// The most steps that one detour skips, unless it goes to the very end.
const LONGEST_STRETCH: usize = 64;

/// States in the order of their distance, each with the position of the one before it and the step from there.
type Surroundings = IndexMap<State, (usize, Option<(usize, Move)>), FxBuildHasher>;

impl Shrinker<'_> {
    /// Looks at so many states around each step. With none, a stretch is just left out.
    pub(super) fn detour(&mut self, states: usize) -> Result<bool> {
        for route in 0..self.tracks.len() {
            for first in 0..self.tracks[route].stops.len() {
                if self.has_time()? && self.detour_from(route, first, states)? {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    fn detour_from(&mut self, route: usize, first: usize, states: usize) -> Result<bool> {
        let stops = self.tracks[route].stops.clone();
        let branch = |position: usize| self.units[self.draft[position].unit].route;
        let is_free = |&&stop: &&usize| self.is_removable(stop) && branch(stop) == branch(stops[first]);
        let last = first + stops[first..].iter().take_while(is_free).count();
        let around = self.surroundings(&self.tracks[route].runs[first].clone(), states, last - first)?;
        let mut promising = Vec::new();
        for (number, (state, (distance, _))) in around.iter().enumerate() {
            if !self.has_time()? {
                return Ok(false);
            }
            for resume in
                (first + distance + 1..=last).filter(|&resume| resume <= first + LONGEST_STRETCH || resume == last)
            {
                if self.is_promising(route, resume, Frontier::at(state)) {
                    promising.push((resume - first - distance, number, resume));
                }
            }
        }
        promising.sort_by_key(|&(saved, ..)| std::cmp::Reverse(saved));
        for (_, number, resume) in promising.into_iter().take(MOST_JUDGED) {
            let Some(lines) = self.lines_to(&around, number) else { continue };
            let stretch = stops[first]..stops[resume - 1] + 1;
            // What is declared between the old steps goes after the new ones, or else before them.
            for place in [stretch.start, stretch.end - 1] {
                if self.try_draft(self.replaced(stretch.clone(), place, &lines))? {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    fn surroundings(&mut self, runs: &Frontier, most: usize, steps: usize) -> Result<Surroundings> {
        let mut around: Surroundings =
            runs.states().into_iter().take(most.max(1)).map(|state| (state.clone(), (0, None))).collect();
        let mut next = 0;
        while let Some((state, &(distance, _))) = around.get_index(next) {
            if around.len() >= most || distance + 1 >= steps || !self.has_time()? {
                break;
            }
            for mut each in self.stepper.engine.moves(&state.clone()).unwrap_or_default() {
                for successor in std::mem::take(&mut each.successors).into_iter().take(most) {
                    around.entry(successor).or_insert_with(|| (distance + 1, Some((next, each.clone()))));
                }
            }
            next += 1;
        }
        Ok(around)
    }

    fn lines_to(&mut self, around: &Surroundings, mut number: usize) -> Option<Vec<String>> {
        let mut lines = Vec::new();
        while let (to, (_, Some((before, by)))) = around.get_index(number)? {
            lines.push(
                self.stepper
                    .line_between(around.get_index(*before)?.0, to, (&by.call.action, &by.call.arguments))
                    .ok()?,
            );
            number = *before;
        }
        lines.reverse();
        Some(lines)
    }

    fn replaced(&self, stretch: Range<usize>, place: usize, lines: &[String]) -> Vec<ScriptLine> {
        let mut draft = Vec::new();
        for (position, entry) in self.draft.iter().enumerate() {
            if position == place {
                draft
                    .extend(lines.iter().map(|line| ScriptLine { unit: entry.unit, step: Some(line.as_str().into()) }));
            } else if !stretch.contains(&position) || !self.is_removable(position) {
                draft.push(entry.clone());
            }
        }
        draft
    }
}
