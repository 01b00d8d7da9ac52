//! What a run never tested. These are warnings, so an evaluation error only ends the analysis.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use base::{Error, Span, counted};
use eval::UnmetKind;
use eval::{At, Evaluator, Formula, Vacuity};
use indexmap::IndexMap;
use parking_lot::Mutex;
use tla::{Expr, ExprKind, Unary};
use value::State;

use crate::witness::engine::VariantEngine;
use crate::witness::plan::{MarkKind, Outcome, Term, Variant, code};
use crate::witness::record::Extent;
use crate::witness::verdict::{Run, Untested};

const MOST_THREADS: usize = 64;
const MOST_SUGGESTED: usize = 8;

pub struct Coverage {
    variant: Arc<Variant>,
    /// Each with its position in the checks.
    invariants: Vec<(usize, Vacuity)>,
    actions: Vec<Action>,
    next: Option<Formula>,
    /// One for each thread.
    enabled: Vec<Enabled>,
    is_partial: AtomicBool,
}

/// The state that a thread last left, and the silent actions that are enabled there. No two share a cache line.
#[derive(Default)]
#[repr(align(128))]
struct Enabled(Mutex<(u64, Vec<usize>)>);

struct Action {
    name: String,
    span: Span,
    /// The action that this one is a case of.
    parent: Option<usize>,
    any_step: Formula,
    fired: AtomicBool,
}

impl Coverage {
    /// It has already observed the scripted states.
    pub fn new(engine: &mut VariantEngine, run: &Run) -> Self {
        let variant = run.plan.variant.clone();
        let invariants = variant.checks.iter().enumerate().filter(|(at, _)| !run.ending.violated.contains(at));
        let mut invariants: Vec<_> = invariants
            .filter_map(|(at, check)| Some((at, Vacuity::new(&engine.model, &check.always.as_ref()?.expr).ok()?)))
            .collect();
        if run.awaits_search() || run.ending.is_of_loop && run.ending.outcome == Outcome::Holds {
            invariants.extend(liveness_conditions(engine));
        }
        for (_, visit, node) in run.graph.iter() {
            let kept = invariants.iter().filter(|(check, _)| !node.facts.broken.contains(check));
            kept.for_each(|(_, vacuity)| vacuity.observe(&mut engine.evaluator, At::state(&visit.state)));
        }
        let is_sought = run.plan.declared.as_ref().is_some_and(|declared| !declared.violated.is_empty());
        let actions = if run.awaits_search() && !is_sought { actions(engine) } else { Vec::new() };
        let step = (!actions.is_empty()).then(|| engine.compile(crate::witness::plan::Code::all(variant.every_step())));
        let enabled = std::iter::repeat_with(Enabled::default).take(MOST_THREADS).collect();
        Self { variant, invariants, actions, next: step.and_then(Result::ok), enabled, is_partial: false.into() }
    }

    pub fn state(&self, evaluator: &mut Evaluator, state: &State) {
        self.invariants.iter().for_each(|(_, vacuity)| vacuity.observe(evaluator, At::state(state)));
    }

    /// A state has many successors, so an action that is not enabled in it is asked only once.
    pub fn step(&self, evaluator: &mut Evaluator, from: &State, to: &State) {
        if !self.has_silent_action() {
            return;
        }
        let mut enabled = self.enabled[rayon::current_thread_index().unwrap_or(0) % MOST_THREADS].0.lock();
        if enabled.0 != from.fingerprint() {
            let may_fire = |&at: &usize| evaluator.enabled(&self.actions[at].any_step, At::state(from)).unwrap_or(true);
            *enabled = (from.fingerprint(), self.silent().filter(may_fire).collect());
        }
        for action in enabled.1.iter().map(|&at| &self.actions[at]).filter(|action| !action.fired.load(Relaxed)) {
            let is_its = evaluator.truth(&action.any_step, At::step(from, to)).unwrap_or(false);
            if is_its && self.variant.changes(from, to) {
                action.fired.store(true, Relaxed);
            }
        }
    }

