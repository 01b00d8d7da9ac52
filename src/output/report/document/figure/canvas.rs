//! Panels as boxes and lines of text.

use rustc_hash::FxHashMap;
use serde_json::{Value as Json, json};
use value::Value;

use super::panels::Panel;
use super::text::{SMALL, Style};
use crate::output::report::document::{Drawn, words};
use crate::output::report::table::cut;
use crate::witness::plan::Outcome;
use crate::witness::verdict::{Cell, Row};

const WIDEST_CELLS: usize = 370;
const MOST_ROWS: usize = 16;
const MOST_ARROWS: usize = 3;
const LONGEST_CELL: usize = 26;
/// Of a row that shows a variable.
const MOST_LINES: usize = 3;
const PADDING: usize = 4;

pub type Point = (usize, usize);

#[derive(Clone, Copy)]
pub struct Sizes {
    text: usize,
    /// The height of a cell, and its least width.
    cell: usize,
    pub gap: usize,
    pub narrowest_panel: usize,
}

pub const SCREEN: Sizes = Sizes { text: 12, cell: 22, gap: 26, narrowest_panel: 210 };
pub const PRINT: Sizes = Sizes { text: SMALL.size, cell: 15, gap: 10, narrowest_panel: 148 };

impl Sizes {
    fn plain(self) -> Style {
        Style { size: self.text, ink: "ink", ..SMALL }
    }

    fn name(self) -> Style {
        Style { bold: true, ..self.plain() }
    }

    fn label(self) -> Style {
        Style { size: (self.text - 1).max(SMALL.size), ..SMALL }
    }

    /// With the width of its box.
    fn cell_text(self, cell: &Cell, room: usize) -> (String, usize) {
        let text = self.plain().fitted(&cut(&words::cell(cell), LONGEST_CELL), room.saturating_sub(2 * PADDING));
        let width = (self.plain().width(&text) + 2 * PADDING).max(self.cell);
        (text, width)
    }
}

/// All panels have the same column widths, so that they are easy to compare.
#[derive(Clone, Copy)]
pub struct Measures {
    name: usize,
    label: usize,
    cell: usize,
    /// How many cells of a grid's row have room.
    columns: usize,
    pub panel: usize,
}

impl Measures {
    /// Those with which nothing is cut short but very long rows.
    pub fn natural(panels: &[Panel], sizes: Sizes) -> Self {
        let rows = |is_grid: bool| {
            let panels = panels.iter().filter(move |panel| panel.is_grid == is_grid);
            panels.flat_map(|panel| panel.sketch.rows.iter().take(MOST_ROWS))
        };
        let names = rows(true).chain(rows(false)).map(|row| sizes.name().width(&words::plain(&row.name)));
        let name = names.max().map_or(0, |widest| widest + PADDING);
        let labels = rows(true).filter_map(|row| Some(sizes.label().width(&words::label(Some(row.label.as_ref()?)))));
        let label = labels.max().map_or(0, |widest| widest + PADDING);
        let width = |cell| sizes.cell_text(cell, WIDEST_CELLS).1;
        let cell = rows(true).flat_map(|row| &row.cells).map(width).max().unwrap_or(sizes.cell);
        let longest = rows(true).map(|row| row.cells.len()).max().unwrap_or(0);
        // The number above a column must fit too.
        let cell = cell.max(SMALL.width(&longest.to_string()) + 2);
        let columns = longest.min((WIDEST_CELLS / cell).max(3));
        let free = rows(false).map(|row| row.cells.iter().take(WIDEST_CELLS).map(width).sum::<usize>());
        let cells = free.max().unwrap_or(0).min(WIDEST_CELLS * sizes.text / SCREEN.text).max(columns * cell);
        Self { name, label, cell, columns, panel: (name + label + cells + 2 * PADDING).max(sizes.narrowest_panel) }
    }

    /// Where the panel is narrower than it needs to be, cells are left out and long names cut short.
    pub fn with_panel(self, panel: usize) -> Self {
        if panel >= self.panel {
            return Self { panel, ..self };
        }
        let (name, label) = (self.name.min(panel * 2 / 5), self.label.min(panel / 3));
        let room = panel - name - label - 2 * PADDING;
        let cell = self.cell.min(room);
        Self { name, label, cell, columns: self.columns.min(room / cell), panel }
    }
}

