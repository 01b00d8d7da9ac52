//! A script's goals and questions: where each starts, what solves it, and whether an answer is right.

use base::{Error, ErrorKind, Name, Result, Span, counted};
use eval::At;
use tla::Level;
use value::State;

use crate::witness::engine::VariantEngine;
use crate::witness::plan::{Code, Term};
use crate::witness::script::{self, Call, ExerciseKind, Kind, QuestionChoice, Statement, StatementId};
use crate::witness::stepper::{Frontier, Stepper};
use crate::witness::verdict::{Run, Verdict};

pub struct Exercise {
    pub written: script::Exercise,
    /// A position among the witness's variants.
    pub variant: usize,
    /// The branch whose story solves it.
    pub branch: Option<Name>,
    /// The steps of the story before it.
    pub steps: usize,
    start: State,
    pub solution: Solution,
}

pub enum Solution {
    /// The story meets the goal at the step `end`.
    Steps {
        wanted: Term,
        within: usize,
        end: usize,
    },
    Choice(usize),
}

/// A witness that would pass fails if its own steps do not solve its exercises.
pub(super) fn checked(mut verdict: Verdict) -> Result<Verdict> {
    match verdict.passes().then(|| exercises(&verdict)) {
        Some(Err(error)) if error.kind() == ErrorKind::Failed => verdict.failures.push(error.into()),
        Some(Err(error)) => return Err(error),
        _ => {}
    }
    Ok(verdict)
}

/// In the script's order. It is a failure if the script's own steps do not solve one.
pub fn exercises(verdict: &Verdict) -> Result<Vec<Exercise>> {
    let mut all: Vec<Exercise> = Vec::new();
    for outer in &verdict.witness.script.statements {
        let (branch, statements) = match &outer.kind {
            Kind::Branch(name) => (Some(name.text()), &outer.body[..]),
            _ => (None, std::slice::from_ref(outer)),
        };
        for statement in statements {
            let Kind::Exercise(written) = &statement.kind else { continue };
            if let Some(first) = all.iter().find(|other| other.written.name.text() == written.name.text()) {
                let error = Error::input(format!("there are two exercises `{}`", written.name.text()));
                return Err(error.at(&written.name).label(&first.written.name, "the first").help("rename one"));
            }
            all.extend(Exercise::new(verdict, branch, statement, written)?);
        }
    }
    Ok(all)
}

impl Exercise {
    /// Nothing if its variant was not run.
    fn new(
        verdict: &Verdict,
        branch: Option<&str>,
        at: &Statement,
        written: &script::Exercise,
    ) -> Result<Option<Self>> {
        let witness = &verdict.witness;
        let variant = match &written.variant {
            Some(name) => witness.variant(name.text()).map_err(|error| error.at(name))?,
            None => &witness.variants[0],
        };
        let is_own = |run: &&Run| {
            run.plan.variant.name == variant.name && branch.is_none_or(|name| run.plan.branch.as_deref() == Some(name))
        };
        let runs: Vec<&Run> = verdict.runs.iter().filter(is_own).collect();
        let Some(first) = runs.first() else { return Ok(None) };
        let steps = steps_before(first, at.id).filter(|&steps| steps < first.story.moments.len()).ok_or_else(|| {
            let error = Error::failed(format!("`{}` does not get to this exercise", variant.name)).at(&written.name);
            error.help("move it above the step at which that run ends, or name another variant after `in`")
        })?;
        let mut engine = VariantEngine::new(variant)?;
        let (run, solution) = match &written.kind {
            ExerciseKind::Goal { wanted, within } => solve_goal(&mut engine, &runs, steps, wanted, *within)?,
            ExerciseKind::Question(choices) => {
                let right = runs.iter().map(|run| right_choice(&mut engine, run, steps, &written.name, choices));
                let right = right.collect::<Result<Vec<_>>>()?;
                if right.iter().any(|&other| other != right[0]) {
                    let error = Error::failed("the answer to this question differs from branch to branch");
                    return Err(error.at(&written.name).help("move it into one of them"));
                }
                (*first, Solution::Choice(right[0]))
            }
        };
        Ok(Some(Self {
            written: written.clone(),
            variant: witness.variants.iter().position(|other| other.name == variant.name).unwrap_or_default(),
            branch: run.plan.branch.clone(),
            steps,
            start: run.story.moments[steps].state.clone(),
            solution,
        }))
    }

