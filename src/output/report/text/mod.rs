//! The report for a terminal. The verdict comes near the end, where it stays on the screen.

mod story;
mod summary;

use std::fmt::Write;

use anstyle::{AnsiColor, Style};
use base::{Status, counted};
use eval::Reason;

use super::differences::differences;
use super::table::{Cell, printable, table, wrapped};
use super::{Checked, facts, reasons};
use crate::witness::plan::Outcome;
use crate::witness::verdict::{CannotReason, Failure, Run, Verdict};

pub const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
const GREEN: Style = AnsiColor::Green.on_default();
const RED: Style = AnsiColor::Red.on_default();

const WIDTH: usize = 100;
const MOST_DIFFERENCE_LINES: usize = 24;
const MOST_REASON_LINES: usize = 40;
const MOST_ENABLED: usize = 24;
const ENABLED: &str = "  enabled here:";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    /// The verdict, and what is wrong.
    Brief,
    Usual,
    /// Nothing cut short.
    Full,
}

pub fn witness(verdict: &Verdict, detail: Detail) -> String {
    let is_plain_pass = verdict.passes() && detail == Detail::Usual;
    let mut text = format!("{BOLD}{}{BOLD:#}", paragraph("", &facts::title(verdict)));
    if detail == Detail::Full {
        text.extend(verdict.witness.description.about.iter().map(|about| paragraph("", about)));
    }
    if detail > Detail::Brief {
        text += &story::stories(verdict, detail);
    }
    if detail == Detail::Full {
        text += &variants(verdict, detail);
        text.extend(verdict.runs.iter().filter(|run| run.failures.is_empty()).map(|run| explanation(run, detail)));
    }
    text += &problems(verdict, detail);
    let (word, style) = verdict_word(verdict);
    let why_empty = verdict.runs.iter().find_map(Run::why_empty);
    if is_plain_pass {
        let headline = why_empty.unwrap_or_else(|| facts::headline(verdict));
        text += &format!("\n{style}{BOLD}{word}{BOLD:#}  {headline}\n{}\n", summary::runs(verdict));
    } else {
        text += &format!("\n{}\n", outcomes(verdict));
    }
    for (heading, remark) in facts::remarks(verdict) {
        text += &paragraph(&format!("{heading}: "), &remark);
    }
    if !is_plain_pass {
        let why_empty = why_empty.map_or(String::new(), |why| format!(": {why}"));
        text += &format!("\n{style}{BOLD}{word}{BOLD:#} {}{why_empty}\n", verdict.witness.script.file().path.display());
    }
    text
}

/// A model that checks nothing has status 0, as in TLC, but is no pass.
fn verdict_word(verdict: &Verdict) -> (&'static str, Style) {
    let is_empty = verdict.passes() && verdict.runs.iter().any(|run| run.why_empty().is_some());
    if is_empty { ("DONE", AnsiColor::Yellow.on_default()) } else { status_word(verdict.status()) }
}

/// Several witnesses: what is wrong with each, then one table.
pub fn suite(all: &[Checked], detail: Detail) -> String {
    let (mut text, mut left_out) = (String::new(), String::new());
    let mut rows = vec![heading(&["", "witness", "outcomes", "engines"])];
    for checked in all {
        let mut cells = [checked.path.display().to_string(), String::new(), String::new()];
        match &checked.result {
            Ok(verdict) => {
                text +=
                    &if detail == Detail::Full { witness(verdict, detail) + "\n" } else { problems(verdict, detail) };
                let heading = format!("{}: ", checked.path.display());
                let remarks =
                    facts::remarks(verdict).into_iter().filter(|(kind, _)| matches!(*kind, "gap" | "unchecked"));
                left_out.extend(remarks.map(|(kind, remark)| paragraph("  ", &format!("{heading}{kind}: {remark}"))));
                cells[1] = verdict.runs.iter().map(outcome_cell).collect::<Vec<_>>().join("\n");
                cells[2] = verdict.runs.iter().map(facts::confirmation).collect::<Vec<_>>().join("\n");
            }
            Err(error) => cells[1] = super::table::cut(&printable(error.message()).replace('\n', " "), 70),
        }
        let (word, style) = checked.result.as_ref().map_or_else(|error| status_word(error.status()), verdict_word);
        rows.push(std::iter::once((word.to_owned(), style)).chain(cells.map(|cell| (cell, Style::new()))).collect());
    }
    let passed = all.iter().filter(|checked| checked.status() == Status::Pass).count();
    if !left_out.is_empty() {
        text += &format!("\n{BOLD}Left unchecked{BOLD:#}\n{left_out}");
    }
    let gap = if text.is_empty() { "" } else { "\n" };
    format!("{text}{gap}{}\n{passed} of {} passed\n", table(&rows), all.len())
}

