//! A file's bytes as source text.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Error, FileKind, Host, Limits, Result, SourceFile, Span, comment};

impl SourceFile {
    /// UTF-8, unless a BOM says otherwise. Only a comment may hold bytes that are not text.
    pub fn decode(path: impl Into<PathBuf>, bytes: &[u8]) -> Result<Arc<Self>> {
        let (text, _, has_bad_bytes) = encoding_rs::UTF_8.decode(bytes);
        let file = Self::decoded(path.into(), &text, has_bad_bytes);
        // Any text may stand around a module, so its parser says which part counts.
        if file.path.extension().is_none_or(|extension| extension != "tla") {
            file.whole().check_bytes()?;
        }
        Ok(file)
    }

    /// Fails if writing this text back would lose bytes of the file.
    pub fn check_rewritable(self: &Arc<Self>) -> Result<()> {
        match self.text.find(char::REPLACEMENT_CHARACTER).filter(|_| self.has_bad_bytes) {
            Some(at) => Err(self.bad_byte(at, "a byte here is not UTF-8, and rewriting the file would lose it")),
            None => Ok(()),
        }
    }

    fn bad_byte(self: &Arc<Self>, at: usize, message: &str) -> Error {
        Error::input(message).at(&self.span(at..at + 1)).help("save the file as UTF-8")
    }

    pub fn read(host: &dyn Host, path: &Path, limits: &Limits) -> Result<Arc<Self>> {
        let unreadable = |cause: std::io::Error| Error::input(format!("cannot read {}: {cause}", path.display()));
        let FileKind::File { bytes } = host.file_kind(path).map_err(unreadable)? else {
            return Err(Error::input(format!("{} is not a regular file", path.display())));
        };
        if bytes > limits.max_file_bytes {
            let what = format!("{} has more than {} bytes", path.display(), limits.max_file_bytes);
            return Err(Error::limit(what, "--max-file-bytes"));
        }
        Self::decode(path, &host.read(path).map_err(unreadable)?)
    }
}

impl Span {
    /// Fails at the first byte outside a comment that was not text.
    pub fn check_bytes(&self) -> Result<()> {
        let found = self.file.has_bad_bytes.then(|| comment::find_outside(self.text(), char::REPLACEMENT_CHARACTER));
        match found.flatten() {
            Some(at) => Err(self.file.bad_byte(self.range().start + at, "a byte here is not UTF-8")),
            None => Ok(()),
        }
    }
}
