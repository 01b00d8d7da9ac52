//! The data that templates are filled with. `docs/reports.md` lists it, since users' templates depend on it.

use base::{Cancellation, Error, Result, Status};
use eval::Reason;
use indexmap::IndexSet;
use serde_json::{Value as Json, json};

use super::parts::Part;
use super::{Document, Drawn, words};
use crate::output::report::changes::changes;
use crate::output::report::differences::differences;
use crate::output::report::{facts, reasons};
use crate::witness::plan::Outcome;
use crate::witness::script::Evidence;
use crate::witness::verdict::{CannotReason, Failure, Run, Verdict};

const MOST_CHANGES: usize = 6;
const LONGEST_VALUE: usize = 48;

pub fn outline(document: &Document) -> Json {
    let (verdict, runs) = (document.verdict, &document.runs);
    let path = &verdict.witness.script.file().path;
    let steps = runs.iter().map(|it| words::steps_taken(it.run)).max().unwrap_or(0);
    let remarks = remarks(verdict).into_iter().map(|(heading, text)| json!({"heading": heading, "text": text}));
    let differences = differences(&verdict.witness).into_iter().filter(|it| !it.lines.is_empty()).map(|it| {
        let lines = it.lines.iter().map(|line| json!({"sign": line.get(..1), "text": line}));
        json!({"before": it.before, "after": it.after, "text": it.lines.join("\n"), "lines": lines.collect::<Json>()})
    });
    json!({
        "name": key(&path.file_stem().unwrap_or_default().to_string_lossy()),
        "file": path.file_name().unwrap_or_default().to_string_lossy(),
        "title": facts::title(verdict),
        "about": verdict.witness.description.about,
        "passes": verdict.passes(),
        "verdict": in_a_word(verdict),
        "engines": engines(verdict),
        "steps": steps,
        "states": steps + 1,
        "branches": runs.iter().any(|it| it.run.plan.branch.is_some()),
        "searches": runs.iter().any(|it| it.run.distinct_states.is_some()),
        "runs": runs.iter().map(|it| run(verdict, *it)).collect::<Json>(),
        "remarks": remarks.collect::<Json>(),
        "gaps": verdict.witness.description.gaps.len(),
        "warnings": warnings(verdict).map(|warning| notice(warning, None, String::new())).collect::<Json>(),
        "failures": failures(verdict).map(failure).collect::<Json>(),
        "differences": differences.collect::<Json>(),
    })
}

/// The notes under a figure or diagram: the verdict and remarks, then a line for each failure or warning.
pub fn small_print(verdict: &Verdict) -> Vec<String> {
    let remarks = [("engines", engines(verdict))].into_iter().chain(remarks(verdict));
    let remarks = remarks.map(|(heading, text)| {
        format!(" {}{}: {}.", heading[..1].to_uppercase(), &heading[1..], text.trim_end_matches('.'))
    });
    let first = format!("The witness {}.{}", in_a_word(verdict), remarks.collect::<String>());
    let failures = failures(verdict).map(|failure| ("Failure", &failure.what));
    let problems = failures.chain(warnings(verdict).map(|warning| ("Warning", warning)));
    let problems = problems.map(|(kind, error)| {
        let place = error.labels().first().map_or(String::new(), |label| format!(" at {}", words::place(&label.span)));
        format!("{kind}{place}: {}.", error.message().replace('`', ""))
    });
    std::iter::once(first).chain(problems).collect()
}

pub fn in_a_word(verdict: &Verdict) -> &'static str {
    match verdict.status() {
        Status::Pass => "passes",
        Status::NoVerdict => "has no verdict",
        Status::Fail | Status::BadInput => "fails",
    }
}

/// Where runs differ in this, each is named.
fn engines(verdict: &Verdict) -> String {
    let kinds: IndexSet<&str> = verdict.runs.iter().map(facts::confirmation).collect();
    let each = verdict.runs.iter().map(|run| format!("{} ({})", facts::confirmation(run), run.plan.name()));
    if kinds.len() == 1 { kinds[0].to_owned() } else { each.collect::<Vec<_>>().join(", ") }
}

fn remarks(verdict: &Verdict) -> Vec<(&'static str, String)> {
    let evidence = verdict.witness.description.evidence.iter().map(|(_, evidence)| match evidence {
        Evidence::Test { file, text } => ("evidence", format!("{}: {text}", file.path)),
        Evidence::None { why } => ("no evidence", why.clone()),
    });
    let undecided = verdict.runs.iter().filter(|run| !run.undecided().is_empty());
    let undecided = undecided.map(|run| ("undecided", format!("{} ({})", run.undecided().join(", "), run.plan.name())));
    facts::remarks(verdict).into_iter().chain(undecided).chain(evidence).collect()
}

/// Each once.
fn warnings(verdict: &Verdict) -> impl Iterator<Item = &Error> {
    let mut seen = IndexSet::new();
    verdict.runs.iter().flat_map(|run| &run.warnings).filter(move |warning| seen.insert(warning.to_string()))
}

fn failures(verdict: &Verdict) -> impl Iterator<Item = &Failure> {
    verdict.runs.iter().flat_map(|run| &run.failures).chain(&verdict.failures)
}

