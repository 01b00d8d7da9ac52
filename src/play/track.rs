//! One variant as it follows the steps: its state, and why it went no further.

use base::{Result, Span};
use eval::{At, Reason};
use value::State;

use crate::output::report::document::{outline, words};
use crate::output::report::reasons;
use crate::witness::plan::Outcome;
use crate::witness::stepper::{Frontier, Stepper, cause};
use crate::witness::verdict::{Moment, Refusal};

/// Of the spec, before and after a false condition.
const LINES_AROUND: usize = 3;

#[derive(Clone)]
pub struct Track {
    /// The steps that it has taken.
    pub steps: usize,
    pub now: Moment,
    /// Its state before the last step, which is the same one if it did not take that step.
    pub before: Moment,
    pub end: Option<End>,
}

#[derive(Clone, serde::Serialize)]
pub struct End {
    outcome: &'static str,
    sentence: String,
    pub explanations: Vec<Explanation>,
}

#[derive(Clone, serde::Serialize)]
pub struct Explanation {
    heading: String,
    text: String,
    /// The false condition and its values, in a line.
    sentence: Option<String>,
    excerpt: Option<Excerpt>,
}

/// A false condition within the lines around it.
#[derive(Clone, serde::Serialize)]
struct Excerpt {
    place: String,
    before: String,
    marked: String,
    after: String,
}

impl Track {
    pub fn new(stepper: &mut Stepper, steps: usize, before: Moment, mut now: Moment) -> Self {
        let variant = stepper.variant();
        // A loop of the story may violate liveness, but the student can go on from any of its states.
        now.broken.retain(|&check| variant.checks[check].liveness.is_none() || variant.checks[check].always.is_some());
        stepper.engine.set_steps(steps);
        let mut explain = |&position: &usize| {
            let check = &variant.checks[position];
            let entry = match steps {
                0 => (&check.initial, At::state(&now.state)),
                _ => (&check.step, At::step(&before.state, &now.state)),
            };
            let mut parts = [(&check.always, At::state(&now.state)), entry].into_iter();
            let reason = parts.find_map(|(term, at)| stepper.engine.why_false(term.as_ref()?, at));
            Explanation::new(format!("Why {} is false", check.name), reason.as_ref())
        };
        let explanations: Vec<Explanation> = now.broken.iter().map(&mut explain).collect();
        let end = (!explanations.is_empty()).then(|| End {
            outcome: Outcome::Violates.as_str(),
            sentence: format!("violates {} at step {steps}", stepper.broken_names(&now.broken)),
            explanations,
        });
        Self { steps, now, before, end }
    }

    pub fn state(&self) -> &State {
        &self.now.state
    }

    /// Where the step has several outcomes, one that breaks a check is taken, since `run` would report that one.
    pub fn after(&self, stepper: &mut Stepper, line: &str) -> Result<Self> {
        let standing = || Self { before: self.now.clone(), ..self.clone() };
        if self.end.is_some() {
            return Ok(standing());
        }
        let step = stepper.written_step(line)?;
        let runs = stepper.take(&Frontier { steps: self.steps, ..Frontier::at(self.state()) }, &step)?;
        if let Some(arrival) = runs.arrivals.into_iter().min_by_key(|arrival| arrival.broken.is_empty()) {
            let now = Moment { state: arrival.state, taken: None, broken: arrival.broken };
            return Ok(Self::new(stepper, self.steps + 1, self.now.clone(), now));
        }
        let (_, part, reason) = stepper.engine.refusal(&step, &[self.state()])?;
        let refusal = Refusal { part, reason, enabled: Vec::new() };
        let heading = format!("Why {} is blocked: {}", step.text, reasons::refused_by(&refusal));
        let end = End {
            outcome: Outcome::Blocks.as_str(),
            sentence: format!("blocks at step {}", self.steps + 1),
            explanations: vec![Explanation::new(heading, refusal.reason.as_ref())],
        };
        Ok(Self { end: Some(end), ..standing() })
    }
}

impl Explanation {
    pub fn new(heading: String, reason: Option<&Reason>) -> Self {
        let excerpt = reason.map(|reason| Excerpt::of(&cause(reason).span));
        Self { heading, text: outline::reason_text(reason), sentence: reason.map(reasons::sentence), excerpt }
    }
}

impl Excerpt {
    fn of(span: &Span) -> Self {
        let span = span.written();
        let (text, range) = (&span.file.text, span.range());
        let start = text[..range.start].rmatch_indices('\n').nth(LINES_AROUND).map_or(0, |(at, _)| at + 1);
        let end = text[range.end..].match_indices('\n').nth(LINES_AROUND).map_or(text.len(), |(at, _)| range.end + at);
        // A blank line parts one definition from the next.
        let before = text[start..range.start].rsplit("\n\n").next().unwrap_or_default().trim_start_matches('\n');
        let after = text[range.end..end].split("\n\n").next().unwrap_or_default();
        Self { place: words::place(&span), before: before.into(), marked: span.text().into(), after: after.into() }
    }
}
