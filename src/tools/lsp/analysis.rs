//! One run of a script as it stands in the editor, and what is to be said of each of its files.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use base::{Error, Limits, Result, SourceFile, Span, Status};
use eval::Reason;
use lsp_types::{Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity};

use super::{Server, places};
use crate::host::files;
use crate::output::report::reasons;
use crate::tools::author::dry_run::{is_search, without_search};
use crate::tools::author::outline::{Outline, words};
use crate::tools::author::paths::included_by;
use crate::witness::plan::Witness;
use crate::witness::script::Script;
use crate::witness::script::format::format;
use crate::witness::seek;
use crate::witness::verdict::{Run, Verdict};

const MOST_REASON_LINES: usize = 16;
const MOST_ENABLED: usize = 12;

#[derive(Clone, Default)]
pub struct Analysis {
    /// The script that was run: the file itself, or one that includes it.
    pub host: Option<Arc<SourceFile>>,
    /// The last that could be loaded.
    pub witness: Option<Arc<Witness>>,
    pub verdict: Option<Arc<Verdict>>,
    included: Vec<PathBuf>,
    findings: Vec<Finding>,
}

#[derive(Clone)]
struct Finding {
    what: Error,
    severity: DiagnosticSeverity,
    /// Lines that say why.
    detail: String,
}

impl Server {
    /// A `.part` is run through a script that includes it: one that is open, or else one beside it.
    pub(super) fn host(&self, file: &Arc<SourceFile>) -> Option<Arc<SourceFile>> {
        if file.path.extension().is_none_or(|ending| ending != "part") {
            return Some(file.clone());
        }
        let limits = &self.checker.load_options.limits;
        let siblings = std::fs::read_dir(files::folder_of(&file.path)).into_iter().flatten().flatten();
        let mut siblings: Vec<PathBuf> = siblings.map(|entry| entry.path()).filter(|path| is_script(path)).collect();
        siblings.sort();
        let open = self.open_files().into_iter().filter(|open| is_script(&open.path));
        let mut scripts = open.chain(siblings.iter().filter_map(|path| crate::host::files::read(path, limits).ok()));
        scripts.find(|script| include_of(script, &file.path, limits).is_some())
    }

    /// Without a host, there is only the syntax to check.
    pub(super) fn analyse(&self, file: &Arc<SourceFile>, host: Option<Arc<SourceFile>>) -> Analysis {
        let mut analysis = Analysis { host: host.clone(), ..Analysis::default() };
        let checked = match host {
            Some(host) => self.run(host, &mut analysis),
            None => format(file, &self.checker.load_options.limits).map(drop),
        };
        if let Err(what) = checked {
            let severity = if what.status() == Status::NoVerdict {
                DiagnosticSeverity::WARNING
            } else {
                DiagnosticSeverity::ERROR
            };
            analysis.findings.push(Finding { what, severity, detail: String::new() });
        }
        analysis
    }

    fn run(&self, host: Arc<SourceFile>, analysis: &mut Analysis) -> Result<()> {
        let load_options = &self.checker.load_options;
        let script = Script::parse_among(&system::System, host, &self.open_files(), &load_options.limits)?;
        analysis.included = script.files[1..].iter().map(|file| files::real(&file.path)).collect();
        let mut witness = Witness::load(script, load_options)?;
        let mut prepared = seek::resolve(&mut witness, self.seek_options()).map(drop);
        if prepared.is_ok() && witness.routes.iter().flat_map(|route| &route.items).any(is_search) {
            // What is said of a search is not run, but must still make sense.
            prepared = witness.plans().map(drop);
            witness.routes = witness.routes.iter().map(without_search).collect();
        }
        let witness = analysis.witness.insert(Arc::new(witness)).clone();
        let verdict = prepared.and_then(|()| self.checker.check(witness))?;
        let finding = |what: &Error, severity, detail| Finding { what: what.clone(), severity, detail };
        for run in &verdict.runs {
            for failure in &run.failures {
                let detail = if failure.mark.is_some() {
                    failure.reason.iter().map(reason_lines).collect()
                } else {
                    explanation(run)
                };
                analysis.findings.push(finding(&failure.what, DiagnosticSeverity::ERROR, detail));
            }
            analysis
                .findings
                .extend(run.warnings.iter().map(|what| finding(what, DiagnosticSeverity::WARNING, String::new())));
        }
        let across =
            verdict.failures.iter().map(|failure| finding(&failure.what, DiagnosticSeverity::ERROR, String::new()));
        analysis.findings.extend(across);
        analysis.verdict = Some(Arc::new(verdict));
        Ok(())
    }
}

