//! A counterexample, or a real system's log, to a script that takes the same steps.

mod actions;
mod follow;
mod heading;
mod naming;
mod observed;
mod parting;
mod read;
mod seen;
mod start;
mod write;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use actions::Actions;
use base::{Error, Result, SourceFile, counted};
use follow::{By, Followed, Follower};
use heading::Heading;
pub use read::Trace;
use start::Starts;
use write::ScriptDraft;

use crate::witness::check::Checker;
use crate::witness::engine::VariantEngine;
use crate::witness::plan::Witness;
use crate::witness::stepper::Stepper;
use crate::witness::verdict::Verdict;

pub struct Request<'a> {
    pub trace: &'a Path,
    /// A module, or a script whose declarations are taken.
    pub spec: Option<PathBuf>,
    pub config: Option<PathBuf>,
    /// The script's variant that the trace is of. The others are then left out.
    pub variant: Option<String>,
    pub libraries: Vec<PathBuf>,
    pub values: Vec<String>,
    pub constants: Vec<(String, String)>,
    pub invariants: Vec<String>,
    pub init: Option<String>,
    pub next: Option<String>,
    /// Where the script will stand, which its paths are relative to.
    pub output: &'a Path,
    pub checker: &'a Checker,
}

pub enum Import {
    Script(Imported),
    /// The spec does not allow the trace.
    Refused(Error),
}

pub struct Imported {
    pub text: String,
    /// Of that very text. It passes.
    pub verdict: Verdict,
    pub notes: Vec<String>,
}

impl Request<'_> {
    /// Where no reading of the request works, tells of the first that got as far as the trace.
    pub fn import(&self, trace: &Trace) -> Result<Import> {
        let (mut first, mut unloadable) = (None, None);
        for heading in self.headings(trace) {
            match heading.map(|heading| self.import_under(heading, trace)) {
                Ok(Ok(Import::Script(imported))) => return Ok(Import::Script(imported)),
                Ok(result) => first = first.or(Some(result)),
                Err(error) => unloadable = unloadable.or(Some(error)),
            }
            system::interrupt::check()?;
        }
        first.unwrap_or_else(|| Err(unloadable.unwrap_or_else(|| Error::input("no spec is named"))))
    }

    fn import_under(&self, mut heading: Heading, trace: &Trace) -> Result<Import> {
        let witness = self.load(&heading.text())?;
        let variant = self.variant.as_ref().map_or(Ok(&witness.variants[0]), |name| witness.variant(name))?;
        if self.variant.is_some() {
            heading.variants.retain(|(name, _)| **name == *variant.name);
        }
        heading.notes.extend(trace.notes.iter().cloned());
        let mut actions = Actions::new(VariantEngine::new(variant)?);
        let entries = observed::observe(trace, &mut actions, &mut heading.notes)?;
        let starts = Starts::find(&mut actions.engine, &entries[0], trace.is_log)?;
        let mut follower = Follower { actions: &mut actions, is_log: trace.is_log };
        let (run, ends) = match follower.follow(&starts.fitting, &entries)? {
            _ if starts.fitting.is_empty() => {
                return follower.parting(0, &entries[0], &starts.initial).map(Import::Refused);
            }
            Followed::Parted(number, states) => {
                return follower.parting(number, &entries[number], &states).map(Import::Refused);
            }
            Followed::Whole(run, ends) => (run, ends),
        };
        if ends > 1 {
            heading.notes.push(format!("runs to {ends} different states fit the trace; the script is one of them"));
        }
        let idle = run[1..].iter().filter(|(by, _)| matches!(by, By::Staying)).count();
        if idle > 0 {
            heading.notes.push(format!("left out: {} in which no variable of the spec changes", counted(idle, "step")));
        }
        let mut draft = ScriptDraft::new(self, heading, variant, run[0].1.clone());
        let mut stepper = Stepper::new(std::slice::from_ref(variant), 0)?;
        for ((by, to), entry) in run.into_iter().zip(&entries) {
            draft.add_step(&mut actions, &mut stepper, by, to, entry)?;
        }
        draft.finish(&mut actions, &starts, trace)
    }

    fn load(&self, text: &str) -> Result<Arc<Witness>> {
        self.checker.load(SourceFile::new(self.output, text))
    }
}
