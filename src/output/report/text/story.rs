//! A run's steps by scenes, each with what it changed.

use std::fmt::Write;

use super::{BOLD, DIM, Detail, RED};
use crate::output::report::changes::{changes, variable_order};
use crate::output::report::table::{cut, printable};
use crate::witness::plan::Variant;
use crate::witness::verdict::{Moment, Story, Verdict};

/// Of a longer story, the start and the end are told.
const MOST_STEPS: usize = 120;
const WIDTH: usize = 110;

/// For each branch, that of its first variant that fails, or else of its first. Shared steps are told once.
pub fn stories(verdict: &Verdict, detail: Detail) -> String {
    let (mut text, mut told) = (String::new(), &[][..]);
    for runs in verdict.runs.chunk_by(|left, right| left.plan.branch == right.plan.branch) {
        let run = runs.iter().find(|run| !run.failures.is_empty()).unwrap_or(&runs[0]);
        let line = |moment: &Moment| moment.taken.as_ref().map(|taken| taken.span.clone());
        let shared = run.story.moments.iter().zip(told).take_while(|(own, other)| line(own) == line(other)).count();
        if let Some(branch) = &run.plan.branch {
            let _ = writeln!(text, "\n{BOLD}Branch {branch}{BOLD:#}, as {} takes it", run.plan.variant.name);
        }
        text += &tell(&run.plan.variant, &run.story, shared.max(1), detail);
        told = &run.story.moments;
    }
    text
}

pub fn of_failure(variant: &Variant, story: &Story, detail: Detail) -> String {
    let value = |position: usize| {
        format!("{} = {}", variant.spec.variables()[position].name, story.moments[0].state.values()[position])
    };
    let start = facts_line(variable_order(variant).into_iter().map(value).collect(), detail);
    let story = Story { scenes: Vec::new(), ..story.clone() };
    format!("  on this run:\n     0  the start\n{start}{}", tell(variant, &story, 1, detail).trim_start_matches('\n'))
}

fn tell(variant: &Variant, story: &Story, first: usize, detail: Detail) -> String {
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
        if number == left_out.start {
            let _ = writeln!(text, "  {DIM}... {} more steps; --verbose shows all{DIM:#}", left_out.len());
        }
        if !left_out.contains(&number) {
            text += if headings.is_empty() && number == first { "\n" } else { &headings };
            text += &step(variant, story, number, detail);
        }
    }
    text
}

fn step(variant: &Variant, story: &Story, number: usize, detail: Detail) -> String {
    let (before, moment) = (&story.moments[number - 1], &story.moments[number]);
    let Some(taken) = &moment.taken else { return String::new() };
    let (longest_step, longest_value) = if detail == Detail::Full { (usize::MAX, usize::MAX) } else { (WIDTH, 48) };
    let caption = taken.caption.as_ref().map_or(String::new(), |caption| format!("  \\* {}", printable(caption)));
    let changed: Vec<String> =
        changes(variant, &before.state, &moment.state).iter().map(|change| change.text(longest_value)).collect();
    let mut text = format!(
        "{number:>6}  {}{caption}\n{}",
        printable(&cut(&taken.text, longest_step)),
        facts_line(changed, detail)
    );
    for &check in &moment.broken {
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
    let shown = widths.take_while(|&width| width <= WIDTH - 10).count().max(1);
    let rest = if shown < facts.len() { format!("; {} more", facts.len() - shown) } else { String::new() };
    line(&(cut(&facts[..shown].join("; "), WIDTH - 10) + &rest))
}
