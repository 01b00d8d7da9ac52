//! A panel for each scene, laid out as boxes and lines of text, which the SVG and TikZ templates both draw.
//!
//! Lengths are pixels of 0.75 points, and `y` grows downwards. A figure is laid out for its width and never scaled, so
//! its text keeps its size.

mod canvas;
mod panels;
mod text;

use base::{Error, Result, counted};
use rustc_hash::FxHashMap;
use serde_json::{Value as Json, json};
use value::Value;

use self::canvas::{Canvas, Measures, PRINT, SCREEN};
use self::panels::Panel;
use self::text::{SMALL, Style};
use super::parts::Part;
use super::{Document, outline, words};

const SCREEN_WIDTH: usize = 830;
const SCREEN_MARGIN: usize = 16;
/// Room for the outermost strokes.
const PRINT_MARGIN: usize = 1;
/// In points: both columns of the ACM, IEEE and USENIX layouts, a page of one column, and one of two columns.
const USUAL_WIDTHS: [usize; 3] = [480, 344, 240];
/// 560 points, which leaves room for a caption on a page of those layouts.
const TALLEST_ON_PAPER: usize = 746;
/// In a narrower panel, not one cell has room.
const NARROWEST_PANEL: usize = 100;
const MOST_PANELS: usize = 24;

/// What the user asks of a figure.
#[derive(Clone, Default)]
pub struct FigureOptions {
    /// In points.
    pub width: Option<usize>,
    pub columns: Option<usize>,
    /// Letters, numbers and ranges. Empty for all that have room.
    pub panels: Vec<String>,
}

pub struct Figure<'a> {
    options: &'a FigureOptions,
    panels: Vec<Panel<'a>>,
    colours: FxHashMap<Value, usize>,
    small_print: Vec<String>,
    passes: bool,
}

impl<'a> Figure<'a> {
    pub fn new(document: &Document, parts: &'a [Part], options: &'a FigureOptions) -> Result<Self> {
        let all = panels::all(document, parts);
        Ok(Self {
            options,
            panels: if options.panels.is_empty() { all } else { panels::chosen(&all, &options.panels)? },
            colours: words::colours(document.runs.iter().flat_map(|it| it.sketches)),
            small_print: outline::small_print(document.verdict),
            passes: document.verdict.passes(),
        })
    }

    /// For a file of its own, which may have any height.
    pub fn alone(&self) -> Result<Json> {
        self.fitted(self.options.width, usize::MAX)
    }

    /// For a paper, the widest first. LaTeX takes the first that fits its line.
    pub fn for_papers(&self) -> Result<Json> {
        let widths = self.options.width.map_or(USUAL_WIDTHS.to_vec(), |width| vec![width]);
        let mut layouts = vec![self.fitted(Some(widths[0]), TALLEST_ON_PAPER)?];
        // The columns that were asked for may have no room in the narrower ones.
        layouts.extend(widths[1..].iter().flat_map(|&width| self.fitted(Some(width), TALLEST_ON_PAPER)));
        Ok(layouts.into_iter().map(|figure| json!({"figure": figure})).collect())
    }

    /// Unless the user chose the panels, those in the middle are left out until the rest fit.
    fn fitted(&self, points: Option<usize>, tallest: usize) -> Result<Json> {
        let (total, is_chosen) = (self.panels.len(), !self.options.panels.is_empty());
        let mut shown = if is_chosen { total } else { total.min(MOST_PANELS) };
        loop {
            let mut panels = self.panels.clone();
            let left_out: Vec<Panel> = panels.drain(shown / 2..total - shown.div_ceil(2)).collect();
            let (figure, height) = self.laid_out(&panels, note_on(&left_out), points)?;
            if is_chosen || shown <= 1 || height <= tallest {
                return Ok(figure);
            }
            shown -= 1;
        }
    }

    /// With its height.
    fn laid_out(&self, panels: &[Panel], note: Option<String>, points: Option<usize>) -> Result<(Json, usize)> {
        let (sizes, margin) = if points.is_some() { (PRINT, PRINT_MARGIN) } else { (SCREEN, SCREEN_MARGIN) };
        let (natural, gap) = (Measures::natural(panels, sizes), sizes.gap);
        let room = points.map_or(SCREEN_WIDTH, |points| points * 4 / 3) - 2 * margin;
        let lines = panels.len().div_ceil(((room + gap) / (natural.panel + gap)).max(1));
        let columns = self.options.columns.unwrap_or(panels.len().div_ceil(lines.max(1))).min(panels.len()).max(1);
        let width = match points {
            Some(_) => room,
            None => (columns * (natural.panel + gap) - gap).max(2 * sizes.narrowest_panel),
        };
        let panel_width = points.map_or(natural.panel, |_| ((room + gap) / columns).saturating_sub(gap));
        if panel_width < NARROWEST_PANEL {
            let message =
                format!("{} of panels would not fit into {} pt", counted(columns, "column"), points.unwrap_or(0));
            return Err(Error::input(message).help("give fewer --columns, or a greater --width"));
        }
        let mut canvas = Canvas::new(&self.colours, sizes, natural.with_panel(panel_width));
        let (mut top, mut groups) = (margin, Vec::new());
        for line in panels.chunks(columns) {
            let heading = line.iter().map(|panel| canvas.heading_height(panel)).max().unwrap_or(0);
            let mut bottom = top;
            for (column, panel) in line.iter().enumerate() {
                bottom = bottom.max(canvas.panel(panel, (margin + column * (panel_width + gap), top), heading));
                groups.push(canvas.take());
            }
            top = bottom + gap * 2 / 3;
        }
        if panels.iter().flat_map(|panel| &panel.sketch.rows).any(|row| row.mark > 0) {
            top = canvas.legend((margin, top));
        }
        let style = if self.passes { SMALL } else { Style { ink: "bad", ..SMALL } };
        top = note
            .iter()
            .chain(&self.small_print)
            .fold(top, |top, text| canvas.paragraph(text, (margin, top), width, style));
        groups.push(canvas.take());
        let (width, height) = (width + 2 * margin, top + margin);
        Ok((json!({"width": width, "height": height, "groups": groups}), height))
    }
}

fn note_on(left_out: &[Panel]) -> Option<String> {
    let which = match (left_out.first()?.letter(), left_out.last()?.letter()) {
        (Some(first), Some(last)) if first == last => format!(", ({first})"),
        (Some(first), Some(last)) => format!(", ({first}) to ({last})"),
        _ => String::new(),
    };
    Some(format!("Left out for lack of room: {}{which}.", counted(left_out.len(), "panel")))
}
