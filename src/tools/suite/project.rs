//! `tlawitness.toml`: a project's defaults, what is declared of its models, and which of its code each spec describes.

use std::collections::BTreeMap;
use std::num::NonZeroU16;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use base::{Error, Limits, Result, SourceFile};
use serde::Deserialize;
use toml::Spanned;

use crate::host::files;
use crate::witness::check::Choice;

pub const FILE_NAME: &str = "tlawitness.toml";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Project {
    #[serde(skip)]
    pub file: Option<Arc<SourceFile>>,
    pub defaults: Defaults,
    pub paired: Vec<Pair>,
    /// By the path of a cfg, relative to the file.
    pub models: BTreeMap<String, Spanned<DeclaredModel>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DeclaredModel {
    pub outcome: String,
    #[serde(default)]
    pub violated: Vec<String>,
    pub states: Option<u64>,
    pub module: Option<PathBuf>,
    /// False is `--no-deadlock`.
    pub deadlock: Option<bool>,
}

/// Once read, each path is relative to the working folder.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Defaults {
    pub engine: Option<Choice>,
    pub workers: Option<NonZeroU16>,
    pub libraries: Vec<PathBuf>,
    pub sources: BTreeMap<String, PathBuf>,
    pub timings: Option<PathBuf>,
    pub deny_warnings: bool,
    pub require_evidence: bool,
}

/// Patterns, relative to the file.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pair {
    pub code: Vec<Spanned<String>>,
    pub spec: Vec<Spanned<String>>,
}

impl Project {
    /// That of the working folder, or of the nearest above it. Without one, nothing is set.
    pub fn find(limits: &Limits) -> Result<Self> {
        let here = files::real(Path::new("."));
        match here.ancestors().map(|folder| folder.join(FILE_NAME)).find(|path| path.is_file()) {
            Some(path) => Self::parse(crate::host::files::read(&path, limits)?),
            None => Ok(Self::default()),
        }
    }

    fn parse(file: Arc<SourceFile>) -> Result<Self> {
        let mut project: Self = toml::from_str(&file.text).map_err(|cause| {
            let error = Error::input(cause.message()).at(&file.span(cause.span().unwrap_or(0..0)));
            error.help("this file has the tables [defaults] and [models], and [[paired]] entries; `tlawitness paired --help` shows one")
        })?;
        let Defaults { libraries, sources, timings, .. } = &mut project.defaults;
        for path in libraries.iter_mut().chain(sources.values_mut()).chain(timings) {
            *path = files::folder_of(&file.path).join(&path);
        }
        Ok(Self { file: Some(file), ..project })
    }
}
