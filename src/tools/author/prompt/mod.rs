//! A script that is written a step at a time. Whatever is typed goes into its text, which is then read again, so the
//! prompt and `run` cannot differ on what a line means.

mod commands;
mod look;
mod placing;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use base::{Error, Result, SourceFile};
pub use commands::Reply;
use eval::At;

use super::Document;
use super::cursor::{Offer, Prefix, Reached};
use super::outline::Outline;
use crate::witness::check::Checker;
use crate::witness::plan::{ItemKind, Term, Witness};
use crate::witness::script::Assertion;
use crate::witness::script::format::format;
use crate::witness::seek::{self, SeekCache, SeekOptions};

/// Where a session starts.
pub struct Opening {
    pub variant: Option<String>,
    pub branch: Option<String>,
    /// After so many steps, and otherwise at the end.
    pub at: Option<usize>,
    /// Where `save` writes, if not to the script itself.
    pub destination: Option<PathBuf>,
}

pub struct Session<'a> {
    stage: Stage<'a>,
    document: Document,
    destination: Option<PathBuf>,
    here: Here,
    /// The text and the offset before each addition.
    history: Vec<(Arc<SourceFile>, usize)>,
    /// The script as it was opened, and as it was last saved.
    original: Arc<SourceFile>,
    saved: Arc<SourceFile>,
}

/// What is needed to compute the runs at a place.
struct Stage<'a> {
    checker: &'a Checker,
    cache: SeekCache,
    variant: Option<String>,
    branch: Option<String>,
}

struct Here {
    file: Arc<SourceFile>,
    offset: usize,
    prefix: Prefix,
    reached: Reached,
    offers: Option<Vec<Offer>>,
}

impl<'a> Session<'a> {
    /// Also returns the text to print about the place.
    pub fn open(checker: &'a Checker, document: Document, opening: Opening) -> Result<(Self, String)> {
        let Opening { variant, branch, at, destination } = opening;
        let (stage, original) =
            (Stage { checker, cache: SeekCache::default(), variant, branch }, document.file.clone());
        let (here, remarks) = stage.place(original.clone(), at)?;
        let session =
            Self { stage, document, destination, here, history: Vec::new(), saved: original.clone(), original };
        let greeting = remarks + &session.whereabouts();
        Ok((session, greeting))
    }

    /// As in `original 12> `.
    pub fn prompt(&self) -> String {
        let Reached { stepper, runs, .. } = &self.here.reached;
        let name = if self.here.prefix.witness.variants.len() > 1 { &stepper.engine.variant.name } else { "step" };
        format!("{name} {}> ", runs.steps)
    }

    pub fn has_unsaved_lines(&self) -> bool {
        self.script().text != self.saved.text
    }

    /// Moving to a step inside a macro or an included file does not change the script.
    fn script(&self) -> Arc<SourceFile> {
        Arc::clone(if self.history.is_empty() { &self.original } else { &self.here.file })
    }

    /// Nothing changes unless some run gets past the lines, and their assertions are true.
    fn add(&mut self, lines: &str) -> Result<String> {
        let (Here { file, offset, .. }, limits) = (&self.here, &self.stage.checker.load_options.limits);
        let lines = format(&SourceFile::new("input", lines), limits)?;
        let (text, end) = Outline::of(file, limits)?.inserted(*offset, &lines);
        let mut next = self.stage.enter(SourceFile::new(&file.path, &text), end)?;
        if let Some(obstacle) = next.reached.obstacle.take() {
            let help = "nothing was added; `why` before a step says more, and `list` shows those that are enabled";
            return Err(if obstacle.status() == base::Status::Fail { obstacle.help(help) } else { obstacle });
        }
        next.prefix.witness.plans()?;
        next.check_assertion(self.here.prefix.items().len())?;
        let last = std::mem::replace(&mut self.here, next);
        self.history.push((last.file, last.offset));
        Ok(self.progress_since(&last.reached, last.prefix.items().len()))
    }

    /// Adds an empty loop, and goes into it.
    fn open_loop(&mut self) -> Result<String> {
        let (Here { file, offset, .. }, limits) = (&self.here, &self.stage.checker.load_options.limits);
        let (text, end) = Outline::of(file, limits)?.inserted(*offset, "forever\nend\n");
        let inside = text[..end - 1].rfind('\n').map_or(0, |line_end| line_end + 1);
        let next = self.stage.enter(SourceFile::new(&file.path, &text), inside)?;
        let last = std::mem::replace(&mut self.here, next);
        self.history.push((last.file, last.offset));
        Ok(format!("the steps from here on repeat for ever\n{}", self.loop_outcome()))
    }

