//! Judging the scripted steps of routes that are not, or not yet, what the script says. No search is run.

use std::sync::Arc;

use base::{Error, Result};

use crate::witness::engine::VariantEngine;
use crate::witness::plan::{Item, ItemKind, Outcome, Planner, Route, Witness, code};
use crate::witness::record::Engine;
use crate::witness::script::Assertion;
use crate::witness::verdict::{self, Run};

pub struct DryRun<'a> {
    planners: Vec<Planner<'a>>,
    /// One for each variant.
    pub players: Vec<VariantEngine>,
    checks_deadlock: bool,
}

#[derive(Default)]
pub struct DryRunResult {
    /// Route by route, one for each variant.
    pub runs: Vec<Run>,
    pub failures: Vec<Error>,
}

impl<'a> DryRun<'a> {
    pub fn of(witness: &'a Witness) -> Result<Self> {
        Ok(Self {
            planners: witness.variants.iter().map(Planner::new).collect(),
            players: witness.variants.iter().map(VariantEngine::new).collect::<Result<_>>()?,
            checks_deadlock: witness.checks_deadlock(),
        })
    }

    pub fn run(&mut self, routes: &[Route]) -> Result<DryRunResult> {
        let mut all = DryRunResult::default();
        for route in routes.iter().map(without_search) {
            let first = all.runs.len();
            for (planner, engine) in self.planners.iter_mut().zip(&mut self.players) {
                let plan = Arc::new(planner.plan(&route, self.checks_deadlock)?);
                let run = Run::judge(plan.clone(), engine.replay(&plan)?, vec![Engine::Embedded])?;
                all.failures.extend(run.failures.iter().map(|failure| failure.what.clone()));
                all.runs.push(run);
            }
            let across = verdict::check_across(&route, &all.runs[first..].iter().collect::<Vec<_>>());
            all.failures.extend(across.into_iter().map(|(_, failure)| failure.what));
        }
        Ok(all)
    }
}

impl DryRunResult {
    /// Refuses a rewritten script that does not end as this did.
    pub fn confirm(&self, rewritten: &Witness) -> Result<()> {
        let again = DryRun::of(rewritten)?.run(&rewritten.routes)?;
        if again.endings() == self.endings() && (again.failures.is_empty() || !self.failures.is_empty()) {
            return Ok(());
        }
        let error = Error::no_verdict("with its steps written out, the script would not end as it does now");
        let why = again.failures.first().map_or(String::new(), |failure| format!(": {}", failure.message()));
        Err(error.help(format!("nothing was written{why}")))
    }

    fn endings(&self) -> Vec<(Outcome, usize, Vec<&str>)> {
        self.runs.iter().map(|run| (run.ending.outcome, run.ending.step, run.violated())).collect()
    }
}

/// An `explore` and the lines about it are replaced by an assertion, so that some run must still get there.
pub fn without_search(route: &Route) -> Route {
    let mut route = route.clone();
    if let Some(position) = route.items.iter().position(is_search) {
        let search = route.items.split_off(position).swap_remove(0);
        let assertion = Assertion::Expect(code!["TRUE"].written_at(&search.place.span).into_span());
        route.items.push(Item { kind: ItemKind::Assertion { only: Vec::new(), assertion }, ..search });
    }
    route
}

pub fn is_search(item: &Item) -> bool {
    matches!(item.kind, ItemKind::Explore(_))
}
