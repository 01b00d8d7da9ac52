//! What every format says of a verdict in words: where its runs start, and what they leave out.

use base::Name;
use indexmap::IndexMap;

use crate::witness::plan::Outcome;
use crate::witness::record::Engine;
use crate::witness::verdict::{Run, Verdict};

/// Below this, the chance of a collision is too small to be worth a line.
const STATES_OF_A_LARGE_SEARCH: u64 = 100_000;

/// The script's title, or else its file's name.
pub fn title(verdict: &Verdict) -> String {
    let witness = &verdict.witness;
    let file_name = || witness.script.file().path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    witness.description.title.clone().unwrap_or_else(file_name)
}

/// The outcome with the bound of its search, as in "holds to depth 6".
pub fn outcome(run: &Run) -> String {
    let is_bounded = run.search.is_some() && matches!(run.ending.outcome, Outcome::Holds | Outcome::FindsNothing);
    format!("{} {}", run.ending.outcome.as_str(), if is_bounded { run.plan.bound() } else { String::new() })
        .trim_end()
        .to_owned()
}

/// What a passing witness shows, in a few words.
pub fn headline(verdict: &Verdict) -> &'static str {
    let is_fault = |run: &Run| matches!(run.ending.outcome, Outcome::Violates | Outcome::Deadlocks);
    let (first, runs) = (&verdict.witness.variants[0].name, &verdict.runs);
    let (before, after): (Vec<&Run>, Vec<&Run>) = runs.iter().partition(|run| run.plan.variant.name == *first);
    let is_open = |run: &&Run| run.ending.outcome == Outcome::FindsNothing;
    match (before.iter().copied().any(is_fault), after.iter().copied().any(is_fault)) {
        _ if verdict.witness.is_model_check() && !runs.iter().any(is_fault) => "nothing is violated",
        (true, false) if after.is_empty() => "the bug reproduces",
        (true, false) if after.iter().any(is_open) => "the bug reproduces, and was not found with the fix",
        (true, false) => "the bug reproduces, and the fix removes it",
        _ => "every outcome is as declared",
    }
}

pub fn start(run: &Run) -> &'static str {
    if run.plan.variant.from_init { "from Init" } else { "custom, and not shown to be reachable" }
}

pub fn confirmation(run: &Run) -> &'static str {
    match run.engines[..] {
        [Engine::Embedded] => "embedded",
        [Engine::Tlc] => "TLC",
        _ => "embedded and TLC",
    }
}

/// Each with a heading such as `start` or `gap`. One that is not true of all variants names those of which it is.
pub fn remarks(verdict: &Verdict) -> Vec<(&'static str, String)> {
    let mut all: IndexMap<(&'static str, String), Vec<&Run>> = IndexMap::new();
    for run in &verdict.runs {
        of_run(run).into_iter().for_each(|remark| all.entry(remark).or_default().push(run));
    }
    all.sort_by_key(|(heading, _), _| {
        ["start", "replaced", "model values", "unchecked", "fairness", "deadlock", "collisions", "note"]
            .iter()
            .position(|each| each == heading)
    });
    let remarks = all.into_iter().map(|((heading, text), runs)| {
        let names: indexmap::IndexSet<&str> = runs.iter().map(|run| &*run.plan.variant.name).collect();
        let names = names.into_iter().collect::<Vec<_>>().join(", ");
        (heading, if runs.len() == verdict.runs.len() { text } else { format!("{text} ({names})") })
    });
    remarks.chain(verdict.witness.description.gaps.iter().map(|gap| ("gap", gap.clone()))).collect()
}

fn of_run(run: &Run) -> Vec<(&'static str, String)> {
    let variant = &run.plan.variant;
    let list = |heading, names: &[Name]| (!names.is_empty()).then(|| (heading, names.join(", ")));
    let mut remarks = vec![("start", start(run).to_owned())];
    remarks.extend(variant.replaced.iter().map(|replaced| match replaced.by.strip_prefix("= ") {
        Some(value) if *value == *replaced.name => ("replaced", format!("{value}, by a model value")),
        _ => ("replaced", format!("{} {}", replaced.name, replaced.by)),
    }));
    remarks.extend(list("model values", &variant.defaulted));
    remarks.extend(list("unchecked", &variant.unchecked));
    if run.plan.forever.is_some() || run.search.is_some() && !variant.liveness_checks().is_empty() {
        let source = variant.fairness.source.as_ref().filter(|_| !variant.fairness.formula.is_empty());
        remarks.push((
            "fairness",
            source.map_or("none, so a behaviour may stop anywhere".to_owned(), |source| {
                format!("as in {}", source.code.one_line())
            }),
        ));
    }
    remarks.extend(
        run.search.iter().map(|_| {
            ("deadlock", if run.plan.search_checks_deadlock() { "checked" } else { "not checked" }.to_owned())
        }),
    );
    let collisions = run.collision_probability.filter(|_| run.distinct_states >= Some(STATES_OF_A_LARGE_SEARCH));
    remarks.extend(collisions.map(|chance| {
        ("collisions", format!("the chance that two states had one fingerprint is estimated at {chance:.1e}"))
    }));
    remarks.extend(run.notes.iter().map(|note| ("note", note.clone())));
    remarks
}
