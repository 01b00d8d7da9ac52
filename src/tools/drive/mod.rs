//! Runs a witness against real code, through a driver, and stops at the first difference.

mod driver;

use std::time::Instant;

use base::{Error, Result, Span, counted};
pub use driver::DriverCommand;
use driver::{Driver, Reply, quoted};
use eval::At;
use serde_json::{Map, Value as Json, json};
use value::State;

use crate::output::export::{PlainState, RefusedCall, Scenario, call_json, check_size, plain_json};
use crate::output::report::comparison::Comparison;
use crate::output::report::table::{cut, printable};
use crate::tools::trace::{Observed, Vocabulary, reason_lines};
use crate::witness::engine::{ActionCall, VariantEngine};
use crate::witness::plan::code;
use crate::witness::verdict::Run;

const MOST_DETAILS: usize = 16;
const LONGEST_CALL: usize = 200;

struct Session<'a> {
    scenario: &'a Scenario<'a>,
    engine: VariantEngine,
    vocabulary: Vocabulary,
    driver: Driver,
    /// For the JSON report.
    details: &'a mut Json,
    /// The names that the driver has given a value after some step.
    compared: indexmap::IndexSet<base::Name>,
}

/// The run is one of a witness that passes. Each has a process of its own.
pub fn drive(run: &Run, command: &DriverCommand, path: &std::path::Path, name: String) -> Comparison {
    let (started, mut notes) = (Instant::now(), Vec::new());
    let mut details = json!({"variant": run.plan.variant.name, "branch": run.plan.branch});
    let result = compare(run, command, &mut details, &mut notes);
    Comparison { path: path.to_owned(), name, result, notes, details, elapsed: started.elapsed() }
}

