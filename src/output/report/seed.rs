//! What `seed check` prints.

use anstyle::Style;
use base::{Status, counted};
use serde_json::{Value as Json, json};
use value::{ChangeKind, Value};

use super::changes::changes;
use super::json::FORMAT;
use super::table::{printable, table};
use super::text::{BOLD, paragraph, status_word};
use crate::witness::verdict::SeedComparison;

const LONGEST_VALUE: usize = 50;

pub fn text(comparison: &SeedComparison) -> String {
    let SeedComparison { variant, seed, steps, operator, states, borrowed, .. } = comparison;
    let mut text =
        format!("{BOLD}{operator} against the seed {seed}{BOLD:#}, which {} reaches at step {steps}\n\n", variant.name);
    let legal = match (comparison.is_legal, states) {
        (_, 0) => "no: no state satisfies it".to_owned(),
        (true, 1) => "yes".to_owned(),
        (true, _) => format!("yes, all {states} of its states; the nearest is compared"),
        (false, _) => "no".to_owned(),
    };
    text += &paragraph("legal: ", &legal);
    let borrowed = borrowed.iter().map(|name| &**name).collect();
    for (heading, names) in
        [("meets: ", named(comparison, true)), ("breaks: ", named(comparison, false)), ("lacks: ", borrowed)]
    {
        text.extend((!names.is_empty()).then(|| paragraph(heading, &names.join(", "))));
    }
    let differences = differences(comparison, LONGEST_VALUE);
    if !differences.is_empty() {
        let heading = ["path", "by hand", "reached"].map(|name| (name.to_owned(), BOLD)).to_vec();
        let rows = differences.iter().map(|row| row.iter().map(|cell| (printable(cell), Style::new())).collect());
        text += &format!("\n{}", table(&std::iter::once(heading).chain(rows).collect::<Vec<_>>()));
    }
    let (word, style) = status_word(comparison.status());
    let summary = match (comparison.is_legal, differences.len()) {
        (true, 0) => "it is the reached state".to_owned(),
        (true, count) => format!("it is legal, but differs from the reached state in {}", counted(count, "place")),
        (false, _) => "it is not a legal state".to_owned(),
    };
    text + &format!("\n{style}{BOLD}{word}{BOLD:#} {summary}\n")
}

pub fn json(comparison: &SeedComparison) -> Json {
    let each = differences(comparison, usize::MAX).into_iter();
    json!({
        "format": FORMAT,
        "ok": comparison.status() == Status::Pass,
        "variant": comparison.variant.name,
        "seed": comparison.seed,
        "step": comparison.steps,
        "operator": comparison.operator,
        "states": comparison.states,
        "legal": comparison.is_legal,
        "meets": named(comparison, true),
        "breaks": named(comparison, false),
        "lacks": comparison.borrowed,
        "differences": each.map(|[path, own, reached]| json!({"path": path, "by_hand": own, "reached": reached})).collect::<Json>(),
    })
}

fn named(comparison: &SeedComparison, is_met: bool) -> Vec<&str> {
    comparison.invariants.iter().filter(|(_, met)| *met == is_met).map(|(name, _)| &**name).collect()
}

/// Each a path, what the hand-written seed has there, and what the reached state has.
fn differences(comparison: &SeedComparison, length: usize) -> Vec<[String; 3]> {
    let short = |value: &Value| value.abridged(length);
    let members = |own: &[Value]| match own {
        [] => "nothing more".to_owned(),
        _ => format!("also {}", own.iter().map(short).collect::<Vec<_>>().join(", ")),
    };
    let all = comparison.nearest.iter().flat_map(|own| changes(&comparison.variant, own, &comparison.reached));
    let row = |path, kind| match kind {
        ChangeKind::Replaced { before, after } => [path, short(&before), short(&after)],
        ChangeKind::Added(value) => [path, "absent".into(), short(&value)],
        ChangeKind::Removed(value) => [path, short(&value), "absent".into()],
        ChangeKind::Members { added, removed } => [path, members(&removed), members(&added)],
    };
    all.map(|change| row(change.path, change.kind)).collect()
}