    /// For a search that reports its states, and not its steps.
    pub fn steps_from(&self, evaluator: &mut Evaluator, state: &State) {
        let Some(next) = self.next.as_ref().filter(|_| self.has_silent_action()) else { return };
        match evaluator.successors(next, At::state(state)) {
            Ok(successors) => successors.iter().for_each(|to| self.step(evaluator, state, to)),
            Err(_) => self.missed_some(),
        }
    }

    /// All that it has learnt from the states and steps so far.
    pub fn flags(&self) -> Vec<&AtomicBool> {
        let conditions = self.invariants.iter().flat_map(|(_, vacuity)| vacuity.flags());
        conditions.chain(self.actions.iter().map(|action| &action.fired)).collect()
    }

    pub fn missed_some(&self) {
        self.is_partial.store(true, Relaxed);
    }

    pub fn has_silent_action(&self) -> bool {
        self.silent().next().is_some()
    }

    fn silent(&self) -> impl Iterator<Item = usize> {
        (0..self.actions.len()).filter(|&at| !self.actions[at].fired.load(Relaxed))
    }

    /// A search that stops at a fault is expected to leave much untested, and gets no warnings.
    pub fn conclude(&self, run: &mut Run) {
        if run.graph.is_empty() || run.search.as_ref().is_some_and(|made| !made.findings.found.is_empty()) {
            return;
        }
        let mut untested = Vec::new();
        for (check, vacuity) in &self.invariants {
            let name = &self.variant.checks[*check].name;
            untested.extend(vacuity.unmet().into_iter().map(|unmet| {
                let what = match unmet.kind {
                    UnmetKind::Condition => format!("this condition in {name} is never true"),
                    UnmetKind::EmptySet => format!(r"this `\A` in {name} never has a member"),
                };
                Untested { what, span: unmet.span, demand: unmet.reaches.map(|text| format!("reaches {text}")) }
            }));
        }
        let has_fired = |at: usize| self.actions[at].fired.load(Relaxed);
        let silent = self.silent().map(|at| &self.actions[at]);
        let is_off = |name: &str| {
            let marks = run.plan.search().into_iter().flat_map(|(_, requirements)| requirements);
            marks
                .into_iter()
                .any(|mark| matches!(mark.kind, MarkKind::Forbid(watch) if run.plan.watches[watch].text == name))
        };
        let silent = silent.filter(|action| action.parent.is_none_or(has_fired) && !is_off(&action.name));
        untested.extend(silent.map(|Action { name, span, .. }| Untested {
            what: format!("{name} never fires"),
            span: span.clone(),
            demand: Some(format!("fires {name}")),
        }));
        if self.is_partial.load(Relaxed) && !untested.is_empty() {
            untested.clear();
            run.notes.push("vacuity is not settled: the embedded evaluator saw only some of TLC's states".into());
        }
        run.untested = untested;
        run.warnings.extend(self.unrequired(run));
    }

    fn unrequired(&self, run: &Run) -> Option<Error> {
        let findings = &run.search.as_ref()?.findings;
        if !run.plan.search()?.1.is_empty() || !run.failures.is_empty() || self.variant.is_model_check {
            return None;
        }
        // Another engine or machine takes other random walks.
        let least = if findings.extent == Extent::Complete { findings.distinct } else { findings.distinct.div_ceil(2) };
        let name = &self.variant.name;
        let only = if &**name == "main" { String::new() } else { format!("only {name} ") };
        let mut lines = format!("  {only}require states >= {least}");
        let is_innermost = |at: &usize| self.actions.iter().all(|action| action.parent != Some(*at));
        let fired = (0..self.actions.len()).filter(is_innermost).map(|at| &self.actions[at]);
        let fired: Vec<&str> = fired.filter(|action| action.fired.load(Relaxed)).map(|action| &*action.name).collect();
        if (1..=MOST_SUGGESTED).contains(&fired.len()) {
            lines += &format!("\n  {only}require fires {}", fired.join(", "));
        }
        let (name, states) = (run.plan.name(), counted(findings.distinct, "state"));
        let message = format!("the search of `{name}` met {states}, and would pass as well with fewer");
        Some(run.at_search(Error::input(message)).help(format!("say what it must meet:\n{lines}")))
    }
}

