//! The places that SANY and TLC name, as spans.

use std::sync::{Arc, LazyLock};

use base::{Error, SourceFile, Span};
use regex::{Captures, Regex};

use super::Job;

const MOST_LABELS: usize = 3;
/// SANY counts a tab as reaching the next such stop.
const TAB_STOP: usize = 8;

static RANGE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"[Ll]ine (\d+), col(?:umn)? (\d+) to line (\d+), col(?:umn)? (\d+) (?:of module|in) (\w+)")
});
/// A syntax error names its module only some lines later.
static POINT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?s)line (\d+), col(?:umn)? (\d+).*?Could not parse module (\w+)"));

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is a literal")
}

/// Labels the first places in `text`, and always the first one in a file of the job, which leads back to the script.
pub(super) fn label(error: Error, job: &Job, text: &str) -> Error {
    let points = POINT.captures_iter(text).filter_map(|found| span(job, &found[3], &found, 1));
    let ranges = RANGE.captures_iter(text).filter_map(|found| span(job, &found[5], &found, 3));
    let mut spans: Vec<Span> = Vec::new();
    for span in points.chain(ranges).take(200) {
        let around = |inner: &Span| inner.file.path == span.file.path && span.range().contains(&inner.range().start);
        if !spans.iter().any(around) {
            spans.push(span);
        }
    }
    // Generated text without a place in the user's files is shown only if there is no other place.
    let on_disk = |span: &Span| span.written().file.path.is_file();
    if spans.iter().any(on_disk) {
        spans.retain(on_disk);
    }
    let written = spans.iter().find(|span| span.written() != **span);
    spans.iter().take(MOST_LABELS).chain(written).fold(error, Error::at)
}

pub(super) fn is_only_a_place(line: &str) -> bool {
    RANGE.find(line).is_some_and(|found| found.len() == line.len())
}

/// The start is in groups 1 and 2, and the last character in the two from `last`.
fn span(job: &Job, module: &str, found: &Captures<'_>, last: usize) -> Option<Span> {
    let name = format!("{module}.tla");
    let given = job.files.iter().find(|file| file.path.ends_with(&name)).cloned();
    let in_library =
        || job.libraries.iter().find_map(|folder| crate::host::files::read(&folder.join(&name), &job.limits).ok());
    let file = given.or_else(in_library)?;
    let start = offset(&file, found[1].parse().ok()?, found[2].parse().ok()?);
    let end = offset(&file, found[last].parse().ok()?, found[last + 1].parse::<usize>().ok()? + 1);
    Some(file.span(start..end.max(start)))
}

fn offset(file: &Arc<SourceFile>, line: usize, column: usize) -> usize {
    let mut reached = 0;
    let before = file.text[file.offset(line, 1)..].chars().take_while(|&character| {
        reached += if character == '\t' { TAB_STOP - reached % TAB_STOP } else { 1 };
        reached < column
    });
    file.offset(line, before.count() + 1)
}
