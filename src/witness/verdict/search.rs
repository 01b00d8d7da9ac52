//! What an `explore` found, against what is declared and required of it.

use ::search::hunt::HuntReport;
use base::{Error, ErrorKind, Result, counted};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use value::State;

use super::{Ending, Failure, Run, Story, assertions};
use crate::witness::plan::{Mark, MarkKind, Outcome, Plan};
use crate::witness::record::{Extent, Fault, Findings, RunGraph, RunPosition};
use crate::witness::script::SearchKind;

/// A search that was made.
pub struct Searched {
    pub findings: Findings,
    /// For each run that breaks something or deadlocks, the lines that would take the place of the `explore`.
    pub counterexamples: Vec<Vec<String>>,
    pub hunt: Option<Hunted>,
}

/// What a hunt covered.
pub struct Hunted {
    pub report: HuntReport,
    /// After a miss, the invariant that it came nearest to breaking, and the lines that lead there.
    pub nearest: Option<(usize, Vec<String>)>,
}

/// Whether the search decides the outcome. With no steps before it, the initial states belong to the search.
pub(super) fn is_due(plan: &Plan, graph: &RunGraph, ending: &Ending) -> bool {
    let is_about_start = plan.declared.as_ref().is_some_and(|declared| declared.statement == 0);
    let starts_it = plan.last() == 0 && !graph.is_empty() && !is_about_start;
    plan.search().is_some() && (ending.outcome == Outcome::Holds || starts_it)
}

impl Run {
    pub fn awaits_search(&self) -> bool {
        self.search.is_none() && is_due(&self.plan, &self.graph, &self.ending)
    }

    /// The nodes at which the search starts, those with the fewest steps first.
    pub fn search_starts(&self) -> Vec<usize> {
        let at_the_end = self.graph.iter().filter(|(_, visit, _)| visit.point == self.plan.last());
        let mut nodes: Vec<usize> = at_the_end.map(|(node, ..)| node).collect();
        nodes.sort_by_key(|&node| self.graph.visit(node).steps);
        nodes
    }

    /// The states at which the search starts, each once.
    pub fn start_states(&self) -> Vec<State> {
        if !self.graph.many_starts.is_empty() {
            return self.graph.many_starts.clone();
        }
        let states = self.search_starts().into_iter().map(|node| self.graph.visit(node).state.clone());
        states.collect::<IndexSet<_, FxBuildHasher>>().into_iter().collect()
    }

    /// Takes the outcome from the findings, and the story as far as the search's start.
    pub fn judge_search(&mut self, findings: Findings) {
        let (plan, point) = (self.plan.clone(), &self.plan.points[self.plan.last()]);
        (self.ending.place, self.ending.statement) = (point.place.clone(), point.statement);
        self.ending.outcome = match findings.found.first() {
            Some((Fault::Broken(_) | Fault::Lasso { .. }, _)) => Outcome::Violates,
            Some((Fault::Deadlock, _)) => Outcome::Deadlocks,
            None if findings.extent == Extent::Complete => Outcome::Holds,
            None => Outcome::FindsNothing,
        };
        self.ending.violated = broken(&findings);
        if let Some((fault, trace)) = findings.found.first() {
            self.ending.is_of_loop = fault.loop_start().is_some();
            if !self.graph.many_starts.is_empty() {
                self.graph.add_start(RunPosition::start(trace[0].clone(), plan.loop_depth));
            }
            let start = self.search_starts().into_iter().find(|&node| self.graph.visit(node).state == trace[0]);
            self.ending.nodes = start.map_or(self.ending.nodes.clone(), |start| vec![start]);
            self.story = Story::to(&plan, &self.graph, self.ending.nodes[0]);
            self.ending.step = self.story.moments.len() + trace.len() - 2;
        }
        self.distinct_states = Some(findings.distinct);
        let mismatch = self.mismatch(&findings);
        let is_judged = mismatch.as_ref().is_none_or(|error| error.kind() == ErrorKind::BadInput);
        self.failures.splice(..0, mismatch.map(Failure::from));
        if is_judged && findings.found.is_empty() {
            if findings.extent == Extent::Budget {
                self.failures.extend(self.never_started(&findings).map(Failure::from));
            } else if findings.distinct == 0 && !plan.variant.is_model_check {
                let error =
                    Error::input(format!("the search of `{}` has no state, so a pass would be empty", plan.name()));
                self.failures.push(self.at_search(error).help("a constraint is false wherever it starts").into());
            } else if findings.lacks_fair_behaviour && !plan.variant.is_model_check {
                self.failures.push(self.without_fair_behaviour().into());
            }
            let unmet = requirements(&plan).iter().filter_map(|mark| shortfall(&plan, mark, &findings));
            self.failures.extend(unmet.map(Failure::from));
        }
        self.search = Some(Searched { findings, counterexamples: Vec::new(), hunt: None });
    }

