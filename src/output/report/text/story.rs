//! A run's scenes, or its steps, or its steps with what each changed.

use std::fmt::Write;

use value::Value;

use super::{BOLD, DIM, Detail, RED, WIDTH, paragraph};
use crate::output::report::changes::{changes, variable_order};
use crate::output::report::table::{cut, printable};
use crate::output::report::values::{bare, value_text};
use crate::witness::plan::{Outcome, Variant};
use crate::witness::verdict::{Moment, Run, Story, Verdict};

/// A longer run is shown by its first and last steps.
const MOST_STEPS: usize = 120;
/// A passing story of more steps than this is told by its scenes, if it has any.
const MOST_WITH_SCENES: usize = 12;

/// For each branch, the run of its first failing variant, or else of its first variant. Shared steps appear once.
pub fn stories(verdict: &Verdict, detail: Detail) -> String {
    let (mut text, mut told) = (String::new(), &[][..]);
    for runs in verdict.runs.chunk_by(|left, right| left.plan.branch == right.plan.branch) {
        let run = runs.iter().find(|run| !run.failures.is_empty()).unwrap_or(&runs[0]);
        let line = |moment: &Moment| moment.taken.as_ref().map(|taken| taken.span.clone());
        let shared = run.story.moments.iter().zip(told).take_while(|(own, other)| line(own) == line(other)).count();
        if let Some(branch) = &run.plan.branch {
            let _ = writeln!(text, "\n{BOLD}Branch {branch}{BOLD:#}, as {} takes it", run.plan.variant.name);
        }
        let is_long = run.story.moments.len() > MOST_WITH_SCENES + 1 && !run.story.scenes.is_empty();
        text += &if run.plan.variant.is_model_check {
            of_model(run, detail)
        } else if detail < Detail::Full && is_long && verdict.passes() {
            scenes(&run.story, shared.max(1))
        } else {
            tell(&run.plan.variant, &run.story, shared.max(1), (detail, detail == Detail::Full), &[])
        };
        told = &run.story.moments;
    }
    text
}

pub fn of_failure(variant: &Variant, story: &Story, detail: Detail) -> String {
    let story = Story { scenes: Vec::new(), ..story.clone() };
    let steps = tell(variant, &story, 1, (detail, true), &[]);
    format!("  on this run:\n{}{}", start(variant, &story, detail), steps.trim_start_matches('\n'))
}

/// A model has no script to read beside it, so its counterexample comes with the start and the changes.
fn of_model(run: &Run, detail: Detail) -> String {
    let (variant, story) = (&run.plan.variant, &run.story);
    let is_of_states = run.ending.violated.iter().all(|check| !run.plan.postconditions().contains(check));
    if story.moments.is_empty() || !is_of_states || matches!(run.ending.outcome, Outcome::Holds | Outcome::FindsNothing)
    {
        return String::new();
    }
    let first = run.aliases.first().map_or_else(
        || start(variant, story, detail),
        |alias| format!("     0  the start\n{}", alias_line(alias, detail)),
    );
    format!("\n{first}{}", tell(variant, story, 1, (detail, true), &run.aliases).trim_start_matches('\n'))
}

fn start(variant: &Variant, story: &Story, detail: Detail) -> String {
    let value = |position: usize| {
        format!("{} = {}", variant.spec.variables()[position].name, story.moments[0].state.values()[position])
    };
    format!("     0  the start\n{}", facts_line(variable_order(variant).into_iter().map(value).collect(), detail))
}

/// The cfg's `ALIAS` stands in for a state, as it does in TLC.
fn alias_line(alias: &Value, detail: Detail) -> String {
    let field = |(name, value): (Value, &Value)| format!("{} = {value}", bare(&name));
    facts_line(
        alias.as_function().map_or_else(|| vec![alias.to_string()], |fields| fields.entries().map(field).collect()),
        detail,
    )
}

/// A line for each scene that has a step from `first` on.
fn scenes(story: &Story, first: usize) -> String {
    let ends = story.scenes.iter().skip(1).map(|scene| scene.start).chain([story.moments.len() - 1]);
    let lines =
        story.scenes.iter().zip(ends).filter(|(scene, end)| *end >= first && *end > scene.start).map(|(scene, end)| {
            let steps = if end == scene.start + 1 { end.to_string() } else { format!("{}-{end}", scene.start + 1) };
            paragraph(&format!("{steps:>7}  "), &scene.title)
        });
    format!("\n{}", lines.collect::<String>())
}

