//! Which engines run a plan, and what happens when one of them cannot.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use base::{Error, ErrorKind, Result};

use super::coverage::Coverage;
use super::oracle::{Oracle, TlcOptions};
use super::{Checker, explain};
use crate::witness::engine::VariantEngine;
use crate::witness::plan::{Plan, Witness};
use crate::witness::record::{Engine, RunGraph};
use crate::witness::verdict::{self, Run};

const STEPS_TIMEOUT: Duration = Duration::from_secs(600);

/// What runs a witness.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize)]
#[cfg_attr(feature = "native", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Choice {
    /// The embedded engine, and TLC as well where one is found that can read the spec
    #[default]
    Auto,
    /// The embedded engine alone, which needs no Java
    Embedded,
    /// TLC alone
    Tlc,
    /// Both, which must agree
    Both,
}

pub struct Engines {
    pub choice: Choice,
    /// With `Auto`, a missing TLC is a note and not an error.
    pub tlc: Result<Arc<dyn Oracle>>,
}

impl Engines {
    pub fn embedded() -> Self {
        Self { choice: Choice::Embedded, tlc: Err(Error::no_verdict("TLC was not asked for")) }
    }

    pub(super) fn explain_disagreement(&self, plan: &Plan, error: Error) -> Error {
        self.tlc.iter().fold(error, |error, tlc| tlc.explain_disagreement(&plan.variant, error))
    }

    /// Whether this TLC is too old for the spec, or cannot read it.
    pub(super) fn tlc_cannot_take(&self, error: &Error) -> bool {
        error.kind() == ErrorKind::Unsupported || self.tlc.as_ref().is_ok_and(|tlc| tlc.cannot_read(error))
    }
}

impl Checker {
    pub(super) fn run(&self, witness: &Witness, plan: &Arc<Plan>) -> Result<Run> {
        let (mut run, engine) = self.replay(witness, plan)?;
        let mut engine = engine.or_else(|| VariantEngine::for_plan(plan).ok());
        let coverage = engine.as_mut().map(|engine| Coverage::new(engine, &run));
        self.search(witness, &mut run, engine.as_mut(), coverage.as_ref())?;
        super::because::check(engine.as_mut(), &mut run)?;
        super::lasso::check_repeats(engine.as_mut(), &mut run)?;
        if let Some((mut engine, coverage)) = engine.zip(coverage) {
            coverage.conclude(&mut run);
            explain::explain(&mut engine, &mut run);
        }
        Ok(run)
    }

    /// The scripted steps alone, with the embedded engine if it was used.
    pub fn replay(&self, witness: &Witness, plan: &Arc<Plan>) -> Result<(Run, Option<VariantEngine>)> {
        let mut engine = None;
        let mut embedded = None;
        let mut notes = Vec::new();
        // The embedded engine goes first: its errors come at once, and say more.
        if self.engines.choice != Choice::Tlc {
            let engine = engine.insert(VariantEngine::for_plan(plan).map_err(offer_tlc)?);
            // A replay on TLC would be compared node by node.
            let is_compared = self.engines.tlc.is_ok() && plan.variant.plain_config.is_none();
            let unchecked = if is_compared { None } else { engine.many_starts(plan) };
            embedded = Some(unchecked.map_or_else(|| engine.replay(plan), Ok).map_err(offer_tlc)?);
        }
        // Where plain TLC will search the user's own model, a run of TLC for the initial states alone would add nothing.
        let is_left_to_search = plan.variant.is_model_check
            && plan.variant.plain_config.is_some()
            && embedded
                .as_ref()
                .is_some_and(|graph| !graph.is_empty() && graph.iter().all(|(.., node)| node.facts.broken.is_empty()));
        let replayed = self.engines.tlc.as_ref().map_err(Error::clone).and_then(|tlc| match is_left_to_search {
            true => tlc.check_reads(&plan.variant).map(|()| None),
            false => self.replay_on_tlc(&**tlc, witness, plan).map(Some),
        });
        let on_tlc = match (self.engines.choice, replayed) {
            (_, Ok(graph)) => Some(graph),
            (Choice::Embedded, _) => {
                notes.push("not confirmed by TLC".to_owned());
                None
            }
            (Choice::Auto, Err(error)) if self.engines.tlc.is_err() || self.engines.tlc_cannot_take(&error) => {
                notes.push(format!("not confirmed by TLC: {}", error.message()));
                None
            }
            (Choice::Auto | Choice::Both, Err(error))
                if error.kind() == ErrorKind::BadInput && !self.engines.tlc_cannot_take(&error) =>
            {
                return Err(self.engines.explain_disagreement(plan, only_tlc_fails(&error)));
            }
            (_, Err(error)) => return Err(error),
        };
        if let (Some(embedded), Some(Some(on_tlc))) = (&embedded, &on_tlc) {
            verdict::check_agreement(plan, embedded, on_tlc)
                .map_err(|error| self.engines.explain_disagreement(plan, error))?;
        }
        let engines = [embedded.as_ref().map(|_| Engine::Embedded), on_tlc.as_ref().map(|_| Engine::Tlc)];
        let graph = embedded.or(on_tlc.flatten()).unwrap_or_default();
        let mut run = Run::judge(plan.clone(), graph, engines.into_iter().flatten().collect())?;
        run.notes = notes;
        Ok((run, engine))
    }

    fn replay_on_tlc(&self, tlc: &dyn Oracle, witness: &Witness, plan: &Plan) -> Result<RunGraph> {
        let (log, name) = (self.log_path(witness, plan, ""), plan.name());
        (self.progress)(&format!("{name}: starting TLC"));
        let tlc_options = TlcOptions { timeout: self.timeout.or(Some(STEPS_TIMEOUT)), log: log.as_deref() };
        tlc.replay(plan, tlc_options, &|steps| (self.progress)(&format!("{name}: TLC is at step {steps}")))
    }

    pub(super) fn log_path(&self, witness: &Witness, plan: &Plan, suffix: &str) -> Option<PathBuf> {
        let script = witness.script.file().path.file_stem().unwrap_or_default().to_string_lossy();
        Some(self.keep_logs.as_ref()?.join(format!("{script}.{}{suffix}.log", plan.name().replace('/', "."))))
    }
}

pub(super) fn offer_tlc(error: Error) -> Error {
    if error.kind() == ErrorKind::Unsupported && error.hint().is_none() {
        error.help("`--engine tlc` may be able to run it")
    } else {
        error
    }
}

pub(super) fn only_tlc_fails(error: &Error) -> Error {
    let disagreement =
        Error::no_verdict(format!("the engines disagree: the embedded one runs this, but {}", error.message()));
    let disagreement =
        error.labels().iter().fold(disagreement, |all, label| all.label(&label.span, label.text.clone()));
    disagreement.help("there is no verdict; `--engine embedded` gives one that TLC has not confirmed")
}
