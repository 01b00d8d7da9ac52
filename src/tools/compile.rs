//! A witness's standalone modules. Those of seeds take a run.

use std::sync::Arc;

use base::{Error, Result};
use rayon::prelude::*;

use crate::output::emit::{self, Model, Trace};
use crate::witness::check::Checker;
use crate::witness::plan::{MarkKind, Plan, Variant, Witness};

#[derive(Default)]
pub struct Compiled {
    pub models: Vec<(Arc<Variant>, Model)>,
    /// Why each seed that has no module has none.
    pub missing_seeds: Vec<Error>,
}

impl Checker {
    pub fn compile(&self, witness: &Witness) -> Result<Compiled> {
        let (plans, _) = self.plans(witness)?;
        let each: Vec<Result<Compiled>> = plans.par_iter().map(|plan| self.compile_plan(witness, plan)).collect();
        each.into_iter().try_fold(Compiled::default(), |mut all, more| {
            let more = more?;
            all.models.extend(more.models);
            all.missing_seeds.extend(more.missing_seeds);
            Ok(all)
        })
    }

    fn compile_plan(&self, witness: &Witness, plan: &Arc<Plan>) -> Result<Compiled> {
        let variant = &plan.variant;
        plan.refuse_hunt()?;
        let trace = Trace::new(plan, witness.description.title.as_deref())?.model;
        let mut compiled = Compiled { models: vec![(variant.clone(), trace)], missing_seeds: Vec::new() };
        let marks = plan.points.iter().flat_map(|point| &point.marks);
        let seeds: Vec<_> = marks
            .filter_map(|mark| if let MarkKind::Seed(name) = &mark.kind { Some((name, mark)) } else { None })
            .collect();
        if seeds.is_empty() {
            return Ok(compiled);
        }
        let (run, _) = self.replay(witness, plan)?;
        for (name, mark) in seeds {
            match run.seeds.iter().find(|seed| seed.name == *name) {
                Some(seed) => {
                    compiled.models.push((variant.clone(), emit::seed(variant, name, &seed.state, seed.steps)?))
                }
                None => {
                    let message =
                        format!("`{}` does not get here in exactly one state, so this seed has no module", plan.name());
                    compiled
                        .missing_seeds
                        .push(Error::input(message).at(&mark.place.span).help("`tlawitness run` says why"));
                }
            }
        }
        Ok(compiled)
    }
}
