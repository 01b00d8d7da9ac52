//! One line of a log, or one state of a counterexample, in terms of a spec.

use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use base::{Error, Name, SourceFile, Span};
use eval::Formula;
use value::Value;

use super::observed::Observed;
use super::seen::Seen;
use crate::output::report::table::cut;

const LONGEST_EXCERPT: usize = 400;
const LONGEST_RECORD: usize = 2000;

pub struct Line {
    pub place: Place,
    pub steps: Steps,
    /// What must be true after the steps.
    pub observed: Observed,
}

pub enum Place {
    Record(RecordPlace),
    /// In a counterexample. One in JSON has no span.
    Step(usize, Option<Span>),
}

/// A log is read a line at a time, so there is no text of the whole file for a span to point into.
#[derive(Clone)]
pub struct RecordPlace {
    pub file: Arc<Path>,
    pub line: usize,
    pub text: String,
}

pub enum Steps {
    /// No step. As the first line, it describes the initial state.
    Start,
    /// Any step of `next`, or none.
    AnyOrNone,
    /// A model checker's step: any step of `next`, or none if none fits. Its label only chooses between names.
    Labelled { action: Option<Name>, arguments: Vec<Option<Seen>> },
    /// There is an argument for each parameter, unless there is none at all.
    Action { action: Name, arguments: Vec<Option<Seen>> },
    /// The system refused this step, so the spec must refuse it too.
    Refused { action: Name, arguments: Vec<Option<Seen>> },
    /// The steps of a `when` rule, which read the record.
    Mapped(Rc<[MappedStep]>, Value),
}

pub struct MappedStep {
    pub action: Name,
    /// As the script has it.
    pub text: String,
    pub formula: Formula,
}

impl Place {
    pub fn blame(&self, error: Error, label: &str) -> Error {
        match self {
            Self::Record(record) => error.label(&record.span(), label),
            Self::Step(_, Some(span)) => error.label(span, label),
            Self::Step(_, None) => error,
        }
    }

    /// `line 3` or `step 2`.
    pub fn text(&self) -> String {
        match self {
            Self::Record(record) => format!("line {}", record.line),
            Self::Step(number, _) => format!("step {number}"),
        }
    }

    pub fn record(&self) -> Option<&RecordPlace> {
        if let Self::Record(record) = self { Some(record) } else { None }
    }

    /// What the place is in, as messages call it.
    pub fn noun(&self) -> &'static str {
        if self.record().is_some() { "log" } else { "trace" }
    }
}

impl RecordPlace {
    /// A line for a message, where the record is too long for the error's excerpt to show it.
    pub fn quotation(&self) -> Option<String> {
        (self.text.len() > LONGEST_EXCERPT).then(|| format!("\n  the record is {}", cut(&self.text, LONGEST_RECORD)))
    }

    /// In a copy of the file in which every other line is blank.
    pub fn span(&self) -> Span {
        let above = self.line.saturating_sub(1);
        let file = SourceFile::generated(&*self.file, "\n".repeat(above) + &self.text, Vec::new());
        file.span(above..file.text.len())
    }
}

impl Steps {
    /// The action that the line names, with the arguments that it gives.
    pub fn label(&self) -> (Option<&str>, &[Option<Seen>]) {
        match self {
            Self::Labelled { action, arguments } => (action.as_deref(), arguments),
            Self::Action { action, arguments } | Self::Refused { action, arguments } => (Some(action), arguments),
            Self::Start | Self::AnyOrNone | Self::Mapped(..) => (None, &[]),
        }
    }

    pub fn is_labelled(&self) -> bool {
        matches!(self, Self::Labelled { .. })
    }

    pub fn fits_arguments(&self, arguments: &[Value]) -> bool {
        let mut pairs = self.label().1.iter().zip(arguments);
        pairs.all(|(seen, value)| seen.as_ref().is_none_or(|seen| seen.matches(value)))
    }
}