pub fn status_word(status: Status) -> (&'static str, Style) {
    match status {
        Status::Pass => ("PASS", GREEN),
        Status::Fail => ("FAIL", RED),
        Status::BadInput => ("ERROR", RED),
        Status::NoVerdict => ("NO VERDICT", AnsiColor::Yellow.on_default()),
    }
}

fn outcome_cell(run: &Run) -> String {
    let sentence = run.ending.sentence(&run.plan).replace('`', "");
    let sentence = if run.plan.variant.is_model_check { sentence.replacen("main ", "", 1) } else { sentence };
    let states = run.distinct_states.map(|states| counted(states, "state"));
    let deadlock =
        (run.search.is_some() && !run.plan.search_checks_deadlock()).then(|| "deadlock not checked".to_owned());
    let remarks: Vec<String> =
        states.into_iter().chain(deadlock).chain(run.why_empty().map(|_| "nothing was checked".into())).collect();
    if remarks.is_empty() { sentence } else { format!("{sentence} ({})", remarks.join(", ")) }
}

fn heading(names: &[&str]) -> Vec<Cell> {
    names.iter().map(|name| ((*name).to_owned(), BOLD)).collect()
}

fn outcomes(verdict: &Verdict) -> String {
    let mut rows = vec![heading(&[
        "variant",
        "branch",
        "outcome",
        "step",
        "states",
        "broken",
        "kept",
        "undecided",
        "engines",
        "",
    ])];
    for run in &verdict.runs {
        let plain = |text: String| (text, Style::new());
        rows.push(vec![
            plain(if run.plan.variant.is_model_check { String::new() } else { run.plan.variant.name.to_string() }),
            plain(run.plan.branch.as_deref().unwrap_or_default().to_owned()),
            plain(textwrap::fill(&printable(&facts::outcome(run)), 28)),
            plain(run.ending.step.to_string()),
            plain(run.distinct_states.map_or(String::new(), |states| states.to_string())),
            (wrapped(&run.violated(), 28), RED),
            plain(wrapped(&run.kept(), 34)),
            plain(wrapped(&run.undecided(), 34)),
            plain(facts::confirmation(run).to_owned()),
            if verdict.accepts(run) { ("ok".to_owned(), GREEN) } else { ("FAILS".to_owned(), RED) },
        ]);
    }
    table(&rows)
}

fn variants(verdict: &Verdict, detail: Detail) -> String {
    let mut text = String::new();
    for difference in differences(&verdict.witness).iter().filter(|difference| !difference.lines.is_empty()) {
        let _ = writeln!(text, "\n{BOLD}From {} to {}{BOLD:#}", difference.before, difference.after);
        let lines = difference.lines.iter().map(|line| {
            let style = if line.starts_with('-') {
                RED
            } else if line.starts_with('+') {
                GREEN
            } else {
                DIM
            };
            format!("  {style}{}{style:#}\n", printable(line))
        });
        text += &at_most(MOST_DIFFERENCE_LINES, lines.collect(), detail);
    }
    text
}

/// Warnings, then failures with their reasons.
fn problems(verdict: &Verdict, detail: Detail) -> String {
    let mut text = String::new();
    let warnings: indexmap::IndexSet<String> =
        verdict.runs.iter().flat_map(|run| &run.warnings).map(|warning| warning.render_as("warning")).collect();
    text.extend(warnings.into_iter().map(|warning| format!("\n{warning}")));
    let (mut explained, mut endings) = (indexmap::IndexSet::new(), indexmap::IndexSet::new());
    for run in verdict.runs.iter().filter(|run| !run.failures.is_empty()) {
        for failure in &run.failures {
            let (is_first, names) = sharers(verdict, run, failure);
            if !is_first {
                continue;
            }
            let told = failure.what.render_as("failure");
            // Variants that end alike differ only in what was declared of them, which the first line says.
            let ending = run.ending.sentence(&run.plan);
            let unnamed = (run.ending.place.as_ref().map(|place| place.id), ending.replacen(&run.plan.name(), "", 1));
            if failure.what.message().starts_with(&ending) && !endings.insert(unnamed) {
                text += &format!("\n{}\n", told.lines().next().unwrap_or_default());
                continue;
            }
            text += &format!("\n{}", told.replacen(&format!("`{}`", run.plan.name()), &names, 1));
            text.extend(failure.reason.iter().map(|reason| reason_text(reason, detail)));
            text.extend(failure.story.iter().map(|story| story::of_failure(&run.plan.variant, story, detail)));
        }
        // Variants often fail alike.
        let explanation = explanation(run, detail);
        if explained
            .insert(explanation.split_once(':').and_then(|(_, why)| why.split(ENABLED).next()).map(str::to_owned))
        {
            text += &explanation;
        }
    }
    text.extend(verdict.failures.iter().map(|failure| format!("\n{}", failure.what.render_as("failure"))));
    text
}

