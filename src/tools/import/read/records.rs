//! A trace as a TLA+ sequence of records: the Toolbox's export, and the modules that TLC writes for a trace.

use std::sync::{Arc, LazyLock};

use base::{Error, Limits, Result, SourceFile, Span};
use regex::Regex;
use value::Value;

use super::{FORMATS, Trace, TraceEntry};
use crate::tools::trace::Seen;
use crate::witness::script::tokens::tokens;

const LABEL: &str = "_TEAction";

/// The sequence, if the text is one, or defines one by a name that TLC or the Toolbox uses.
pub fn find(file: &Arc<SourceFile>) -> Option<Span> {
    static START: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?:\A|(?m:^)\w*[Tt]race\w* *==)\s*<<").expect("the pattern is well formed"));
    let (start, mut depth) = (START.find(&file.text)?.end() - "<<".len(), 0);
    let last = tokens(&file.text[start..], 0).find(|token| {
        depth += i32::from(token.text == "<<") - i32::from(token.text == ">>");
        depth == 0
    });
    Some(file.span(start..last.map_or(file.text.len(), |last| start + last.start + last.text.len())))
}

pub fn read(sequence: &Span, limits: &Limits) -> Result<Trace> {
    let whole = value::parse(sequence.text(), limits).map_err(|error| error.at(sequence))?;
    let entry = |(position, state): (usize, &Value)| {
        let Some(record) = state.as_function().filter(|fields| fields.is_record()) else {
            return Err(Error::input(format!("state {} must be a record", position + 1)).at(sequence).help(FORMATS));
        };
        let action = state.field(LABEL).and_then(|label| label.field("name")?.as_str()).filter(|_| position > 0);
        let fields =
            record.entries().filter_map(|(name, value)| Some((name.as_str()?.to_owned(), Seen::Exact(value.clone()))));
        let fields = fields.filter(|(name, _)| name != LABEL).collect();
        Ok(TraceEntry { action: action.map(Into::into), fields, ..TraceEntry::default() })
    };
    let entries = whole.as_tuple().unwrap_or_default().iter().enumerate().map(entry).collect::<Result<_>>()?;
    Ok(Trace { entries, ..Trace::default() })
}
