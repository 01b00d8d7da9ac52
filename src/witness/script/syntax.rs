//! A script as written. Its TLA+ stays text, held as spans.

use std::sync::Arc;
use std::time::Duration;

use base::{SourceFile, Span};

#[derive(Debug)]
pub struct Script {
    /// The script itself, then each file that it includes.
    pub files: Vec<Arc<SourceFile>>,
    /// With the statements of included files in place.
    pub statements: Vec<Statement>,
}

#[derive(Clone, Debug)]
pub struct Statement {
    /// A file that is included twice has two for each of its statements.
    pub id: StatementId,
    /// For a block, its header.
    pub span: Span,
    pub caption: Option<String>,
    pub kind: Kind,
    /// What a block holds.
    pub body: Vec<Statement>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct StatementId(pub(super) usize);

#[derive(Clone, Debug)]
pub enum Kind {
    Declaration(Declaration),
    Variant(Span),
    Macro {
        name: Span,
        parameters: Vec<Span>,
    },
    Branch(Span),
    /// A step, or the call of a macro.
    Step(Call),
    Assertion {
        only: Vec<Span>,
        assertion: Assertion,
    },
    Scene(String),
    Repeat(Span),
    For {
        name: Span,
        items: Span,
    },
    While {
        condition: Span,
        max: Option<Span>,
    },
    Seek {
        goal: Span,
        within: Span,
        using: Vec<Call>,
    },
    /// Its body is the loop of a lasso.
    Forever,
    Explore(Explore),
    Then(Then),
    Exercise(Exercise),
}

/// A `goal` or a `question`, which starts from the state at its place in the script.
#[derive(Clone, Debug)]
pub struct Exercise {
    pub name: Span,
    pub task: String,
    /// Absent for the first.
    pub variant: Option<Span>,
    pub kind: ExerciseKind,
    pub hints: Vec<String>,
    pub explanation: Option<String>,
}

#[derive(Clone, Debug)]
pub enum ExerciseKind {
    Goal { wanted: Span, within: usize },
    Question(Vec<QuestionChoice>),
}

#[derive(Clone, Debug)]
pub struct QuestionChoice {
    pub text: String,
    /// Its primes speak of the state after the script's next step.
    pub condition: Span,
}

#[derive(Clone, Debug)]
pub enum Declaration {
    Title(String),
    About(String),
    Tags(Vec<String>),
    Tier(u32),
    Gap(String),
    Evidence(Evidence),
    Source {
        name: Span,
        url: String,
        commit: String,
    },
    Spec(Location),
    Library(Location),
    Config(Location),
    /// `remaining` is a last item `...`.
    Values {
        names: Vec<Span>,
        remaining: bool,
    },
    Const {
        name: Span,
        value: Span,
    },
    Override {
        name: Span,
        module: Option<Span>,
        by: Span,
    },
    Define(Span),
    Ghost {
        name: Span,
        starts: Span,
        becomes: Span,
    },
    Init(Span),
    Next(Span),
    Invariants(Vec<Span>),
    Properties(Vec<Span>),
    Unchecked(Vec<Span>),
    Env {
        name: Span,
        text: String,
    },
    Constraint(Span),
    Fairness(Span),
    Show(Vec<Span>),
    Picture(Picture),
    Arrows(Arrows),
    Log(LogMapping),
}

/// `log as NAME` … `end`: how the records of a real system's log map to steps.
#[derive(Clone, Debug)]
pub struct LogMapping {
    /// The name of the record in the rules.
    pub record: Span,
    pub rules: Vec<LogRule>,
}

#[derive(Clone, Debug)]
pub enum LogRule {
    Skip(Span),
    /// A timestamp, or a vector clock.
    Order {
        key: Span,
        is_clock: bool,
    },
    Hidden(Vec<Span>),
    When {
        condition: Span,
        steps: Vec<Call>,
    },
    Expect(Span),
}

#[derive(Clone, Debug)]
pub enum Evidence {
    Test { file: Location, text: String },
    None { why: String },
}

/// A path, relative to the file that it stands in or to a source.
#[derive(Clone, Debug)]
pub struct Location {
    pub path: String,
    pub source: Option<Span>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Picture {
    pub rows: Binder,
    pub label: Option<Span>,
    pub cells: Option<Span>,
    pub mark: Option<Span>,
    pub highlight: Option<Span>,
}

#[derive(Clone, Debug)]
pub struct Arrows {
    pub each: Binder,
    pub from: Span,
    pub to: Span,
    pub label: Option<Span>,
}

/// `x \in S` or `<<x, y>> \in S`.
#[derive(Clone, Debug)]
pub struct Binder {
    pub names: Vec<Span>,
    pub is_tuple: bool,
    pub set: Span,
}

/// `action(arguments) with … where … giving …`
#[derive(Clone, Debug)]
pub struct Call {
    pub span: Span,
    pub action: Span,
    pub arguments: Vec<Span>,
    pub with: Vec<Binder>,
    pub condition: Option<Span>,
    pub giving: Option<Span>,
}

#[derive(Clone, Debug)]
pub enum Assertion {
    Expect(Span),
    Cannot { step: Call, because: Option<Because> },
    Seed(Span),
    States { count: Span, is_exact: bool },
    Fires(Vec<Call>),
    NeverFires(Vec<Call>),
    Reaches(Span),
}

/// The condition that must be what refuses a step, as the spec writes it.
#[derive(Clone, Debug)]
pub struct Because {
    pub text: String,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum SearchKind {
    #[default]
    BreadthFirst,
    Simulation,
    Hunt,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Explore {
    pub kind: SearchKind,
    /// Whether the line itself asks for deadlock to be checked.
    pub deadlock: bool,
    /// A hunt's budget in states.
    pub states: Option<u64>,
    pub depth: Option<usize>,
    pub budget: Option<Duration>,
    pub traces: Option<u64>,
    pub rng: Option<u64>,
}

#[derive(Clone, Debug)]
pub struct Then {
    /// Empty where there is one variant.
    pub variants: Vec<Span>,
    pub outcome: Outcome,
    pub violated: Vec<Span>,
    pub through: Option<Call>,
    pub because: Option<Because>,
}

/// How a variant ends in a branch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// Some run breaks an invariant or property.
    Violates,
    /// Some run gets to a state in which `next` is not enabled.
    Deadlocks,
    /// Nothing is broken, and no run gets past some step.
    Blocks,
    /// Nothing is broken, a run takes every step, and any search is complete.
    Holds,
    /// A simulation or a hunt, or a search that used up its budget, broke nothing.
    FindsNothing,
    /// A run closes the loop of a `forever`, but the variant's fairness rules the loop out.
    Unfair,
    /// No run gets back to the state at the start of the `forever`. This cannot be declared, so it always fails.
    DoesNotClose,
}

impl Outcome {
    /// As a `then` line and the JSON have it.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Violates => "violates",
            Self::Deadlocks => "deadlocks",
            Self::Blocks => "blocks",
            Self::Holds => "holds",
            Self::FindsNothing => "finds nothing",
            Self::Unfair => "unfair",
            Self::DoesNotClose => "does not close",
        }
    }
}

impl Explore {
    pub fn is_hunt(&self) -> bool {
        self.kind == SearchKind::Hunt
    }

    pub fn is_simulation(&self) -> bool {
        self.kind == SearchKind::Simulation
    }
}

impl Call {
    pub fn has_clauses(&self) -> bool {
        !self.with.is_empty() || self.condition.is_some() || self.giving.is_some()
    }
}

impl Script {
    pub fn file(&self) -> &Arc<SourceFile> {
        &self.files[0]
    }

    /// The declarations that all variants share.
    pub fn declarations(&self) -> impl Iterator<Item = (&Span, &Declaration)> {
        declarations(&self.statements)
    }
}

pub fn declarations(statements: &[Statement]) -> impl Iterator<Item = (&Span, &Declaration)> {
    statements.iter().filter_map(|statement| match &statement.kind {
        Kind::Declaration(declaration) => Some((&statement.span, declaration)),
        _ => None,
    })
}