/// Whether this run is the first to fail in this very way, and the names of all that do.
fn sharers(verdict: &Verdict, run: &Run, failure: &Failure) -> (bool, String) {
    let unnamed = |run: &Run, failure: &Failure| {
        let reason = failure.reason.as_ref().map(|reason| reason_text(reason, Detail::Full));
        (failure.what.to_string().replacen(&format!("`{}`", run.plan.name()), "", 1), reason)
    };
    let own = unnamed(run, failure);
    let alike: Vec<&Run> =
        verdict.runs.iter().filter(|other| other.failures.iter().any(|each| unnamed(other, each) == own)).collect();
    let names = alike.iter().map(|run| format!("`{}`", run.plan.name())).collect::<Vec<_>>().join(", ");
    (
        alike.first().is_none_or(|first| std::ptr::eq(*first, run)),
        if alike.len() > 1 { format!("each of {names}") } else { names },
    )
}

/// Why a run violates or blocks.
fn explanation(run: &Run, detail: Detail) -> String {
    let (mut text, is_model_check) = (String::new(), run.plan.variant.is_model_check);
    let subject = if is_model_check { "the model".to_owned() } else { run.plan.name() };
    for (name, reason) in &run.reasons {
        let _ = write!(text, "\n{BOLD}Why {subject} violates {name}:{BOLD:#}\n{}", reason_text(reason, detail));
    }
    if let Some(reason) = &run.unfairness {
        let _ = write!(text, "\n{BOLD}Why the loop is unfair in {subject}:{BOLD:#}\n{}", reason_text(reason, detail));
    }
    for lines in run
        .search
        .iter()
        .filter(|_| !is_model_check || detail == Detail::Brief)
        .flat_map(|search| &search.counterexamples)
    {
        let _ = writeln!(
            text,
            "\n{BOLD}What the search of {subject} found,{BOLD:#} {}:",
            if is_model_check { "as steps" } else { "to paste in place of `explore`" }
        );
        text.extend(lines.iter().map(|line| format!("{}\n", printable(line))));
    }
    for CannotReason { steps, step, refusal } in run.cannot_reasons.iter().filter(|_| detail == Detail::Full) {
        let (step, why) = (printable(&step.text), reasons::refused_by(refusal));
        let _ = writeln!(text, "\n{BOLD}Why {subject} cannot take {step}:{BOLD:#} after step {steps}, {why}");
        text.extend(refusal.reason.iter().map(|reason| reason_text(reason, detail)));
    }
    if let Some(refusal) = run.refusal.as_ref().filter(|_| run.ending.outcome == Outcome::Blocks) {
        let step = printable(run.blocked_step().map_or("", |step| &step.text));
        let (name, number, why) = (run.plan.name(), run.ending.step, reasons::refused_by(refusal));
        let _ = writeln!(text, "\n{BOLD}Why {name} blocks:{BOLD:#} at step {number}, {step}, {why}");
        text.extend(refusal.reason.iter().map(|reason| reason_text(reason, detail)));
        if !refusal.enabled.is_empty() {
            let lines = refusal.enabled.iter().map(|step| {
                format!(
                    "    {}\n",
                    super::table::cut(step, if detail == Detail::Full { usize::MAX } else { WIDTH - 8 })
                )
            });
            text += &format!("{ENABLED}\n{}", at_most(MOST_ENABLED, lines.collect(), detail));
        }
    }
    text
}

pub fn reason_text(reason: &Reason, detail: Detail) -> String {
    let lines = if detail == Detail::Full { reasons::lines_within(reason, usize::MAX) } else { reasons::lines(reason) };
    let lines = lines.into_iter().map(|line| {
        let (style, indent) = (if line.is_cause { BOLD } else { Style::new() }, 2 + line.depth.min(24));
        let place = line.place.map_or(String::new(), |place| format!("  {DIM}{place}{DIM:#}"));
        format!("{:indent$}{style}{}{style:#}{place}\n", "", printable(&line.text))
    });
    at_most(MOST_REASON_LINES, lines.collect(), detail)
}

fn at_most(most: usize, lines: Vec<String>, detail: Detail) -> String {
    if detail == Detail::Full || lines.len() <= most + 1 {
        return lines.concat();
    }
    format!("{}  {DIM}... {} more; --verbose shows all{DIM:#}\n", lines[..most].concat(), lines.len() - most)
}

pub(super) fn paragraph(heading: &str, text: &str) -> String {
    let indent = " ".repeat(heading.len());
    textwrap::fill(
        &printable(text),
        textwrap::Options::new(WIDTH).initial_indent(heading).subsequent_indent(&indent).break_words(false),
    ) + "\n"
}
