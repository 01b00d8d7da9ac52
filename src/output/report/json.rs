//! The report for programs. Keys may be added; none changes its meaning within a format.

use base::{Error, Status};
use eval::Reason;
use serde_json::{Value as Json, json};
use value::{ChangeKind, Value};

use super::changes::changes;
use super::differences::differences;
use super::{Checked, reasons};
use crate::witness::plan::Variant;
use crate::witness::script::Evidence;
use crate::witness::verdict::{Failure, Run, Story, Verdict};

pub const FORMAT: u32 = 1;

pub fn report(all: &[Checked]) -> Json {
    let status = super::status(all);
    json!({"format": FORMAT, "ok": status == Status::Pass, "status": status as u8, "witnesses": all.iter().map(witness).collect::<Json>()})
}

/// For a fault that comes before any witness is run.
pub fn refusal(error: &Error) -> Json {
    json!({"format": FORMAT, "ok": false, "status": error.status() as u8, "error": message(error), "witnesses": []})
}

fn witness(checked: &Checked) -> Json {
    let head = json!({"file": checked.path.to_string_lossy(), "ok": checked.status() == Status::Pass, "status": checked.status() as u8});
    joined(head, checked.result.as_ref().map_or_else(|error| json!({"runs": [], "error": message(error)}), verdict))
}

pub fn verdict(verdict: &Verdict) -> Json {
    let description = &verdict.witness.description;
    let evidence = description.evidence.iter().map(|(_, evidence)| match evidence {
        Evidence::Test { file, text } => json!({"file": file.path, "text": text}),
        Evidence::None { why } => json!({"none": why}),
    });
    json!({
        "runs": verdict.runs.iter().map(|each| run(each, verdict.accepts(each))).collect::<Json>(),
        "failures": verdict.failures.iter().map(|failure| message(&failure.what)).collect::<Json>(),
        "title": description.title,
        "about": description.about,
        "tags": description.tags,
        "tier": description.tier,
        "gaps": description.gaps,
        "evidence": evidence.collect::<Json>(),
        "differences": differences(&verdict.witness),
    })
}

fn run(run: &Run, is_ok: bool) -> Json {
    let (plan, variant) = (&run.plan, &run.plan.variant);
    let place = run.ending.place.as_ref().map(|place| place.outermost());
    let refusal = run.refusal.as_ref().map(|refusal| {
        json!({"part": refusal.part.as_str(), "reason": refusal.reason.as_ref().map(reason), "enabled": refusal.enabled})
    });
    let of_failure = |failure: &Failure| {
        let (why, story) = (failure.reason.as_ref().map(reason), failure.story.as_ref().map(|own| story(variant, own)));
        joined(message(&failure.what), json!({"reason": why, "story": story}))
    };
    json!({
        "variant": variant.name,
        "branch": plan.branch,
        "outcome": run.ending.outcome.as_str(),
        "violated": run.violated(),
        "step": run.ending.step,
        "line": place.map(|span| span.line()),
        "ok": is_ok,
        "engines": run.engines.iter().map(|engine| engine.as_str()).collect::<Json>(),
        "distinct_states": run.distinct_states,
        "search": run.search.as_ref().map(|search| json!({
            "extent": search.findings.extent.as_str(),
            "counterexamples": search.counterexamples,
            "depth": plan.search().and_then(|(settings, _)| settings.depth),
            "bound": Some(plan.bound()).filter(|bound| !bound.is_empty()),
            "collision_probability": run.collision_probability,
            "deadlock_checked": plan.search_checks_deadlock(),
        })),
        "file": place.map(|span| span.file.path.to_string_lossy()),
        "declared": plan.declared.as_ref().map(|declared| declared.outcome.as_str()),
        "kept": run.kept(),
        "undecided": run.undecided(),
        "nothing_checked": run.why_empty(),
        "aliases": run.aliases.iter().map(Value::to_string).collect::<Json>(),
        "from_init": variant.from_init,
        "replaced": variant.replaced.iter().map(|each| json!({"name": each.name, "by": each.by})).collect::<Json>(),
        "model_values": variant.defaulted,
        "unchecked": variant.unchecked,
        "seeds": run.seeds.iter().map(|seed| json!({"name": seed.name, "step": seed.steps})).collect::<Json>(),
        "failures": run.failures.iter().map(of_failure).collect::<Json>(),
        "warnings": run.warnings.iter().map(message).collect::<Json>(),
        "notes": run.notes,
        "blocked": refusal,
    "unfair": run.unfairness.as_ref().map(reason),
        "reasons": run.reasons.iter().map(|(name, why)| json!({"name": name, "reason": reason(why)})).collect::<Json>(),
        "story": story(variant, &run.story),
    })
}

/// Values are TLA+ text.
fn story(variant: &Variant, story: &Story) -> Json {
    let texts = |values: &[Value]| values.iter().map(Value::to_string).collect::<Json>();
    let steps = story.moments.windows(2).zip(1..).filter_map(|(pair, number): (_, usize)| {
        let taken = pair[1].taken.as_ref()?;
        let changed = changes(variant, &pair[0].state, &pair[1].state).into_iter().map(|change| match change.kind {
            ChangeKind::Replaced { before, after } => json!({"path": change.path, "before": before.to_string(), "after": after.to_string()}),
            ChangeKind::Added(after) => json!({"path": change.path, "after": after.to_string()}),
            ChangeKind::Removed(before) => json!({"path": change.path, "before": before.to_string()}),
            ChangeKind::Members { added, removed } => json!({"path": change.path, "added": texts(&added), "removed": texts(&removed)}),
        });
        let (line, changed) = (taken.span.line(), changed.collect::<Json>());
        let picked = taken.picked.iter().map(|(name, value)| (name.clone(), value.to_string())).collect::<Json>();
        Some(json!({"step": number, "with": picked, "action": taken.action, "text": taken.text, "caption": taken.caption, "line": line, "changes": changed}))
    });
    let start = story.moments.first().map(|start| {
        let pairs = variant.spec.variables().iter().zip(start.state.values());
        pairs.map(|(variable, value)| (variable.name.to_string(), value.to_string())).collect::<Json>()
    });
    let scenes = story.scenes.iter().map(|scene| json!({"title": scene.title, "after_step": scene.start}));
    let repeated = story.loop_steps().map(|steps| json!({"first_step": steps.start, "steps": steps.len()}));
    json!({"start": start, "loop": repeated, "scenes": scenes.collect::<Json>(), "steps": steps.collect::<Json>()})
}

fn reason(reason: &Reason) -> Json {
    json!(reasons::lines(reason))
}

/// Its main place, then all its places.
pub(super) fn message(error: &Error) -> Json {
    let place = |label: &base::Label| json!({"file": label.span.file.path.to_string_lossy(), "line": label.span.line(), "column": label.span.column()});
    let places = error.labels().iter().map(|label| joined(place(label), json!({"label": label.text})));
    let main = error.labels().first().map_or(json!({}), place);
    joined(
        joined(json!({"message": error.message()}), main),
        json!({"help": error.hint(), "places": places.collect::<Json>()}),
    )
}

pub(super) fn joined(mut object: Json, more: Json) -> Json {
    if let (Json::Object(object), Json::Object(more)) = (&mut object, more) {
        object.extend(more);
    }
    object
}
