//! A script that has been run, and the positions in and beside its story.

use std::path::Path;

use base::{Error, Result};
use eval::At;
use rustc_hash::FxHashMap;
use serde_json::{Value as Json, json};
use value::Value;

use super::files::{Files, Machine};
use super::offers::{Offer, offers};
use super::track::{Explanation, Track};
use super::{saving, view};
use crate::output::report::Document;
use crate::output::report::document::words;
use crate::witness::check::{self, Checker, Engines, Exercise};
use crate::witness::plan::Step;
use crate::witness::script::forms::needs_do;
use crate::witness::stepper::{Stepper, written_call};
use crate::witness::verdict::{Run, Taken, Verdict};

/// So many steps of a branch's story, and then the student's own.
#[derive(Clone, Default, PartialEq, serde::Deserialize)]
pub struct Position {
    branch: Option<String>,
    at: usize,
    /// Each is a line of a script.
    steps: Vec<String>,
}

pub struct Session {
    checker: Checker,
    verdict: Verdict,
    /// One for each variant, as are the tracks.
    steppers: Vec<Stepper>,
    exercises: Vec<Exercise>,
    colours: FxHashMap<Value, usize>,
    /// The last position, with the tracks after its story and after each of its own steps.
    trail: (Position, Vec<Vec<Track>>),
    /// Those of the last position that was viewed.
    offers: Option<(Position, Vec<Offer>)>,
}

impl Session {
    pub fn open(files: Files, machine: Machine) -> Result<(Self, Json)> {
        let script = files.script.clone();
        let checker = Checker::new(files.load_options(machine), Engines::embedded());
        let verdict = checker.check_file(Path::new(&script))?;
        if let Some(run) = verdict.runs.iter().find(|run| run.story.moments.is_empty()) {
            let variant = &run.plan.variant;
            return Err(Error::failed(format!("`{}` has no initial state", variant.name)).at(&variant.init.span()));
        }
        let (sketches, variants) = (check::sketches(&verdict)?, &verdict.witness.variants);
        let exercises = if verdict.passes() { check::exercises(&verdict)? } else { Vec::new() };
        let summary = view::summary(&verdict, Document::new(&verdict, &sketches, None)?.outline(), &exercises);
        let steppers = (0..variants.len()).map(|variant| Stepper::new(variants, variant)).collect::<Result<_>>()?;
        let colours = words::colours(sketches.iter().flatten());
        Ok((Self { checker, verdict, steppers, exercises, colours, trail: Default::default(), offers: None }, summary))
    }

    pub fn view(&mut self, position: &Position) -> Result<Json> {
        let tracks = self.tracks(position)?;
        let offers = offers(&mut self.steppers, &tracks)?;
        let is_deadlock = offers.iter().all(|offer| offer.outcome.is_none());
        let going = self.steppers.iter_mut().zip(&tracks).find(|(_, track)| is_deadlock && track.end.is_none());
        let deadlock = going.map(|(stepper, track)| {
            let next = stepper.engine.formula(&stepper.variant().next).ok();
            let reason = next.and_then(|next| stepper.engine.evaluator.why_disabled(&next, At::state(track.state())));
            Explanation::new("Why no step is enabled".to_owned(), reason.as_ref())
        });
        let mut view = view::position(&runs(&self.verdict, position)?, &tracks, &offers, &mut self.colours)?;
        view["deadlock"] = json!(deadlock);
        self.offers = Some((position.clone(), offers));
        Ok(view)
    }

    pub fn pick(&mut self, position: &Position, offer: usize) -> Result<Json> {
        let tracks = self.tracks(position)?;
        let offers = match self.offers.take().filter(|(viewed, _)| viewed == position) {
            Some((_, offers)) => offers,
            None => offers(&mut self.steppers, &tracks)?,
        };
        let Offer { call, variants, outcome } =
            offers.get(offer).ok_or_else(|| Error::input("there is no such step"))?;
        let line = match variants.first().zip(outcome.as_ref()) {
            Some((&variant, to)) => {
                self.steppers[variant].engine.set_steps(tracks[variant].steps);
                self.steppers[variant].line_between(tracks[variant].state(), to, (&call.action, &call.arguments))?
            }
            None => self.steppers[0].call_text(&call.action, &call.arguments),
        };
        self.try_line(position, &line)
    }

