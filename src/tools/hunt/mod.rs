//! Hunts for a violation without hints, and writes it as a witness.

mod scenes;
mod script;

use std::path::Path;
use std::sync::Arc;

use base::{Error, Result, SourceFile};

use self::script::ScriptStart;
pub use self::script::outcome_words;
use crate::tools::models::script_heading;
use crate::witness::check::Checker;
use crate::witness::plan::{ModelFiles, Witness};
use crate::witness::script::relocate::quoted_text;
use crate::witness::verdict::{Run, Verdict};

/// What is hunted in.
pub enum Subject {
    Model(ModelFiles),
    /// From its end, in the first of the checker's variants.
    Script(Arc<SourceFile>),
}

/// A hunt that has ended.
pub struct Hunt<'a> {
    checker: &'a Checker,
    subject: &'a Subject,
    pub verdict: Verdict,
}

impl Subject {
    /// `search` is the `explore` line that ends it.
    pub fn load(&self, checker: &Checker, search: &str) -> Result<Arc<Witness>> {
        match self {
            Self::Model(model) => checker.load_model(model, search),
            Self::Script(file) => checker.load(ScriptStart::of(checker, file)?.followed_by(search)),
        }
    }

    /// `witness` is what [`Self::load`] gave.
    pub fn search<'a>(&'a self, checker: &'a Checker, witness: Arc<Witness>) -> Result<Hunt<'a>> {
        let variant = checker.variants.first().map_or(Ok(&witness.variants[0]), |name| witness.variant(name))?.clone();
        let run = checker.check_variant(&witness, &variant.name)?;
        if run.search.is_none() && !witness.is_model_check() {
            let error = Error::input(format!("`{}` already {}", variant.name, outcome_words(&run)));
            let error = run.ending.place.iter().fold(error, |error, place| place.blame(error, ""));
            return Err(error.help("a hunt starts at the end of a script, so remove the steps from here on"));
        }
        // Any other failure is the search's own outcome, which is not declared yet.
        if let Some(failure) = run.failures.iter().find(|failure| failure.mark.is_some()) {
            return Err(failure.what.clone());
        }
        let verdict = Verdict { witness, runs: vec![run], failures: Vec::new(), denies_warnings: false };
        Ok(Hunt { checker, subject: self, verdict })
    }
}

impl Hunt<'_> {
    pub fn run(&self) -> &Run {
        &self.verdict.runs[0]
    }

    /// The script with the steps that were found and each variant's outcome, as it would stand at `path`. It passes.
    pub fn witness_text(&self, path: &Path) -> Result<Option<String>> {
        let (checker, run) = (self.checker, self.run());
        let Some(search) = &run.search else { return Ok(None) };
        let Some((lines, (_, trace))) = search.counterexamples.first().zip(search.findings.found.first()) else {
            return Ok(None);
        };
        let start = match self.subject {
            Subject::Script(file) => ScriptStart::of(checker, file)?,
            Subject::Model(model) => {
                let first = trace.first().filter(|_| lines.iter().all(|line| line != "explore"));
                let heading = script_heading(checker, model, &self.verdict.witness, first, base::folder_of(path))?;
                let title = quoted_text(&format!("{} {}", run.plan.variant.places.module, outcome_words(run)));
                ScriptStart::new(SourceFile::new(path, &format!("title {title}\n{heading}")))
            }
        };
        let is_finite = lines.iter().all(|line| line != "forever" && line != "explore");
        let start = if is_finite { start.without_liveness(&self.verdict.witness, run) } else { start };
        let steps = lines.iter().filter(|line| !line.starts_with("then ")).cloned().collect();
        let file = start.declared(checker, run, scenes::with_scenes(steps, trace, run)?).map_err(|error| {
            let help = format!("these are the steps:\n  {}", lines.join("\n  "));
            Error::no_verdict(format!("the run cannot be written as a script that passes: {}", error.message()))
                .help(help)
        })?;
        crate::tools::author::paths::rebased(&file, base::folder_of(path), &checker.load_options.limits).map(Some)
    }
}
