//! Which engines search from the end of a script, and how their findings are combined.

use std::sync::atomic::AtomicBool;

use ::search::hunt::Hunt;
use ::search::{Checkpoint, Progress};
use base::{Error, ErrorKind, Result};
use eval::Evaluator;
use value::State;

use super::coverage::Coverage;
use super::oracle::{Listener, TlcOptions};
use super::progress::Meter;
use super::{Checker, Choice, counterexample, engines, hunt, symmetry};
use crate::witness::engine::Observer;
use crate::witness::engine::VariantEngine;
use crate::witness::plan::{Outcome, ScriptedState, SearchRequest, Witness};
use crate::witness::record::{Engine, Extent, Fault, Findings};
use crate::witness::script::SearchKind;
use crate::witness::verdict::{self, Run};

/// With `auto`, TLC does not repeat a search of more states than this.
const MOST_CONFIRMED_UNASKED: u64 = 250_000;
/// When TLC alone searches, the embedded evaluator measures coverage on this many states for each worker.
const MOST_PRINTED: usize = 20_000;

/// One search, on the engines that were asked for.
struct Attempt<'a> {
    checker: &'a Checker,
    witness: &'a Witness,
    request: &'a SearchRequest<'a>,
    /// Ends the names of its log and its checkpoint.
    suffix: &'a str,
    coverage: Option<&'a Coverage>,
}

impl Checker {
    pub(super) fn search(
        &self,
        witness: &Witness,
        run: &mut Run,
        mut engine: Option<&mut VariantEngine>,
        coverage: Option<&Coverage>,
    ) -> Result<()> {
        let plan = run.plan.clone();
        let Some((settings, _)) = plan.search().filter(|_| run.awaits_search()) else { return Ok(()) };
        let (starts, at_start) = (run.start_states(), faults_at_start(run));
        let symmetry = plan.variant.bounds.symmetry.as_ref().filter(|_| !settings.is_simulation());
        let has_liveness = !plan.variant.liveness_checks().is_empty();
        let objection = symmetry.and_then(|symmetry| match has_liveness {
            true => Some("it can hide a violation of liveness, or invent one".to_owned()),
            false => symmetry::objection(&plan, symmetry, engine.as_deref_mut()),
        });
        let mut request = SearchRequest::new(&plan, settings, starts, symmetry.filter(|_| objection.is_none()));
        run.notes.extend(objection.map(|why| format!("the cfg's SYMMETRY is dropped: {why}")));
        let joined = plan.joined_to_view();
        run.notes.extend((!joined.is_empty()).then(|| {
            format!("the script's own lines depend on {}, which the cfg's VIEW now includes", joined.join(", "))
        }));
        let steps: Vec<usize> = run.search_starts().into_iter().map(|node| run.graph.visit(node).steps).collect();
        request.steps_before = steps.first().copied().unwrap_or_default();
        if steps.first() != steps.last() && request.reads_level() {
            let error = Error::unsupported(
                r#"the search starts after runs of different lengths, so `TLCGet("level")` has no one value"#,
            );
            return Err(run.at_search(error).help("add a `giving` or `where` so that the loop above has one length"));
        }
        request.known.clone_from(&run.ending.violated);
        if has_liveness && plan.last() > 0 {
            request.scripted = scripted_states(run);
        }
        let attempt = |request, suffix, coverage, run: &mut Run, engine: Option<&mut VariantEngine>| {
            let attempt = Attempt { checker: self, witness, request, suffix, coverage };
            attempt.make(run, engine).map_err(|error| plan.blame_exit(plan.last(), run.ending.step, error))
        };
        let is_settled = run.ending.outcome == Outcome::Deadlocks
            || !at_start.is_empty() && request.wanted.iter().all(|check| request.known.contains(check));
        let unsearched = |found| Findings::new(Extent::Stopped, request.starts.len() as u64, found);
        let mut findings = if is_settled {
            if let Some((engine, (_, trace))) = engine.as_deref_mut().zip(at_start.first()) {
                engine.evaluate_constraints(&request, &trace[0])?;
            }
            unsearched(Vec::new())
        } else {
            attempt(&request, ".search", coverage, run, engine.as_deref_mut())?
        };
        findings.found.extend(at_start.iter().cloned());
        run.judge_search(findings.settled());
        counterexample::tell(run, witness);
        run.notes.extend(worth_of_liveness(run).filter(|_| has_liveness));
        if let Some((searched, made)) = run.search.as_mut().zip(request.hunt.as_ref()) {
            searched.hunt = Some(hunt::summary(made.report(), witness, &request, &searched.findings));
        }

        let through = plan.declared.as_ref().and_then(|declared| declared.through);
        let Some(watch) = through.filter(|_| run.failures.is_empty()) else { return Ok(()) };
        let without = request.without(&plan.watches[watch]);
        let control =
            if at_start.is_empty() { attempt(&without, ".without", None, run, engine)? } else { unsearched(at_start) };
        run.judge_through(watch, &control.settled());
        Ok(())
    }
}

