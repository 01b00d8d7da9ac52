//! The steps and messages as the lines of a sequence diagram.

use base::counted;
use indexmap::IndexSet;
use serde_json::{Value as Json, json};
use value::Value;

use super::parts::Part;
use super::{Document, Drawn, outline, words};
use crate::output::report::escape::one_line;
use crate::output::report::facts;
use crate::output::report::table::cut;

/// Of a longer run, the end is drawn. Mermaid refuses more than 500 arrows.
pub const MOST_LINES: usize = 300;
const LONGEST_STEP: usize = 60;
const LONGEST_BANNER: usize = 2000;
/// Of one step.
const MOST_MESSAGES: usize = 24;
/// In UTF-16 units.
const LONGEST_DIAGRAM: usize = 50_000;

pub fn fits_mermaid(diagram: &str) -> bool {
    diagram.encode_utf16().count() <= LONGEST_DIAGRAM
}

/// `most_lines` bounds the steps and messages together, and the parts and the lines of the footer each.
pub fn sequence(document: &Document, parts: &[Part], most_lines: usize) -> Json {
    let lifelines = words::lifelines(&document.runs);
    let mut names: Vec<String> = lifelines.iter().map(|name| words::plain(name)).collect();
    if names.is_empty() {
        names.extend(document.runs.first().map(|it| it.run.plan.variant.places.module.to_string()));
    }
    let all = if names.len() > 1 { format!("p0,p{}", names.len() - 1) } else { "p0".to_owned() };
    let banner = |text: &str| {
        let lines = textwrap::wrap(&cut(&one_line(text), LONGEST_BANNER), (26 * names.len().saturating_sub(1)).max(28))
            .into_iter()
            .map(String::from)
            .collect::<Vec<_>>();
        json!({"over": all, "lines": lines})
    };
    let mut blocks = Vec::new();
    let mut is_in_alternatives = false;
    let (parts, other_parts) = parts.split_at(parts.len().min(most_lines.max(1)));
    for part in parts {
        // From the last line back, until there is no more room.
        let (mut lines, room) = (Vec::new(), most_lines / parts.len());
        let (mut untold, mut is_full) = (0, false);
        for scene in part.scenes.iter().rev() {
            let endings = scene.endings.iter().rev();
            lines.extend(endings.map(|it| banner(&format!("{} {}", it.run.plan.variant.name, words::outcome(it.run)))));
            for number in scene.steps().rev() {
                is_full |= lines.len() >= room;
                if is_full {
                    untold += 1;
                    continue;
                }
                let text = part.teller.run.story.moments[number].taken.as_ref().map_or("", |taken| &taken.text);
                let actor = words::actor(&part.teller.sketches[number], &lifelines);
                let over = actor.map_or(all.clone(), |actor| format!("p{actor}"));
                let mut messages = sent(part.teller, number, &lifelines);
                if messages.len() > MOST_MESSAGES {
                    lines.push(banner(&format!("and {} more", messages.drain(MOST_MESSAGES..).count())));
                }
                lines.extend(messages.into_iter().rev());
                lines.push(json!({"over": over, "lines": [format!("{number}. {}", cut(text, LONGEST_STEP))]}));
                let starts_loop = part.teller.run.story.loop_start == Some(number - 1);
                lines.extend(starts_loop.then(|| banner("The steps from here on repeat for ever")));
            }
            lines.extend(scene.title.filter(|_| !is_full && lines.len() <= room + MOST_MESSAGES).map(banner));
        }
        lines.extend((untold > 0).then(|| banner(&format!("{} left out", counted(untold, "step")))));
        lines.reverse();
        let opens = part
            .heading
            .as_ref()
            .map(|_| if std::mem::replace(&mut is_in_alternatives, true) { "else" } else { "alt" });
        blocks.push(json!({"opens": opens, "heading": part.heading, "lines": lines}));
    }
    let mut small_print = outline::small_print(document.verdict);
    let untold = small_print.drain(small_print.len().min(most_lines.max(1))..).count();
    small_print.extend((untold > 0).then(|| format!("Left out: {untold} more failures and warnings.")));
    small_print.extend((!other_parts.is_empty()).then(|| format!("Left out: {}.", counted(other_parts.len(), "run"))));
    let footer: Vec<Json> = small_print.iter().map(|line| banner(line)).collect();
    let title = cut(&facts::title(document.verdict), LONGEST_BANNER);
    json!({"title": title, "participants": names, "parts": blocks, "alternatives": is_in_alternatives, "footer": footer})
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
