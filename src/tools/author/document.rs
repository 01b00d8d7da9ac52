//! A script on disk, which is written back whole or not at all, in the form in which it was saved.

use std::path::Path;
use std::sync::Arc;

use base::{Error, Limits, Result, SourceFile};
use system::interrupt;

use super::paths;
use crate::host::{files, outputs};

pub struct Document {
    pub file: Arc<SourceFile>,
    /// As it is on disk.
    saved: String,
    limits: Limits,
    /// Whether a copy may replace a file that is not an unedited output.
    force: bool,
}

impl Document {
    pub fn read(path: &Path, limits: &Limits, force: bool) -> Result<Self> {
        files::read(path, limits)?.check_rewritable()?;
        let saved = on_disk(path)?;
        Ok(Self { file: SourceFile::new(path, &saved), saved, limits: *limits, force })
    }

    /// Replaces the script, or with a destination leaves it and writes a copy whose paths lead to the same files.
    pub fn write(&mut self, text: &str, destination: Option<&Path>) -> Result<()> {
        interrupt::check()?;
        let own = &self.file.path;
        let is_own = |path: &&Path| std::fs::canonicalize(path).ok() == std::fs::canonicalize(own).ok();
        let Some(destination) = destination.filter(|path| !is_own(path)) else { return self.replace(text) };
        if destination.extension().is_some_and(|ending| ending == "tla" || ending == "cfg") || destination.is_dir() {
            let error = Error::input(format!("{} is no place for a script", destination.display()));
            return Err(error.help("name a file that ends in .witness"));
        }
        let text = paths::rebased(&SourceFile::new(own, text), files::folder_of(destination), &self.limits)?;
        outputs::write(destination, with_line_ends(&text, &self.saved), self.force)
    }

    fn replace(&mut self, text: &str) -> Result<()> {
        let (path, content) = (&self.file.path, with_line_ends(text, &self.saved));
        if text == self.file.text {
            return Ok(());
        }
        if on_disk(path)? != self.saved {
            let error = Error::no_verdict(format!("{} has changed since it was read", path.display()));
            return Err(error.help("nothing was written; write to another file, or start again"));
        }
        if std::fs::metadata(path).is_ok_and(|metadata| metadata.permissions().readonly()) {
            return Err(Error::no_verdict(format!("{} is read-only", path.display())).help("write to another file"));
        }
        files::write_atomically(path, &content)?;
        (self.file, self.saved) = (SourceFile::new(path, text), content);
        Ok(())
    }
}

/// The text with the byte order mark of a model, and the line end that most of its lines have.
pub fn with_line_ends(text: &str, model: &str) -> String {
    let mark = if model.starts_with('\u{feff}') { "\u{feff}" } else { "" };
    let has_returns = model.matches("\r\n").count() * 2 > model.matches('\n').count();
    format!("{mark}{}", text.replace('\n', if has_returns { "\r\n" } else { "\n" }))
}

fn on_disk(path: &Path) -> Result<String> {
    let unreadable = |cause| Error::input(format!("cannot rewrite {}: {cause}", path.display()));
    std::fs::read_to_string(path).map_err(|cause| unreadable(cause).help("save the file as UTF-8"))
}
