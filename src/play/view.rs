//! What the page draws, as JSON.

use base::{Error, Result, Span};
use rustc_hash::FxHashMap;
use serde_json::{Value as Json, json};
use value::Value;

use super::files::normalized;
use super::offers::Offer;
use super::track::Track;
use crate::output::report::changes::{changes, variable_order};
use crate::output::report::document::frames::Forest;
use crate::output::report::document::words;
use crate::output::report::values::value_text;
use crate::witness::check::{self, Exercise, Solution};
use crate::witness::script::{self, Declaration, ExerciseKind, Kind, Script};
use crate::witness::verdict::{Arrow, Moment, Run, Sketch, Taken, Verdict};

const MOST_OFFERS: usize = 2000;
const MOST_CHANGES: usize = 3;
const LONGEST_VALUE: usize = 40;
const LONGEST_MESSAGE: usize = 400;

/// The report's own data, with what only a playground needs.
pub fn summary(verdict: &Verdict, mut outline: Json, exercises: &[Exercise]) -> Json {
    let branches = verdict.runs.chunk_by(|left, right| left.plan.branch == right.plan.branch).map(|runs| {
        let runs: Vec<&Run> = runs.iter().collect();
        let steps = story(&runs).map(|taken| json!({"text": taken.text, "caption": taken.caption}));
        let scenes = teller(&runs).story.scenes.iter().map(|scene| json!([scene.start, scene.title]));
        json!({"name": runs[0].plan.branch, "loop": words::repetition(teller(&runs)), "steps": steps.collect::<Json>(), "scenes": scenes.collect::<Json>()})
    });
    let witness = &verdict.witness;
    outline["stories"] = branches.collect();
    outline["module"] = json!(witness.variants[0].places.module);
    outline["constants"] = constants(&witness.script);
    outline["exercises"] = exercises.iter().map(exercise).collect();
    outline
}

/// The steps of the longest run of a branch.
pub fn story<'a>(runs: &[&'a Run]) -> impl Iterator<Item = &'a Taken> + use<'a> {
    teller(runs).story.moments.iter().filter_map(|moment| moment.taken.as_ref())
}

fn teller<'a>(runs: &[&'a Run]) -> &'a Run {
    runs.iter().fold(runs[0], |best, &run| if words::steps_taken(run) > words::steps_taken(best) { run } else { best })
}

fn constants(script: &Script) -> Json {
    let own = script.statements.iter().filter_map(|statement| match &statement.kind {
        Kind::Variant(name) => Some((Some(name.text()), &statement.body)),
        _ => None,
    });
    let each = [(None, &script.statements)].into_iter().chain(own).flat_map(|(variant, statements)| {
        script::declarations(statements).filter_map(move |(_, declaration)| {
            let Declaration::Const { name, value } = declaration else { return None };
            Some(json!({"name": name.text(), "variant": variant, "place": place(value)}))
        })
    });
    each.collect()
}

fn exercise(exercise: &Exercise) -> Json {
    let written = &exercise.written;
    let (goal, question) = match (&exercise.solution, &written.kind) {
        (Solution::Steps { within, end, .. }, _) => (json!({"within": within, "end": end}), Json::Null),
        (Solution::Choice(right), ExerciseKind::Question(choices)) => {
            (Json::Null, json!({"choices": choices.iter().map(|it| &*it.text).collect::<Json>(), "right": right}))
        }
        _ => Default::default(),
    };
    json!({
        "name": exercise.name(), "task": written.task, "hints": written.hints, "explanation": written.explanation,
        "variant": written.variant.as_ref().map(Span::text), "branch": exercise.branch, "at": exercise.steps, "goal": goal, "question": question,
    })
}

pub fn error(error: &Error) -> Json {
    let places: Json = error.labels().iter().map(|label| place(&label.span)).collect();
    json!({"message": error.message(), "help": error.hint(), "places": places})
}

/// Its offsets count UTF-16 units, as JavaScript does.
fn place(span: &Span) -> Json {
    let [start, end] = [span.range().start, span.range().end].map(|at| span.file.text[..at].encode_utf16().count());
    json!({"file": normalized(&span.file.path), "line": span.line(), "start": start, "end": end})
}

