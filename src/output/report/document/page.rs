//! The data that the page steps through. `templates/report/frames.js` has its types.

use base::{Name, Result, Span};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashMap;
use serde_json::{Value as Json, json};
use value::Value;

use super::frames::Forest;
use super::{Document, Drawn, outline, words};
use crate::output::report::changes::variable_order;
use crate::output::report::facts;
use crate::witness::plan::Variant;
use crate::witness::verdict::{Arrow, CannotReason};

const LONGEST_MESSAGE: usize = 400;

pub fn data(document: &Document) -> Result<Json> {
    let mut page = Page {
        forest: Forest::default(),
        colours: words::colours(document.runs.iter().flat_map(|it| it.sketches)),
        lifelines: words::lifelines(&document.runs),
        steps: IndexSet::new(),
        sources: IndexSet::new(),
    };
    let runs: Json = document.runs.iter().map(|&drawn| page.run(drawn, document)).collect::<Result<_>>()?;
    let (title, verdict) = (facts::title(document.verdict), outline::in_a_word(document.verdict));
    Ok(json!({
        "lifelines": page.lifelines.iter().map(|name| words::plain(name)).collect::<Json>(),
        "title": if document.verdict.passes() { title } else { format!("✗ The witness {verdict}: {title}") },
        "steps": Vec::from_iter(&page.steps),
        "sources": page.sources.iter().map(|(place, text)| json!({"place": place, "text": text})).collect::<Json>(),
        "runs": runs,
    }))
}

/// What the runs share.
struct Page<'a> {
    forest: Forest,
    colours: FxHashMap<Value, usize>,
    lifelines: IndexSet<&'a Value>,
    steps: IndexSet<Step<'a>>,
    /// Place and text.
    sources: IndexSet<(String, String)>,
}

#[derive(PartialEq, Eq, Hash, serde::Serialize)]
struct Step<'a> {
    text: String,
    /// The script's own text, where the run has filled in arguments.
    written: Option<&'a str>,
    caption: Option<&'a str>,
    source: Option<usize>,
}

impl<'a> Page<'a> {
    fn run(&mut self, drawn: Drawn<'a>, document: &Document) -> Result<Json> {
        let cancellation = &document.cancellation;
        let (run, variant) = (drawn.run, &drawn.run.plan.variant);
        let order = variable_order(variant);
        let frames = run.story.moments.iter().zip(drawn.sketches).map(|(moment, sketch)| {
            cancellation.check().map(|()| self.forest.frame(&order, &moment.state, sketch, &self.colours))
        });
        let frames: Vec<usize> = frames.collect::<Result<_>>()?;
        let (used, mut known) = (variant.definitions(), FxHashMap::default());
        let mut source =
            |page: &mut Self, name: &'a str| *known.entry(name).or_insert_with(|| page.source(variant, &used, name));
        let mut steps = Vec::new();
        for taken in run.story.moments.iter().filter_map(|moment| moment.taken.as_ref()) {
            let is_filled_in = |written: &&str| *written != taken.text || !taken.picked.is_empty();
            let written = taken.step.as_ref().map(|step| &*step.text).filter(is_filled_in);
            let (caption, source) = (taken.caption.as_deref(), source(self, &taken.action));
            steps.push(self.steps.insert_full(Step { text: words::step(taken), written, caption, source }).0);
        }
        if let Some(blocked) = run.blocked_step() {
            let step = Step {
                text: blocked.text.clone(),
                written: None,
                caption: None,
                source: source(self, &blocked.action),
            };
            steps.push(self.steps.insert_full(step).0);
        }
        let undecided = run.undecided();
        let checks = variant.checks.iter().enumerate().map(|(position, check)| {
            let broken = run.story.moments.iter().position(|moment| moment.broken.contains(&position));
            json!({"name": check.name, "source": source(self, &check.name), "isLiveness": check.liveness.is_some(), "broken": broken, "undecided": undecided.contains(&&*check.name)})
        });
        let checks: Json = checks.collect();
        let cannot =
            |it: &CannotReason| json!({"after": it.steps, "step": it.step.text, "explanation": outline::cannot(it)});
        Ok(json!({
            "variant": variant.name,
            "branch": run.plan.branch,
            "outcome": run.ending.outcome.as_str(),
            "sentence": words::outcome(run),
            "end": run.ending.step,
            "loop": run.story.loop_start.map(|after| json!({"after": after, "text": words::repetition(run)})),
            "fails": !document.verdict.accepts(run),
            "violated": run.violated(),
            "search": run.distinct_states.map(|states| json!({"after": words::scripted_steps(run), "states": states})),
            "cannots": run.cannot_reasons.iter().map(cannot).collect::<Json>(),
            "explanations": outline::explanations(drawn),
            "variables": order.iter().map(|&position| &*variant.spec.variables()[position].name).collect::<Json>(),
            "leading": variant.show.len(),
            "pictured": variant.picture.is_some(),
            "checks": checks,
            "scenes": run.story.scenes.iter().map(|scene| json!([scene.start, scene.title])).collect::<Json>(),
            "steps": steps,
            "actors": drawn.sketches.iter().map(|sketch| words::actor(sketch, &self.lifelines)).collect::<Json>(),
            "messages": self.messages(drawn),
            "frames": self.forest.patches(&frames, cancellation)?,
        }))
    }

    /// Each from the moment in which it is first there to the one in which it is gone.
    fn messages(&self, Drawn { sketches, .. }: Drawn<'a>) -> Json {
        let mut all: Vec<(&Arrow, usize, Option<usize>)> = Vec::new();
        let mut open: FxHashMap<&Arrow, usize> = FxHashMap::default();
        for (number, sketch) in sketches.iter().enumerate() {
            let mut before = std::mem::take(&mut open);
            for arrow in &sketch.arrows {
                let position = before.remove(arrow).unwrap_or_else(|| {
                    all.push((arrow, number, None));
                    all.len() - 1
                });
                open.insert(arrow, position);
            }
            before.into_values().for_each(|position| all[position].2 = Some(number));
        }
        let message = |(arrow, sent, gone): (&Arrow, _, _)| {
            json!({
                "from": words::plain(&arrow.from),
                "to": words::plain(&arrow.to),
                "label": words::label(arrow.label.as_ref()),
                "text": arrow.id.abridged(LONGEST_MESSAGE),
                "sent": sent,
                "gone": gone,
            })
        };
        all.into_iter().map(message).collect()
    }

    /// The definition that a name stands for, which is what replaces it if anything does.
    fn source(&mut self, variant: &Variant, used: &IndexMap<Name, Span>, name: &str) -> Option<usize> {
        let written = || Some(&variant.spec.definition(&variant.spec.lookup(name)?.symbol)?.span);
        let is_replaced = variant.replaced.iter().any(|replaced| *replaced.name == *name);
        let span = used.get(name).filter(|_| is_replaced).or_else(written)?;
        let text = textwrap::dedent(&format!("{}{}", " ".repeat(span.column() - 1), span.text()));
        Some(self.sources.insert_full((words::place(span), text.trim_end().to_owned())).0)
    }
}
