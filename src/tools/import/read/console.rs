//! What TLC prints, on the console or with `-tool`, and the files that its simulator writes.

use std::sync::{Arc, LazyLock};

use base::{Error, Limits, Result, SourceFile, Span};
use regex::Regex;

use super::{Claim, FORMATS, Trace, TraceEntry};
use crate::tools::trace::Seen;

macro_rules! patterns {
    ($($name:ident = $text:literal;)*) => {
        $(static $name: LazyLock<Regex> = LazyLock::new(|| Regex::new($text).expect("the pattern is well formed"));)*
    };
}

patterns! {
    HEADER = r"^(?:State (\d+):|(\d+): ?(?:<|$)|STATE_(\d+) ==) ?<?([A-Za-z0-9_!]*)";
    LOOP = r"^(?:Back to state (\d+)|(\d+): Back to state|(?:State )?\d+: Stuttering)(?:: <([A-Za-z0-9_!]+))?";
    VIOLATION = r"^(?:Error: )?(?:Invariant|Action property|Property|Temporal property) (\S+) (?:is|was) violated";
    ASSIGNMENT = r"^(/\\ +)?([A-Za-z0-9_]+) =(?: |$)";
    ARGUMENTS = r"^[^<]*<[A-Za-z0-9_!]+\((.*)\) line \d+, col ";
    MODULE = r"^Parsing file .*?([A-Za-z0-9_]+)\.tla";
}

/// A state whose values are not read yet.
struct Printed<'a> {
    header: Span,
    action: Option<&'a str>,
    values: Vec<(&'a str, Span)>,
    /// That of its assignments, while it may go on. A value wraps onto lines that are indented deeper.
    indent: Option<usize>,
}

pub fn read(file: &Arc<SourceFile>, limits: &Limits) -> Result<Trace> {
    let (mut trace, mut states, mut start) = (Trace::default(), Vec::<Printed>::new(), 0);
    let mut way_back = None;
    for whole in file.text.split_inclusive('\n') {
        let (line, indent) = (whole.trim(), whole.len() - whole.trim_start().len());
        let span = file.span(start + indent..start + indent + line.len());
        start += whole.len();
        if line.is_empty() || states.last_mut().is_some_and(|state| state.takes(line, indent, &span)) {
            continue;
        }
        if let Some(found) = LOOP.captures(line).filter(|_| !states.is_empty()) {
            let target = found.get(1).or(found.get(2)).map_or(states.len(), |to| to.as_str().parse().unwrap_or(0));
            way_back = Some((target, found.get(3).map(|name| name.as_str().to_owned()), span));
            break;
        }
        let header = HEADER.captures(line);
        let number = header.as_ref().and_then(|found| (1..=3).find_map(|group| found.get(group)));
        let claim = claim(line);
        if !states.is_empty() && (claim.is_some() || number.is_some_and(|number| number.as_str() == "1")) {
            trace.notes.push("the output has more than one trace; the first is imported".into());
            break;
        }
        if number.is_some_and(|number| number.as_str().parse() != Ok(states.len() + 1)) {
            let error = Error::input(format!("state {} is missing before this one", states.len() + 1)).at(&span);
            return Err(error.help("give the whole of TLC's output"));
        }
        if header.is_some() || claim.is_some() && line.ends_with("by the initial state:") {
            let action = header.and_then(|found| found.get(4)).filter(|_| !states.is_empty());
            let action = action.map(|name| name.as_str());
            states.push(Printed { header: span, action, values: Vec::new(), indent: Some(usize::MAX) });
        }
        trace.claim = claim.unwrap_or(trace.claim);
        trace.module = trace.module.or_else(|| Some(MODULE.captures(line)?[1].to_owned()));
    }
    if states.is_empty() && file.text.contains("No error has been found") {
        let error = Error::input(format!("TLC found no error, so {} holds no trace", file.path.display()));
        return Err(error.help("to get a run to some state, have TLC check an invariant that is false there"));
    }
    for state in states {
        trace.entries.push(state.entry(trace.entries.last(), limits)?);
    }
    if let Some((target, action, span)) = way_back {
        let label = TraceEntry { action, span: Some(span.clone()), ..TraceEntry::default() };
        trace.close_loop(target.wrapping_sub(1), label).map_err(|what| Error::input(what).at(&span))?;
    }
    Ok(trace)
}

fn claim(line: &str) -> Option<Claim> {
    let message = line.strip_prefix("Error: ").unwrap_or(line);
    let violated = VIOLATION.captures(line).map(|found| Claim::Violates(found[1].to_owned()));
    let violated = violated.or_else(|| message.starts_with("Temporal properties").then_some(Claim::ViolatesLiveness));
    violated.or_else(|| message.starts_with("Deadlock reached").then_some(Claim::Deadlocks))
}

impl<'a> Printed<'a> {
    /// Whether the line is part of this state.
    fn takes(&mut self, line: &'a str, indent: usize, span: &Span) -> bool {
        let Some(own) = self.indent else { return false };
        // A lone variable has no bullet.
        let assignment = ASSIGNMENT.captures(line).filter(|found| found.get(1).is_some() || self.values.is_empty());
        match (assignment.and_then(|found| Some((found.get(2)?, found.get(0)?))), self.values.last_mut()) {
            (Some((name, head)), _) => {
                self.values.push((name.as_str(), span.file.span(span.range().start + head.end()..span.range().end)));
                self.indent = Some(indent);
            }
            (None, Some((_, value))) if indent > own || value.text().is_empty() => *value = value.to(span),
            (None, _) => self.indent = None,
        }
        self.indent.is_some()
    }

    fn entry(self, previous: Option<&TraceEntry>, limits: &Limits) -> Result<TraceEntry> {
        if self.values.is_empty() {
            return Err(Error::input("this state gives no variable").at(&self.header).help(FORMATS));
        }
        // With `-difftrace`, TLC prints only what changed.
        let mut fields = previous.map_or(Vec::new(), |previous| previous.fields.clone());
        for (name, text) in self.values {
            let value = value::parse(text.text().trim(), limits).map_err(|error| error.at(&text))?;
            fields.retain(|(other, _)| other != name);
            fields.push((name.to_owned(), Seen::Exact(value)));
        }
        let listed = ARGUMENTS
            .captures(self.header.text())
            .and_then(|found| value::parse(&format!("<<{}>>", &found[1]), limits).ok());
        let arguments = listed.and_then(|listed| Some(listed.as_tuple()?.iter().cloned().map(Seen::Exact).collect()));
        Ok(TraceEntry { span: Some(self.header), action: self.action.map(Into::into), arguments, fields })
    }
}
