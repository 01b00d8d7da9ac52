//! The `[models]` table of `tlawitness.toml`: the outcome and the number of states that each cfg must have.

use std::path::{Path, PathBuf};

use base::{Error, Result, Span, counted, folder_of};
use toml_edit::{Array, DocumentMut, InlineTable, Item, Table};

use super::module_of;
use crate::host::files;
use crate::tools::suite::{DeclaredModel, FILE_NAME, Project};
use crate::witness::plan::{ModelFiles, Outcome};
use crate::witness::verdict::{Run, Verdict};

pub struct ModelTable<'a> {
    project: &'a Project,
    /// Where the file is, or will be.
    path: PathBuf,
}

impl<'a> ModelTable<'a> {
    pub fn of(project: &'a Project) -> Self {
        Self { project, path: project.file.as_ref().map_or_else(|| FILE_NAME.into(), |file| file.path.clone()) }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The model of a cfg, with what the table says of its module and its deadlock check.
    pub fn model(&self, config: &Path, spec: Option<&Path>) -> Result<ModelFiles> {
        let declared = self.declared(config).map(|(declared, _)| declared);
        let recorded =
            declared.and_then(|declared| declared.module.as_ref()).map(|module| folder_of(&self.path).join(module));
        let spec = spec.map(Path::to_owned).or(recorded).map_or_else(|| module_of(config), Ok)?;
        let ignores_deadlock = declared.is_some_and(|declared| declared.deadlock == Some(false));
        Ok(ModelFiles { ignores_deadlock, ..ModelFiles::new(&spec, Some(config)) })
    }

    /// The cfgs that the table names below a folder. One that is gone must not go unnoticed.
    pub fn configs_below(&self, folder: &Path) -> Vec<PathBuf> {
        let (folder, own) = (files::real(folder), files::real(folder_of(&self.path)));
        let named = self.project.models.keys().map(|key| own.join(key)).filter(|path| path.starts_with(&folder));
        named.map(|path| files::relative(&path, Path::new("."))).collect()
    }

    /// A fault that is declared passes, and whatever differs from what is declared fails.
    pub fn judge(&self, model: &ModelFiles, verdict: &mut Verdict) {
        let (Some((declared, span)), [run]) = (self.declared(&model.config), &mut verdict.runs[..]) else { return };
        let mut violated: Vec<&str> = declared.violated.iter().map(String::as_str).collect();
        violated.sort_unstable();
        let said =
            |outcome: &str, violated: &[&str]| format!("{outcome} {}", violated.join(", ")).trim_end().to_owned();
        let (wanted, found) = (said(&declared.outcome, &violated), said(run.ending.outcome.as_str(), &run.violated()));
        let difference = match (declared.states, run.distinct_states) {
            _ if wanted != found => format!("the outcome is `{found}`, but `{wanted}` is declared"),
            (Some(wanted), Some(found)) if wanted != found && run.ending.outcome == Outcome::Holds => {
                format!("the model has {}, but {wanted} are declared", counted(found, "state"))
            }
            _ => return run.failures.clear(),
        };
        run.failures
            .push(Error::input(difference).at(&span).help("if this is meant, run `check` with --record").into());
    }

    /// Keeps the rest of the file, with its comments.
    pub fn record<'b>(&self, results: impl Iterator<Item = (&'b ModelFiles, &'b Run)>) -> Result<()> {
        let text = self.project.file.as_ref().map_or("", |file| &file.text);
        let mut document: DocumentMut =
            text.parse().map_err(|cause| Error::input(format!("cannot read {}: {cause}", self.path.display())))?;
        let table = document.entry("models").or_insert_with(|| Item::Table(Table::new()));
        for (model, run) in results {
            let mut entry = InlineTable::new();
            entry.insert("outcome", run.ending.outcome.as_str().into());
            match run.distinct_states.filter(|_| run.ending.outcome == Outcome::Holds) {
                Some(states) => drop(entry.insert("states", (states as i64).into())),
                None if run.violated().is_empty() => {}
                None => drop(entry.insert("violated", Array::from_iter(run.violated()).into())),
            }
            if model.spec != model.config.with_extension("tla") {
                entry.insert("module", self.key(&model.spec).into());
            }
            if model.ignores_deadlock {
                entry.insert("deadlock", false.into());
            }
            table[&self.key(&model.config)] = toml_edit::value(entry);
        }
        let saved = std::fs::read_to_string(&self.path).unwrap_or_default();
        files::write_atomically(&self.path, crate::tools::author::with_line_ends(&document.to_string(), &saved))
    }

    fn declared(&self, config: &Path) -> Option<(&'a DeclaredModel, Span)> {
        let entry = self.project.models.get(&self.key(config))?;
        Some((entry.get_ref(), self.project.file.as_ref()?.span(entry.span())))
    }

    fn key(&self, path: &Path) -> String {
        let path = files::path_from(&files::resolved(path), &files::real(folder_of(&self.path)));
        path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
    }
}
