//! Why no run of the spec goes on as the trace does, or why every run that does violates a check.

use std::cmp::Reverse;
use std::rc::Rc;

use base::{Error, Result};
use eval::{At, Blame, Reason};
use value::State;

use super::follow::{By, Follower, Node, Violation};
use super::line::{Line, RecordPlace, Steps};
use crate::output::report::reasons;
use crate::output::report::table::{cut, printable};
use crate::witness::engine::{ActionCall, call_text};

const MOST_ATTEMPTS: usize = 6;
const MOST_DETAILS: usize = 16;
/// Of the nodes, and of the calls from one node, so many are looked at for the one that comes closest.
const MOST_TRIED: usize = 64;
const LONGEST_STEP: usize = 200;
/// A reason with more lines is told by its closest alternative alone.
const MOST_REASON_LINES: usize = 10;

pub struct Rejection {
    pub line: Rc<Line>,
    /// The other lines that could come next, and do not fit either.
    pub concurrent: Vec<Rc<Line>>,
    /// Each step that could have matched the line, the closest first.
    pub attempts: Vec<Attempt>,
    /// The one from which the closest step starts.
    pub node: Node,
}

#[derive(serde::Serialize)]
pub struct Attempt {
    /// Empty where the line takes no step.
    pub step: String,
    pub summary: String,
    /// The values that differ, or the way to a false conjunct.
    pub details: Vec<String>,
}

/// Greater for an attempt that gets further: through more steps, with fewer differences, later in its action.
type Closeness = (usize, Reverse<usize>, Vec<usize>);

impl Rejection {
    pub fn error(&self) -> Error {
        let place = &self.line.place;
        let mut message = format!("the {} and the spec diverge at {}:", place.noun(), place.text());
        for (position, Attempt { summary, details, .. }) in self.attempts.iter().take(MOST_ATTEMPTS).enumerate() {
            message += &format!("{}{summary}", if position == 0 { " " } else { "\n  and " });
            match &details[..] {
                [only] => message += &format!(", {only}"),
                _ => message.extend(details.iter().take(MOST_DETAILS).map(|line| format!("\n    {line}"))),
            }
            if details.len() > MOST_DETAILS {
                message += &format!("\n    and {} more", details.len() - MOST_DETAILS);
            }
        }
        if self.attempts.len() > MOST_ATTEMPTS {
            message += &format!("\n  and {} other steps do not fit", self.attempts.len() - MOST_ATTEMPTS);
        }
        message.extend(place.record().and_then(RecordPlace::quotation));
        let error = Error::failed(printable(&message)).help(match place.record() {
            Some(_) => {
                "either the system did what the spec forbids, or the log leaves out a step, which --hidden allows"
            }
            None => "the trace may be of another version of the spec, or of other constants",
        });
        let others = self.concurrent.iter().take(MOST_ATTEMPTS);
        others.fold(place.blame(error, ""), |error, line| {
            line.place.blame(error, "this could come next, and does not fit either")
        })
    }
}