/// What a complete search has not shown, where it was bounded.
fn worth_of_liveness(run: &Run) -> Option<String> {
    let bound = run.plan.bound();
    let of_bound = (!bound.is_empty())
        .then(|| format!("for behaviours that stay {} for ever", bound.replacen("to depth", "within depth", 1)));
    let of_view = run
        .plan
        .variant
        .bounds
        .view
        .as_ref()
        .map(|_| "if states with one VIEW have the same steps, fairness and goals".to_owned());
    let limits: Vec<String> = of_bound.into_iter().chain(of_view).collect();
    (run.ending.outcome == Outcome::Holds && !limits.is_empty())
        .then(|| format!("liveness is shown only {}", limits.join(", and only ")))
}

fn scripted_states(run: &Run) -> Vec<ScriptedState> {
    let each = run.graph.iter().map(|(_, visit, node)| ScriptedState {
        state: visit.state.clone(),
        steps: visit.steps,
        successors: Vec::new(),
        is_initial: node.from.is_empty(),
        ends_script: visit.point == run.plan.last(),
    });
    let mut states: Vec<ScriptedState> = each.collect();
    for (number, _, node) in run.graph.iter() {
        node.from.iter().for_each(|edge| states[edge.node].successors.push(number));
    }
    states
}

fn keep_only(run: &mut Run, engine: Engine, note: &str) {
    run.engines.retain(|each| *each == engine);
    run.notes.push(note.to_owned());
}

/// Those that lie in the states at the script's end.
fn faults_at_start(run: &Run) -> Vec<(Fault, Vec<State>)> {
    let mut found = Vec::new();
    for node in run.search_starts() {
        let (state, facts) = (&run.graph.visit(node).state, &run.graph.node(node).facts);
        let faults = facts.broken.iter().map(|&check| Fault::Broken(check));
        for fault in faults.chain(facts.deadlocked.then_some(Fault::Deadlock)) {
            if found.iter().all(|(known, _)| *known != fault) {
                found.push((fault, vec![state.clone()]));
            }
        }
    }
    found
}

