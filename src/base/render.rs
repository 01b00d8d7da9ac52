//! An error as a terminal shows it, with the lines that it points at.

use std::sync::Arc;

use miette::{Diagnostic, GraphicalReportHandler, GraphicalTheme, LabeledSpan, NamedSource, SourceCode};

use super::{Error, Label};

/// Longer lines, as in generated files, are named and not shown.
const LONGEST_LINE: usize = 400;
const MOST_LINES: usize = 6;

/// Labels that lie in one file.
#[derive(Debug, thiserror::Error)]
#[error("excerpt")]
struct Excerpt {
    file: NamedSource<String>,
    labels: Vec<LabeledSpan>,
}

impl Error {
    /// With colour codes, which an output stream strips where they are not wanted.
    pub(crate) fn render(&self) -> String {
        self.render_as("error")
    }

    pub(crate) fn render_as(&self, severity: &str) -> String {
        let style = anstyle::Style::new().bold();
        let mut text = format!("{style}{severity}:{style:#} {self}\n");
        let handler = GraphicalReportHandler::new_themed(GraphicalTheme::unicode()).with_context_lines(0);
        for labels in self.labels().chunk_by(|left, right| Arc::ptr_eq(&left.span.file, &right.span.file)) {
            let mut excerpt = String::new();
            if labels.iter().all(is_short) && handler.render_report(&mut excerpt, &Excerpt::of(labels)).is_ok() {
                text.extend(excerpt.split_inclusive('\n').skip(1));
            } else {
                text.extend(labels.iter().map(|label| format!("   at {} {}\n", label.span, label.text)));
            }
        }
        text.extend(self.hint().map(|hint| format!("  {style}help:{style:#} {hint}\n")));
        text
    }
}

fn is_short(label: &Label) -> bool {
    let (text, range) = (&label.span.file.text, label.span.range());
    let start = text[..range.start].rfind('\n').map_or(0, |at| at + 1);
    text[start..].lines().take(MOST_LINES).all(|line| line.len() <= LONGEST_LINE)
}

impl Excerpt {
    fn of(labels: &[Label]) -> Self {
        let file = &labels[0].span.file;
        let mark = |label: &Label| {
            let (text, start) = (label.span.text(), label.span.range().start);
            let shown = if text.lines().count() > MOST_LINES { text.lines().next().unwrap_or(text) } else { text };
            LabeledSpan::new((!label.text.is_empty()).then(|| label.text.clone()), start, shown.len())
        };
        let file = NamedSource::new(file.path.display().to_string(), file.text.clone());
        Self { file, labels: labels.iter().map(mark).collect() }
    }
}

impl Diagnostic for Excerpt {
    fn source_code(&self) -> Option<&dyn SourceCode> {
        Some(&self.file)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        Some(Box::new(self.labels.iter().cloned()))
    }
}