impl Follower<'_> {
    /// None of the nodes can take any of the lines, which are concurrent. The likeliest is explained.
    pub fn rejection(&mut self, nodes: &[Node], lines: &[Rc<Line>]) -> Result<Rejection> {
        let ([_, ..], [line, others @ ..]) = (nodes, lines) else {
            let error = Error::input("the spec has no initial state").at(&self.engine.variant.init.span());
            return Err(error.help("its `init` is false with these constants"));
        };
        let mut all = Vec::new();
        for node in nodes.iter().take(MOST_TRIED) {
            let attempts = self.attempts(node, line).map_err(|error| line.place.blame(error, "at this line"))?;
            all.extend(attempts.into_iter().map(|(closeness, attempt)| (closeness, attempt, node)));
        }
        all.sort_by(|left, right| right.0.cmp(&left.0));
        let node = all.first().map_or(&nodes[0], |(.., node)| node).clone();
        let mut told = rustc_hash::FxHashSet::default();
        let attempts = all.into_iter().map(|(_, attempt, _)| attempt).filter(|each| told.insert(each.step.clone()));
        Ok(Rejection { line: line.clone(), concurrent: others.to_vec(), attempts: attempts.collect(), node })
    }

    /// Which checks are violated, by which step, and why.
    pub fn violation(&mut self, violation: &Violation) -> Result<Error> {
        let variant = self.engine.variant.clone();
        let checks = violation.checks.iter().map(|&position| &variant.checks[position]);
        let names = checks.clone().map(|check| &*check.name).collect::<Vec<_>>().join(", ");
        let mut message = match &violation.by {
            None => format!("the initial state violates {names}"),
            Some(step) => {
                let text = self.step_text(&step.by, &step.from, &step.to, &step.line)?;
                let (when, what) = if step.is_hidden { ("before", "the hidden step") } else { ("at", "the step") };
                format!("the log violates {names} {when} {}, by {what} {text}", step.line.place.text())
            }
        };
        for check in checks {
            let (state, engine) = (At::state(&violation.state), &mut *self.engine);
            engine.set_steps(violation.step);
            let entry = violation.by.as_ref().map(|step| (&check.step, At::step(&step.from, &step.to)));
            let parts = [(&check.always, state), entry.unwrap_or((&check.initial, state))];
            let reason = parts.into_iter().find_map(|(term, at)| engine.why_false(term.as_ref()?, at));
            message.extend(reason_lines(reason.as_ref()).iter().take(MOST_DETAILS).map(|line| format!("\n    {line}")));
        }
        let error = Error::failed(printable(&message));
        Ok(violation.by.as_ref().map_or(error.clone(), |step| step.line.place.blame(error, "")))
    }

    fn attempts(&mut self, node: &Node, line: &Rc<Line>) -> Result<Vec<(Closeness, Attempt)>> {
        let mut attempts = Vec::new();
        match &line.steps {
            Steps::Start => {
                let summary = if node.steps == 0 { "no initial state fits; in the closest" } else { "with no step" };
                attempts.push(self.mismatch(line, String::new(), summary.into(), node, None)?);
            }
            Steps::Mapped(steps, _) if steps.is_empty() => attempts.push(self.without_step(line, node)?),
            Steps::AnyOrNone | Steps::Labelled { .. } => {
                let mut steps = Vec::new();
                for (by, to) in self.steps(node, line, 0)? {
                    let differences =
                        line.observed.differences(&mut self.engine.evaluator, &node.state, &to, node.steps + 1)?;
                    steps.push((differences.len(), by, to));
                }
                steps.sort_by_key(|(differences, ..)| *differences);
                for (_, by, to) in steps.iter().take(MOST_ATTEMPTS) {
                    let text = self.step_text(by, &node.state, to, line)?;
                    attempts.push(self.mismatch(line, text.clone(), format!("after {text}"), node, Some(to))?);
                }
                if steps.is_empty() {
                    let next = self.engine.variant.next.code.one_line();
                    attempts.push(disabled(0, next, self.why_disabled(None, &node.state).as_ref()));
                }
                if matches!(line.steps, Steps::AnyOrNone) {
                    attempts.push(self.without_step(line, node)?);
                }
            }
            Steps::Refused { .. } => match self.steps(node, line, 0)?.first() {
                Some((by, to)) => {
                    let step = self.step_text(by, &node.state, to, line)?;
                    let summary = format!("the system refused {step}, which the spec allows");
                    attempts.push((Closeness::default(), Attempt { step, summary, details: Vec::new() }));
                }
                None => attempts.push(self.without_step(line, node)?),
            },
            Steps::Action { action, arguments } => {
                self.engine.set_steps(node.steps);
                for call in self.calls(&node.state, &line.steps)?.into_iter().take(MOST_TRIED) {
                    self.engine.set_steps(node.steps);
                    let (text, successors) = (call.text(), self.engine.call_successors(Some(&call), &node.state)?);
                    if successors.is_empty() {
                        let reason = self.why_disabled(Some(&call), &node.state);
                        attempts.push(disabled(0, text.clone(), reason.as_ref()));
                    }
                    for to in successors.iter().take(MOST_TRIED) {
                        attempts.push(self.mismatch(line, text.clone(), format!("after {text}"), node, Some(to))?);
                    }
                }
                if attempts.is_empty() {
                    let logged = arguments.iter().map(|seen| seen.as_ref().map_or("_".into(), ToString::to_string));
                    let step = format!("{action}({})", logged.collect::<Vec<_>>().join(", "));
                    let allowed = self.arguments(action, &node.state)?.into_iter().flatten();
                    let details = allowed.map(|arguments| format!("the spec has {}", call_text(action, &arguments)));
                    let summary = format!("`next` takes no step {step} here");
                    attempts.push((Closeness::default(), Attempt { step, summary, details: details.collect() }));
                }
            }
            Steps::Mapped(steps, record) => {
                for (position, step) in steps.iter().enumerate() {
                    for before in self.before_step(node, line, position)?.iter().take(MOST_TRIED) {
                        let (outcomes, text) = (self.steps(before, line, position)?, &step.text);
                        if outcomes.is_empty() {
                            let at = At::state(&before.state).with(std::slice::from_ref(record));
                            let reason = self.engine.evaluator.why_disabled(&step.formula, at);
                            attempts.push(disabled(position, text.clone(), reason.as_ref()));
                        }
                        for (_, to) in outcomes.iter().take(MOST_TRIED).filter(|_| position + 1 == steps.len()) {
                            attempts.push(self.mismatch(
                                line,
                                text.clone(),
                                format!("after {text}"),
                                before,
                                Some(to),
                            )?);
                        }
                    }
                }
            }
        }
        Ok(attempts)
    }

    fn without_step(&mut self, line: &Line, node: &Node) -> Result<(Closeness, Attempt)> {
        self.mismatch(line, String::new(), "with no step".into(), node, None)
    }

    /// The steps were taken, and the state after them is not the one that the line describes.
    fn mismatch(
        &mut self,
        line: &Line,
        step: String,
        summary: String,
        from: &Node,
        to: Option<&State>,
    ) -> Result<(Closeness, Attempt)> {
        let evaluator = &mut self.engine.evaluator;
        let steps = from.steps + usize::from(to.is_some());
        let to = to.unwrap_or(&from.state);
        let differences = line.observed.differences(evaluator, &from.state, to, steps)?;
        let mut details: Vec<String> = differences.iter().map(|each| each.sentence(line.place.noun())).collect();
        let mut count = details.len();
        if let Some((rules, record)) = &line.observed.expected {
            for rule in rules.iter() {
                let reason = evaluator.why_false(rule, At::state(to).with(std::slice::from_ref(record)));
                count += usize::from(reason.is_some());
                details.extend(reason_lines(reason.as_ref()));
            }
        }
        Ok(((usize::MAX, Reverse(count), Vec::new()), Attempt { step, summary, details }))
    }

    fn step_text(&mut self, by: &By, from: &State, to: &State, line: &Line) -> Result<String> {
        Ok(cut(&self.call(by, from, to, line)?.text(), LONGEST_STEP))
    }

    /// Without a call, why `next` is.
    fn why_disabled(&mut self, call: Option<&ActionCall>, state: &State) -> Option<Reason> {
        let step =
            call.map_or(self.engine.any_step().ok(), |call| Some(self.engine.action(&call.action)?.step.clone()))?;
        self.engine.evaluator.why_disabled(&step, At::state(state).with(call.map_or(&[], |call| &call.arguments)))
    }
}