impl Attempt<'_> {
    /// Keeps among the run's engines only those that confirm the findings.
    fn make(self, run: &mut Run, engine: Option<&mut VariantEngine>) -> Result<Findings> {
        let Self { checker, request, .. } = self;
        if let Some(hunt) = &request.hunt {
            return self.hunt(hunt, run, engine);
        }
        let engine = match engine {
            Some(engine) if checker.engines.choice != Choice::Tlc => engine,
            observer => return self.on_tlc(observer),
        };
        let embedded = self.on_embedded(run, engine)?;
        self.repeat_on_tlc(run, embedded)
    }

    /// TLC has no such search. It takes the steps that were found, or repeats a search that was complete.
    fn hunt(self, hunt: &Hunt, run: &mut Run, engine: Option<&mut VariantEngine>) -> Result<Findings> {
        let Self { checker, witness, request, .. } = self;
        let found = match engine {
            Some(engine) => self.on_embedded(run, engine),
            None => self.on_embedded(run, &mut VariantEngine::new(&request.plan.variant)?),
        };
        let failure = hunt::failure(&hunt.report(), witness, request);
        let found = found.map_err(|error| failure.clone().unwrap_or(error))?;
        run.warnings.extend(failure);
        if !run.engines.contains(&Engine::Embedded) {
            run.engines.insert(0, Engine::Embedded);
        }
        if found.extent == Extent::Complete || !run.engines.contains(&Engine::Tlc) {
            return Attempt { request: &SearchRequest { hunt: None, ..request.clone() }, ..self }
                .repeat_on_tlc(run, found);
        }
        if found.found.is_empty() {
            keep_only(run, Engine::Embedded, "TLC took the scripted steps, but only the embedded engine can hunt");
        } else if !checker.confirm_steps(witness, request, &found)? {
            keep_only(
                run,
                Engine::Embedded,
                "TLC has not confirmed all that the hunt found; put its steps in place of the `explore`",
            );
        }
        Ok(found)
    }

    fn repeat_on_tlc(mut self, run: &mut Run, embedded: Findings) -> Result<Findings> {
        let Self { checker, request, .. } = self;
        if !run.engines.contains(&Engine::Tlc) {
            return Ok(embedded);
        }
        let is_long = embedded.extent == Extent::Budget || embedded.distinct > MOST_CONFIRMED_UNASKED;
        if is_long && checker.engines.choice == Choice::Auto {
            keep_only(run, Engine::Embedded, "TLC did not repeat so long a search; `--engine both` has it do so");
            return Ok(embedded);
        }
        self.coverage = None;
        let on_tlc = match self.on_tlc(None) {
            Err(error) if checker.engines.choice == Choice::Auto && checker.engines.tlc_cannot_take(&error) => {
                keep_only(run, Engine::Embedded, &format!("not confirmed by TLC: {}", error.message()));
                return Ok(embedded);
            }
            Err(error) if error.kind() == ErrorKind::BadInput && !checker.engines.tlc_cannot_take(&error) => {
                return Err(checker.engines.explain_disagreement(request.plan, engines::only_tlc_fails(&error)));
            }
            other => other?,
        };
        // Under both, TLC takes the least permutation of the whole state, which may not be the least of its view.
        let counts_agree = request.symmetry.is_none() || request.plan.variant.bounds.view.is_none();
        verdict::check_search_agreement(
            request.plan,
            &embedded,
            &on_tlc,
            counts_agree,
            request.plain_config().is_some(),
        )
        .map_err(|error| checker.engines.explain_disagreement(request.plan, error))?;
        let has = |findings: &Findings, check| findings.found.iter().any(|(fault, _)| fault.check() == check);
        let is_shared = |check| has(&embedded, check) && has(&on_tlc, check);
        let shares_faults = embedded.found.iter().any(|(fault, _)| is_shared(fault.check()))
            && request.wanted.iter().all(|&check| !has(&embedded, Some(check)) || is_shared(Some(check)));
        let stops_anywhere = request.plain_config().is_some() || embedded.has_lasso() || on_tlc.has_lasso();
        if stops_anywhere && !embedded.found.is_empty() && !on_tlc.found.is_empty() && !shares_faults {
            keep_only(
                run,
                Engine::Embedded,
                "TLC stopped at another fault of this model, and so does not confirm this one",
            );
            return Ok(embedded);
        }
        let rank = |findings: &Findings| {
            let is_answered =
                findings.extent == Extent::Stopped || findings.extent == Extent::Complete && findings.has_lasso();
            let is_complete = findings.extent == Extent::Complete && !is_answered;
            let has_started = findings.extent != Extent::Budget || run.has_left_starts(findings);
            (is_answered, !findings.found.is_empty(), is_complete, has_started)
        };
        Ok(match rank(&embedded).cmp(&rank(&on_tlc)) {
            std::cmp::Ordering::Equal => embedded,
            std::cmp::Ordering::Greater => {
                keep_only(run, Engine::Embedded, "TLC's own search did not get as far, and does not confirm this");
                embedded
            }
            std::cmp::Ordering::Less => {
                keep_only(run, Engine::Tlc, "the embedded engine's own search did not get as far");
                on_tlc
            }
        })
    }

    fn on_embedded(&self, run: &mut Run, engine: &mut VariantEngine) -> Result<Findings> {
        let checkpoint = self.checker.checkpoint(self.witness, self.request.plan, self.suffix);
        let meter = self.meter(Engine::Embedded, checkpoint.is_some());
        let observer = EmbeddedObserver { attempt: self, meter, checkpoint };
        let (findings, meter) = (engine.explore(self.request, &self.checker.pool, &observer), &observer.meter);
        let findings = findings.map_err(|error| meter.explained(engines::offer_tlc(error)))?;
        match (findings.extent, meter.progress().zip(meter.line())) {
            (Extent::Complete, Some((progress, _))) => {
                *run.collision_probability.get_or_insert_default() += progress.collision_probability();
            }
            (Extent::Budget, Some((_, line))) => run.notes.push(format!("the budget ended the search at {line}")),
            _ => {}
        }
        Ok(findings.settled())
    }

    fn on_tlc(&self, observer: Option<&mut VariantEngine>) -> Result<Findings> {
        let Self { checker, witness, request, suffix, .. } = self;
        let tlc = checker.engines.tlc.as_ref().map_err(Error::clone)?;
        let log = checker.log_path(witness, request.plan, suffix);
        let tlc_options = TlcOptions { timeout: checker.timeout, log: log.as_deref() };
        let meter = self.meter(Engine::Tlc, false);
        let mut listener =
            TlcStateObserver { attempt: self, meter, observer: self.coverage.zip(observer), states_seen: 0 };
        let findings = tlc.explore(request, checker.pool.size(), tlc_options, &mut listener);
        let findings = findings.map_err(|error| listener.meter.explained(error))?;
        if let Some(coverage) = self.coverage.filter(|_| listener.states_seen < findings.distinct) {
            coverage.missed_some();
        }
        Ok(findings.settled())
    }

    fn meter(&self, engine: Engine, may_resume: bool) -> Meter {
        let has_queue = self.request.plan.search().is_some_and(|(line, _)| line.kind == SearchKind::BreadthFirst);
        Meter::new(&self.checker.load_options.host, engine, has_queue, may_resume)
    }

    fn tell(&self, line: &str) {
        (self.checker.progress)(&format!("{}: {line}", self.request.plan.name()));
    }
}