pub struct Canvas<'a> {
    colours: &'a FxHashMap<Value, usize>,
    sizes: Sizes,
    measures: Measures,
    boxes: Vec<Json>,
    texts: Vec<Json>,
}

impl<'a> Canvas<'a> {
    pub fn new(colours: &'a FxHashMap<Value, usize>, sizes: Sizes, measures: Measures) -> Self {
        Self { colours, sizes, measures, boxes: Vec::new(), texts: Vec::new() }
    }

    /// What has been drawn since the last call.
    pub fn take(&mut self) -> Json {
        json!({"boxes": std::mem::take(&mut self.boxes), "texts": std::mem::take(&mut self.texts)})
    }

    /// Returns where it ends, as the others that take a top do.
    pub fn paragraph(&mut self, text: &str, (x, top): Point, width: usize, style: Style) -> usize {
        style.wrapped(text, width).iter().fold(top, |top, line| {
            self.text("prose", line, (x, top + style.size), style);
            top + style.line_height()
        })
    }

    pub fn heading_height(&self, panel: &Panel) -> usize {
        let height = |text: &str, style: Style| style.wrapped(text, self.measures.panel).len() * style.line_height();
        height(&panel.title, self.sizes.plain()) + height(&panel.subtitle, SMALL)
    }

    /// `heading` is the room for its title and subtitle.
    pub fn panel(&mut self, panel: &Panel, (left, top): Point, heading: usize) -> usize {
        let Self { sizes, measures, .. } = *self;
        self.add_box("rule", (left, top), (measures.panel, 1), None);
        let below_title = self.paragraph(&panel.title, (left, top + PADDING), measures.panel, sizes.plain());
        self.paragraph(&panel.subtitle, (left, below_title), measures.panel, SMALL);
        let mut top = top + heading + 2 * PADDING;
        let (all_rows, arrows) = (&panel.sketch.rows, &panel.sketch.arrows);
        let rows = &all_rows[..all_rows.len().min(MOST_ROWS)];
        // A long log is cut at its start, since its last entries are the ones that change.
        let skipped = rows.iter().map(|row| row.cells.len()).max().unwrap_or(0).saturating_sub(measures.columns);
        if panel.is_grid && measures.columns + skipped > 1 {
            for column in 0..measures.columns {
                let x = self.cells_start(left) + column * measures.cell + measures.cell / 2;
                self.text("index", &(skipped + column + 1).to_string(), (x, top + 7), Style { centred: true, ..SMALL });
            }
            top += SMALL.size;
        }
        for row in rows {
            top =
                if panel.is_grid { self.grid_row(row, skipped, (left, top)) } else { self.free_row(row, (left, top)) };
        }
        let mut lines =
            Vec::from_iter((all_rows.len() > MOST_ROWS).then(|| format!("and {} more", all_rows.len() - MOST_ROWS)));
        lines.extend(arrows.iter().take(MOST_ARROWS).map(|arrow| {
            let (from, to) = (words::plain(&arrow.from), words::plain(&arrow.to));
            format!("{from} → {to} {}", words::label(arrow.label.as_ref()))
        }));
        lines.extend(
            (arrows.len() > MOST_ARROWS).then(|| format!("and {} more on the way", arrows.len() - MOST_ARROWS)),
        );
        top = lines.iter().fold(top, |top, line| self.paragraph(line, (left, top), measures.panel, SMALL));
        panel.endings.iter().fold(top, |top, Drawn { run, .. }| {
            let is_bad = matches!(run.ending.outcome, Outcome::Violates | Outcome::Deadlocks);
            let style = Style { bold: is_bad, ink: if is_bad { "bad" } else { "good" }, ..sizes.label() };
            let text = format!("{} {}", run.plan.variant.name, words::outcome(run));
            self.paragraph(&text, (left, top + 1), measures.panel, style)
        })
    }

