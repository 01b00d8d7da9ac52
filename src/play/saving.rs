//! A student's steps as a script of their own, which passes beside the one that the page was made from.

use std::sync::Arc;

use base::{Limits, Result, SourceFile, folder_of};
use indexmap::IndexSet;

use crate::witness::check::Checker;
use crate::witness::plan::{Outcome, Witness};
use crate::witness::script::layout::{self, Chunk};
use crate::witness::script::{self, Script};
use crate::witness::verdict::Run;

/// The statements that say what the model is, and how to draw it.
const KEPT: [&str; 21] = [
    "spec",
    "source",
    "library",
    "config",
    "values",
    "const",
    "override",
    "define",
    "ghost",
    "init",
    "next",
    "invariant",
    "property",
    "unchecked",
    "env",
    "constraint",
    "fairness",
    "variant",
    "show",
    "picture",
    "arrows",
];

/// The script is run before it is given out, and its `then` lines say what came of that.
pub fn script(checker: &Checker, witness: &Witness, steps: &[String]) -> Result<String> {
    let (original, limits) = (witness.script.file(), &checker.load_options.limits);
    let mut head = declarations(&witness.script, original, limits)?;
    let checks = witness.variants.iter().flat_map(|variant| &variant.checks);
    let liveness: IndexSet<&str> = checks.filter(|check| check.liveness.is_some()).map(|check| &*check.name).collect();
    head.extend(liveness.iter().map(|name| format!("unchecked {name}\n")));
    let text = format!("title \"Steps taken in the playground\"\n\n{head}\n{}\n", steps.join("\n"));
    let check =
        |text: &str| checker.check(checker.load(SourceFile::new(original.path.with_file_name("steps.witness"), text))?);
    let text = check(&text)?.runs.iter().fold(text, |text, run| text + &then_line(run, witness.variants.len() > 1));
    let verdict = check(&text)?;
    let mut failures = verdict.runs.iter().flat_map(|run| &run.failures).chain(&verdict.failures);
    failures.next().map_or(Ok(text), |failure| Err(failure.what.clone()))
}

fn then_line(run: &Run, has_variants: bool) -> String {
    let variant = if has_variants { format!(" {}", run.plan.variant.name) } else { String::new() };
    let names =
        if run.ending.outcome == Outcome::Violates { format!(" {}", run.violated().join(", ")) } else { String::new() };
    format!("then{variant} {}{names}\n", run.ending.outcome.as_str())
}

/// An included file is written out in place, unless its paths would then lead elsewhere.
fn declarations(script: &Script, file: &Arc<SourceFile>, limits: &Limits) -> Result<String> {
    let (mut text, mut depth, mut is_kept) = (String::new(), 0, false);
    for chunk in layout::chunks(file, limits)? {
        let Chunk { span, form, .. } = &chunk;
        let included = script::included(span).map(|location| location.beside_script());
        let included = script.files.iter().find(|file| Some(&file.path) == included.as_ref());
        if depth == 0 {
            is_kept = KEPT.contains(&form.keyword) || included.is_some();
        }
        depth = depth + usize::from(chunk.opens_block()) - usize::from(form.keyword == "end");
        match included.filter(|_| depth == 0) {
            Some(inner) if folder_of(&inner.path) == folder_of(&file.path) || has_steps(inner, limits)? => {
                text += &declarations(script, inner, limits)?;
            }
            _ if is_kept => text += &format!("{}{}\n", " ".repeat(span.column() - 1), span.text()),
            _ => {}
        }
    }
    Ok(text)
}

fn has_steps(file: &Arc<SourceFile>, limits: &Limits) -> Result<bool> {
    Ok(layout::chunks(file, limits)?
        .iter()
        .any(|chunk| matches!(chunk.form.keyword, "do" | "seek" | "explore" | "then")))
}
