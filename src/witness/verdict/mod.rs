//! Run records against declared outcomes, and one engine's against the other's. Knows nothing of how they were made.

mod across;
mod agreement;
mod assertions;
mod ending;
mod evidence;
mod lasso;
mod search;
mod seed;
mod sketch;
mod story;

use std::sync::Arc;

pub use across::check_across;
pub use agreement::check_agreement;
use base::{Error, ErrorKind, Name, Result, Span, Status};
pub use ending::Ending;
use eval::Reason;
pub use evidence::check_evidence;
pub use search::{Hunted, Searched, check_search_agreement};
pub use seed::SeedComparison;
pub use sketch::{Arrow, Cell, Row, Sketch};
pub use story::{Moment, Story, Taken};
use value::State;

use crate::witness::plan::{Check, Outcome, Part, Plan, Step, Transition, Witness};
use crate::witness::record::{Engine, Extent, LoopRecord, RunGraph};

/// The complete result of one witness.
pub struct Verdict {
    pub witness: Arc<Witness>,
    /// Branch by branch, one for each variant that was asked for.
    pub runs: Vec<Run>,
    /// Those that belong to no one run.
    pub failures: Vec<Failure>,
    /// Whether warnings fail the witness.
    pub denies_warnings: bool,
}

/// One variant in one branch.
pub struct Run {
    pub plan: Arc<Plan>,
    /// Those that found this.
    pub engines: Vec<Engine>,
    pub graph: RunGraph,
    pub ending: Ending,
    /// A run to the ending.
    pub story: Story,
    pub seeds: Vec<Seed>,
    pub failures: Vec<Failure>,
    pub warnings: Vec<Error>,
    pub notes: Vec<String>,
    /// Of an `explore`.
    pub distinct_states: Option<u64>,
    pub search: Option<Searched>,
    /// An estimate of the chance that a complete search on the embedded engine took two states for one.
    pub collision_probability: Option<f64>,
    /// What becomes warnings once all the variants have run.
    pub untested: Vec<Untested>,
    /// Why it blocks, if it does.
    pub refusal: Option<Refusal>,
    /// Why each violated check is false.
    pub reasons: Vec<(Name, Reason)>,
    /// Why the loop is unfair, if it is.
    pub unfairness: Option<Reason>,
    /// Why the step of each `cannot` on the story is not enabled.
    pub cannot_reasons: Vec<CannotReason>,
    /// The cfg's `ALIAS` in each state of a story that a search found.
    pub aliases: Vec<value::Value>,
    /// The script's `picture` of the story's last state.
    pub last_sketch: Sketch,
}

pub struct CannotReason {
    /// The steps taken before it.
    pub steps: usize,
    pub step: Arc<Step>,
    pub refusal: Refusal,
}

/// A part of an invariant, or an action, of which a run says nothing.
#[derive(Clone)]
pub struct Untested {
    pub what: String,
    pub span: Span,
    /// What follows `require` in the line that insists on it.
    pub demand: Option<String>,
}

pub struct Seed {
    pub name: Name,
    pub steps: usize,
    pub state: State,
}

/// A declaration or assertion that is not met.
pub struct Failure {
    /// What, where and what to do, in the form of an error.
    pub what: Error,
    /// For an `expect` or `cannot`: the node at which it is false, and its position among the marks there.
    pub mark: Option<(usize, usize)>,
    /// The run on which it fails, where that is not simply the start of the run's own story.
    pub story: Option<Story>,
    pub reason: Option<Reason>,
}

pub struct Refusal {
    pub part: Part,
    pub reason: Option<Reason>,
    /// The steps that could be taken instead.
    pub enabled: Vec<String>,
}

impl From<Error> for Failure {
    fn from(what: Error) -> Self {
        Self { what, mark: None, story: None, reason: None }
    }
}

impl Verdict {
    pub fn passes(&self) -> bool {
        self.failures.is_empty() && self.runs.iter().all(|run| self.accepts(run))
    }

    pub fn accepts(&self, run: &Run) -> bool {
        run.failures.is_empty() && (run.warnings.is_empty() || !self.denies_warnings)
    }

    pub fn status(&self) -> Status {
        let mut failures = self.runs.iter().flat_map(|run| &run.failures).chain(&self.failures).peekable();
        if failures.peek().is_some() && failures.all(|failure| failure.what.kind() == ErrorKind::NoVerdict) {
            return Status::NoVerdict;
        }
        if self.passes() { Status::Pass } else { Status::Fail }
    }
}

