//! Cuts a run into scenes. Each ends at a step that makes an unusual change to a variable of the broken check.

use base::Result;
use value::{ChangeKind, State, Value, diff};

use crate::witness::engine::VariantEngine;
use crate::witness::script::relocate::quoted_text;
use crate::witness::verdict::Run;

const USUAL_STEPS: usize = 7;
const FEWEST_STEPS: usize = 3;
const LONGEST_VALUE: usize = 30;

/// `lines` start with one for each step of the trace, or for each before its loop.
pub fn with_scenes(mut lines: Vec<String>, trace: &[State], run: &Run) -> Result<Vec<String>> {
    let steps = lines.iter().take_while(|line| !line.starts_with("forever")).count().min(trace.len() - 1);
    if steps < 2 * USUAL_STEPS {
        return Ok(lines);
    }
    let changes = |step: usize, variable: usize| trace[step].values()[variable] != trace[step + 1].values()[variable];
    let mut variables = watched_variables(run)?;
    let count = |variable: usize| (0..steps).filter(|&step| changes(step, variable)).count();
    variables.sort_by_cached_key(|&variable| count(variable));
    let mut ends = vec![steps - 1];
    for step in variables.iter().flat_map(|&variable| (0..steps).filter(move |&step| changes(step, variable))) {
        let is_apart = step + 1 >= FEWEST_STEPS && ends.iter().all(|end| end.abs_diff(step) >= FEWEST_STEPS);
        if is_apart && ends.len() < steps / USUAL_STEPS {
            ends.push(step);
        }
    }
    ends.sort_unstable();
    let names = run.plan.variant.variables();
    for (&end, first) in ends.iter().zip(std::iter::once(0).chain(ends.iter().map(|end| end + 1))) {
        let changed = variables.iter().copied().chain(0..names.len()).find(|&variable| changes(end, variable));
        let title = changed.map_or_else(String::new, |variable| {
            title(&names[variable], &trace[end].values()[variable], &trace[end + 1].values()[variable])
        });
        lines[first] = format!("\nscene {}\n{}", quoted_text(&title), lines[first]);
    }
    lines[0] = lines[0].trim_start().to_owned();
    Ok(lines)
}

/// Those that the broken invariants read, or else all.
fn watched_variables(run: &Run) -> Result<Vec<usize>> {
    let variant = &run.plan.variant;
    let mut engine = VariantEngine::new(variant)?;
    let invariants = run.ending.violated.iter().filter_map(|&check| variant.checks[check].always.as_ref());
    let formulas = invariants.map(|term| engine.formula(term)).collect::<Result<Vec<_>>>()?;
    let is_read = |&variable: &usize| formulas.is_empty() || formulas.iter().any(|formula| formula.reads(variable));
    Ok((0..variant.variables().len()).filter(is_read).collect())
}

fn title(variable: &str, before: &Value, after: &Value) -> String {
    let Some(mut change) = diff(before, after).into_iter().next() else { return format!("{variable} changes") };
    let short = match &change.kind {
        ChangeKind::Replaced { after, .. } => Some(after.to_string()).filter(|text| text.len() <= LONGEST_VALUE),
        _ => None,
    };
    let is_short = short.is_some() && change.path_text().len() <= LONGEST_VALUE;
    if !is_short {
        change.path.truncate(1);
        change.path.retain(|key| key.to_string().len() <= LONGEST_VALUE);
    }
    let what = short.filter(|_| is_short).map_or("changes".to_owned(), |value| format!("becomes {value}"));
    format!("{variable}{} {what}", change.path_text())
}