fn run(verdict: &Verdict, drawn: Drawn) -> Json {
    let run = drawn.run;
    json!({
        "name": run.plan.name(),
        "key": key(&run.plan.name()),
        "variant": run.plan.variant.name,
        "branch": run.plan.branch,
        "outcome": run.ending.outcome.as_str(),
        "sentence": words::outcome(run),
        "step": run.ending.step,
        "steps": words::steps_taken(run),
        "states": run.story.moments.len(),
        "loop": words::repetition(run),
        "distinct": run.distinct_states,
        "violated": run.violated().join(", "),
        "kept": run.kept().join(", "),
        "undecided": run.undecided().join(", "),
        "engines": facts::confirmation(run),
        "ok": verdict.accepts(run),
        "as_declared": is_as_declared(run),
        "explanations": explanations(drawn).into_iter().chain(run.cannot_reasons.iter().map(cannot)).collect::<Json>(),
    })
}

/// A run can fail an `expect`, a `cannot` or a `require` and still end as the script says.
fn is_as_declared(run: &Run) -> bool {
    let Some(declared) = &run.plan.declared else { return run.ending.outcome == Outcome::Holds };
    let mut labels = run.failures.iter().flat_map(|failure| failure.what.labels());
    !run.graph.is_empty() && run.ending.outcome == declared.outcome && labels.all(|label| label.span != declared.span)
}

/// Why it violates, blocks or deadlocks.
pub fn explanations(Drawn { run, sketches }: Drawn) -> Vec<Json> {
    let violations = run.reasons.iter().map(|(name, why)| (format!("Why {name} is false"), reason_text(Some(why))));
    let refusal = run.refusal.iter().map(|refusal| {
        let step = run.blocked_step().map_or("the step", |step| &step.text);
        let mut text = reason_text(refusal.reason.as_ref());
        if !refusal.enabled.is_empty() {
            text += &format!("\nenabled here:\n  {}", refusal.enabled.join("\n  "));
        }
        (format!("Why {step} is blocked: {}", reasons::refused_by(refusal)), text)
    });
    let unfairness = run.unfairness.iter().map(|why| ("Why the loop is unfair".to_owned(), reason_text(Some(why))));
    let deadlock = sketches.last().and_then(|sketch| sketch.deadlock.as_ref());
    let deadlock = deadlock.map(|reason| ("Why no step is enabled".to_owned(), reason_text(Some(reason))));
    violations
        .chain(refusal)
        .chain(unfairness)
        .chain(deadlock)
        .map(|(heading, text)| json!({"heading": heading, "text": text}))
        .collect()
}

pub fn cannot(CannotReason { steps, step, refusal }: &CannotReason) -> Json {
    let when = if *steps == 0 { "at the start".to_owned() } else { format!("after step {steps}") };
    let heading = format!("Why {} cannot be taken {when}: {}", step.text, reasons::refused_by(refusal));
    json!({"heading": heading, "text": reason_text(refusal.reason.as_ref())})
}

pub fn reason_text(reason: Option<&Reason>) -> String {
    let lines = reason.into_iter().flat_map(reasons::lines).map(|line| {
        let place = line.place.map_or(String::new(), |place| format!("  ({place})"));
        format!("{}{}{place}", "  ".repeat(line.depth.min(12)), line.text)
    });
    lines.collect::<Vec<_>>().join("\n")
}

fn failure(failure: &Failure) -> Json {
    let steps = failure.story.iter().flat_map(|story| &story.moments).filter_map(|moment| moment.taken.as_ref());
    notice(&failure.what, failure.reason.as_ref(), steps.map(|taken| &*taken.text).collect::<Vec<_>>().join("; "))
}

fn notice(error: &Error, reason: Option<&Reason>, run: String) -> Json {
    let span = error.labels().first().map(|label| &label.span);
    json!({
        "message": error.message().replace('`', ""),
        "place": span.map(words::place),
        "excerpt": span.and_then(|span| span.text().lines().next()),
        "help": error.hint(),
        "reason": reason_text(reason),
        "run": run,
    })
}

pub fn part(part: &Part, cancellation: &Cancellation) -> Result<Json> {
    let scenes = part.scenes.iter().map(|scene| {
        let teller = |number| if words::steps_taken(scene.shown.run) >= number { scene.shown } else { part.teller };
        let endings = scene
            .endings
            .iter()
            .map(|it| json!({"variant": it.run.plan.variant.name, "sentence": words::outcome(it.run)}));
        let steps = scene.steps().map(|number| cancellation.check().map(|()| step(teller(number), number)));
        let steps: Json = steps.collect::<Result<_>>()?;
        Ok(json!({"title": scene.title, "steps": steps, "endings": endings.collect::<Json>()}))
    });
    Ok(json!({"heading": part.heading, "scenes": scenes.collect::<Result<Json>>()?}))
}

fn step(Drawn { run, .. }: Drawn, number: usize) -> Json {
    let (before, moment) = (&run.story.moments[number - 1], &run.story.moments[number]);
    let changes = changes(&run.plan.variant, &before.state, &moment.state);
    json!({
        "number": number,
        "starts_loop": run.story.loop_start == Some(number - 1),
        "starts_search": number == words::scripted_steps(run) + 1,
        "text": moment.taken.as_ref().map(words::step),
        "cannot": run.cannot_reasons.iter().filter(|it| it.steps == number).map(|it| &*it.step.text).collect::<Json>(),
        "caption": moment.taken.as_ref().and_then(|taken| taken.caption.as_ref()),
        "changes": changes.iter().take(MOST_CHANGES).map(|change| change.text(LONGEST_VALUE)).collect::<Json>(),
        "more_changes": changes.len().saturating_sub(MOST_CHANGES),
    })
}

/// A name that needs no escaping in any format.
fn key(name: &str) -> String {
    name.replace(|it: char| !it.is_ascii_alphanumeric() && !"_-/".contains(it), "-")
}