struct EmbeddedObserver<'a> {
    attempt: &'a Attempt<'a>,
    meter: Meter,
    checkpoint: Option<Box<dyn Checkpoint + 'a>>,
}

impl Observer for EmbeddedObserver<'_> {
    fn progress(&self, progress: Progress) {
        let hunt = self.attempt.request.hunt.as_ref();
        self.attempt.tell(&match hunt {
            Some(hunt) => self.meter.update_hunt(progress, &hunt.report()),
            None => self.meter.update(progress),
        });
    }

    fn checkpoint(&self) -> Option<(&dyn Checkpoint, Vec<&AtomicBool>)> {
        Some((self.checkpoint.as_deref()?, self.attempt.coverage.map(Coverage::flags).unwrap_or_default()))
    }

    fn state(&self, evaluator: &mut Evaluator, state: &State) -> Result<()> {
        self.attempt.coverage.inspect(|coverage| coverage.state(evaluator, state));
        Ok(())
    }

    fn watches_steps(&self) -> bool {
        self.attempt.coverage.is_some_and(Coverage::has_silent_action)
    }

    fn step(&self, evaluator: &mut Evaluator, from: &State, to: &State) -> Result<()> {
        self.attempt.coverage.inspect(|coverage| coverage.step(evaluator, from, to));
        Ok(())
    }
}

/// Measures coverage, with the embedded evaluator, on the states that TLC prints.
struct TlcStateObserver<'a> {
    attempt: &'a Attempt<'a>,
    meter: Meter,
    observer: Option<(&'a Coverage, &'a mut VariantEngine)>,
    states_seen: u64,
}

impl Listener for TlcStateObserver<'_> {
    fn wanted_states(&self) -> usize {
        if self.observer.is_some() { MOST_PRINTED } else { 0 }
    }

    fn state(&mut self, state: &State, depth: usize) {
        let Some((coverage, engine)) = &mut self.observer else { return };
        self.states_seen += 1;
        coverage.state(&mut engine.evaluator, state);
        if self.attempt.request.depth != Some(depth) {
            coverage.steps_from(&mut engine.evaluator, state);
        }
    }

    fn progress(&mut self, distinct: u64, queued: u64, depth: usize) {
        let line = self.meter.update(Progress { distinct, queued, depth, ..Progress::default() });
        self.attempt.tell(&format!("TLC has {line}"));
    }
}
