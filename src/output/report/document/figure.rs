//! A panel for each scene, laid out as boxes and lines of text, which the SVG and TikZ templates both draw.
//!
//! Lengths are pixels, and `y` grows downwards.

use base::counted;
use rustc_hash::FxHashMap;
use serde_json::{Value as Json, json};
use unicode_width::UnicodeWidthChar;
use value::Value;

use super::parts::{Part, Scene};
use super::{Document, Drawn, outline, words};
use crate::output::report::escape::one_line;
use crate::output::report::table::cut;
use crate::witness::plan::Outcome;
use crate::witness::verdict::{Cell, Row, Sketch};

/// At this width, the text is about 8 points when the figure fills a page's width.
const WIDEST: usize = 830;
const MARGIN: usize = 16;
const GAP: usize = 26;
const NARROWEST_PANEL: usize = 210;
const WIDEST_ROW: usize = 370;
const CELL: usize = 22;
const ROW: usize = 34;

const MOST_PANELS: usize = 24;
/// For steps outside every scene.
const MOST_UNTITLED_PANELS: usize = 8;
const MOST_ROWS: usize = 16;
const MOST_ARROWS: usize = 3;
const LONGEST_CELL: usize = 26;
const LONGEST_PARAGRAPH: usize = 4000;

struct Panel<'a> {
    title: String,
    /// Which steps, of which variant.
    subtitle: String,
    sketch: &'a Sketch,
    /// Whether its cells are a script's own, and so stand in numbered columns.
    is_grid: bool,
    endings: &'a [Drawn<'a>],
}

pub fn figure(document: &Document, parts: &[Part]) -> Json {
    let mut panels: Vec<Panel> = parts.iter().flat_map(|part| panels(document, part)).collect();
    let is_lettered = |title: &str| title.starts_with('(') && title.chars().take(5).any(|it| it == ')');
    let mut notes = outline::small_print(document.verdict);
    if panels.len() > MOST_PANELS {
        let left_out = panels.drain(MOST_PANELS / 2..panels.len() - MOST_PANELS / 2).count();
        notes.insert(0, format!("Left out of the middle: {}.", counted(left_out, "panel")));
    }
    if !panels.iter().any(|panel| is_lettered(&panel.title)) {
        panels.iter_mut().zip('a'..).for_each(|(panel, letter)| panel.title = format!("({letter}) {}", panel.title));
    }
    let measures = Measures::of(&panels);
    let most_columns = ((WIDEST - 2 * MARGIN + GAP) / (measures.panel + GAP)).max(1);
    let columns = panels.len().div_ceil(panels.len().div_ceil(most_columns).max(1)).max(1);
    let width = (columns * (measures.panel + GAP) - GAP).max(2 * NARROWEST_PANEL);
    let mut canvas = Canvas { colours: words::colours(&document.runs), boxes: Vec::new(), texts: Vec::new() };
    let (mut top, mut drawn) = (MARGIN, Vec::new());
    let height = |text: &str, style: Style| wrap(text, measures.panel, style).len() * (style.size + 3);
    for line in panels.chunks(columns) {
        let heading =
            line.iter().map(|panel| height(&panel.title, TITLE) + height(&panel.subtitle, SMALL)).max().unwrap_or(0);
        let mut bottom = top;
        for (column, panel) in line.iter().enumerate() {
            bottom =
                bottom.max(canvas.panel(panel, &measures, (MARGIN + column * (measures.panel + GAP), top), heading));
            drawn.push(canvas.take());
        }
        top = bottom + 16;
    }
    top = canvas.legend(&panels, top - 4);
    for note in &notes {
        let style = if document.verdict.passes() { SMALL } else { Style { ink: "bad", ..SMALL } };
        top = canvas.paragraph(note, (MARGIN, top), width, style);
    }
    drawn.push(canvas.take());
    json!({"width": width + 2 * MARGIN, "height": top + MARGIN - 4, "groups": drawn})
}

fn panels<'a>(document: &Document, part: &'a Part) -> Vec<Panel<'a>> {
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
        let subtitle = [Some(steps), branch, variant].into_iter().flatten().collect::<Vec<_>>().join(", ");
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

/// Widths that all panels share, so that the eye can compare them.
struct Measures {
    name: usize,
    label: usize,
    cell: usize,
    /// How many cells of a grid's row have room.
    columns: usize,
    panel: usize,
}

