//! An error as a terminal shows it, with the lines that it points at.

use std::sync::Arc;

use miette::{
    Diagnostic, GraphicalReportHandler, GraphicalTheme, LabeledSpan, MietteError, MietteSpanContents, SourceCode,
    SourceSpan, SpanContents,
};

use super::{Error, Label, SourceFile};

/// Longer lines, as in generated files, are named and not shown.
const LONGEST_LINE: usize = 400;
const MOST_LINES: usize = 6;

/// Labels that lie in one file.
#[derive(Debug)]
struct Excerpt {
    file: Arc<SourceFile>,
    labels: Vec<LabeledSpan>,
}

impl Error {
    /// With colour codes, which an output stream strips where they are not wanted.
    pub fn render(&self) -> String {
        self.render_as("error")
    }

    pub fn render_as(&self, severity: &str) -> String {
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
        Self { file: file.clone(), labels: labels.iter().map(mark).collect() }
    }
}

/// Whole lines, and none around them.
impl SourceCode for SourceFile {
    fn read_span<'a>(
        &'a self,
        span: &SourceSpan,
        _: usize,
        _: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        let (first, last) = (span.offset(), span.offset() + span.len().saturating_sub(1));
        let bytes = self.text.as_bytes();
        let before = self.text.get(..first).ok_or(MietteError::OutOfBounds)?;
        let start = before.rfind('\n').map_or(0, |at| at + 1);
        let end =
            bytes.iter().skip(last).position(|&byte| byte == b'\n').map_or(bytes.len(), |length| last + length + 1);
        let ((line, column), lines) = (self.position(first), self.text[start..end].lines().count());
        let name = self.path.display().to_string();
        Ok(Box::new(MietteSpanContents::new_named(
            name,
            &bytes[start..end],
            (start..end).into(),
            line - 1,
            column - 1,
            lines,
        )))
    }
}

impl Diagnostic for Excerpt {
    fn source_code(&self) -> Option<&dyn SourceCode> {
        Some(&*self.file)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        Some(Box::new(self.labels.iter().cloned()))
    }
}

impl std::fmt::Display for Excerpt {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("excerpt")
    }
}

impl std::error::Error for Excerpt {}
