//! A run as a test of an implementation: the calls that it must take, and those that it must refuse.

use base::{Error, Result, Span};
use eval::At;
use value::{State, Value};

use crate::witness::engine::{ActionCall, VariantEngine};
use crate::witness::plan::{MarkKind, Step, Transition};
use crate::witness::verdict::Run;

pub struct Scenario<'a> {
    pub run: &'a Run,
    /// One for each step.
    pub calls: Vec<ActionCall>,
    /// In the order of the run.
    pub refused: Vec<RefusedCall>,
    /// The refused steps whose `with` or `where` leaves no call to make.
    pub notes: Vec<String>,
    /// The steps that cannot be stated as a call, or as a refused one.
    pub gaps: Vec<Error>,
}

/// A step that the run blocks at, or that is under `cannot`.
pub struct RefusedCall {
    /// The number of steps before it.
    pub after: usize,
    pub call: ActionCall,
    pub span: Span,
}

impl<'a> Scenario<'a> {
    /// The run has a story. Without an engine, as for a spec that only TLC runs, it has just what the story says.
    pub fn of(run: &'a Run, mut engine: Option<&mut VariantEngine>) -> Result<Self> {
        let mut scenario = Self { run, calls: Vec::new(), refused: Vec::new(), notes: Vec::new(), gaps: Vec::new() };
        for (steps, pair) in run.story.moments.windows(2).enumerate() {
            let Some(taken) = &pair[1].taken else { continue };
            let work_out = || {
                let engine = engine.as_mut()?;
                engine.set_steps(steps);
                engine.arguments(taken.step.as_ref()?, &pair[0].state, &pair[1].state)
            };
            let arguments = taken.arguments.clone().or_else(work_out);
            let unknown = || {
                Error::no_verdict(format!("the arguments of step {} cannot be worked out", steps + 1)).at(&taken.span)
            };
            scenario.gaps.extend(arguments.is_none().then(unknown));
            scenario.calls.push(ActionCall { action: taken.action.clone(), arguments: arguments.unwrap_or_default() });
        }
        for (after, step, span) in refused_steps(run) {
            match &mut engine {
                Some(engine) => scenario.add_refusals(engine, after, step, span)?,
                None => scenario
                    .gaps
                    .push(Error::no_verdict("the arguments of this refused step cannot be worked out").at(span)),
            }
        }
        Ok(scenario)
    }

    pub fn state(&self, steps: usize) -> &'a State {
        &self.run.story.moments[steps].state
    }

    /// For a use that has no way to repeat steps for ever.
    pub fn loop_note(&self) -> Option<String> {
        self.run.story.loop_start.map(|start| format!("the loop after step {start} is taken once"))
    }

    pub fn refused_after(&self, steps: usize) -> &[RefusedCall] {
        let end = |steps: usize| self.refused.partition_point(|each| each.after < steps);
        &self.refused[end(steps)..end(steps + 1)]
    }

    fn add_refusals(&mut self, engine: &mut VariantEngine, after: usize, step: &Step, span: &Span) -> Result<()> {
        let (state, candidates) = (self.state(after), step.candidate_arguments(&engine.variant)?);
        engine.set_steps(after);
        let tuples = engine.value(&candidates, At::state(state))?;
        let tuples: Vec<&[Value]> = tuples.as_set().unwrap_or_default().iter().filter_map(Value::as_tuple).collect();
        if tuples.is_empty() {
            self.notes.push(format!(
                "`{}` at {span} has no arguments to be tried with, so no refusal is asked for",
                step.text
            ));
        }
        for arguments in tuples {
            let call = ActionCall { action: step.action.clone(), arguments: arguments.to_vec() };
            if engine.call_successors(Some(&call), state)?.is_empty() {
                self.refused.push(RefusedCall { after, call, span: span.clone() });
            } else {
                let error =
                    Error::no_verdict(format!("the spec allows {}, and refuses only this outcome of it", call.text()));
                self.gaps.push(
                    error.at(span).help("to test the outcome, take the step without `giving`, and `expect` the state"),
                );
            }
        }
        Ok(())
    }
}

/// Each with the number of steps before it.
fn refused_steps(run: &Run) -> Vec<(usize, &Step, &Span)> {
    let moments = &run.story.moments;
    let is_in_story = |&node: &usize| {
        let visit = run.graph.visit(node);
        moments.get(visit.steps).is_some_and(|moment| moment.state == visit.state)
    };
    let end = run.ending.nodes.iter().copied().find(is_in_story).or(run.ending.node());
    let lasso = run.graph.loop_record.as_ref().and_then(|record| record.lasso());
    let path = || end.map_or_else(Vec::new, |end| run.graph.path_to(end));
    let (mut steps, mut taken) = (Vec::new(), 0);
    for node in lasso.map_or_else(path, |lasso| [&lasso.prefix[..], &lasso.cycle].concat()) {
        let point = &run.plan.points[run.graph.visit(node).point];
        for mark in point.marks.iter().filter(|_| taken < moments.len()) {
            if let MarkKind::Cannot(step, _) = &mark.kind {
                steps.push((taken, &**step, mark.place.outermost()));
            }
        }
        taken += usize::from(matches!(point.transition, Transition::Step { .. }));
    }
    let blocked = run.blocked_step().zip(run.ending.place.as_ref());
    steps.extend(blocked.map(|(step, place)| (moments.len() - 1, &**step, place.outermost())));
    steps
}
