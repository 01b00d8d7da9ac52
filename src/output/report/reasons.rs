//! Why a formula is false, as indented lines.

use base::Span;
use eval::Blame;
use eval::Reason;

use crate::witness::plan::{Code, Part};
use crate::witness::verdict::Refusal;

const LONGEST_FORMULA: usize = 110;
const LONGEST_VALUE: usize = 160;

#[derive(serde::Serialize)]
pub struct ReasonLine {
    pub depth: usize,
    pub text: String,
    /// `Spec.tla:12`
    pub place: Option<String>,
    /// Whether this is a false conjunct itself, and not the way to one or a value in it.
    pub is_cause: bool,
}

pub fn lines(reason: &Reason) -> Vec<ReasonLine> {
    let mut lines = Vec::new();
    add(reason, 0, &mut lines);
    lines
}

/// Which part of a step refused it.
pub fn refused_by(refusal: &Refusal) -> &'static str {
    match refusal.part {
        Part::With => "its `with` has no value to choose",
        Part::Where => "its `where` is false",
        Part::Action => "the action is not enabled",
        Part::Next => "the action is enabled, but `next` allows no such step",
        Part::Giving => "no outcome of the action satisfies its `giving`",
    }
}

fn add(reason: &Reason, depth: usize, lines: &mut Vec<ReasonLine>) {
    let formula = excerpt(&reason.span);
    let values: Vec<String> =
        reason.values.iter().map(|(name, value)| format!("{name} = {}", value.abridged(LONGEST_VALUE))).collect();
    let is_cause = reason.blame == Blame::False && reason.because.is_empty();
    let text = match reason.blame {
        Blame::False => format!("{formula} is false"),
        Blame::Call => format!("in {formula}"),
        Blame::Case if values.is_empty() => format!("in {formula}"),
        Blame::Case => format!("for {}", values.join(", ")),
        Blame::Alternatives { omitted: 0 } => "no alternative will do:".to_owned(),
        Blame::Alternatives { omitted } => {
            format!("no alternative will do; the closest of {}:", omitted + reason.because.len())
        }
    };
    let written = reason.span.written();
    let place = format!("{}:{}", written.file.path.file_name().unwrap_or_default().to_string_lossy(), written.line());
    lines.push(ReasonLine { depth, text, place: Some(place), is_cause });
    if reason.blame != Blame::Case {
        // The arguments of a call go on one line, and the values in a false formula on one each.
        let values = if reason.blame == Blame::Call && !values.is_empty() { vec![values.join(", ")] } else { values };
        lines.extend(values.into_iter().map(|text| ReasonLine {
            depth: depth + 1,
            text: format!("where {text}"),
            place: None,
            is_cause: false,
        }));
    }
    reason.because.iter().for_each(|inner| add(inner, depth + 1, lines));
}

fn excerpt(span: &Span) -> String {
    let text = Code::of(span).text().split_whitespace().collect::<Vec<_>>().join(" ");
    super::table::cut(&text, LONGEST_FORMULA)
}
