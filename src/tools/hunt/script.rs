//! The script that a hunt starts from, and that script with the steps found and each variant's outcome.

use std::sync::Arc;

use base::{Error, Result, SourceFile};

use crate::tools::author::outline::Outline;
use crate::witness::check::Checker;
use crate::witness::plan::{Outcome, Witness};
use crate::witness::script::Kind;
use crate::witness::verdict::Run;

pub struct ScriptStart(Arc<SourceFile>);

impl ScriptStart {
    pub fn new(file: Arc<SourceFile>) -> Self {
        Self(file)
    }

    /// Without its `then … holds` lines, which speak of an end that is about to move.
    pub fn of(checker: &Checker, file: &Arc<SourceFile>) -> Result<Self> {
        let script = checker.load_options.parse(file.clone())?;
        let (outline, mut edits) = (Outline::of(file, &checker.load_options.limits)?, Vec::new());
        for statement in &script.statements {
            let help = match &statement.kind {
                Kind::Branch(_) => "keep the steps of one branch, and remove the others",
                Kind::Forever => "remove the loop, to hunt from where it starts",
                Kind::Explore(_) => "remove this line; `tlawitness run` makes the search that it asks for",
                Kind::Then(then) if then.outcome == Outcome::Holds && Arc::ptr_eq(&statement.span.file, file) => {
                    // The line stays, so that errors point at the lines as they are on disk.
                    edits.push((outline.lines_of(&statement.span), "\n".to_owned()));
                    continue;
                }
                _ => continue,
            };
            let error = Error::input("a hunt starts at the one end of a script, and nothing can follow this");
            return Err(error.at(&statement.span).help(help));
        }
        Ok(Self(outline.edited(edits)))
    }

    /// Leaves out the liveness properties, which a finite run neither breaks nor can judge.
    pub fn without_liveness(self, witness: &Witness, hunted: &Run) -> Self {
        let checks = witness
            .variants
            .iter()
            .flat_map(|variant| variant.liveness_checks().into_iter().map(|at| &*variant.checks[at].name));
        let names: indexmap::IndexSet<&str> = checks.filter(|name| !hunted.violated().contains(name)).collect();
        if names.is_empty() {
            self
        } else {
            Self(self.followed_by(&format!("unchecked {}", Vec::from_iter(names).join(", "))))
        }
    }

    pub fn followed_by(&self, lines: &str) -> Arc<SourceFile> {
        SourceFile::new(&self.0.path, &format!("{}\n\n{lines}\n", self.0.text.trim_end()))
    }

    /// Takes the lines in every variant to learn its outcome, and puts a `then` after the line at which that falls.
    pub fn declared(&self, checker: &Checker, hunted: &Run, mut lines: Vec<String>) -> Result<Arc<SourceFile>> {
        let then = |witness: &Witness, run: &Run| match witness.variants.len() {
            1 => format!("then {}", outcome_words(run)),
            _ => format!("then {} {}", run.plan.variant.name, outcome_words(run)),
        };
        // Deadlock is checked only in a script that declares one.
        let asked = (hunted.ending.outcome == Outcome::Deadlocks)
            .then(|| format!("\nthen {} deadlocks", hunted.plan.variant.name));
        let witness = checker.load(self.followed_by(&(lines.join("\n") + asked.as_deref().unwrap_or_default())))?;
        let (mut ends, mut offset) = (Vec::new(), self.0.text.trim_end().len() + 2);
        for line in &lines {
            offset += line.len() + 1;
            ends.push(offset);
        }
        let before_loop = lines.iter().position(|line| line.starts_with("forever")).unwrap_or(lines.len());
        let mut declarations = vec![String::new(); lines.len().max(1)];
        for plan in witness.plans()? {
            if plan.declared.is_some() && plan.variant.name != hunted.plan.variant.name {
                continue;
            }
            let run = checker.check_variant(&witness, &plan.variant.name)?;
            let place = run.ending.place.as_ref().filter(|_| run.ending.outcome != Outcome::Holds);
            let line = place.map(|place| ends.partition_point(|&end| end <= place.span.range().start));
            let line = line.filter(|&line| line < before_loop).unwrap_or(declarations.len() - 1);
            declarations[line] += &format!("\n{}", then(&witness, &run));
        }
        lines.resize(declarations.len(), String::new());
        lines.iter_mut().zip(declarations).for_each(|(line, declaration)| *line += &declaration);
        let file = self.followed_by(lines.join("\n").trim_start());
        let verdict = checker.check(checker.load(file.clone())?)?;
        match verdict.runs.iter().flat_map(|run| &run.failures).chain(&verdict.failures).next() {
            Some(failure) => Err(failure.what.clone()),
            None => Ok(file),
        }
    }
}

/// As they follow `then`.
pub fn outcome_words(run: &Run) -> String {
    match run.ending.outcome {
        Outcome::Violates => format!("violates {}", run.violated().join(", ")),
        outcome => outcome.as_str().to_owned(),
    }
}