    pub fn legend(&mut self, (left, top): Point) -> usize {
        self.add_box("mark", (left, top + 5), (self.sizes.cell, 3), None);
        self.paragraph("committed", (left + self.sizes.cell + PADDING, top), self.measures.panel, SMALL) + 2
    }

    /// `skipped` is the number of columns that are not shown.
    fn grid_row(&mut self, row: &Row, skipped: usize, (left, top): Point) -> usize {
        let Self { sizes, measures, .. } = *self;
        let (start, margin) = (self.cells_start(left), sizes.cell / 6);
        let height = sizes.cell + 2 * margin + 2;
        if row.highlight {
            self.add_box("highlight", (left, top), (measures.panel, height), None);
        }
        self.name(row, (left, top + margin));
        if row.label.is_some() {
            let style = if row.highlight { Style { ink: "ink", ..sizes.label() } } else { sizes.label() };
            let label = style.fitted(&words::label(row.label.as_ref()), measures.label - PADDING);
            self.text("label", &label, (start - measures.label, self.baseline(top + margin)), style);
        }
        for (column, cell) in row.cells.iter().skip(skipped).enumerate() {
            let text = sizes.cell_text(cell, measures.cell).0;
            self.cell(cell, &text, (start + column * measures.cell, top + margin), measures.cell);
        }
        if row.mark > skipped {
            let size = ((row.mark - skipped) * measures.cell, 3);
            self.add_box("mark", (start, top + margin + sizes.cell - 1), size, None);
        }
        top + height + margin - 1
    }

    /// Each cell is as wide as its text, and the cells go on in the next line.
    fn free_row(&mut self, row: &Row, (left, mut top): Point) -> usize {
        let Self { sizes, measures, .. } = *self;
        let (start, end) = (self.cells_start(left), left + measures.panel);
        let room_for_count = SMALL.width(&format!("+{}", row.cells.len())) + PADDING;
        self.name(row, (left, top));
        let (mut x, mut line) = (start, 1);
        for (position, cell) in row.cells.iter().enumerate() {
            let (text, width) = sizes.cell_text(cell, end - start);
            if x + width > end && x > start && line < MOST_LINES {
                (x, top, line) = (start, top + sizes.cell, line + 1);
            }
            let is_last = position + 1 == row.cells.len();
            if line == MOST_LINES && x + width + if is_last { 0 } else { room_for_count } > end {
                self.text("prose", &format!("+{}", row.cells.len() - position), (x + 3, self.baseline(top)), SMALL);
                break;
            }
            self.cell(cell, &text, (x, top), width);
            x += width;
        }
        top + sizes.cell + PADDING
    }

    fn name(&mut self, row: &Row, (left, top): Point) {
        let style = self.sizes.name();
        let name = style.fitted(&words::plain(&row.name), self.measures.name - PADDING);
        self.text("name", &name, (left + PADDING, self.baseline(top)), style);
    }

    fn cell(&mut self, cell: &Cell, text: &str, (x, top): Point, width: usize) {
        self.add_box("cell", (x, top), (width, self.sizes.cell), self.colours.get(&cell.value).copied());
        self.text("cell", text, (x + width / 2, self.baseline(top)), Style { centred: true, ..self.sizes.plain() });
    }

    fn cells_start(&self, left: usize) -> usize {
        left + PADDING + self.measures.name + self.measures.label
    }

    /// Of the text in a cell with this top.
    fn baseline(&self, top: usize) -> usize {
        top + (self.sizes.cell + self.sizes.text * 7 / 10) / 2
    }

    /// `kind` is `cell`, `mark`, `highlight` or `rule`.
    fn add_box(&mut self, kind: &str, (x, y): Point, (width, height): Point, colour: Option<usize>) {
        self.boxes.push(json!({"kind": kind, "x": x, "y": y, "width": width, "height": height, "colour": colour}));
    }

    /// `y` is that of its baseline.
    fn text(&mut self, role: &str, text: &str, (x, y): Point, Style { size, bold, ink, centred }: Style) {
        self.texts.push(json!({
            "role": role, "text": text, "x": x, "y": y, "size": size, "bold": bold, "ink": ink, "centred": centred,
        }));
    }
}