impl Measures {
    fn of(panels: &[Panel]) -> Self {
        let rows = || {
            panels
                .iter()
                .flat_map(|panel| panel.sketch.rows.iter().take(MOST_ROWS).map(move |row| (panel.is_grid, row)))
        };
        let grid = || rows().filter(|(is_grid, _)| *is_grid).map(|(_, row)| row);
        let name = rows().map(|(_, row)| NAME.width(&words::plain(&row.name)) + 8).max().unwrap_or(0);
        let label =
            grid().filter_map(|row| Some(LABEL.width(&words::label(Some(row.label.as_ref()?))) + 6)).max().unwrap_or(0);
        let cell = grid().flat_map(|row| &row.cells).map(|cell| cell_text(cell).1).max().unwrap_or(CELL);
        let columns = grid().map(|row| row.cells.len()).max().unwrap_or(0).min((WIDEST_ROW / cell).max(3));
        let free = rows()
            .filter(|(is_grid, _)| !is_grid)
            .map(|(_, row)| row.cells.iter().map(|cell| cell_text(cell).1).sum::<usize>());
        let cells = free.max().unwrap_or(0).min(WIDEST_ROW).max(columns * cell);
        Self { name, label, cell, columns, panel: (name + label + cells + 12).max(NARROWEST_PANEL) }
    }
}

/// With the width of its box.
fn cell_text(cell: &Cell) -> (String, usize) {
    let text = cut(&words::cell(cell), LONGEST_CELL);
    let width = (PLAIN.width(&text) + 8).max(CELL);
    (text, width)
}

#[derive(Clone, Copy)]
struct Style {
    size: usize,
    bold: bool,
    /// A colour's name in the templates.
    ink: &'static str,
    centred: bool,
}

const PLAIN: Style = Style { size: 12, bold: false, ink: "ink", centred: false };
const TITLE: Style = PLAIN;
const NAME: Style = Style { bold: true, ..PLAIN };
const LABEL: Style = Style { size: 11, ink: "faint", ..PLAIN };
const SMALL: Style = Style { size: 10, ink: "faint", ..PLAIN };

impl Style {
    /// An estimate that errs on the wide side, since the reader's font is unknown.
    fn width(self, text: &str) -> usize {
        let hundredths = text.chars().map(|character| match character {
            'i' | 'j' | 'l' | 'I' | ' ' | '.' | ',' | ':' | ';' | '\'' | '|' => 30,
            'f' | 'r' | 't' | '(' | ')' | '[' | ']' | '-' | '"' | '/' | '\\' => 39,
            'm' | 'w' | 'M' | 'W' | '@' | '%' | '<' | '>' | '=' | '+' | '#' => 88,
            'A'..='Z' | '&' => 72,
            _ if character.is_ascii() => 60,
            _ => 40 + 30 * character.width().unwrap_or(0),
        });
        (hundredths.sum::<usize>() * self.size * if self.bold { 112 } else { 100 }).div_ceil(10_000)
    }
}

fn wrap(text: &str, width: usize, style: Style) -> Vec<String> {
    let text = cut(&one_line(text), LONGEST_PARAGRAPH);
    let mut lines: Vec<String> = Vec::new();
    let pieces = text
        .split(' ')
        .flat_map(|word| textwrap::wrap(word, if style.width(word) > width { width / style.size } else { usize::MAX }));
    for piece in pieces {
        match lines.last_mut() {
            Some(line) if style.width(&format!("{line} {piece}")) <= width => *line += &format!(" {piece}"),
            _ => lines.push(piece.into_owned()),
        }
    }
    lines
}

struct Canvas {
    colours: FxHashMap<Value, usize>,
    boxes: Vec<Json>,
    texts: Vec<Json>,
}

type Point = (usize, usize);

impl Canvas {
    fn take(&mut self) -> Json {
        json!({"boxes": std::mem::take(&mut self.boxes), "texts": std::mem::take(&mut self.texts)})
    }

    /// `kind` is `cell`, `mark`, `highlight` or `rule`.
    fn add_box(&mut self, kind: &str, (x, y): Point, (width, height): Point, colour: Option<usize>) {
        self.boxes.push(json!({"kind": kind, "x": x, "y": y, "width": width, "height": height, "colour": colour}));
    }

    /// `y` is that of its baseline.
    fn text(&mut self, role: &str, text: &str, (x, y): Point, Style { size, bold, ink, centred }: Style) {
        self.texts.push(json!({"role": role, "text": text, "x": x, "y": y, "size": size, "bold": bold, "ink": ink, "centred": centred}));
    }

    /// Returns where it ends, as the others that take a top do.
    fn paragraph(&mut self, text: &str, (x, top): Point, width: usize, style: Style) -> usize {
        wrap(text, width, style).iter().fold(top, |top, line| {
            self.text("prose", line, (x, top + style.size), style);
            top + style.size + 3
        })
    }

