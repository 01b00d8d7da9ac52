//! What a cfg asks after a complete search: its `POSTCONDITION`s, and that each `_POSSIBLE` predicate was met.

use ::search::{Progress, SearchResult};
use base::{Error, Result};
use eval::{At, Evaluator, Reason, Statistics};
use tla::Level;
use value::{State, Value};

use super::VariantEngine;
use super::system::Possibility;
use crate::witness::plan::{Check, SearchRequest, Term};
use crate::witness::record::Fault;

impl VariantEngine {
    pub(super) fn possibilities(&mut self, request: &SearchRequest) -> Result<Vec<Possibility>> {
        let checks = request.postconditions.iter().map(|&check| &request.plan.variant.checks[check]);
        checks.filter_map(|check| self.possibility(check).transpose()).collect()
    }

    /// Each with the first initial state as its trace, since it is about no one run.
    pub(super) fn false_postconditions(
        &mut self,
        request: &SearchRequest,
        searched: &SearchResult,
        was_in_order: bool,
    ) -> Result<Vec<(Fault, Vec<State>)>> {
        if !was_in_order && !request.postconditions.is_empty() {
            let Progress { distinct, generated, depth, .. } = searched.progress;
            let (initial, diameter) = (request.starts.len() as u64, depth as u64 + 1);
            let mut evaluator = Evaluator::new(&self.model);
            evaluator.set_statistics(Some(Statistics { initial, generated, distinct, queue: 0, diameter }));
            self.search_evaluators = vec![evaluator];
        }
        let mut found = Vec::new();
        for &position in &request.postconditions {
            let check = &request.plan.variant.checks[position];
            if !self.holds_after_search(check).map_err(|error| error.label(&check.span, "while checking this"))? {
                let without_start =
                    || Error::failed(format!("the postcondition `{}` is false", check.name)).at(&check.span);
                found.push((Fault::Broken(position), vec![request.starts.first().ok_or_else(without_start)?.clone()]));
            }
        }
        // Their statistics and registers are no start for another search.
        if was_in_order || !request.postconditions.is_empty() {
            self.after_search = self.search_evaluators.drain(..).next();
        }
        Ok(found)
    }

    /// With the statistics and registers that the last search left. Nothing if this engine made none.
    pub fn why_false_after_search(&mut self, postcondition: &Term) -> Option<Reason> {
        let formula = self.formula(postcondition).ok()?;
        self.after_search.as_mut()?.why_false(&formula, At::default())
    }

    fn holds_after_search(&mut self, check: &Check) -> Result<bool> {
        match (self.possibility(check)?, &check.after_search) {
            (Some(possibility), _) => Ok(self.was_possible(&possibility)),
            (None, Some(term)) => {
                let (formula, evaluator) = (self.formula(term)?, &mut self.search_evaluators[0]);
                evaluator.set_level(0);
                evaluator.truth(&formula, At::default())
            }
            (None, None) => Ok(true),
        }
    }

    fn possibility(&mut self, check: &Check) -> Result<Option<Possibility>> {
        let Some(term) = &check.after_search else { return Ok(None) };
        let (name, level) = (Value::string(&check.name), self.variant.spec.level(&term.expr));
        let possibility = |formula| Possibility { name, formula, is_action: level == Level::Action };
        (level > Level::Constant).then(|| self.formula(term).map(possibility)).transpose()
    }
}
