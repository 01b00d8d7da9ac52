//! Which states a figure shows, and under what titles.

use base::{Error, Result};

use crate::output::report::document::parts::{Part, Scene};
use crate::output::report::document::{Document, Drawn, words};
use crate::output::report::table::cut;
use crate::witness::verdict::Sketch;

/// For steps outside every scene.
const MOST_UNTITLED_PANELS: usize = 8;

#[derive(Clone)]
pub struct Panel<'a> {
    /// Begins with a letter in brackets, unless the script gives letters to other scenes and none to this.
    pub title: String,
    /// Which steps, of which variant.
    pub subtitle: String,
    pub sketch: &'a Sketch,
    /// Whether its cells are a script's own, and so stand in numbered columns.
    pub is_grid: bool,
    pub endings: &'a [Drawn<'a>],
}

pub fn all<'a>(document: &Document, parts: &'a [Part]) -> Vec<Panel<'a>> {
    let mut panels: Vec<Panel> = parts.iter().flat_map(|part| of_part(document, part)).collect();
    if panels.iter().all(|panel| panel.letter().is_none()) {
        for (position, panel) in panels.iter_mut().enumerate() {
            panel.title = format!("({}) {}", letters(position), panel.title);
        }
    }
    panels
}

/// Each name is a letter, a position from 1, or a range such as `b-d`.
pub fn chosen<'a>(panels: &[Panel<'a>], names: &[String]) -> Result<Vec<Panel<'a>>> {
    let position = |name: &str| {
        let numbered = || name.parse::<usize>().ok()?.checked_sub(1).filter(|&at| at < panels.len());
        panels.iter().position(|panel| panel.letter() == Some(name)).or_else(numbered).ok_or_else(|| {
            let titles =
                panels.iter().zip(1..).map(|(panel, number)| format!("\n{number:>4}  {}", cut(&panel.title, 70)));
            let help = format!("name panels by letter or number:{}", titles.take(40).collect::<String>());
            Error::input(format!("the figure has no panel `{name}`")).help(help)
        })
    };
    let mut chosen = Vec::new();
    for name in names {
        let (first, last) = name.split_once('-').unwrap_or((name, name));
        let (first, last) = (position(first.trim())?, position(last.trim())?);
        if first > last {
            return Err(Error::input(format!("the range of panels `{name}` runs backwards")));
        }
        chosen.extend_from_slice(&panels[first..=last]);
    }
    Ok(chosen)
}

impl Panel<'_> {
    pub fn letter(&self) -> Option<&str> {
        let (letter, _) = self.title.strip_prefix('(')?.split_once(')')?;
        (1..=3).contains(&letter.chars().count()).then_some(letter)
    }
}

/// `a` to `z`, then `aa`.
fn letters(position: usize) -> String {
    let before = (position / 26).checked_sub(1).map_or(String::new(), letters);
    format!("{before}{}", char::from(b'a' + (position % 26) as u8))
}

fn of_part<'a>(document: &Document, part: &'a Part) -> Vec<Panel<'a>> {
    let has_variants = document.verdict.witness.variants.len() > 1;
    let panel = |scene: &'a Scene, title: String, first: usize, last: usize| {
        let shown = if words::steps_taken(scene.shown.run) >= first { scene.shown } else { part.teller };
        let reached = last.min(words::steps_taken(shown.run));
        let steps = match reached {
            0 => "the start".to_owned(),
            _ if first >= reached => format!("step {reached}"),
            _ => format!("steps {first} to {reached}"),
        };
        let variant = has_variants.then(|| shown.run.plan.variant.name.to_string());
        let branch = part.heading.as_ref().and(shown.run.plan.branch.as_ref()).map(|branch| format!("branch {branch}"));
        let in_loop = shown.run.story.loop_start.filter(|&start| start < reached).map(|start| {
            if start < first { "in the loop".to_owned() } else { format!("the loop starts with step {}", start + 1) }
        });
        let subtitle = [Some(steps), in_loop, branch, variant].into_iter().flatten().collect::<Vec<_>>().join(", ");
        let endings = if last == scene.moments.end { &scene.endings[..] } else { &[] };
        Some(Panel {
            title,
            subtitle,
            sketch: shown.sketches.get(reached)?,
            is_grid: shown.run.plan.variant.picture.is_some(),
            endings,
        })
    };
    let mut panels = Vec::new();
    for scene in &part.scenes {
        let (start, end) = (scene.moments.start, scene.moments.end);
        if let Some(title) = scene.title {
            panels.extend(panel(scene, title.to_owned(), (start + 1).min(end), end));
            continue;
        }
        let count = (end - start).min(if part.teller.run.story.scenes.is_empty() { MOST_UNTITLED_PANELS } else { 1 });
        if count == 0 || start == 0 && part.teller.run.story.scenes.is_empty() {
            let title = if start == 0 { "The start" } else { "No further steps" };
            panels.extend(panel(scene, title.to_owned(), start, start));
        }
        for share in 0..count {
            let [before, last] = [share, share + 1].map(|share| start + (end - start) * share / count);
            let Some(taken) = &part.teller.run.story.moments[last].taken else { continue };
            let caption = taken.caption.as_ref().map_or(String::new(), |caption| format!(": {caption}"));
            let lead = if before + 1 < last { "Up to " } else { "" };
            panels.extend(panel(scene, format!("{lead}{}{caption}", cut(&taken.text, 80)), before + 1, last));
        }
    }
    panels
}