    fn mismatch(&mut self, findings: &Findings) -> Option<Error> {
        let plan = self.plan.clone();
        let declared = plan.declared.as_ref();
        let wanted = declared.map_or(&[][..], |declared| &declared.violated);
        let (found, others): (Vec<usize>, Vec<usize>) = self.ending.violated.iter().partition(|at| wanted.contains(at));
        let outcome = declared.map_or(Outcome::Holds, |declared| declared.outcome);
        let is_short = matches!(findings.extent, Extent::Budget | Extent::Simulated);
        let may_lie_further = self.ending.outcome == Outcome::FindsNothing || !found.is_empty() && others.is_empty();
        if is_short && may_lie_further && outcome != Outcome::FindsNothing {
            return Some(self.inconclusive(findings));
        }
        if found.is_empty() || found != wanted {
            let error = self.ending.check(&plan, &self.graph)?;
            let is_complete = (outcome, self.ending.outcome) == (Outcome::FindsNothing, Outcome::Holds);
            return Some(error.maybe_help(is_complete.then(|| "the search was complete; declare `holds`".into())));
        }
        for &other in &others {
            let check = &plan.variant.checks[other];
            let message = format!("the search of `{}` breaks {} too, which is not declared", plan.name(), check.name);
            self.warnings.push(Error::input(message).at(&declared?.span).help("add it to this line, if it is meant"));
        }
        let all = std::mem::replace(&mut self.ending.violated, found);
        let mismatch = self.ending.check(&plan, &self.graph);
        self.ending.violated = all;
        mismatch
    }

    /// Whether a search met more than the states at which it started.
    pub fn has_left_starts(&self, findings: &Findings) -> bool {
        // A walk counts only the start that it drew.
        let is_simulation = self.plan.search().is_some_and(|(settings, _)| settings.is_simulation());
        findings.distinct
            > if is_simulation { 1 } else { self.search_starts().len().max(self.graph.many_starts.len()) as u64 }
    }

    /// A budget can run out while TLC starts, or inside the first evaluation.
    fn never_started(&self, findings: &Findings) -> Option<Error> {
        (!self.has_left_starts(findings)).then(|| {
            let message = format!("the search of `{}` used up its budget before it met a new state", self.plan.name());
            self.at_search(Error::no_verdict(message)).help("a pass would be empty; raise the `budget`")
        })
    }

    fn without_fair_behaviour(&self) -> Error {
        let message = format!(
            "the search of `{}` meets no fair behaviour, so its liveness properties hold for nothing",
            self.plan.name()
        );
        let cause = match self.plan.bound() {
            bound if bound.is_empty() => "the fairness cannot be met with these steps".to_owned(),
            bound => format!("every fair behaviour may leave the search {bound}"),
        };
        self.at_search(Error::input(message))
            .help(format!("{cause}; to check safety alone, name them on an `unchecked` line"))
    }

