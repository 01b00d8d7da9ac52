//! Decides whether a spec allows a real system's log.

use std::sync::Arc;
use std::time::Instant;

use base::{Error, Result, counted};
use serde_json::json;
use value::State;

use crate::output::report::comparison::Comparison;
use crate::tools::trace::{Ending, Followed, Follower, Log, LogFile, LogOptions, Node, RunItem};
use crate::witness::engine::VariantEngine;
use crate::witness::plan::Variant;

pub struct Validator<'a> {
    pub engine: VariantEngine,
    pub options: &'a LogOptions,
    /// Whether the run is wanted, which takes memory in proportion to the log.
    pub keeps_run: bool,
    pub progress: &'a dyn Fn(&str),
}

/// The run that got furthest.
pub type FurthestRun = (State, Vec<RunItem>);

impl Validator<'_> {
    /// The files make one log.
    pub fn validate(&mut self, files: &[LogFile], name: String) -> (Comparison, Option<FurthestRun>) {
        let (started, variant) = (Instant::now(), self.engine.variant.clone());
        let mut comparison = Comparison {
            path: files[0].name.to_path_buf(),
            name,
            result: Ok(String::new()),
            notes: unchecked(&variant),
            details: json!({"variant": variant.name, "outcome": "undecided"}),
            elapsed: Default::default(),
        };
        let run = self.compare(files, &mut comparison).unwrap_or_else(|error| {
            comparison.result = Err(error);
            None
        });
        (Comparison { elapsed: started.elapsed(), ..comparison }, run)
    }

    fn compare(&mut self, files: &[LogFile], comparison: &mut Comparison) -> Result<Option<FurthestRun>> {
        let (log, variant) = (Log::new(files, &self.engine, self.options)?, self.engine.variant.clone());
        let mut follower = Follower { keeps_runs: self.keeps_run, ..log.follower(&mut self.engine) };
        let Followed { ending, lines, limit } =
            log.follow(&mut follower, &|lines| (self.progress)(&format!("{} fit", counted(lines, "line"))))?;
        comparison.notes.extend(log.notes());
        let details = &mut comparison.details;
        let (outcome, result, node) = match ending {
            Ending::Accepted(node) => ("accepted", Ok(summary(&variant, lines, &node)), node),
            Ending::Violated(node) => {
                let violation = node.violation.clone().expect("a violated run has a violation");
                details["violated"] = violation.checks.iter().map(|&check| &*variant.checks[check].name).collect();
                ("violates", Err(follower.violation(&violation)?), node)
            }
            Ending::Stuck(nodes, next) => {
                let rejection = follower.rejection(&nodes, &next)?;
                details["record"] = json!(rejection.line.place.record().map(|record| &record.text));
                details["attempts"] = json!(rejection.attempts);
                ("rejected", Err(rejection.error()), rejection.node)
            }
        };
        details["outcome"] = json!(if limit.is_some() { "undecided" } else { outcome });
        (details["lines"], details["steps"], details["hidden_steps"]) =
            (json!(lines), json!(node.steps), json!(node.hidden_steps));
        comparison.result =
            result.map_err(|fault: Error| limit.map_or(fault.clone(), |limit| Followed::undecided(&fault, &limit)));
        self.keeps_run.then(|| follower.run(&node)).transpose()
    }
}

fn summary(variant: &Variant, lines: usize, end: &Node) -> String {
    let hidden = if end.hidden_steps > 0 { format!(" ({} hidden)", end.hidden_steps) } else { String::new() };
    let checks = variant.checks.iter().filter(|check| check.after_search.is_none() && check.liveness.is_none());
    let checks: Vec<&str> = checks.map(|check| &*check.name).collect();
    let kept = if checks.is_empty() { "no invariant is named".into() } else { format!("kept: {}", checks.join(", ")) };
    let (module, steps) = (&variant.places.module, counted(end.steps, "step"));
    format!("{module} allows {}, in {steps}{hidden}; {kept}", counted(lines, "line"))
}

/// The lines of a cfg or script that a finite log is not held to.
fn unchecked(variant: &Arc<Variant>) -> Vec<String> {
    let postconditions = variant.checks.iter().filter(|check| check.after_search.is_some()).map(|check| &check.name);
    let liveness = variant.checks.iter().filter(|check| check.liveness.is_some());
    let liveness = liveness.map(|check| format!("the liveness part of {}", check.name));
    let names: Vec<String> =
        variant.unchecked.iter().chain(postconditions).map(ToString::to_string).chain(liveness).collect();
    let is_bounded = variant.bounds.constraints.len() + variant.bounds.action_constraints.len() > 0;
    let bounds = is_bounded.then(|| "constraints bound a search, so the log is not held to them".to_owned());
    (!names.is_empty()).then(|| format!("unchecked: {}", names.join(", "))).into_iter().chain(bounds).collect()
}
