//! Workflow commands, which GitHub Actions shows at the script's line.

use std::path::Path;

use base::Error;

use super::Checked;
use super::text::{self, Detail};

/// The annotations, then the summary for the log.
pub fn report(all: &[Checked]) -> String {
    let mut lines = indexmap::IndexSet::new();
    for checked in all {
        let faults = checked.faults();
        lines.extend(faults.iter().map(|fault| annotation("error", &checked.path, fault)));
        let passed_over =
            checked.result.iter().filter(|verdict| !verdict.denies_warnings).flat_map(|verdict| &verdict.runs);
        lines.extend(
            passed_over.flat_map(|run| &run.warnings).map(|warning| annotation("warning", &checked.path, warning)),
        );
    }
    lines.into_iter().chain([inert(&text::suite(all, Detail::Brief))]).collect()
}

/// The runner would obey a command in a user's text, whichever of its two spellings it had.
pub(super) fn inert(text: &str) -> String {
    text.replace("::", ": :").replace("##[", "## [")
}

/// `subject` is the file that was run.
pub(super) fn annotation(level: &str, subject: &Path, error: &Error) -> String {
    // A pinned spec lies outside the repository, so the script's own line goes first.
    let mut spans = error.labels().iter().map(|label| &label.span);
    let span = spans
        .clone()
        .find(|span| span.file.path.extension().is_none_or(|extension| extension != "tla"))
        .or(spans.next());
    let path = span.map_or(subject, |span| &span.file.path);
    let file = property(&path.strip_prefix(".").unwrap_or(path).to_string_lossy());
    let place = span.map_or(String::new(), |span| format!(",line={},col={}", span.line(), span.column()));
    let elsewhere = error.labels().first().is_some_and(|first| Some(&first.span) != span);
    let message = if elsewhere { error.to_string() } else { error.message().to_owned() };
    let message = error.hint().map_or(message.clone(), |hint| format!("{message}\n{hint}"));
    format!("::{level} file={file}{place},title={}::{}\n", property(&subject.to_string_lossy()), data(&message))
}

fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