    /// The line by which to take this step, or why each variant refuses it.
    pub fn try_line(&mut self, position: &Position, line: &str) -> Result<Json> {
        let (tracks, mut refusals) = (self.tracks(position)?, Vec::new());
        for (stepper, track) in self.steppers.iter_mut().zip(&tracks).filter(|(_, track)| track.end.is_none()) {
            let (step, after) = (stepper.written_step(line)?, track.after(stepper, line)?);
            if after.steps == track.steps {
                let explanations = after.end.map(|end| end.explanations);
                refusals.push(json!({"variant": stepper.variant().name, "explanations": explanations}));
                continue;
            }
            stepper.engine.set_steps(track.steps);
            let is_ambiguous = stepper.successors(&step, track.state())?.len() > 1;
            let line =
                if is_ambiguous { stepper.name_step(track.state(), after.state())?.1 } else { script_line(&step) };
            return Ok(json!({"line": line, "refusals": []}));
        }
        if refusals.is_empty() {
            return Err(Error::input("every run has ended").help("undo a step"));
        }
        Ok(json!({"line": null, "refusals": refusals}))
    }

    /// Why the steps do not meet the goal, or null.
    pub fn judge(&mut self, exercise: usize, lines: &[String]) -> Result<Json> {
        let exercise = self.exercises.get(exercise).ok_or_else(|| Error::input("there is no such exercise"))?;
        let steps = lines.iter().map(|line| written_call(line, &exercise.written.name)).collect::<Result<Vec<_>>>()?;
        exercise.objection(&mut self.steppers[exercise.variant], &steps).map(Json::from)
    }

    pub fn variant_at(&mut self, position: &Position, variant: usize) -> Result<(Track, &mut Stepper)> {
        let track = self.tracks(position)?.into_iter().nth(variant);
        track.zip(self.steppers.get_mut(variant)).ok_or_else(|| Error::input("there is no such variant"))
    }

    pub fn save(&mut self, position: &Position) -> Result<String> {
        self.tracks(position)?;
        let story = view::story(&runs(&self.verdict, position)?).take(position.at).map(story_line);
        saving::script(&self.checker, &self.verdict.witness, &story.chain(position.steps.clone()).collect::<Vec<_>>())
    }

    fn tracks(&mut self, position: &Position) -> Result<Vec<Track>> {
        let (known, mut trail) = std::mem::take(&mut self.trail);
        let shared = known.steps.iter().zip(&position.steps).take_while(|(old, new)| old == new).count();
        trail.truncate(if (&known.branch, known.at) == (&position.branch, position.at) { shared + 1 } else { 0 });
        if trail.is_empty() {
            trail.push(self.story_tracks(position)?);
        }
        for line in &position.steps[trail.len() - 1..] {
            let before = &trail[trail.len() - 1];
            let after = self.steppers.iter_mut().zip(before).map(|(stepper, track)| track.after(stepper, line));
            let after = after.collect::<Result<Vec<_>>>()?;
            if after.iter().zip(before).all(|(after, before)| after.steps == before.steps) {
                return Err(Error::input(format!("no variant can take {line} as step {}", position.at + trail.len())));
            }
            trail.push(after);
        }
        let tracks = trail[trail.len() - 1].clone();
        self.trail = (position.clone(), trail);
        Ok(tracks)
    }

    /// A variant whose own story is shorter tries the steps of the longest.
    fn story_tracks(&mut self, position: &Position) -> Result<Vec<Track>> {
        let runs = runs(&self.verdict, position)?;
        let story: Vec<&Taken> = view::story(&runs).collect();
        let story =
            story.get(..position.at).ok_or_else(|| Error::input(format!("there is no step {}", position.at)))?;
        let track = |(stepper, run): (&mut Stepper, &&Run)| {
            let (moments, own) = (&run.story.moments, position.at.min(words::steps_taken(run)));
            let track = Track::new(stepper, own, moments[own.saturating_sub(1)].clone(), moments[own].clone());
            story[own..].iter().try_fold(track, |track, taken| track.after(stepper, &story_line(taken)))
        };
        self.steppers.iter_mut().zip(&runs).map(track).collect()
    }
}

/// One for each variant.
fn runs<'a>(verdict: &'a Verdict, position: &Position) -> Result<Vec<&'a Run>> {
    let branch = position.branch.as_deref();
    let runs: Vec<&Run> = verdict.runs.iter().filter(|run| run.plan.branch.as_deref() == branch).collect();
    if runs.is_empty() {
        return Err(Error::input(format!("there is no branch `{}`", branch.unwrap_or_default())));
    }
    Ok(runs)
}

fn story_line(taken: &Taken) -> String {
    taken.step.as_deref().map_or_else(|| taken.text.clone(), script_line)
}

fn script_line(step: &Step) -> String {
    let word = step.action.split(['!', '(']).next().unwrap_or_default();
    format!("{}{}", if needs_do(word) { "do " } else { "" }, step.text)
}
