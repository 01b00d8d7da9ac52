//! Why a formula is false, as indented lines.

use base::Span;
use eval::Reason;
use eval::{Blame, Lapse};
use value::Value;

use super::table::cut;
use super::values::{around_difference, first_difference, value_text};
use crate::witness::plan::{Code, Part};
use crate::witness::script::{self, tokens::tokens};
use crate::witness::verdict::Refusal;

const LONGEST_VALUE: usize = 110;
const SHORT: usize = 40;

#[derive(serde::Serialize)]
pub struct ReasonLine {
    pub depth: usize,
    pub text: String,
    /// `Spec.tla:12`
    pub place: Option<String>,
    /// Whether this line is the false conjunct itself, and not a call that leads to it or a value in it.
    pub is_cause: bool,
}

/// Long formulas and values are cut.
pub fn lines(reason: &Reason) -> Vec<ReasonLine> {
    lines_within(reason, LONGEST_VALUE)
}

/// With `usize::MAX`, nothing is cut.
pub fn lines_within(reason: &Reason, length: usize) -> Vec<ReasonLine> {
    let mut lines = Vec::new();
    add(reason, 0, length, &mut lines);
    lines
}

/// The false conjunct in one sentence, with the bound names that lead to it.
pub fn sentence(reason: &Reason) -> String {
    let mut chain: Vec<&Reason> = std::iter::successors(Some(reason), |reason| reason.because.first()).collect();
    // Of a temporal formula, the goal that is not met says more than why it is false in one state.
    chain.truncate(
        chain.iter().rposition(|link| matches!(link.blame, Blame::Temporal(_))).map_or(usize::MAX, |last| last + 1),
    );
    let cause = chain[chain.len() - 1];
    let assigned = |(name, value): &(String, Value)| format!("{} = {}", cut(name, SHORT), value_text(value, SHORT));
    let bound: Vec<String> =
        chain.iter().filter(|link| link.blame == Blame::Case).flat_map(|link| &link.values).map(assigned).collect();
    let bound = if bound.is_empty() { String::new() } else { format!("for {}: ", bound.join(", ")) };
    let lapses = chain.iter().filter_map(|link| {
        if let Blame::Temporal(lapse) = link.blame {
            Some(lapse_text(&excerpt(&link.span, LONGEST_VALUE), lapse))
        } else {
            None
        }
    });
    let lapses: Vec<String> = lapses.collect();
    if !lapses.is_empty() {
        return format!("{bound}{}", lapses.join(", but "));
    }
    if let Some((pair, place)) = differing_pair(cause, SHORT) {
        // The caller's own words for the two values say more than those of a helper.
        let [left, right] = pair.map(|(name, _)| as_passed(name, &chain));
        return format!("{bound}{left} and {right} first differ {place}");
    }
    let values: Vec<String> = cause.values.iter().map(assigned).collect();
    let values = if values.is_empty() { String::new() } else { format!(", where {}", values.join(", ")) };
    format!("{bound}{} is false{values}", excerpt(&cause.span, LONGEST_VALUE))
}

/// An operand of the last reason, or the argument for the first parameter that it reads of the call around it.
fn as_passed(operand: &str, chain: &[&Reason]) -> String {
    let argument = || {
        let call = chain.iter().rev().nth(1).filter(|call| call.blame == Blame::Call)?;
        let written = script::call(&call.span).ok().filter(|written| written.arguments.len() == call.values.len())?;
        let position =
            tokens(operand, 0).find_map(|token| call.values.iter().position(|(name, _)| name == token.text))?;
        Some(excerpt(&written.arguments[position], SHORT))
    };
    argument().unwrap_or_else(|| cut(operand, SHORT))
}

/// The two long values of a false conjunct, with the place at which they first differ.
fn differing_pair(reason: &Reason, length: usize) -> Option<([&(String, Value); 2], String)> {
    let mut long = reason.values.iter().filter(|(_, value)| !value.is_scalar());
    let pair = [long.next()?, long.next()?];
    let is_long = pair.iter().any(|(_, value)| value.abridged(SHORT + 1).len() > SHORT);
    let is_cause = reason.blame == Blame::False && reason.because.is_empty();
    (is_cause && is_long && long.next().is_none())
        .then(|| Some((pair, first_difference(&pair[0].1, &pair[1].1, length)?)))?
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

fn add(reason: &Reason, depth: usize, length: usize, lines: &mut Vec<ReasonLine>) {
    let formula = excerpt(&reason.span, length);
    let mut values: Vec<String> =
        reason.values.iter().map(|(name, value)| format!("{name} = {}", value_text(value, length))).collect();
    if let Some(([(left_name, left), (right_name, right)], place)) = differing_pair(reason, length) {
        let others = reason.values.iter().zip(values).filter(|((_, value), _)| value.is_scalar()).map(|(_, text)| text);
        let [left, right] = around_difference([left, right], length);
        let pair =
            [format!("{left_name} = {left}"), format!("{right_name} = {right}"), format!("they first differ {place}")];
        values = others.chain(pair).collect();
    }
    let is_cause = matches!(reason.blame, Blame::False | Blame::Temporal(_)) && reason.because.is_empty();
    let text = match reason.blame {
        Blame::False => format!("{formula} is false"),
        Blame::Call => format!("in {formula}"),
        Blame::Case if values.is_empty() => format!("in {formula}"),
        Blame::Case => format!("for {}", values.join(", ")),
        Blame::Temporal(lapse) => lapse_text(&formula, lapse),
        Blame::Alternatives { omitted: 0 } => "no alternative is true:".to_owned(),
        Blame::Alternatives { omitted } => {
            format!("no alternative is true; the closest of {}:", omitted + reason.because.len())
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
    reason.because.iter().for_each(|inner| add(inner, depth + 1, length, lines));
}

fn lapse_text(formula: &str, lapse: Lapse) -> String {
    let state = |steps: usize| if steps == 0 { "at the start".to_owned() } else { format!("after step {steps}") };
    match lapse {
        Lapse::Owed { since } => format!("{formula} is true {}", state(since)),
        Lapse::Never { from: 0, is_of_step: false } => format!("{formula} is never true"),
        Lapse::Never { from, is_of_step: false } => format!("{formula} is never true from step {from} on"),
        Lapse::Never { from: 0, is_of_step: true } => format!("no step is {formula}"),
        Lapse::Never { from, is_of_step: true } => format!("no step after step {from} is {formula}"),
        Lapse::False { after, is_of_step, recurs } => {
            let place = if is_of_step { format!("of step {}", after + 1) } else { state(after) };
            format!("{formula} is false {place}{}", if recurs { ", and in every round of the loop" } else { "" })
        }
        Lapse::NotTaken { is_strong, after } => {
            let again = if is_strong { "in every round of" } else { "all through" };
            format!(
                "{formula} is not met: its action is enabled {} and {again} the loop, and is never taken there",
                state(after)
            )
        }
    }
}

fn excerpt(span: &Span, length: usize) -> String {
    let text = Code::of(span).text().split_whitespace().collect::<Vec<_>>().join(" ");
    cut(&text, length)
}