impl Run {
    /// Fails where the record allows no verdict.
    pub fn judge(plan: Arc<Plan>, graph: RunGraph, engines: Vec<Engine>) -> Result<Self> {
        let mut ending = Ending::of(&plan, &graph)?;
        let story = lasso::conclude(&plan, &graph, &mut ending)
            .or_else(|| Some(Story::to(&plan, &graph, ending.node()?)))
            .unwrap_or_default();
        let (mut failures, seeds) = assertions::check(&plan, &graph, &story);
        if !search::is_due(&plan, &graph, &ending) {
            let mismatch = lasso::open_loop(&plan, &graph, &ending).or_else(|| ending.check(&plan, &graph));
            failures.splice(..0, mismatch.map(Failure::from));
        }
        let distinct_states = (plan.variant.is_model_check && graph.is_empty()).then_some(0);
        let (warnings, notes, reasons) = Default::default();
        Ok(Self {
            plan,
            engines,
            graph,
            ending,
            story,
            seeds,
            failures,
            warnings,
            notes,
            distinct_states,
            search: None,
            collision_probability: None,
            untested: Vec::new(),
            refusal: None,
            unfairness: None,
            reasons,
            cannot_reasons: Vec::new(),
            aliases: Vec::new(),
            last_sketch: Sketch::default(),
        })
    }

    /// The step that no run takes.
    pub fn blocked_step(&self) -> Option<&Arc<Step>> {
        let node = self.ending.node().filter(|_| self.ending.outcome == Outcome::Blocks)?;
        let Transition::Step { step, .. } = &self.plan.points[self.graph.visit(node).point].transition else {
            return None;
        };
        Some(step)
    }

    /// Sorted.
    pub fn violated(&self) -> Vec<&str> {
        let mut names: Vec<&str> =
            self.ending.violated.iter().map(|&check| &*self.plan.variant.checks[check].name).collect();
        names.sort_unstable();
        names
    }

    /// The checks that are true in all that the run set out to cover, in the order in which they are declared.
    pub fn kept(&self) -> Vec<&str> {
        self.unbroken(true)
    }

    /// Those that were not found broken, but were not checked to the end either.
    pub fn undecided(&self) -> Vec<&str> {
        self.unbroken(false)
    }

    fn unbroken(&self, decided: bool) -> Vec<&str> {
        let is_complete = self.search.as_ref().map(|made| {
            let is_postcondition = |&check: &usize| self.plan.variant.checks[check].after_search.is_some();
            made.findings.extent == Extent::Complete
                && self.ending.outcome != Outcome::Deadlocks
                && (self.ending.is_of_loop || self.ending.violated.iter().all(is_postcondition))
        });
        let has_fair_behaviour = match &self.search {
            Some(made) => !made.findings.lacks_fair_behaviour,
            None => matches!(self.graph.loop_record, Some(LoopRecord::Fair(_) | LoopRecord::Violating(_))),
        };
        let is_decided = |check: &Check| {
            is_complete.unwrap_or(check.after_search.is_none()) && (check.liveness.is_none() || has_fair_behaviour)
        };
        let checks = self.plan.variant.checks.iter().enumerate();
        let unbroken =
            checks.filter(|(position, _)| !self.graph.is_empty() && !self.ending.violated.contains(position));
        unbroken.filter(|(_, check)| is_decided(check) == decided).map(|(_, check)| &*check.name).collect()
    }

    /// Why a model that `check` was given shows nothing, if it does not fail and yet is no pass.
    pub fn why_empty(&self) -> Option<&'static str> {
        let variant = &self.plan.variant;
        let has_assumptions =
            || variant.spec.modules().iter().any(|module| !module.built_in && !module.assumptions.is_empty());
        match () {
            _ if !variant.is_model_check || !self.failures.is_empty() || self.ending.outcome != Outcome::Holds => None,
            _ if variant.spec.variables().is_empty() && has_assumptions() => None,
            _ if self.graph.is_empty() => Some("nothing was checked: there is no initial state"),
            _ if self.search.as_ref().is_some_and(|made| made.findings.lacks_fair_behaviour) => {
                Some("liveness was not checked: the search met no fair behaviour")
            }
            _ if !variant.checks.is_empty() => None,
            _ if self.plan.search_checks_deadlock() => {
                Some("nothing was checked but deadlock: the cfg names no invariant or property")
            }
            _ => Some("nothing was checked: the cfg names no invariant or property"),
        }
    }
}
