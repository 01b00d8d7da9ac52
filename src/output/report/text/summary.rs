//! A few lines for each run of a witness that passes: its outcome, the reason, and the picture of its last state.

use base::counted;
use unicode_width::UnicodeWidthStr;

use super::{BOLD, paragraph};
use crate::output::report::table::{cut, printable, table};
use crate::output::report::values::{bare, value_text};
use crate::output::report::{facts, reasons};
use crate::witness::plan::Outcome;
use crate::witness::verdict::{Row, Run, Verdict};

const LONGEST_STEP: usize = 48;
const LONGEST_CELL: usize = 12;
const LONGEST_ROW: usize = 56;
const MOST_ROWS: usize = 9;

pub fn runs(verdict: &Verdict) -> String {
    let name =
        |run: &Run| if run.plan.variant.is_model_check { String::new() } else { format!("{}  ", run.plan.name()) };
    let width = verdict.runs.iter().map(|run| name(run).width()).max().unwrap_or(0);
    let indent = " ".repeat(width + 2);
    let mut text = String::new();
    for run in &verdict.runs {
        let heading = format!("  {:width$}", name(run));
        text += &paragraph(&heading, &outcome(run)).replacen(&heading, &format!("{BOLD}{heading}{BOLD:#}"), 1);
        text.extend(details(run).iter().map(|line| paragraph(&indent, line)));
        if matches!(run.ending.outcome, Outcome::Violates | Outcome::Deadlocks) {
            text.extend(picture(&run.last_sketch.rows).lines().map(|line| format!("{indent}  {line}\n")));
        }
    }
    text
}

fn outcome(run: &Run) -> String {
    let (ending, outcome) = (&run.ending, facts::outcome(run));
    let step = match run.blocked_step() {
        Some(step) => Some(&step.text),
        None => run.story.moments.last().and_then(|last| last.taken.as_ref()).map(|taken| &taken.text),
    };
    let at =
        step.map_or("at the start".to_owned(), |step| format!("at step {}, {}", ending.step, cut(step, LONGEST_STEP)));
    let by = if run.engines.len() > 1 { ", confirmed by TLC" } else { "" };
    let in_loop = run.story.loop_steps().map(|steps| match steps.len() {
        0 if steps.start == 1 => "when it stutters at the start".to_owned(),
        0 => format!("when it stutters after step {}", steps.start - 1),
        1 => format!("when step {} repeats for ever", steps.start),
        _ => format!("when steps {} to {} repeat for ever", steps.start, steps.end - 1),
    });
    if let Some(in_loop) = in_loop {
        return match ending.outcome {
            Outcome::Violates => format!("violates {} {in_loop}{by}", run.violated().join(", ")),
            Outcome::Unfair => format!("is unfair {in_loop}{by}"),
            _ => format!("{outcome} {in_loop}{by}"),
        };
    }
    match (ending.outcome, run.distinct_states) {
        (Outcome::Violates, _) => format!("violates {} {at}{by}", run.violated().join(", ")),
        (Outcome::Holds | Outcome::FindsNothing, Some(states)) => {
            format!("{outcome} in {}{by}", counted(states, "state"))
        }
        (Outcome::Holds, None) if ending.step > 1 => format!("holds for all {} steps{by}", ending.step),
        (Outcome::Holds, None) => format!("holds for {}{by}", counted(ending.step, "step")),
        _ => format!("{outcome} {at}{by}"),
    }
}

fn details(run: &Run) -> Vec<String> {
    let mut lines: Vec<String> = run.reasons.iter().map(|(_, reason)| reasons::sentence(reason)).collect();
    let refused = |refusal: &crate::witness::verdict::Refusal| {
        refusal.reason.as_ref().map_or_else(|| reasons::refused_by(refusal).to_owned(), reasons::sentence)
    };
    lines.extend(run.refusal.iter().map(refused));
    lines.extend(run.unfairness.iter().map(reasons::sentence));
    lines.extend(
        run.cannot_reasons
            .iter()
            .map(|cannot| format!("cannot {}: {}", cut(&cannot.step.text, LONGEST_STEP), refused(&cannot.refusal))),
    );
    if run.search.is_some() || !run.undecided().is_empty() && run.ending.outcome == Outcome::Holds {
        let listed =
            |heading: &str, names: Vec<&str>| (!names.is_empty()).then(|| format!("{heading}: {}", names.join(", ")));
        lines.extend(listed("kept", run.kept()).into_iter().chain(listed("undecided", run.undecided())));
    }
    lines
}

/// A row for each row of the script's `picture`.
fn picture(rows: &[Row]) -> String {
    let short = |value: &value::Value, length| {
        printable(&value.as_str().map_or_else(|| value_text(value, length), |text| cut(text, length)))
    };
    let line = |row: &Row| {
        let label = row.label.as_ref().map_or(String::new(), |label| match label.as_tuple() {
            Some(parts) => parts.iter().map(bare).collect::<Vec<_>>().join(" "),
            None => bare(label),
        });
        let cells: Vec<String> = row.cells.iter().map(|cell| short(&cell.value, LONGEST_CELL)).collect();
        let mark = if row.mark > 0 { format!("committed {}", row.mark) } else { String::new() };
        let texts = [
            short(&row.name, LONGEST_CELL),
            printable(&cut(&label, 2 * LONGEST_CELL)),
            cut(&cells.join(" "), LONGEST_ROW),
            mark,
        ];
        texts.map(|text| (text, if row.highlight { BOLD } else { Default::default() })).to_vec()
    };
    // The table leaves out its heading's empty line, and the columns that no row uses.
    let lines = std::iter::once(vec![Default::default(); 4]).chain(rows.iter().take(MOST_ROWS).map(line));
    let left_out = rows.len().saturating_sub(MOST_ROWS);
    table(&lines.collect::<Vec<_>>()) + &if left_out > 0 { format!("... {left_out} more\n") } else { String::new() }
}
