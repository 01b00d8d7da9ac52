//! The one error type: what went wrong, where, and what to do next.

use std::fmt;

use super::Span;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, where, and what to do next.
// Boxed, so that a `Result` stays small on the evaluator's hot path.
#[derive(Clone, Debug)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    kind: ErrorKind,
    message: String,
    labels: Vec<Label>,
    help: Option<String>,
}

/// Why there is no pass or fail to report.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The usage, script, spec or cfg is wrong, or evaluation failed. Exit status 2.
    BadInput,
    /// A tool or source is missing, a limit was hit, or the engines disagree. Exit status 3.
    NoVerdict,
    /// The spec uses something that this engine cannot run. Exit status 3.
    Unsupported,
    /// The witness fails before it can be run, as when a `seek` finds no path. Exit status 1.
    Failed,
}

/// How a command ends. The number is its exit status.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Pass = 0,
    Fail = 1,
    BadInput = 2,
    NoVerdict = 3,
}

impl Status {
    /// The status of two results together. Bad input goes first, then a definite failure, then a missing verdict.
    pub fn and(self, other: Self) -> Self {
        let gravest = [Self::BadInput, Self::Fail, Self::NoVerdict];
        gravest.into_iter().find(|&status| self == status || other == status).unwrap_or(Self::Pass)
    }
}

#[derive(Clone, Debug)]
pub struct Label {
    pub span: Span,
    pub text: String,
}

impl Error {
    fn new(kind: ErrorKind, message: String) -> Self {
        Self(Box::new(Details { kind, message, labels: Vec::new(), help: None }))
    }

    pub fn input(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::BadInput, message.into())
    }

    pub fn no_verdict(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::NoVerdict, message.into())
    }

    pub fn unsupported(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Unsupported, message.into())
    }

    pub fn failed(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Failed, message.into())
    }

    /// A stated limit was passed. `flag` raises it.
    pub fn limit(what: impl fmt::Display, flag: &str) -> Self {
        Self::no_verdict(format!("limit reached: {what}")).help(format!("raise the limit with {flag}"))
    }

    /// Adds a place with nothing more to say about it. The first place is the main one.
    pub fn at(self, span: &Span) -> Self {
        self.label(span, "")
    }

    /// Adds a place. One in generated text becomes the place that the user wrote.
    pub fn label(mut self, span: &Span, text: impl Into<String>) -> Self {
        let span = span.written();
        if self.0.labels.iter().all(|label| label.span != span) {
            self.0.labels.push(Label { span, text: text.into() });
        }
        self
    }

    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.0.help = Some(help.into());
        self
    }

    /// Adds a hint, unless there is none to add.
    pub fn maybe_help(self, help: Option<String>) -> Self {
        match help {
            Some(help) => self.help(help),
            None => self,
        }
    }

    /// Whether the input is wrong, or there is merely no verdict.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    pub fn status(&self) -> Status {
        match self.kind() {
            ErrorKind::BadInput => Status::BadInput,
            ErrorKind::NoVerdict | ErrorKind::Unsupported => Status::NoVerdict,
            ErrorKind::Failed => Status::Fail,
        }
    }

    /// What went wrong, without its place.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// What to do next.
    pub fn hint(&self) -> Option<&str> {
        self.0.help.as_deref()
    }

    pub fn labels(&self) -> &[Label] {
        &self.0.labels
    }
}

/// One line: `path:line: message`.
impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(label) = self.0.labels.first() {
            write!(f, "{}: ", label.span)?;
        }
        f.write_str(&self.0.message)
    }
}

impl std::error::Error for Error {}

/// A hint that names the candidate nearest to a misspelt name, if one is near.
pub fn did_you_mean<'a>(wrong: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let lower = wrong.to_lowercase();
    let distances = candidates.into_iter().map(|name| (strsim::osa_distance(&lower, &name.to_lowercase()), name));
    let (distance, nearest) = distances.filter(|(_, name)| *name != wrong).min()?;
    (distance <= (wrong.chars().count() / 3).max(1)).then(|| format!("did you mean `{nearest}`?"))
}
