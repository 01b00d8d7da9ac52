//! The state at a line, and what the line changed.

use base::Span;
use lsp_types::{Hover, HoverContents, MarkupContent, MarkupKind};
use value::State;

use super::analysis::is_in;
use super::{Buffer, places};
use crate::output::report::changes::{changes, variable_order};
use crate::witness::plan::{Place, Transition, Variant};
use crate::witness::verdict::Run;

const WIDTH: usize = 90;
const MOST_LINES_OF_A_VALUE: usize = 12;

pub fn at(buffer: &Buffer, offset: usize) -> Option<Hover> {
    let line = buffer.file.position(offset).0;
    let covers = |span: &Span| {
        (span.line()..=span.file.position(span.range().end).0).contains(&line) && is_in(span, &buffer.file)
    };
    let is_here = |place: &Place| place.call_chain().any(|place| covers(&place.span));
    let runs = &buffer.analysis.verdict.as_ref()?.runs;
    let name = places::name_at(&buffer.file.text, offset);
    // A variant that takes the step is preferred to one that stops before it.
    let (_, value) = runs.iter().filter_map(|run| told(run, &is_here, name)).min_by_key(|(has_steps, _)| !has_steps)?;
    Some(Hover { contents: HoverContents::Markup(MarkupContent { kind: MarkupKind::Markdown, value }), range: None })
}

/// Whether the run takes a step on the line, and what to say of the first time that it is there. `name` is the word
/// under the pointer.
fn told(run: &Run, is_here: &dyn Fn(&Place) -> bool, name: &str) -> Option<(bool, String)> {
    let (plan, variant) = (&run.plan, &*run.plan.variant);
    let path: Vec<_> = run.graph.path_to(run.ending.node()?).into_iter().map(|node| run.graph.visit(node)).collect();
    let leaves_here = |point: usize| plan.points[point].place.as_deref().is_some_and(is_here);
    let is_marked = |point: usize| plan.points[point].marks.iter().any(|mark| is_here(&mark.place));
    let first = path.iter().position(|visit| leaves_here(visit.point) || is_marked(visit.point))?;
    let count = path[first..].iter().take_while(|visit| leaves_here(visit.point)).count();
    let (before, after) = (path[first], path[(first + count).min(path.len() - 1)]);
    let heading = match after.steps - before.steps {
        0 if count > 0 && matches!(plan.points[before.point].transition, Transition::Step { .. }) => {
            format!("Step {} is not taken", before.steps + 1)
        }
        0 if before.steps == 0 => "At the start".to_owned(),
        0 => format!("After step {}", before.steps),
        1 => format!("Step {}", after.steps),
        _ => format!("Steps {} to {}", before.steps + 1, after.steps),
    };
    let mut text = format!("**{heading}** in `{}`\n", plan.name());
    if after.steps > before.steps {
        let changed: Vec<String> =
            changes(variant, &before.state, &after.state).iter().map(|change| change.text(WIDTH)).collect();
        text += &if changed.is_empty() { "\nNothing changes.\n".to_owned() } else { block(&changed) };
        text += "\nThe state after it:\n";
    }
    text += &block(&values(variant, &after.state, name));
    let broken = run.graph.find(after).map_or(&[][..], |node| &run.graph.node(node).facts.broken);
    text.extend(broken.iter().map(|&check| format!("\n`{}` is broken.\n", variant.checks[check].name)));
    Some((after.steps > before.steps, text))
}

/// The named variable comes first, and in full.
fn values(variant: &Variant, state: &State, named: &str) -> Vec<String> {
    let (names, mut order) = (variant.variables(), variable_order(variant));
    order.sort_by_key(|&position| *names[position] != *named);
    let line = |position: usize| {
        let (name, value) = (&names[position], &state.values()[position]);
        let pretty = value.pretty(WIDTH.saturating_sub(name.len()));
        let is_long = **name != *named && pretty.lines().count() > MOST_LINES_OF_A_VALUE;
        let text = if is_long { value.abridged(WIDTH) } else { pretty };
        format!("{name} = {}", text.replace('\n', &format!("\n{:1$}", "", name.len() + 3)))
    };
    order.into_iter().map(line).collect()
}

/// No line starts with a value's own text, so none can close the fence.
fn block(lines: &[String]) -> String {
    format!("\n```tlaplus\n{}\n```\n", lines.join("\n"))
}
