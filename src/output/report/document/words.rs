//! Values, places and outcomes as a reader of a document sees them.

use base::{Span, counted};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use value::Value;

use super::Drawn;
use crate::output::report::escape::one_line;
use crate::output::report::table::cut;
use crate::output::report::values::value_text;
use crate::witness::plan::Outcome;
use crate::witness::verdict::{Cell, Run, Sketch, Taken};

const LONGEST_TEXT: usize = 40;
const MOST_LIFELINES: usize = 12;
/// As many as the templates define.
const COLOURS: usize = 8;

/// A string without its quotes.
pub fn plain(value: &Value) -> String {
    match value.as_str().map(one_line) {
        Some(text) if !text.is_empty() => cut(&text, LONGEST_TEXT),
        _ => value.abridged(LONGEST_TEXT),
    }
}

/// A tuple is its items, one after the other.
pub fn label(value: Option<&Value>) -> String {
    let items = value.map_or(&[][..], |value| value.as_tuple().unwrap_or(std::slice::from_ref(value)));
    cut(&items.iter().map(plain).collect::<Vec<_>>().join(" "), LONGEST_TEXT)
}

pub fn cell(cell: &Cell) -> String {
    cell.key.as_ref().map_or_else(|| plain(&cell.value), |key| format!("{}: {}", plain(key), plain(&cell.value)))
}

/// The colour of each value that a cell ever holds. Neighbours in their order differ.
pub fn colours<'a>(sketches: impl IntoIterator<Item = &'a Sketch>) -> FxHashMap<Value, usize> {
    let mut colours = FxHashMap::default();
    add_colours(&mut colours, sketches);
    colours
}

/// The values that have a colour keep it.
pub fn add_colours<'a>(colours: &mut FxHashMap<Value, usize>, sketches: impl IntoIterator<Item = &'a Sketch>) {
    let cells = sketches.into_iter().flat_map(|sketch| &sketch.rows).flat_map(|row| &row.cells);
    let mut values: IndexSet<&Value, FxBuildHasher> = cells.map(|cell| &cell.value).collect();
    values.retain(|value| !colours.contains_key(*value));
    values.sort_unstable();
    colours.extend(values.into_iter().cloned().zip((0..COLOURS).cycle().skip(colours.len())));
}

/// The participants: the rows of the picture and the ends of messages, or else the steps' first arguments.
pub fn lifelines<'a>(runs: &[Drawn<'a>]) -> IndexSet<&'a Value> {
    let sketches = || runs.iter().flat_map(|run| run.sketches);
    let pictured = runs.iter().filter(|it| it.run.plan.variant.picture.is_some()).flat_map(|run| run.sketches);
    let rows = pictured.flat_map(|sketch| &sketch.rows).map(|row| &row.name);
    let ends = sketches().flat_map(|sketch| &sketch.arrows).flat_map(|arrow| [&arrow.from, &arrow.to]);
    let mut found: IndexSet<&Value> = rows.chain(ends).collect();
    if found.is_empty() {
        found.extend(sketches().filter_map(|sketch| sketch.arguments.first()).filter(|first| first.is_scalar()));
    }
    found.sort_unstable();
    if found.len() > MOST_LIFELINES { IndexSet::new() } else { found }
}

/// The lifeline of the step's first argument that has one.
pub fn actor(sketch: &Sketch, lifelines: &IndexSet<&Value>) -> Option<usize> {
    sketch.arguments.iter().find_map(|argument| lifelines.get_index_of(argument))
}

/// Without the folders, which differ from machine to machine.
pub fn place(span: &Span) -> String {
    let span = span.written();
    format!("{}:{}", span.file.path.file_name().unwrap_or_default().to_string_lossy(), span.line())
}

/// As in "violates Mutex at step 4".
pub fn outcome(run: &Run) -> String {
    if run.story.moments.is_empty() {
        return "has no initial state".to_owned();
    }
    let sentence = run.ending.sentence(&run.plan);
    let outcome = sentence.rsplit("` ").next().unwrap_or_default();
    let outcome = match (run.ending.outcome, repetition(run)) {
        (Outcome::DoesNotClose, _) => "does not close its loop".to_owned(),
        (Outcome::Violates, Some(how)) => format!("violates {} when {how}", run.violated().join(", ")),
        (Outcome::Unfair, Some(how)) => format!("is unfair when {how}"),
        (Outcome::Holds, Some(how)) => format!("holds when {how}"),
        _ => outcome.to_owned(),
    };
    let states = run.distinct_states.map(|states| format!(" in a search of {}", counted(states, "state")));
    format!("{outcome}{}", states.unwrap_or_default())
}

/// How a run goes on for ever, if it does.
pub fn repetition(run: &Run) -> Option<String> {
    let steps = run.story.loop_steps()?;
    Some(match steps.len() {
        0 if steps.start == 1 => "it stutters at the start for ever".to_owned(),
        0 => format!("it stutters after step {} for ever", steps.start - 1),
        1 => format!("step {} repeats for ever", steps.start),
        _ => format!("steps {} to {} repeat for ever", steps.start, steps.end - 1),
    })
}

/// With the values that its `with` took.
pub fn step(taken: &Taken) -> String {
    let picked = taken.picked.iter().map(|(name, value)| format!("{name} = {}", value_text(value, LONGEST_TEXT)));
    let picked = picked.collect::<Vec<_>>().join(", ");
    if picked.is_empty() { taken.text.clone() } else { format!("{}  [{picked}]", taken.text) }
}

pub fn steps_taken(run: &Run) -> usize {
    run.story.moments.len().saturating_sub(1)
}

/// The steps after these were found by a search.
pub fn scripted_steps(run: &Run) -> usize {
    let taken = run.story.moments.iter().filter_map(|moment| moment.taken.as_ref());
    taken.take_while(|taken| taken.step.is_some()).count()
}