fn compare(run: &Run, command: &DriverCommand, details: &mut Json, notes: &mut Vec<String>) -> Result<String> {
    let variant = &run.plan.variant;
    let mut engine = VariantEngine::new(variant)?;
    check_size(run)?;
    let scenario = Scenario::of(run, Some(&mut engine))?;
    notes.extend(scenario.notes.iter().cloned().chain(scenario.loop_note()));
    if let Some(gap) = scenario.gaps.first() {
        return Err(gap.clone());
    }
    if scenario.calls.is_empty() && scenario.refused.is_empty() {
        return Err(Error::input("the run has no step to drive").help("`tlawitness export --cover` generates runs"));
    }
    let (driver, vocabulary) = (Driver::start(command, &variant.limits)?, Vocabulary::new(&engine));
    let mut session =
        Session { scenario: &scenario, engine, vocabulary, driver, details, compared: Default::default() };
    for steps in 0..=scenario.calls.len() {
        if steps == 0 { session.start() } else { session.take(steps) }?;
        scenario.refused_after(steps).iter().try_for_each(|refused| session.expect_refusal(refused))?;
    }
    let Session { driver, compared, details, .. } = session;
    driver.finish()?;
    if compared.is_empty() && scenario.refused.is_empty() {
        let error =
            Error::input("nothing was compared: the driver gave no variable after any step, and had no step to refuse");
        return Err(error.help(r#"answer with what the code can show, as in {"state": {"x": 1}}"#));
    }
    (details["steps"], details["refusals"]) = (json!(scenario.calls.len()), json!(scenario.refused.len()));
    let compared = Vec::from_iter(compared);
    details["compared"] = json!(compared);
    let refusals =
        if scenario.refused.is_empty() { String::new() } else { format!(", and refuses {}", scenario.refused.len()) };
    let compared = if compared.is_empty() { "no state".into() } else { compared.join(", ") };
    let ending = run.ending.sentence(&run.plan).replace('`', "");
    Ok(format!(
        "the code takes {}{refusals}; compared: {compared}\n  as in the spec, where {ending}",
        counted(scenario.calls.len(), "step")
    ))
}

impl Session<'_> {
    /// This is the only state that the driver is told, since `init` may leave it open.
    fn start(&mut self) -> Result<()> {
        let variant = self.engine.variant.clone();
        let constant = |name: &base::Name| {
            let value = self.engine.evaluator.value(&self.engine.compile(code![name]).ok()?, At::default()).ok()?;
            Some((name.to_string(), plain_json(&value)))
        };
        let constants: Map<_, _> =
            variant.spec.constants().iter().map(|symbol| &symbol.name).filter_map(constant).collect();
        let state = PlainState(&self.vocabulary.variables, self.scenario.state(0));
        let request = json!({"step": 0, "action": "Init", "args": [], "constants": constants, "state": state});
        self.details["step"] = json!(0);
        let reply = self.driver.ask(&request, "Init")?;
        if let Some(reason) = &reply.refusal {
            return Err(Error::failed(format!("the code refuses the initial state{}", because(reason))));
        }
        let observed = self.observed(reply)?;
        self.compare_state(&observed, 0, "at the start")
    }

    fn take(&mut self, number: usize) -> Result<()> {
        let (call, taken) = (&self.scenario.calls[number - 1], self.scenario.run.story.moments[number].taken.as_ref());
        let blame = |error: Error| taken.map_or(error.clone(), |taken| error.at(&taken.span));
        let (reply, what) = self.ask(number, call).map_err(blame)?;
        if let Some(reason) = &reply.refusal {
            return Err(blame(Error::failed(format!(
                "the code refuses {what}, which the spec allows{}",
                because(reason)
            ))));
        }
        let observed = self.observed(reply).map_err(blame)?;
        self.compared.extend(observed.parts.iter().map(|(name, ..)| name.clone()));
        let Err(difference) = self.compare_state(&observed, number, &format!("after {what}")) else { return Ok(()) };
        if !self.fits_another_outcome(&observed, number)? {
            return Err(blame(difference));
        }
        let error = Error::no_verdict(format!("{}\n  but the spec allows that outcome too", difference.message()));
        Err(blame(error.help("pick the code's outcome with `giving`, or make the choice an argument of the action")))
    }

    fn expect_refusal(&mut self, RefusedCall { after, call, span }: &RefusedCall) -> Result<()> {
        let (reply, what) = self.ask(after + 1, call).map_err(|error| error.at(span))?;
        if reply.refusal.is_none() {
            return Err(self.not_refused(*after, call, &what, span));
        }
        let compared = self
            .observed(reply)
            .and_then(|observed| self.compare_state(&observed, *after, &format!("after refusing {what}")));
        compared.map_err(|error| error.at(span))
    }

    /// The reply, and the step as messages name it. The driver is not told whether a refusal is expected.
    fn ask(&mut self, number: usize, call: &ActionCall) -> Result<(Reply, String)> {
        let (mut request, what) = (call_json(call), format!("step {number}, {}", cut(&call.text(), LONGEST_CALL)));
        (request["step"], self.details["step"]) = (json!(number), json!(number));
        Ok((self.driver.ask(&request, &what)?, what))
    }

    fn observed(&mut self, reply: Reply) -> Result<Observed> {
        let in_answer = |error: Error| {
            Error::input(format!("in the driver's answer, {}", error.message()))
                .maybe_help(error.hint().map(String::from))
        };
        Ok(Observed { parts: self.vocabulary.state(reply.state).map_err(in_answer)?, expected: None })
    }

    fn compare_state(&mut self, observed: &Observed, steps: usize, when: &str) -> Result<()> {
        let state = self.scenario.state(steps);
        let differences = observed.differences(&mut self.engine.evaluator, state, state, steps)?;
        if differences.is_empty() {
            return Ok(());
        }
        self.details["differences"] = differences
            .iter()
            .map(|each| json!({"path": each.path, "spec": each.in_spec, "code": each.in_trace}))
            .collect();
        let lines = differences.iter().map(|each| each.sentence("code"));
        Err(failure(format!("the code and the spec differ {when}:"), lines.collect()))
    }

    fn fits_another_outcome(&mut self, observed: &Observed, number: usize) -> Result<bool> {
        let (from, call): (&State, _) = (self.scenario.state(number - 1), &self.scenario.calls[number - 1]);
        self.engine.set_steps(number - 1);
        for to in self.engine.call_successors(Some(call), from)? {
            if observed.fits(&mut self.engine.evaluator, from, &to, number)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn not_refused(&mut self, after: usize, call: &ActionCall, what: &str, span: &Span) -> Error {
        self.engine.set_steps(after);
        let at = At::state(self.scenario.state(after)).with(&call.arguments);
        let reason =
            self.engine.action(&call.action).and_then(|action| self.engine.evaluator.why_disabled(&action.step, at));
        failure(format!("the code takes {what}, which the spec refuses:"), reason_lines(reason.as_ref())).at(span)
    }
}

fn failure(mut message: String, details: Vec<String>) -> Error {
    message.extend(details.iter().take(MOST_DETAILS).map(|line| format!("\n    {line}")));
    message.extend((details.len() > MOST_DETAILS).then(|| format!("\n    and {} more", details.len() - MOST_DETAILS)));
    Error::failed(printable(&message))
}

fn because(reason: &str) -> String {
    if reason.is_empty() { String::new() } else { format!(": {}", quoted(reason)) }
}