    fn inconclusive(&self, findings: &Findings) -> Error {
        let (name, states) = (self.plan.name(), counted(findings.distinct, "state"));
        let what = if findings.found.is_empty() { "nothing" } else { "only some of what is declared" };
        let (message, more) = if findings.extent == Extent::Budget {
            (format!("the search of `{name}` used up its budget, and found {what} in {states}"), "raise the `budget`")
        } else {
            (format!("the simulation of `{name}` found {what} in {states}"), "search without `simulate`")
        };
        let help = format!("that is no proof; {more}, or declare `then {} finds nothing`", self.plan.variant.name);
        self.at_search(Error::no_verdict(message)).help(help)
    }

    /// `control` is the search without the action. If it is complete and breaks nothing, then the violating run of the
    /// other search takes the action.
    pub fn judge_through(&mut self, watch: usize, control: &Findings) {
        let (action, name) = (&self.plan.watches[watch].text, self.plan.name());
        let error = match control.found.first() {
            Some((Fault::Broken(check) | Fault::Lasso { check, .. }, trace)) => {
                let (check, steps) = (&self.plan.variant.checks[*check].name, counted(trace.len() - 1, "step"));
                let scripted = self.graph.ancestors(&self.ending.nodes);
                let help = if assertions::is_met(&self.plan, &self.graph, watch, &scripted) {
                    "a scripted step takes it, but after `explore` the search itself must need it"
                } else {
                    "the violation does not depend on this action"
                };
                let message = format!("`{name}` violates {check}, but not only through {action}");
                Error::input(format!("{message}: a search without it gets there in {steps}")).help(help)
            }
            _ if control.extent == Extent::Complete => return,
            _ => Error::no_verdict(format!("the search of `{name}` without {action} used up its budget"))
                .help("`through` needs a complete one; raise the `budget`, or lower the `depth`"),
        };
        let declared = self.plan.declared.iter().map(|declared| &declared.span);
        let error = declared.fold(self.at_search(error), |error, span| error.label(span, "declared here"));
        self.failures.push(error.into());
    }

    pub fn at_search(&self, error: Error) -> Error {
        self.plan.points[self.plan.last()].place.as_ref().map_or(error.clone(), |place| place.blame(error, ""))
    }
}

/// A search that a violation ends early may miss a `require`, if the search of another variant meets it.
pub(super) fn check_missed_requirements(runs: &[&Run]) -> Vec<(Option<usize>, Failure)> {
    // One line can name several actions.
    let asked = |run: &'_ Run| -> Vec<_> {
        let marks = requirements(&run.plan);
        let key = |at: usize| {
            (marks[at].place.id, marks[..at].iter().filter(|mark| mark.place.id == marks[at].place.id).count())
        };
        let is_met =
            |mark| run.search.as_ref().is_some_and(|made| shortfall(&run.plan, mark, &made.findings).is_none());
        marks.iter().enumerate().map(|(at, mark)| (key(at), is_met(mark))).collect()
    };
    let all: Vec<Vec<_>> = runs.iter().map(|run| asked(run)).collect();
    let mut failures = Vec::new();
    for (position, run) in runs.iter().enumerate().filter(|(_, run)| run.failures.is_empty()) {
        let unmade = Findings::new(Extent::Stopped, 0, Vec::new());
        let gets_there = |&node: &usize| run.graph.node(node).facts.broken.is_empty();
        if run.search.is_none() && !run.search_starts().iter().any(gets_there) {
            continue;
        }
        let findings = run.search.as_ref().map_or(&unmade, |made| &made.findings);
        for (mark, (key, _)) in requirements(&run.plan).iter().zip(&all[position]) {
            let help = "its search ended early, at a fault, and no other variant meets this";
            let Some(unmet) = shortfall(&run.plan, mark, findings) else { continue };
            if matches!(mark.kind, MarkKind::Forbid(_)) {
                failures.push((Some(position), unmet.into()));
            } else if !all.iter().flatten().any(|each| *each == (*key, true)) {
                failures.push((Some(position), unmet.help(help).into()));
            }
        }
    }
    failures
}