impl Analysis {
    /// A script that could not be read may include anything.
    pub fn has_read(&self, path: &Path) -> bool {
        self.host.as_ref().is_some_and(|host| host.path == path)
            || self.included.iter().any(|included| included == path)
            || self.verdict.is_none() && self.included.is_empty() && !is_script(path)
    }

    pub fn diagnostics(&self, file: &Arc<SourceFile>, limits: &Limits) -> Vec<Diagnostic> {
        let is_host = self.host.as_ref().is_none_or(|host| host.path == file.path);
        let mut all: Vec<Diagnostic> = Vec::new();
        for Finding { what, severity, detail } in &self.findings {
            let own = what.labels().iter().map(|label| label.span.clone()).find(|span| is_in(span, file));
            let elsewhere = what
                .labels()
                .first()
                .filter(|label| !is_in(&label.span, file))
                .map_or(String::new(), |label| format!("{}: ", label.span));
            let Some(span) = own.or_else(|| is_host.then(|| way_out(what, file, limits))) else { continue };
            let related = what.labels().iter().filter(|label| label.span != span).filter_map(|label| {
                let message = if label.text.is_empty() { what.message().to_owned() } else { label.text.clone() };
                Some(DiagnosticRelatedInformation { location: places::location(&label.span)?, message })
            });
            let help = what.hint().map_or(String::new(), |help| format!("\nhelp: {help}"));
            let diagnostic = Diagnostic {
                severity: Some(*severity),
                source: Some("tlawitness".to_owned()),
                related_information: Some(related.collect()),
                ..Diagnostic::new_simple(places::range(&span), format!("{elsewhere}{}{detail}{help}", what.message()))
            };
            if !all.contains(&diagnostic) {
                all.push(diagnostic);
            }
        }
        all
    }
}

pub fn is_in(span: &Span, file: &SourceFile) -> bool {
    span.file.path == file.path
        || span.file.path.file_name() == file.path.file_name() && files::real(&span.file.path) == file.path
}

fn is_script(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending == "witness")
}

fn include_of(script: &Arc<SourceFile>, wanted: &Path, limits: &Limits) -> Option<Span> {
    let mut statements = Outline::of(script, limits).ok()?.chunks.into_iter().map(|chunk| chunk.span);
    statements.find(|statement| included_by(statement, wanted, limits).is_some())
}

/// The line that includes or names the other file in which an error lies.
fn way_out(error: &Error, file: &Arc<SourceFile>, limits: &Limits) -> Span {
    let include = error.labels().iter().find_map(|label| include_of(file, &label.span.file.path, limits));
    let statements = Outline::of(file, limits).map_or(Vec::new(), |outline| outline.chunks);
    let spec = statements.iter().find(|chunk| words(&chunk.span)[0].text == "spec").or(statements.first());
    include.or(spec.map(|chunk| chunk.span.clone())).unwrap_or(file.span(0..0))
}

/// Why a run blocks or violates.
fn explanation(run: &Run) -> String {
    let mut text: String = run.reasons.iter().map(|(_, reason)| reason_lines(reason)).collect();
    if let Some(refusal) = &run.refusal {
        text += &format!("\n{}", reasons::refused_by(refusal));
        text.extend(refusal.reason.iter().map(reason_lines));
        let enabled = &refusal.enabled[..refusal.enabled.len().min(MOST_ENABLED)];
        text.extend(enabled.first().map(|_| format!("\nenabled here: {}", enabled.join(", "))));
    }
    text
}

fn reason_lines(reason: &Reason) -> String {
    let lines = reasons::lines(reason).into_iter().take(MOST_REASON_LINES);
    lines.map(|line| format!("\n{:1$}{2}", "", line.depth + 1, line.text)).collect()
}