fn disabled(steps_taken: usize, step: String, reason: Option<&Reason>) -> (Closeness, Attempt) {
    let summary = format!("{step} is not enabled");
    ((steps_taken, Reverse(0), progress(reason)), Attempt { step, summary, details: reason_lines(reason) })
}

/// Greater for a reason that lies further on in its action.
pub(super) fn progress(reason: Option<&Reason>) -> Vec<usize> {
    std::iter::successors(reason, |outer| outer.because.first()).map(|part| part.span.range().start).collect()
}

/// Indented, each with its place in the spec.
pub fn reason_lines(reason: Option<&Reason>) -> Vec<String> {
    let line = |line: reasons::ReasonLine| {
        let place = line.place.map_or(String::new(), |place| format!("  ({place})"));
        format!("{}{}{place}", "  ".repeat(line.depth), line.text)
    };
    // An outermost call without arguments says nothing that the message does not.
    let is_bare_call = |top: &Reason| top.blame == Blame::Call && top.values.is_empty();
    let parts =
        reason.into_iter().flat_map(|top| if is_bare_call(top) { &top.because } else { std::slice::from_ref(top) });
    let lines: Vec<String> = parts.flat_map(reasons::lines).map(line).collect();
    if lines.len() <= MOST_REASON_LINES {
        return lines;
    }
    let chain: Vec<&Reason> = std::iter::successors(reason, |outer| outer.because.first()).collect();
    let calls = chain.iter().filter(|link| link.blame == Blame::Call);
    let names: Vec<&str> = calls.filter_map(|call| call.span.text().split('(').next()).collect();
    let bound = chain.iter().filter(|link| link.blame == Blame::Case).flat_map(|link| &link.values);
    let bound = bound.map(|(name, value)| format!("for {name} = {}", value.abridged(LONGEST_STEP)));
    let way = (!names.is_empty()).then(|| format!("the closest is in {}", names.join(" > ")));
    way.into_iter()
        .chain(bound)
        .chain(chain.last().into_iter().flat_map(|cause| reasons::lines(cause)).map(line))
        .collect()
}