    /// `heading` is the room for its title and subtitle.
    fn panel(&mut self, panel: &Panel, measures: &Measures, (left, top): Point, heading: usize) -> usize {
        self.add_box("rule", (left, top), (measures.panel, 1), None);
        let below_title = self.paragraph(&panel.title, (left, top + 6), measures.panel, TITLE);
        self.paragraph(&panel.subtitle, (left, below_title + 1), measures.panel, SMALL);
        let mut top = top + 11 + heading;
        let rows = &panel.sketch.rows[..panel.sketch.rows.len().min(MOST_ROWS)];
        // Of long logs, the end is where things happen.
        let longest = rows.iter().map(|row| row.cells.len()).max().filter(|_| panel.is_grid).unwrap_or(0);
        let skipped = longest.saturating_sub(measures.columns);
        if panel.is_grid && measures.columns > 1 {
            for column in 0..measures.columns {
                let x = left + 6 + measures.name + measures.label + column * measures.cell + measures.cell / 2;
                self.text(
                    "index",
                    &(skipped + column + 1).to_string(),
                    (x, top + 8),
                    Style { size: 9, centred: true, ..SMALL },
                );
            }
            top += 11;
        }
        for row in rows {
            self.row(row, panel.is_grid.then_some(skipped), measures, (left, top));
            top += if panel.is_grid { ROW } else { ROW - 6 };
        }
        let arrows = &panel.sketch.arrows;
        let mut lines: Vec<String> = Vec::new();
        lines.extend(
            (panel.sketch.rows.len() > MOST_ROWS).then(|| format!("and {} more", panel.sketch.rows.len() - MOST_ROWS)),
        );
        lines.extend(arrows.iter().take(MOST_ARROWS).map(|arrow| {
            format!(
                "{} → {} {}",
                words::plain(&arrow.from),
                words::plain(&arrow.to),
                words::label(arrow.label.as_ref())
            )
        }));
        lines.extend(
            (arrows.len() > MOST_ARROWS).then(|| format!("and {} more on the way", arrows.len() - MOST_ARROWS)),
        );
        top = lines.iter().fold(top + 2, |top, line| self.paragraph(line, (left, top), measures.panel, SMALL));
        panel.endings.iter().fold(top, |top, Drawn { run, .. }| {
            let is_bad = matches!(run.ending.outcome, Outcome::Violates | Outcome::Deadlocks);
            let style = Style { size: 11, bold: is_bad, ink: if is_bad { "bad" } else { "good" }, centred: false };
            self.paragraph(
                &format!("{} {}", run.plan.variant.name, words::outcome(run)),
                (left, top + 1),
                measures.panel,
                style,
            )
        })
    }

    /// `skipped` is the number of a grid's columns that are not shown.
    fn row(&mut self, row: &Row, skipped: Option<usize>, measures: &Measures, (left, top): Point) {
        let baseline = top + 19;
        if row.highlight {
            self.add_box("highlight", (left, top), (measures.panel, ROW - 3), None);
        }
        self.text("name", &words::plain(&row.name), (left + 6, baseline), NAME);
        if row.label.is_some() {
            let style = if row.highlight { Style { ink: "ink", ..LABEL } } else { LABEL };
            self.text("label", &words::label(row.label.as_ref()), (left + 6 + measures.name, baseline), style);
        }
        let start = left + 6 + measures.name + measures.label;
        let mut x = start;
        for (position, cell) in row.cells.iter().enumerate().skip(skipped.unwrap_or(0)) {
            let (text, width) = cell_text(cell);
            let width = if skipped.is_some() { measures.cell } else { width };
            let room = (left + measures.panel).saturating_sub(if position + 1 < row.cells.len() { CELL } else { 0 });
            if skipped.is_none() && x + width > room {
                self.text("prose", &format!("+{}", row.cells.len() - position), (x + 3, baseline), SMALL);
                break;
            }
            self.add_box("cell", (x, top + 4), (width, CELL - 1), self.colours.get(&cell.value).copied());
            self.text("cell", &text, (x + width / 2, baseline), Style { centred: true, ..PLAIN });
            x += width;
        }
        if let Some(marked) = row.mark.checked_sub(skipped.unwrap_or(0)).filter(|&marked| marked > 0) {
            self.add_box("mark", (start, top + CELL + 2), (marked * measures.cell, 4), None);
        }
    }

    fn legend(&mut self, panels: &[Panel], top: usize) -> usize {
        if !panels.iter().flat_map(|panel| &panel.sketch.rows).any(|row| row.mark > 0) {
            return top;
        }
        self.add_box("mark", (MARGIN, top + 5), (CELL, 4), None);
        self.paragraph("committed", (MARGIN + CELL + 6, top), NARROWEST_PANEL, SMALL) + 2
    }
}