    pub fn name(&self) -> &str {
        self.written.name.text()
    }

    /// Why these steps do not meet the goal. Nothing if they do, on every run. `stepper` is that of its variant.
    pub fn objection(&self, stepper: &mut Stepper, steps: &[Call]) -> Result<Option<String>> {
        let Solution::Steps { wanted, within, .. } = &self.solution else {
            return Ok(Some("a question takes the number of a choice, not steps".to_owned()));
        };
        if steps.len() > *within {
            return Ok(Some(format!("this takes {}, and the limit is {within}", counted(steps.len(), "step"))));
        }
        let mut runs = Frontier { steps: self.steps, ..Frontier::at(&self.start) };
        for (call, number) in steps.iter().zip(1..) {
            if runs.are_all_broken() {
                return Ok(Some(format!("the run ends at a violation before step {number}")));
            }
            let step = stepper.step(call)?;
            runs = stepper.take(&runs, &step)?;
            if runs.arrivals.is_empty() {
                return Ok(Some(format!("step {number}, {}, is not enabled", step.text)));
            }
        }
        stepper.engine.set_steps(runs.steps);
        let is_met = stepper.all_meet(&runs, wanted)?;
        Ok((!is_met).then(|| format!("the goal is not met after {}", counted(steps.len(), "step"))))
    }
}

fn steps_before(run: &Run, statement: StatementId) -> Option<usize> {
    let mut visits = run.graph.path_to(run.ending.node()?).into_iter().map(|node| run.graph.visit(node));
    let is_later = |point: usize| {
        let outermost = run.plan.points[point].place.as_ref().and_then(|place| place.call_chain().last());
        outermost.is_none_or(|place| place.id > statement)
    };
    visits.find(|visit| is_later(visit.point)).map(|visit| visit.steps)
}

fn solve_goal<'a>(
    engine: &mut VariantEngine,
    runs: &[&'a Run],
    steps: usize,
    text: &Span,
    within: usize,
) -> Result<(&'a Run, Solution)> {
    let wanted = Term::of_state(&engine.variant.spec, text, "a goal")?;
    for run in runs {
        for (end, moment) in run.story.moments.iter().enumerate().skip(steps).take(within + 1) {
            engine.set_steps(end);
            if !engine.truth(&wanted, At::state(&moment.state))? {
                continue;
            }
            if end == steps {
                let error = Error::failed("this goal is met before any step, so every answer would pass").at(text);
                return Err(error.help("move the goal up, or ask for more"));
            }
            return Ok((run, Solution::Steps { wanted, within, end }));
        }
    }
    let message = format!("the script's own steps do not meet this goal within {}", counted(within, "step"));
    Err(Error::failed(message).at(text).help("the steps below a goal are its solution; write them, or use `seek`"))
}

fn right_choice(
    engine: &mut VariantEngine,
    run: &Run,
    steps: usize,
    name: &Span,
    choices: &[QuestionChoice],
) -> Result<usize> {
    let (now, next) = (&run.story.moments[steps].state, run.story.moments.get(steps + 1));
    let mut right = Vec::new();
    engine.set_steps(steps);
    for (position, QuestionChoice { condition, .. }) in choices.iter().enumerate() {
        let term = Term::new(&engine.variant.spec, Code::of(condition))?;
        let at = match (engine.variant.spec.level(&term.expr), next) {
            (Level::Temporal, _) => return Err(Error::input("a choice cannot have temporal operators").at(condition)),
            (Level::Action, None) => {
                let error = Error::failed("this choice speaks of the next step, and the run takes none").at(condition);
                return Err(error.help("to ask whether a step can be taken, use ENABLED"));
            }
            (Level::Action, Some(next)) => At::step(now, &next.state),
            _ => At::state(now),
        };
        right.extend(engine.truth(&term, at)?.then_some(position));
    }
    if let [only] = right[..] {
        return Ok(only);
    }
    let error = Error::failed(format!("{} of this question's choices are true", right.len())).at(name);
    let error = right.iter().fold(error, |error, &position| error.label(&choices[position].condition, "true"));
    Err(error.help("exactly one must be"))
}
