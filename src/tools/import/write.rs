//! The text of an imported script, with the outcome that a run of it shows.

use std::sync::Arc;

use base::{Error, Result};
use indexmap::IndexSet;
use value::State;

use super::read::Claim;
use super::start::{Starts, values_line};
use super::{Heading, Import, Imported, Request};
use crate::tools::trace::{RunItem, model_values};
use crate::witness::engine::VariantEngine;
use crate::witness::plan::{Code, Outcome, Variant, code};
use crate::witness::script::relocate::quoted_text;
use crate::witness::stepper::Stepper;
use crate::witness::verdict::{Run, Verdict};

const WIDTH: usize = 100;
/// In place of a step's number, for a line that follows the `forever` block.
const AFTER_LOOP: usize = usize::MAX;

#[derive(Clone)]
pub struct ScriptDraft<'a> {
    request: &'a Request<'a>,
    heading: Heading,
    /// The one that the trace is of.
    variant: &'a Arc<Variant>,
    steps: Vec<String>,
    /// The `cannot` lines, each with the number of the step that it follows.
    refusals: Vec<(usize, String)>,
    /// The start, then one for each step.
    states: Vec<State>,
    /// In a lasso, the number of steps before its loop.
    pub loop_start: Option<usize>,
}

impl<'a> ScriptDraft<'a> {
    pub fn new(
        request: &'a Request,
        heading: Heading,
        variant: &'a Arc<Variant>,
        start: State,
        items: Vec<RunItem>,
    ) -> Result<Self> {
        let mut stepper = Stepper::new(std::slice::from_ref(variant), 0)?;
        let (mut steps, mut refusals, mut states) = (Vec::new(), Vec::new(), vec![start]);
        for item in items {
            stepper.engine.set_steps(steps.len());
            match item {
                RunItem::Step(call, to) => {
                    steps.push(stepper.line_between(&states[steps.len()], &to, (&call.action, &call.arguments))?);
                    states.push(to);
                }
                RunItem::Refused(call) => {
                    let text = stepper.call_text(&call.action, &call.arguments);
                    refusals.push((steps.len(), format!("cannot {}", text.strip_prefix("do ").unwrap_or(&text))));
                }
            }
        }
        Ok(Self { request, heading, variant, steps, refusals, states, loop_start: None })
    }

    pub fn finish(mut self, engine: &mut VariantEngine, starts: &Starts, claim: &Claim) -> Result<Import> {
        engine.set_steps(self.steps.len());
        let is_stuck =
            || engine.call_successors(None, &self.states[self.steps.len()]).is_ok_and(|onward| onward.is_empty());
        let may_deadlock = self.loop_start.is_none() && !self.request.model.ignores_deadlock;
        let deadlocks = matches!(claim, Claim::Deadlocks | Claim::Unsaid) && may_deadlock && { is_stuck }();
        if *claim == Claim::ViolatesLiveness && self.variant.checks.iter().all(|check| check.liveness.is_none()) {
            let error = Error::input("the trace is a counterexample to liveness, but the model has no such property");
            return Err(error.help("name the cfg that has it with --config, or the property with --property"));
        }
        self.heading.shared.lines.extend(values_line([self.states[0].as_value()], &model_values(self.variant)));
        let with_all =
            (self.heading.variants.len() > 1 && !starts.is_custom).then(|| self.clone().declare(starts, deadlocks));
        let imported = match with_all {
            Some(Ok(imported)) => imported,
            _ => {
                if self.heading.variants.len() > 1 {
                    self.heading.variants.retain(|(name, _)| **name == *self.variant.name);
                    let note =
                        format!("only `{}` is kept, since the steps do not suit the other variants", self.variant.name);
                    self.heading.notes.push(note);
                }
                self.clone().declare(starts, deadlocks)?
            }
        };
        let outcome = self.own_run(&imported.verdict).map(|run| run.ending.outcome);
        let unmet = match (claim, outcome) {
            (Claim::Violates(name), Some(Outcome::Holds | Outcome::Unfair))
                if self.variant.check_named(name).is_some() =>
            {
                format!("violates {name}")
            }
            (Claim::Deadlocks, Some(Outcome::Holds)) if !self.request.model.ignores_deadlock => {
                "ends in a deadlock".to_owned()
            }
            (Claim::ViolatesLiveness, Some(Outcome::Holds | Outcome::Unfair)) => {
                "violates a temporal property".to_owned()
            }
            _ => return Ok(Import::Script(imported)),
        };
        let error = Error::failed(format!("the trace says that it {unmet}, but on this spec its steps do not"));
        Ok(Import::Refused(
            error.help("it may be cut short, or be of another version of the spec or of other constants"),
        ))
    }

