//! What is particular to `explore hunt`: the steps that it reports, and their confirmation by TLC.

use ::search::hunt::HuntReport;
use base::{Error, Result, counted};
use value::State;

use super::Checker;
use crate::witness::plan::{Item, ItemKind, Outcome, SearchRequest, Witness};
use crate::witness::record::{Engine, Fault, Findings};
use crate::witness::seek::step_item;
use crate::witness::stepper::Stepper;
use crate::witness::verdict::{Hunted, Run};

/// The evaluation error that the hunt met, with the steps that lead to it.
pub fn failure(report: &HuntReport, witness: &Witness, request: &SearchRequest) -> Option<Error> {
    let (error, trace) = report.failure.clone()?;
    let lines = lines(witness, request, &trace).unwrap_or_default();
    let hint = error.hint().map_or(String::new(), |hint| format!("{hint}\n"));
    let steps = format!("{hint}the hunt met this after {}:\n  {}", counted(lines.len(), "step"), lines.join("\n  "));
    Some(error.maybe_help((!lines.is_empty()).then_some(steps)))
}

pub fn summary(report: HuntReport, witness: &Witness, request: &SearchRequest, findings: &Findings) -> Hunted {
    let checks = request.plan.variant.checks.iter().enumerate().filter(|(at, _)| !request.known.contains(at));
    let invariants = checks.filter(|(_, check)| check.always.is_some() && check.step.is_none());
    let approaches = invariants.zip(&report.nearest).filter_map(|((at, _), approach)| Some((at, approach.as_ref()?)));
    let nearest = approaches
        .filter(|(_, approach)| approach.trace.len() > 1 && findings.found.is_empty())
        .min_by_key(|(_, approach)| approach.distance.to_bits())
        .and_then(|(check, approach)| Some((check, lines(witness, request, &approach.trace).ok()?)));
    Hunted { nearest, report }
}

fn lines(witness: &Witness, request: &SearchRequest, trace: &[State]) -> Result<Vec<String>> {
    let own = witness.variants.iter().position(|variant| variant.name == request.plan.variant.name);
    let mut stepper = Stepper::new(&witness.variants, own.unwrap_or_default())?;
    let line = |(pair, steps): (&[State], usize)| {
        stepper.engine.set_steps(steps);
        stepper.name_step(&pair[0], &pair[1]).map(|(_, line)| line)
    };
    trace.windows(2).zip(request.steps_before..).map(line).collect()
}

impl Checker {
    /// Has TLC take the steps to each fault in place of the `explore`. False if one lies behind another, since a
    /// run ends at its first violation.
    pub(super) fn confirm_steps(
        &self,
        witness: &Witness,
        request: &SearchRequest,
        findings: &Findings,
    ) -> Result<bool> {
        let mut replayed: Option<(&[State], Run)> = None;
        for (fault, trace) in &findings.found {
            let run = match replayed.take() {
                Some((same, run)) if same == trace && !findings.has_lasso() => run,
                _ => self.replay_trace(witness, request, trace, *fault)?,
            };
            let is_met = run.graph.iter().filter(|(_, visit, _)| trace.last() == Some(&visit.state)).any(
                |(.., node)| match fault {
                    Fault::Broken(check) => node.facts.broken.contains(check),
                    Fault::Lasso { check, .. } => run.ending.violated.contains(check),
                    Fault::Deadlock => node.facts.deadlocked,
                },
            );
            if !is_met && matches!(run.ending.outcome, Outcome::Holds | Outcome::Blocks) {
                let message =
                    format!("the engines disagree on the steps that the hunt of `{}` found", request.plan.name());
                return Err(Error::no_verdict(message).help("`--engine embedded` prints those steps"));
            }
            if !is_met || !run.engines.contains(&Engine::Tlc) {
                return Ok(false);
            }
            replayed = Some((trace, run));
        }
        Ok(true)
    }

    fn replay_trace(&self, witness: &Witness, request: &SearchRequest, trace: &[State], fault: Fault) -> Result<Run> {
        let plan = request.plan;
        let mut route =
            witness.routes.iter().find(|route| route.branch == plan.branch).unwrap_or(&witness.routes[0]).clone();
        route.items.retain(|item| !matches!(item.kind, ItemKind::Then(_)));
        if let Some(position) = route.items.iter().position(|item| matches!(item.kind, ItemKind::Explore(_))) {
            let explore = route.items.split_off(position).swap_remove(0);
            for line in lines(witness, request, trace)? {
                route.items.push(step_item(&line, &explore)?);
            }
            if let Some(loop_start) = fault.loop_start() {
                route.items.insert(position + loop_start, Item { kind: ItemKind::Forever, ..explore });
            }
        }
        Ok(self.replay(witness, &route.plan(&plan.variant, fault == Fault::Deadlock)?)?.0)
    }
}