/// The second of `how` says whether each step's changes are shown.
fn tell(variant: &Variant, story: &Story, first: usize, how: (Detail, bool), aliases: &[Value]) -> String {
    let detail = how.0;
    let (mut text, count) = (String::new(), story.moments.len());
    let left_out = if detail < Detail::Full && count > first + MOST_STEPS {
        first + MOST_STEPS / 4..count - MOST_STEPS / 4
    } else {
        0..0
    };
    let mut scenes = story.scenes.iter().skip_while(|scene| scene.start + 1 < first).peekable();
    for number in first..count {
        let mut headings = String::new();
        while let Some(scene) = scenes.next_if(|scene| scene.start < number) {
            let _ = writeln!(headings, "\n{BOLD}{}{BOLD:#}", printable(&scene.title));
        }
        if story.loop_start == Some(number - 1) {
            let _ = writeln!(
                headings,
                "{}{:8}{BOLD}forever{BOLD:#}",
                if number == first && headings.is_empty() { "\n" } else { "" },
                ""
            );
        }
        if number == left_out.start {
            let _ = writeln!(text, "  {DIM}... {} more steps; --verbose shows all{DIM:#}", left_out.len());
        }
        if !left_out.contains(&number) {
            text += if headings.is_empty() && number == first { "\n" } else { &headings };
            text += &step(variant, story, number, how, aliases.get(number));
        }
    }
    text + &loop_end(variant, story)
}

fn loop_end(variant: &Variant, story: &Story) -> String {
    let Some((steps, last)) = story.loop_steps().zip(story.moments.last()) else { return String::new() };
    let line = match steps.is_empty() {
        true => format!("{BOLD}forever{BOLD:#}, nothing more happens"),
        false => format!("{BOLD}end{BOLD:#}, and back to step {}", steps.start),
    };
    let violated =
        last.broken.iter().map(|&check| format!("{:10}{RED}{} is violated{RED:#}\n", "", variant.checks[check].name));
    format!("{:8}{line}\n{}", "", violated.collect::<String>())
}

fn step(
    variant: &Variant,
    story: &Story,
    number: usize,
    (detail, shows_changes): (Detail, bool),
    alias: Option<&Value>,
) -> String {
    let (before, moment) = (&story.moments[number - 1], &story.moments[number]);
    let Some(taken) = &moment.taken else { return String::new() };
    let (longest_step, longest_value) =
        if detail == Detail::Full { (usize::MAX, usize::MAX) } else { (WIDTH - 12, 48) };
    let caption = taken.caption.as_ref().map_or(String::new(), |caption| format!("  \\* {}", printable(caption)));
    let indent = if story.loop_start.is_some_and(|start| start < number) { "  " } else { "" };
    let mut text =
        format!("{number:>6}  {indent}{}\n", printable(&cut(&format!("{}{caption}", taken.text), longest_step)));
    let picked = taken.picked.iter().map(|(name, value)| format!("{name} = {}", value_text(value, longest_value)));
    text.extend(
        (!taken.picked.is_empty())
            .then(|| facts_line(vec![format!("with {}", picked.collect::<Vec<_>>().join(", "))], detail)),
    );
    if let Some(alias) = alias {
        text += &alias_line(alias, detail);
    } else if shows_changes {
        let changed = changes(variant, &before.state, &moment.state);
        text += &facts_line(changed.iter().map(|change| change.text(longest_value)).collect(), detail);
    }
    for &check in moment.broken.iter().filter(|_| story.loop_start.is_none()) {
        let _ = writeln!(text, "{:10}{RED}{} is broken{RED:#}", "", variant.checks[check].name);
    }
    text
}

/// As many as fit on one line; in full, one a line.
fn facts_line(facts: Vec<String>, detail: Detail) -> String {
    let line = |text: &str| format!("{:10}{DIM}{}{DIM:#}\n", "", printable(text));
    if facts.is_empty() {
        return line("nothing changes");
    }
    if detail == Detail::Full {
        return facts.iter().map(|fact| line(fact)).collect();
    }
    let widths = facts.iter().scan(0, |width, fact| {
        *width += fact.len() + 2;
        Some(*width)
    });
    let shown = widths.take_while(|&width| width <= WIDTH - 20).count().max(1);
    let rest = if shown < facts.len() { format!("; {} more", facts.len() - shown) } else { String::new() };
    line(&(cut(&facts[..shown].join("; "), WIDTH - 23) + &rest))
}
