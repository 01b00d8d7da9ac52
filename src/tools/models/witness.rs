//! The counterexample of a model, as a script that passes.

use std::path::Path;

use base::{Error, Result, SourceFile, folder_of};
use value::State;

use crate::host::files;
use crate::witness::check::{Checker, Engines};
use crate::witness::plan::{ModelFiles, Witness};
use crate::witness::script::relocate::{quoted, quoted_text};
use crate::witness::stepper::Stepper;
use crate::witness::verdict::{Run, Verdict};

/// The declarations of a script in `folder` for this model. Where it has other initial states too, they are left out,
/// since the steps could lead somewhere else from them.
pub fn script_heading(
    checker: &Checker,
    model: &ModelFiles,
    witness: &Witness,
    start: Option<&State>,
    folder: &Path,
) -> Result<String> {
    let variant = &witness.variants[0];
    let mut text = model.with_environment(variant).heading(|path| files::relative(path, folder));
    let is_used = |library: &&std::path::PathBuf| {
        variant.spec.modules().iter().any(|module| module.file.path.starts_with(library))
    };
    let libraries = checker.load_options.libraries.iter().filter(is_used);
    text.extend(libraries.map(|library| format!("library {}\n", quoted(&files::relative(library, folder)))));
    if let Some(start) = start {
        let mut stepper = Stepper::new(&witness.variants, 0)?;
        let all = stepper.engine.initial_states(usize::MAX)?;
        let others = all.iter().filter(|state| *state != start).collect();
        let facts = stepper.distinguishing(start, others, &Vec::from_iter(&all), "");
        if !facts.is_empty() {
            let conjuncts = std::iter::once(variant.init.code.as_operand().one_line()).chain(facts);
            text += &format!("init /\\ {}\n", conjuncts.collect::<Vec<_>>().join("\n     /\\ "));
        }
    }
    Ok(text)
}

/// Nothing if the model has no counterexample. The script has been run, as it would be at `path`.
pub fn witness_text(checker: &Checker, model: &ModelFiles, verdict: &Verdict, path: &Path) -> Result<Option<String>> {
    let Some((run, search)) = verdict.runs.first().and_then(|run| Some((run, run.search.as_ref()?))) else {
        return Ok(None);
    };
    let Some((lines, (_, trace))) = search.counterexamples.first().zip(search.findings.found.first()) else {
        return Ok(None);
    };
    let is_of_search = lines.iter().any(|line| line == "explore");
    let heading =
        script_heading(checker, model, &verdict.witness, trace.first().filter(|_| !is_of_search), folder_of(path))?;
    let body = lines.join("\n").replace("\nthen main ", "\nthen ").replacen("then main ", "then ", 1);
    let outcome = body.rsplit("then ").next().unwrap_or_default();
    let title = quoted_text(&format!("{} {outcome}", run.plan.variant.places.module));
    let is_finite = !is_of_search && run.story.loop_start.is_none();
    let text = format!(
        "title {title}\n{heading}{}\n{body}\n",
        if is_finite { unchecked_liveness(run) } else { String::new() }
    );

    std::fs::create_dir_all(folder_of(path)).map_err(|cause| files::unwritable(path, &cause))?;
    let alone = Checker {
        pool: checker.pool.clone(),
        ..Checker::new(crate::host::load_options(checker.load_options.limits), Engines::embedded())
    };
    let replayed = alone.load(SourceFile::new(path, &text)).and_then(|witness| alone.check(witness));
    let fault = match &replayed {
        Ok(verdict) => verdict
            .runs
            .iter()
            .flat_map(|run| &run.failures)
            .chain(&verdict.failures)
            .next()
            .map(|failure| &failure.what),
        Err(error) => Some(error),
    };
    match fault {
        Some(fault) => Err(Error::no_verdict(format!(
            "the counterexample cannot be written as a script that passes: {}",
            fault.message()
        ))),
        None => Ok(Some(text)),
    }
}

/// The line for the properties that a finite counterexample neither breaks nor can judge.
fn unchecked_liveness(run: &Run) -> String {
    let (variant, broken) = (&run.plan.variant, run.story.moments.last().map_or(&[][..], |last| &last.broken));
    let left = variant.liveness_checks().into_iter().filter(|check| !broken.contains(check));
    let names: Vec<&str> = left.map(|check| &*variant.checks[check].name).collect();
    if names.is_empty() { String::new() } else { format!("unchecked {}\n", names.join(", ")) }
}