    /// A `then` that is typed inside the loop goes below its `end`.
    fn declare_of_loop(&mut self, line: &str) -> Result<String> {
        let (Here { file, offset, .. }, options) = (&self.here, &self.stage.checker.load_options);
        let outline = Outline::of(file, &options.limits)?;
        let Some(end) = outline.around(*offset).1.filter(|next| next.text() == "end") else {
            return Err(Error::input("`then` cannot stand inside the loop").help("`goto end` moves past its last step"));
        };
        let file = SourceFile::new(&file.path, &outline.inserted(outline.line_end(end), &format!("{line}\n")).0);
        let mut whole = Witness::load(options.parse(file.clone())?, options)?;
        seek::resolve(&mut whole, self.stage.seek_options())?;
        whole.plans()?;
        let next = self.stage.enter(file, *offset)?;
        let last = std::mem::replace(&mut self.here, next);
        self.history.push((last.file, last.offset));
        Ok("added below the loop\n".to_owned())
    }

    fn is_in_loop(&self) -> bool {
        self.here.prefix.items().iter().any(|item| matches!(item.kind, ItemKind::Forever))
    }

    fn undo(&mut self, count: usize) -> Result<String> {
        let kept = self.history.len().checked_sub(count).filter(|_| count > 0).ok_or_else(|| {
            let message =
                if self.history.is_empty() { "there is nothing to undo" } else { "there is not so much to undo" };
            Error::input(message).help("`goto N` moves to an earlier step of the script")
        })?;
        let (file, offset) = self.history[kept].clone();
        self.here = self.stage.enter(file, offset)?;
        self.history.truncate(kept);
        Ok(self.whereabouts())
    }

    fn go_to(&mut self, step: Option<usize>) -> Result<String> {
        let remarks;
        (self.here, remarks) = self.stage.place(self.script(), step)?;
        Ok(remarks + &self.whereabouts())
    }

    fn switch(&mut self, variant: &str) -> Result<String> {
        self.here.prefix.witness.variant(variant)?;
        let before = self.stage.variant.replace(variant.to_owned());
        let entered = self.stage.enter(self.here.file.clone(), self.here.offset);
        self.here = entered.inspect_err(|_| self.stage.variant = before)?;
        let obstacle = self.here.reached.obstacle.iter().map(|obstacle| obstacle.render_as("note"));
        Ok(obstacle.collect::<String>() + &self.whereabouts())
    }

    fn save(&mut self, destination: Option<&Path>) -> Result<String> {
        let (script, destination) = (self.script(), destination.or(self.destination.as_deref()));
        self.document.write(&script.text, destination)?;
        let said = format!("saved {}\n", destination.unwrap_or(&script.path).display());
        self.saved = script;
        Ok(said)
    }
}

impl Stage<'_> {
    fn seek_options(&self) -> SeekOptions<'_> {
        SeekOptions { cache: Some(&self.cache), ..self.checker.seek_options() }
    }

    fn enter(&self, file: Arc<SourceFile>, offset: usize) -> Result<Here> {
        let prefix = Prefix::at((&file, offset), None, &[], &self.checker.load_options, self.seek_options())?;
        let reached = Reached::of(&prefix.witness, self.variant.as_deref(), prefix.items(), usize::MAX)?;
        Ok(Here { file, offset, prefix, reached, offers: None })
    }
}

impl Here {
    /// If the one item after the older ones is an `expect` or a `cannot`.
    fn check_assertion(&mut self, older: usize) -> Result<()> {
        let Some([item]) = self.prefix.items().get(older..) else { return Ok(()) };
        let ItemKind::Assertion { only, assertion } = &item.kind else { return Ok(()) };
        let (Reached { stepper, runs, .. }, span) = (&mut self.reached, &item.place.span);
        let variant = stepper.variant();
        let applies = only.is_empty() || only.iter().any(|name| *name.text() == *variant.name);
        for arrival in runs.arrivals.iter().filter(|_| applies) {
            let is_true = match assertion {
                Assertion::Expect(text) => stepper
                    .engine
                    .truth(&Term::of_state(&variant.spec, text, "`expect`")?, At::state(&arrival.state))?,
                Assertion::Cannot { step: call, .. } => {
                    stepper.step(call).and_then(|step| stepper.successors(&step, &arrival.state))?.is_empty()
                }
                _ => true,
            };
            if !is_true {
                return Err(Error::failed("this is not so here, and was not added").at(span).help("`why` says more"));
            }
        }
        Ok(())
    }
}