/// `runs` and `tracks` have one for each variant.
pub fn position(
    runs: &[&Run],
    tracks: &[Track],
    offers: &[Offer],
    colours: &mut FxHashMap<Value, usize>,
) -> Result<Json> {
    let shown = &offers[..offers.len().min(MOST_OFFERS)];
    let (mut variants, mut listed) = (Vec::new(), vec![Json::Null; shown.len()]);
    for (position, (run, track)) in runs.iter().zip(tracks).enumerate() {
        let mut sketcher = check::Sketcher::new(run)?;
        let [before, now] =
            [sketcher.draw(track.steps.saturating_sub(1), &track.before)?, sketcher.draw(track.steps, &track.now)?];
        for (offer, listed) in shown.iter().zip(&mut listed) {
            if offer.variants.first().copied().unwrap_or(0) != position {
                continue;
            }
            // An outcome that cannot be drawn is taken to leave every message where it is.
            let after = offer.outcome.clone().filter(|_| !now.arrows.is_empty()).and_then(|state| {
                sketcher.draw(track.steps + 1, &Moment { state, taken: None, broken: Vec::new() }).ok()
            });
            *listed = self::offer(offer, run, track, &now, after.as_ref());
        }
        variants.push(variant(run, track, [&before, &now], colours));
    }
    Ok(json!({"variants": variants, "offers": listed, "more": offers.len() - shown.len()}))
}

fn variant(run: &Run, track: &Track, [before, now]: [&Sketch; 2], colours: &mut FxHashMap<Value, usize>) -> Json {
    let (variant, mut forest) = (&run.plan.variant, Forest::default());
    let order = variable_order(variant);
    words::add_colours(colours, [before, now]);
    let frames = [(&track.before, before), (&track.now, now)].map(|(moment, sketch)| {
        let frame = forest.frame(&order, &moment.state, sketch, colours);
        forest.whole(frame)
    });
    let message = |arrow: &Arrow| {
        let text = format!(
            "{} → {} {}",
            words::plain(&arrow.from),
            words::plain(&arrow.to),
            words::label(arrow.label.as_ref())
        );
        json!({"text": text, "to": words::plain(&arrow.to), "id": arrow.id.abridged(LONGEST_MESSAGE), "isNew": !before.arrows.contains(arrow)})
    };
    let of_states =
        variant.checks.iter().enumerate().filter(|(_, check)| check.always.is_some() || check.step.is_some());
    let checks = of_states.map(|(at, check)| json!({"name": check.name, "isBroken": track.now.broken.contains(&at)}));
    json!({
        "variant": variant.name,
        "variables": order.iter().map(|&position| &*variant.spec.variables()[position].name).collect::<Json>(),
        "leading": variant.show.len(),
        "pictured": variant.picture.is_some(),
        "steps": track.steps,
        "frames": frames,
        "messages": now.arrows.iter().map(message).collect::<Json>(),
        "checks": checks.collect::<Json>(),
        "end": track.end,
    })
}

fn offer(
    Offer { call, variants, outcome }: &Offer,
    run: &Run,
    track: &Track,
    now: &Sketch,
    after: Option<&Sketch>,
) -> Json {
    let variant = &run.plan.variant;
    let arguments: Vec<String> = call.arguments.iter().map(|argument| value_text(argument, LONGEST_VALUE)).collect();
    let text =
        if arguments.is_empty() { call.action.clone() } else { format!("{}({})", call.action, arguments.join(", ")) };
    let changes = outcome.iter().flat_map(|to| changes(variant, track.state(), to)).take(MOST_CHANGES);
    let is_row = |value: &Value| match variant.picture {
        Some(_) => now.rows.iter().any(|row| row.name == *value),
        None => value.is_scalar(),
    };
    let actor =
        |argument: &Value| Arrow::of_message(argument).map(|arrow| arrow.to).unwrap_or_else(|| argument.clone());
    let is_handled =
        |arrow: &&Arrow| call.arguments.contains(&arrow.id) || after.is_some_and(|it| !it.arrows.contains(arrow));
    json!({
        "text": text,
        "changes": changes.map(|change| change.text(LONGEST_VALUE)).collect::<Json>(),
        "node": call.arguments.iter().map(actor).find(is_row).map(|node| words::plain(&node)),
        "messages": now.arrows.iter().filter(is_handled).map(|arrow| arrow.id.abridged(LONGEST_MESSAGE)).collect::<Json>(),
        "variants": variants,
    })
}
