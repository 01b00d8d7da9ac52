//! All the runs as one narrative, in which shared steps appear once.

use std::cmp::Reverse;
use std::ops::Range;

use super::Drawn;
use super::words::steps_taken;
use crate::witness::verdict::Moment;

/// The shared steps, a branch's, or those by which a variant parts from the first.
pub struct Part<'a> {
    /// Absent for the first, unless it is all of a branch.
    pub heading: Option<String>,
    pub teller: Drawn<'a>,
    pub scenes: Vec<Scene<'a>>,
}

pub struct Scene<'a> {
    pub title: Option<&'a str>,
    /// From the moment before its first step to the moment after its last.
    pub moments: Range<usize>,
    /// The first variant that takes part in it, whose states are the ones to show.
    pub shown: Drawn<'a>,
    /// The runs that end in it.
    pub endings: Vec<Drawn<'a>>,
}

impl Scene<'_> {
    /// The numbers of its steps.
    pub fn steps(&self) -> Range<usize> {
        self.moments.start + 1..self.moments.end + 1
    }
}

pub fn split<'a>(runs: &[Drawn<'a>]) -> Vec<Part<'a>> {
    let branches: Vec<_> =
        runs.chunk_by(|left, right| left.run.plan.branch == right.run.plan.branch).map(paths).collect();
    let Some(first) = branches.first().and_then(|paths| paths.first()) else { return Vec::new() };
    let others = branches[1..].iter().filter_map(|paths| paths.first());
    let fork = others.map(|other| shared(&first.teller, &other.teller)).min().unwrap_or(0);
    let mut parts = Vec::new();
    if fork > 0 {
        parts.push(Part { heading: None, teller: first.teller, scenes: first.scenes(0..fork, false) });
    }
    for paths in &branches {
        for (position, path) in paths.iter().enumerate() {
            let (plan, is_own_path) = (&path.teller.run.plan, position > 0);
            let start = if is_own_path { shared(&path.teller, &paths[0].teller) } else { fork };
            let branch = plan.branch.as_ref().map(|branch| format!("Branch {branch}"));
            let heading = if is_own_path { Some(format!("The run of {}", plan.name())) } else { branch };
            parts.push(Part {
                heading,
                teller: path.teller,
                scenes: path.scenes(start..steps_taken(path.teller.run), true),
            });
        }
    }
    parts
}

/// A run, and all those whose steps it begins with, itself among them.
struct RunPath<'a> {
    teller: Drawn<'a>,
    runs: Vec<Drawn<'a>>,
}

/// Variants part only in a `while` or a search. The first variant's path comes first, so that the steps have the
/// numbers that `run` prints.
fn paths<'a>(runs: &[Drawn<'a>]) -> Vec<RunPath<'a>> {
    let mut left = runs.to_vec();
    let mut paths = Vec::new();
    while let Some(&teller) = left.iter().min_by_key(|it| Reverse(it.run.story.moments.len())) {
        let runs = left.extract_if(.., |other| shared(other, &teller) == steps_taken(other.run)).collect();
        paths.push(RunPath { teller, runs });
    }
    paths.sort_by_key(|path| runs.iter().position(|it| std::ptr::eq(it.run, path.runs[0].run)));
    paths
}

/// The number of steps with which both begin.
fn shared(left: &Drawn, right: &Drawn) -> usize {
    let alike = |(left, right): &(&Moment, &Moment)| {
        left.taken
            .as_ref()
            .zip(right.taken.as_ref())
            .is_some_and(|(own, other)| own.span == other.span && own.text == other.text)
    };
    left.run.story.moments.iter().zip(&right.run.story.moments).skip(1).take_while(alike).count()
}

impl<'a> RunPath<'a> {
    fn scenes(&self, moments: Range<usize>, is_last: bool) -> Vec<Scene<'a>> {
        let is_inside = |start: usize| moments.contains(&start) || is_last && start == moments.end;
        let titled = self.teller.run.story.scenes.iter().filter(|scene| is_inside(scene.start));
        let mut starts: Vec<_> = titled.map(|scene| (scene.start, Some(&*scene.title))).collect();
        if starts.first().is_none_or(|(start, _)| *start > moments.start) {
            starts.insert(0, (moments.start, None));
        }
        let ends = starts.iter().skip(1).map(|(start, _)| *start).chain([moments.end]);
        let scene = |(&(start, title), end): (&(usize, Option<&'a str>), usize)| {
            let shown = self.runs.iter().find(|it| steps_taken(it.run) >= end.min(start + 1)).unwrap_or(&self.teller);
            Scene { title, moments: start..end, shown: *shown, endings: Vec::new() }
        };
        let mut scenes: Vec<Scene> = starts.iter().zip(ends).map(scene).collect();
        for run in self.runs.iter().filter(|_| is_last) {
            let position = scenes.iter().position(|scene| scene.moments.end >= run.run.ending.step);
            let position = position.unwrap_or(scenes.len() - 1);
            scenes[position].endings.push(*run);
        }
        scenes
    }
}
