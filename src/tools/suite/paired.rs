//! Code that changed while the spec that describes it did not.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use base::{Error, Result, SourceFile};
use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use toml::Spanned;

use super::git::Comparison;
use super::project::{FILE_NAME, Project};
use crate::host::files;

pub const TRAILER: &str = "Spec-Unaffected";

pub struct Pairing {
    /// For each pair whose spec did not change: the code that did, and the spec's patterns.
    pub unpaired: Vec<(Vec<PathBuf>, Vec<String>)>,
    /// What the commits' trailers say.
    pub reasons: Vec<String>,
}

pub fn check(project: &Project, revision: &str) -> Result<Pairing> {
    let Some(file) = project.file.as_ref().filter(|_| !project.paired.is_empty()) else {
        let error = Error::input(format!("no {FILE_NAME} here or above has a [[paired]] entry"));
        return Err(error.help("`tlawitness paired --help` shows one"));
    };
    let folder = files::folder_of(&file.path);
    let comparison = Comparison::new(folder, revision)?;
    let changed = comparison.changed()?;
    let changed: Vec<&Path> = changed.iter().filter_map(|path| path.strip_prefix(folder).ok()).collect();
    let mut unpaired = Vec::new();
    for pair in &project.paired {
        let (code, spec) = (patterns(&pair.code, file, &changed)?, patterns(&pair.spec, file, &changed)?);
        let touched: Vec<PathBuf> = changed.iter().filter(|path| code.is_match(path)).map(PathBuf::from).collect();
        if !touched.is_empty() && !changed.iter().any(|path| spec.is_match(path)) {
            unpaired.push((touched, pair.spec.iter().map(|pattern| pattern.get_ref().clone()).collect()));
        }
    }
    Ok(Pairing { unpaired, reasons: comparison.trailers(TRAILER)? })
}

/// A folder stands for all that is in it. A pattern that names nothing would pass for ever, so it is refused.
fn patterns(written: &[Spanned<String>], file: &Arc<SourceFile>, changed: &[&Path]) -> Result<GlobSet> {
    if written.is_empty() {
        return Err(Error::input("a [[paired]] entry has an empty list")
            .at(&file.span(0..0))
            .help("give `code` and `spec` a path each"));
    }
    let (folder, mut all) = (files::folder_of(&file.path), GlobSetBuilder::new());
    for pattern in written {
        let refuse = |why: String| {
            Error::input(why)
                .at(&file.span(pattern.span()))
                .help(format!("write a path or glob, relative to {FILE_NAME}"))
        };
        let text = pattern.get_ref().trim_start_matches("./").trim_end_matches('/');
        let glob = |text: &str| {
            GlobBuilder::new(text).literal_separator(true).build().map_err(|cause| refuse(cause.to_string()))
        };
        let globs = [glob(text)?, glob(&format!("{text}/**"))?];
        let matchers = globs.each_ref().map(globset::Glob::compile_matcher);
        let is_named = |path: &Path| matchers.iter().any(|matcher| matcher.is_match(path));
        let mut present = walkdir::WalkDir::new(folder).into_iter().flatten();
        let exists = folder.join(text).exists() && !text.starts_with(['.', '/'])
            || changed.iter().any(|path| is_named(path))
            || present.any(|entry| entry.path().strip_prefix(folder).is_ok_and(is_named));
        if !exists {
            return Err(refuse(format!("`{text}` names no file")));
        }
        let [itself, inside] = globs;
        all.add(itself).add(inside);
    }
    all.build().map_err(|cause| Error::input(cause.to_string()).at(&file.span(0..0)))
}