/// `P ~> Q` is true for free where `P` never is.
fn liveness_conditions(engine: &VariantEngine) -> Vec<(usize, Vacuity)> {
    let (variant, mut conditions) = (&engine.variant, Vec::new());
    for (position, check) in variant.checks.iter().enumerate() {
        for (text, span) in check.liveness.iter().flat_map(|liveness| liveness.formula.conditions()) {
            let term = Term::new(&variant.spec, code![text].written_at(&span));
            conditions.extend(
                term.and_then(|term| Vacuity::new(&engine.model, &term.expr)).map(|vacuity| (position, vacuity)),
            );
        }
    }
    conditions
}

/// Each once, without `next` itself, and without those that can only stutter.
fn actions(engine: &VariantEngine) -> Vec<Action> {
    let (variant, mut actions) = (&engine.variant, Vec::<Action>::new());
    let named = variant.action_cases();
    let primes = |expr: &Expr| matches!(&*expr.kind, ExprKind::Unary(Unary::Prime, _));
    for (position, action) in named.iter().enumerate() {
        let is_all = action.name == variant.next.code.text() && named.iter().any(|case| case.parent == Some(position));
        let is_new = !is_all && actions.iter().all(|known| known.name != action.name);
        let any_step = is_new.then(|| Term::new(&variant.spec, variant.any_step_of(&action.name)?).ok()).flatten();
        let any_step = any_step.filter(|term| variant.reaches(&[&term.expr], primes));
        let Some(any_step) = any_step.and_then(|term| engine.model.compile(&term.expr).ok()) else { continue };
        let parent = action.parent.and_then(|parent| actions.iter().position(|known| known.name == named[parent].name));
        let site = || variant.sites().iter().find(|site| site.action == action.name).map(|site| site.span.clone());
        let span = variant
            .spec
            .lookup(&action.name)
            .map(|found| found.symbol.span.clone())
            .or_else(site)
            .unwrap_or(variant.span.clone());
        actions.push(Action { name: action.name.clone(), span, parent, any_step, fired: AtomicBool::new(false) });
    }
    actions
}

/// Gives the runs of one branch their warnings, worded alike where several variants leave the same untested.
pub fn warn(runs: &mut [Run], variants: usize) {
    let mut all: IndexMap<(String, String), (Untested, Vec<usize>)> = IndexMap::new();
    for (position, run) in runs.iter().enumerate().filter(|(_, run)| run.failures.is_empty()) {
        for untested in &run.untested {
            let key = (untested.span.to_string(), format!("{} {:?}", untested.what, untested.demand));
            all.entry(key).or_insert_with(|| (untested.clone(), Vec::new())).1.push(position);
        }
    }
    for (Untested { what, span, demand }, mut positions) in all.into_values() {
        positions.dedup();
        let listed =
            |text: &dyn Fn(&Run) -> String| positions.iter().map(|&at| text(&runs[at])).collect::<Vec<_>>().join(", ");
        let only = if positions.len() < variants {
            format!("only {} ", listed(&|run| run.plan.variant.name.to_string()))
        } else {
            String::new()
        };
        let first = &runs[positions[0]];
        let place = match (&first.search, first.ending.outcome) {
            (Some(_), _) => "after the `explore`",
            (None, Outcome::Holds | Outcome::Violates) => "after the last step",
            (None, _) => "after the last step that is taken",
        };
        let is_model_check = first.plan.variant.is_model_check;
        let help = demand.filter(|_| !is_model_check).map_or("a pass says nothing of this part".into(), |demand| {
            let off = if demand.starts_with("fires") {
                format!("\nor, if it is off on purpose:\n  {only}require never {demand}")
            } else {
                String::new()
            };
            format!("a pass says nothing of this part; to insist on it, add {place}:\n  {only}require {demand}{off}")
        });
        let runs_named =
            if is_model_check { "the model".to_owned() } else { listed(&|run| format!("`{}`", run.plan.name())) };
        let warning = Error::input(format!("{what} in {runs_named}"));
        let warning = warning.at(&span).help(help);
        positions.iter().for_each(|&at| runs[at].warnings.push(warning.clone()));
    }
}