    /// Runs the steps to learn each variant's outcome, and then the whole script as it will be written.
    fn declare(mut self, starts: &Starts, deadlocks: bool) -> Result<Imported> {
        self.pin_start(starts)?;
        let is_named = self.heading.variants.len() > 1;
        let then = |name: &str, outcome: &str| {
            if is_named { format!("then {name} {outcome}") } else { format!("then {outcome}") }
        };
        let asked = Vec::from_iter(deadlocks.then(|| (self.steps.len(), then(&self.variant.name, "deadlocks"))));
        let witness = self.request.load(&self.text(&asked))?;
        let mut endings = Vec::new();
        for plan in witness.plans()? {
            let run = Run::judge(plan.clone(), VariantEngine::new(&plan.variant)?.replay(&plan)?, Vec::new())?;
            let outcome = format!("{} {}", run.ending.outcome.as_str(), run.violated().join(", "));
            if run.ending.outcome == Outcome::DoesNotClose {
                let error =
                    Error::no_verdict("the steps of the trace's loop do not lead back to the state at its start");
                return Err(
                    error.help("under a VIEW or SYMMETRY it may take several rounds; `tlawitness check -o` finds them")
                );
            }
            // An outcome inside the loop is declared after it.
            let is_in_loop = run.ending.is_of_loop || self.loop_start.is_some_and(|start| run.ending.step > start);
            let step = if is_in_loop { AFTER_LOOP } else { run.ending.step };
            endings.push((step, then(&plan.variant.name, outcome.trim_end())));
        }
        let reached = endings.iter().map(|(step, _)| *step).max().unwrap_or_default();
        if reached < self.steps.len() {
            let note = format!("the trace has {} steps, but a run ends at its first violation", self.steps.len());
            self.heading.notes.push(note);
            self.steps.truncate(reached);
        }
        self.loop_start = self.loop_start.filter(|_| reached == AFTER_LOOP);
        let checks = witness.variants.iter().flat_map(|variant| &variant.checks);
        let liveness: IndexSet<&str> =
            checks.filter(|check| check.liveness.is_some()).map(|check| &*check.name).collect();
        let is_violated =
            |name: &&str| endings.iter().any(|(_, line)| line.split([' ', ',']).any(|word| word == *name));
        if self.loop_start.is_none() && liveness.iter().any(is_violated) {
            // The safety part of a property is violated. The loop is never reached, and lets the script keep that property.
            self.loop_start = Some(self.steps.len());
        } else if self.loop_start.is_none() && !liveness.is_empty() {
            self.heading.shared.lines.push(format!("unchecked {}", Vec::from_iter(liveness).join(", ")));
        }
        let text = self.text(&endings);
        let verdict = self.request.checker.check(self.request.load(&text)?)?;
        if self.loop_start.is_none()
            && self.steps.is_empty()
            && self.refusals.is_empty()
            && self.own_run(&verdict).is_some_and(|run| run.ending.outcome == Outcome::Holds)
        {
            let error = Error::input("the trace has no step, and its one state breaks nothing");
            return Err(error.help("it may be cut short; otherwise name what it breaks with --invariant"));
        }
        if let Some(failure) = verdict.runs.iter().flat_map(|run| &run.failures).chain(&verdict.failures).next() {
            return Err(Error::no_verdict(format!("the imported script would not pass: {}", failure.what.message())));
        }
        let is_same = |run: &Run| {
            run.ending.outcome != Outcome::Blocks
                && run.story.moments.iter().zip(&self.states).all(|(own, state)| own.state == *state)
        };
        if !self.own_run(&verdict).is_some_and(is_same) {
            return Err(Error::no_verdict("the imported script would not go through the states of the trace"));
        }
        let mut notes = self.heading.notes;
        if self.variant.checks.is_empty() && !deadlocks {
            notes.push("the script checks no invariant; name one with --invariant".into());
        }
        Ok(Imported { text, verdict, notes })
    }

