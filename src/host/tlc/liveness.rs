//! TLC's own liveness checker on the loop of a script, or on the search that follows its steps.
//!
//! Older releases do not say which temporal property is violated, so each may take a run of its own.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use base::{Error, Name, Result};
use value::State;

use super::replay::{self, garbled, number};
use super::trace::PrintedTrace;
use super::{Job, Tlc};
use crate::output::emit::{Question, Trace};
use crate::witness::check::TlcOptions;
use crate::witness::plan::{Plan, SearchRequest};
use crate::witness::record::{Extent, Fault, Findings, LoopRecord, RunGraph, RunLasso, RunPosition};

/// What TLC says of a formula that is beyond it, or that it has no need to check.
const REFUSALS: [&str; 3] =
    ["cannot handle the temporal formula", "Temporal formulas containing actions", "is a tautology"];

struct Asker<'a> {
    tlc: &'a Tlc,
    plan: &'a Plan,
    trace: Trace,
    options: TlcOptions<'a>,
    workers: usize,
    deadline: Option<Instant>,
    is_out_of_time: bool,
}

/// Each state has the spec's variables, and then the module's counters.
struct Counterexample {
    states: Vec<State>,
    /// The position of the state that follows the last.
    back_to: usize,
}

impl Tlc {
    /// Nothing unless the plan has a loop, and the outcome depends on it.
    pub(super) fn loop_record(&self, plan: &Plan, graph: &RunGraph, options: TlcOptions) -> Result<Option<LoopRecord>> {
        if plan.forever.is_none() || !graph.finishes_cleanly(plan.last()) {
            return Ok(None);
        }
        let trace = Trace::for_liveness(plan, None)?;
        let mut asker = Asker { tlc: self, plan, trace, options, workers: 1, deadline: None, is_out_of_time: false };
        let in_graph = |found: Counterexample| found.in_graph(plan, graph).ok_or_else(garbled);
        let violations = asker.violations(&plan.variant.liveness_checks())?;
        Ok(Some(if !violations.is_empty() {
            let each = violations.into_iter().map(|(check, found)| Ok((check, in_graph(found)?)));
            LoopRecord::Violating(each.collect::<Result<_>>()?)
        } else if let Some(found) = asker.ask(Question::AnyFairBehaviour)? {
            LoopRecord::Fair(in_graph(found)?)
        } else {
            asker.ask(Question::AnyBehaviour)?.map(in_graph).transpose()?.map_or(LoopRecord::Open, LoopRecord::Unfair)
        }))
    }

    /// Adds to the findings of the search for safety, which took so long.
    pub(super) fn add_lassos(
        &self,
        request: &SearchRequest,
        (workers, spent): (usize, Duration),
        options: TlcOptions,
        findings: &mut Findings,
    ) -> Result<()> {
        let mut checks = request.liveness_checks();
        let is_found = |check: &usize| findings.found.iter().any(|(fault, _)| fault.check() == Some(*check));
        checks.retain(|check| if request.wanted.is_empty() { findings.found.is_empty() } else { !is_found(check) });
        if checks.is_empty() || findings.extent == Extent::Budget {
            return Ok(());
        }
        let (plan, trace) = (request.plan, Trace::for_liveness(request.plan, Some(request))?);
        let deadline = request.budget.map(|budget| Instant::now() + budget.saturating_sub(spent));
        let mut asker = Asker { tlc: self, plan, trace, options, workers, deadline, is_out_of_time: false };
        for (check, found) in asker.violations(&checks)? {
            let (loop_start, trace) = found.after_script(plan).ok_or_else(garbled)?;
            findings.found.push((Fault::Lasso { check, loop_start }, trace));
            findings.extent = Extent::Stopped;
        }
        findings.lacks_fair_behaviour =
            findings.found.is_empty() && asker.ask(Question::AnyFairBehaviour)?.is_none() && !asker.is_out_of_time;
        if asker.is_out_of_time {
            findings.extent = Extent::Budget;
        }
        Ok(())
    }
}

impl Asker<'_> {
    fn violations(&mut self, checks: &[usize]) -> Result<Vec<(usize, Counterexample)>> {
        let mut found = Vec::new();
        // With two, asking of both at once saves no run.
        if checks.len() <= 2 || self.ask(Question::Violation(checks))?.is_some() {
            for &check in checks {
                found.extend(self.ask(Question::Violation(&[check]))?.map(|lasso| (check, lasso)));
            }
        }
        Ok(found)
    }

    fn ask(&mut self, question: Question) -> Result<Option<Counterexample>> {
        let (variant, model) = (&self.plan.variant, self.trace.asking(self.plan, question)?);
        let budget = self.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
        let log = self.options.log.map(|log| log.with_extension("liveness.log"));
        let job = replay::job(variant, model, TlcOptions { log: log.as_deref(), ..self.options });
        let job = Job { workers: self.workers, long: self.plan.search().is_some(), budget, ..job };
        let variables: Vec<Name> = variant.variables().into_iter().chain(self.trace.counters()).collect();
        let (mut printed, mut failure) = (PrintedTrace::default(), None);
        let finished = self.tlc.run(&job, &mut |event| {
            failure = printed.read(event, &variables, &variant.limits).err();
            if failure.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        self.is_out_of_time |= failure.map_or(finished, Err).map_err(|error| refusal(self.tlc, error))?.stopped_early;
        match printed.back_to {
            Some(back_to) => Ok(Some(Counterexample { states: printed.states, back_to })),
            None if printed.states.is_empty() || self.is_out_of_time => Ok(None),
            // TLC takes some temporal formulas for safety, and then prints no loop.
            None => {
                Err(Error::unsupported(format!("TLC {} reports this violation without its loop", self.tlc.version())))
            }
        }
    }
}

/// A formula that TLC refuses is no fault of the spec.
pub(super) fn refusal(tlc: &Tlc, error: Error) -> Error {
    if !REFUSALS.iter().any(|words| error.message().contains(words)) {
        return error;
    }
    let message =
        format!("TLC {} does not check this formula: {}", tlc.version(), error.message().trim_start_matches("TLC: "));
    Error::unsupported(message).help("use --engine embedded")
}

impl Counterexample {
    fn in_graph(&self, plan: &Plan, graph: &RunGraph) -> Option<RunLasso> {
        let node = |printed: &State| {
            let (values, [point, steps, rounds]) = printed.values().split_last_chunk()?;
            let rounds = rounds.as_tuple()?.iter().map(number).collect::<Option<_>>()?;
            let (state, broken_on_entry) = (State::new(values.to_vec()), Vec::new());
            graph.find(&RunPosition { steps: number(steps)?, point: number(point)?, rounds, state, broken_on_entry })
        };
        let mut prefix = self.states.iter().map(node).collect::<Option<Vec<usize>>>()?;
        let cycle = prefix.split_off(self.back_to);
        Some(RunLasso::new(prefix, cycle, |node| graph.visit(node).point == plan.last()))
    }

    /// The start of the loop, and the states from the start of the search to the end of the loop.
    fn after_script(&self, plan: &Plan) -> Option<(usize, Vec<State>)> {
        let count = plan.variant.variables().len();
        let first = self.states.iter().position(|state| number(&state.values()[count]) >= Some(plan.last()))?;
        let states = self.states[first..].iter().map(|state| State::new(state.values()[..count].to_vec())).collect();
        PrintedTrace { states, back_to: self.back_to.checked_sub(first) }.lasso()
    }
}
