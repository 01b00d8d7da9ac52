//! Why no run of the spec goes on as the trace does.

use base::{Error, Result};
use eval::At;
use eval::Blame;
use eval::Reason;
use value::State;

use super::follow::{By, Follower};
use super::naming;
use super::observed::Observed;
use crate::output::report::reasons;
use crate::witness::engine::call_text;

const MOST_SHOWN: usize = 12;
/// Of the runs and of the calls that are refused, so many are looked at for the one that gets furthest.
const MOST_TRIED: usize = 16;

impl Follower<'_> {
    /// `states` are those before the entry with this number; for the first entry, the initial ones.
    pub fn parting(&mut self, number: usize, entry: &Observed, states: &[State]) -> Result<Error> {
        let kind = if self.is_log { "log" } else { "trace" };
        let place = match &entry.span {
            Some(span) if self.is_log => format!("line {}", span.line()),
            _ => format!("step {number}"),
        };
        let mut steps = Vec::new();
        for state in states {
            let onward = if number == 0 { vec![(By::Staying, state.clone())] } else { self.steps(state, entry)? };
            steps.extend(onward.into_iter().map(|(by, to)| (state, by, to)));
        }
        let (why, details) = match entry.closest(steps, |(.., to)| to) {
            Some((from, by, to)) => {
                let variables = self.actions.engine.variant.variables();
                let lines = entry.differences(&to).into_iter().map(|(position, part)| {
                    let name = &variables[position];
                    format!("{name}{} is {} in the spec, and {} in the {kind}", part.path, part.in_spec, part.in_trace)
                });
                let why = match by {
                    By::Staying => "no initial state fits; in the closest".to_owned(),
                    By::Call(call) => format!("after {}", call.text()),
                    By::Next => match naming::call(self.actions, from, &to, entry)? {
                        Some(call) => format!("no step of `next` fits; after the closest, {}", call.text()),
                        None => "no step of `next` fits; after the closest".to_owned(),
                    },
                };
                (why, lines.collect())
            }
            None if number == 0 => ("the spec has no initial state".to_owned(), Vec::new()),
            None => self.refusal(entry, states)?,
        };
        let mut message = format!("the {kind} and the spec part at {place}: {why}");
        match &details[..] {
            [only] => message += &format!(", {only}"),
            _ => message.extend(details.iter().take(MOST_SHOWN).map(|line| format!("\n    {line}"))),
        }
        if details.len() > MOST_SHOWN {
            message += &format!("\n    and {} more", details.len() - MOST_SHOWN);
        }
        let error = Error::input(message).help(if self.is_log {
            "either the system did what the spec forbids, or the log leaves out a step"
        } else {
            "the trace may be of another version of the spec, or of other constants"
        });
        Ok(entry.span.as_ref().map_or(error.clone(), |span| error.at(span)))
    }

    /// Why no step is enabled at all.
    fn refusal(&mut self, entry: &Observed, states: &[State]) -> Result<(String, Vec<String>)> {
        let Some(name) = entry.action.as_ref().filter(|_| self.is_log) else {
            return Ok(("`next` is not enabled".to_owned(), Vec::new()));
        };
        let Some(action) = self.actions.named(name) else { return Ok(Default::default()) };
        let mut refused = Vec::new();
        for state in states.iter().take(MOST_TRIED) {
            for call in self.calls(state, entry)?.into_iter().flatten().take(MOST_TRIED) {
                let at = At::state(state).with(&call.arguments);
                refused.push((self.actions.engine.evaluator.why_disabled(&action.step, at), call));
            }
        }
        if let Some((reason, call)) = refused.iter().rev().max_by_key(|(reason, _)| reason.as_ref().map(progress)) {
            // The outermost call is the step itself, which the message names.
            let inner = reason
                .iter()
                .flat_map(|top| if top.blame == Blame::Call { &top.because } else { std::slice::from_ref(top) });
            let lines = inner.flat_map(reasons::lines).map(|line| {
                let place = line.place.map_or(String::new(), |place| format!("  ({place})"));
                format!("{}{}{place}", "  ".repeat(line.depth), line.text)
            });
            let subject = if entry.arguments.iter().any(Option::is_none) {
                format!("no {name} that fits is enabled, and the closest is {}", call.text())
            } else {
                format!("{} is not enabled", call.text())
            };
            return Ok((subject, lines.collect()));
        }
        let logged = entry.arguments.iter().map(|seen| seen.as_ref().map_or("_".to_owned(), ToString::to_string));
        let logged = logged.collect::<Vec<_>>().join(", ");
        let allowed = states.first().map(|state| self.actions.arguments(&action, state)).transpose()?.flatten();
        let allowed =
            allowed.into_iter().flatten().map(|arguments| format!("the spec has {}", call_text(name, &arguments)));
        Ok((format!("`next` takes no step {name}({logged}) here"), allowed.collect()))
    }
}

/// Greater for a reason that lies further on in the action.
fn progress(reason: &Reason) -> Vec<usize> {
    std::iter::successors(Some(reason), |outer| outer.because.first()).map(|part| part.span.range().start).collect()
}
