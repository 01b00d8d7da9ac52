//! The steps and messages as the lines of a sequence diagram.

use base::counted;
use indexmap::IndexSet;
use serde_json::{Value as Json, json};
use value::Value;

use super::parts::Part;
use super::{Document, Drawn, outline, words};
use crate::output::report::escape::one_line;
use crate::output::report::table::cut;

/// Mermaid refuses a text of over 50,000 characters. Of a longer run, the end is drawn.
const MOST_STEPS: usize = 150;
const LONGEST_STEP: usize = 60;

pub fn sequence(document: &Document, parts: &[Part]) -> Json {
    let lifelines = words::lifelines(&document.runs);
    let mut names: Vec<String> = lifelines.iter().map(|name| words::plain(name)).collect();
    if names.is_empty() {
        names.extend(document.runs.first().map(|it| it.run.plan.variant.places.module.to_string()));
    }
    let all = if names.len() > 1 { format!("p0,p{}", names.len() - 1) } else { "p0".to_owned() };
    let banner = |text: &str| {
        let lines = textwrap::wrap(&one_line(text), (26 * names.len().saturating_sub(1)).max(28))
            .into_iter()
            .map(String::from)
            .collect::<Vec<_>>();
        json!({"over": all, "lines": lines})
    };
    let mut blocks = Vec::new();
    let mut is_in_alternatives = false;
    for part in parts {
        let last = part.scenes.last().map_or(0, |scene| scene.moments.end);
        let first = part.scenes.first().map_or(0, |scene| scene.moments.start);
        let skipped = last.saturating_sub(MOST_STEPS / parts.len()).max(first);
        let mut lines = Vec::new();
        lines.extend((skipped > first).then(|| banner(&format!("{} left out", counted(skipped - first, "step")))));
        for scene in &part.scenes {
            lines.extend(scene.title.filter(|_| scene.moments.end >= skipped).map(banner));
            for number in scene.steps().filter(|&number| number > skipped) {
                let text = part.teller.run.story.moments[number].taken.as_ref().map_or("", |taken| &taken.text);
                let over = words::actor(&part.teller.sketches[number], &lifelines)
                    .map_or(all.clone(), |actor| format!("p{actor}"));
                lines.push(json!({"over": over, "lines": [format!("{number}. {}", cut(text, LONGEST_STEP))]}));
                lines.extend(sent(part.teller, number, &lifelines));
            }
            lines.extend(
                scene
                    .endings
                    .iter()
                    .map(|it| banner(&format!("{} {}", it.run.plan.variant.name, words::outcome(it.run)))),
            );
        }
        let opens = part
            .heading
            .as_ref()
            .map(|_| if std::mem::replace(&mut is_in_alternatives, true) { "else" } else { "alt" });
        blocks.push(json!({"opens": opens, "heading": part.heading, "lines": lines}));
    }
    let footer: Vec<Json> = outline::small_print(document.verdict).iter().map(|line| banner(line)).collect();
    json!({"participants": names, "parts": blocks, "alternatives": is_in_alternatives, "footer": footer})
}

/// The messages that are new after a step.
fn sent(Drawn { sketches, .. }: Drawn, number: usize, lifelines: &IndexSet<&Value>) -> Vec<Json> {
    let before: IndexSet<_> = sketches[number - 1].arrows.iter().collect();
    let each = sketches[number].arrows.iter().filter(|arrow| !before.contains(arrow)).filter_map(|arrow| {
        let (from, to) = (lifelines.get_index_of(&arrow.from)?, lifelines.get_index_of(&arrow.to)?);
        let label = Some(words::label(arrow.label.as_ref())).filter(|label| !label.is_empty());
        Some(json!({"over": null, "from": from, "to": to, "label": label.unwrap_or("message".to_owned())}))
    });
    each.collect()
}