/// Fails if two deterministic searches have different results.
pub fn check_search_agreement(
    plan: &Plan,
    embedded: &Findings,
    tlc: &Findings,
    counts_agree: bool,
    is_plain: bool,
) -> Result<()> {
    let is_whole = |findings: &Findings| matches!(findings.extent, Extent::Complete | Extent::Stopped);
    let is_chance = plan.search().is_some_and(|(settings, _)| settings.kind != SearchKind::BreadthFirst);
    let told = |findings: &Findings| {
        let each = findings.found.iter().map(|(fault, trace)| match fault {
            Fault::Broken(check) => format!("{} broken at depth {}", plan.variant.checks[*check].name, trace.len() - 1),
            Fault::Lasso { check, .. } => format!("a loop that violates {}", plan.variant.checks[*check].name),
            Fault::Deadlock => format!("a deadlock at depth {}", trace.len() - 1),
        });
        Some(each.collect::<Vec<_>>().join(" and ")).filter(|text| !text.is_empty()).unwrap_or("nothing broken".into())
    };
    let refutes =
        |one: &Findings, other: &Findings| one.extent == Extent::Complete && other.found.len() > one.found.len();
    let is_complete = embedded.extent == Extent::Complete && tlc.extent == Extent::Complete && !embedded.has_lasso();
    let is_comparable = is_whole(embedded) && is_whole(tlc) || refutes(embedded, tlc) || refutes(tlc, embedded);
    let odd = |watch: &usize| embedded.met.contains(watch) != tlc.met.contains(watch);
    // Plain TLC stops at the first fault that it meets, which need not be the one that is nearest. So does a search for loops.
    let stops_anywhere = is_plain || embedded.has_lasso() || tlc.has_lasso();
    let is_alike =
        if stops_anywhere { embedded.found.is_empty() == tlc.found.is_empty() } else { told(embedded) == told(tlc) };
    let difference = if !is_chance && is_comparable && !is_alike {
        format!("the embedded one finds {}, and TLC {}", told(embedded), told(tlc))
    } else if is_complete && counts_agree && embedded.distinct != tlc.distinct {
        format!("the embedded one counts {}, and TLC {}", counted(embedded.distinct, "state"), tlc.distinct)
    } else if let Some(watch) = (0..plan.watches.len()).find(odd).filter(|_| is_complete) {
        format!("only one meets {}", plan.watches[watch].text)
    } else {
        return Ok(());
    };
    let error = Error::no_verdict(format!("the engines disagree on the search of `{}`: {difference}", plan.name()));
    Err(plan.points[plan.last()]
        .place
        .iter()
        .fold(error, |error, place| error.at(&place.span))
        .help(super::agreement::HELP))
}

fn requirements(plan: &Plan) -> &[Mark] {
    plan.search().map_or(&[], |(_, requirements)| requirements)
}

fn broken(findings: &Findings) -> Vec<usize> {
    let mut checks: Vec<usize> = findings.found.iter().filter_map(|(fault, _)| fault.check()).collect();
    checks.sort_unstable();
    checks
}

fn shortfall(plan: &Plan, mark: &Mark, findings: &Findings) -> Option<Error> {
    let (search, states) = (format!("the search of `{}`", plan.name()), counted(findings.distinct, "state"));
    let (message, help) = match mark.kind {
        MarkKind::RequireStates { count, is_exact } => (
            format!("{search} meets {}", assertions::miscount(findings.distinct, count, is_exact)?),
            "the spec or its constants may have changed, or a constraint may cut the search short",
        ),
        MarkKind::Forbid(watch) if findings.met.contains(&watch) => (
            format!("{} fires in {search}", plan.watches[watch].text),
            "the action is not switched off in this variant",
        ),
        MarkKind::Require(watch) if findings.met.contains(&watch) => return None,
        MarkKind::Require(watch) if plan.watches[watch].is_action => (
            format!("{} never fires in {search}, of {states}", plan.watches[watch].text),
            "another action may always come first, or the search may not go far enough",
        ),
        MarkKind::Require(watch) => (
            format!("{search} never reaches {}, in {states}", plan.watches[watch].text),
            "start it nearer, or widen its depth or constraints",
        ),
        _ => return None,
    };
    Some(mark.place.blame(Error::input(message), "").help(help))
}