    fn own_run<'v>(&self, verdict: &'v Verdict) -> Option<&'v Run> {
        verdict.runs.iter().find(|run| run.plan.variant.name == self.variant.name)
    }

    /// Leaves the script one initial state.
    fn pin_start(&mut self, starts: &Starts) -> Result<()> {
        let (variables, start) = (self.variant.variables(), &self.states[0]);
        let own = variables.iter().zip(start.values()).filter(|(name, _)| !self.variant.is_ghost(name));
        let whole: Vec<Code> =
            own.map(|(name, value)| code![name, " = ", value.pretty(WIDTH - name.len().min(40))]).collect();
        let all: Vec<&State> = starts.initial.iter().flatten().filter(|_| !starts.is_custom).collect();
        let others = all.iter().copied().filter(|state| *state != start).collect();
        let narrowing = Stepper::new(std::slice::from_ref(self.variant), 0)?.distinguishing(start, others, &all, "");
        if starts.is_custom {
            self.heading
                .notes
                .push("the trace does not start in a state of `init`, so the script has a start of its own".into());
        } else if starts.initial.is_ok() && narrowing.is_empty() {
            return Ok(());
        }
        let (witness, shared) = (self.request.load(&self.heading.text())?, self.heading.shared.init.take());
        let mut blocks: Vec<_> = self.heading.variants.iter_mut().map(|(_, block)| block).collect();
        if blocks.is_empty() {
            blocks.push(&mut self.heading.shared);
        }
        for (block, variant) in blocks.into_iter().zip(&witness.variants) {
            let written = block.init.take().or(shared.clone()).unwrap_or_else(|| variant.init.code.clone());
            block.init = Some(match (starts.is_custom, starts.initial.is_ok()) {
                (true, _) => Code::all(whole.clone()),
                (false, false) => Code::all(whole.iter().cloned().chain([written])),
                (false, true) => Code::all([written].into_iter().chain(narrowing.iter().map(|text| code![text]))),
            });
        }
        Ok(())
    }

    /// Each of `endings` follows the step with its number.
    fn text(&self, endings: &[(usize, String)]) -> String {
        let mut text = format!("title {}\n", quoted_text(&self.request.title));
        for note in &self.heading.notes {
            text += &format!("{}\n", textwrap::indent(&textwrap::fill(&format!("Note: {note}."), WIDTH), r"\* "));
        }
        text += &format!("\n{}\n", self.heading.text());
        let mut refusals = self.refusals.iter().peekable();
        for number in 0..=self.steps.len() {
            let step = number.checked_sub(1).map(|index| &self.steps[index]);
            let refusals = std::iter::from_fn(|| refusals.next_if(|(step, _)| *step == number));
            let after = refusals.chain(endings.iter().filter(|(step, _)| *step == number)).map(|(_, line)| line);
            let indent = if self.loop_start.is_some_and(|start| number > start) { "  " } else { "" };
            text.extend(step.into_iter().chain(after).flat_map(|line| [indent, line, "\n"]));
            text.extend((self.loop_start == Some(number)).then_some("forever\n"));
        }
        text.extend(self.loop_start.map(|_| "end\n"));
        text.extend(endings.iter().filter(|(step, _)| *step == AFTER_LOOP).flat_map(|(_, line)| [line, "\n"]));
        text
    }
}
