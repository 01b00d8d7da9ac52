//! Files, the clock, memory and Ctrl-C. The core reaches them only through [`Host`], so it also runs in a browser.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use crate::{Disk, Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    File {
        bytes: u64,
    },
    Folder,
    /// A device or a pipe.
    Other,
}

pub trait Host: Send + Sync {
    fn file_kind(&self, path: &Path) -> io::Result<FileKind>;

    fn read(&self, path: &Path) -> io::Result<Vec<u8>>;

    /// The names of what a folder holds. Empty if it cannot be listed.
    fn list(&self, folder: &Path) -> Vec<String>;

    /// One name for a file, however it is reached. A missing file keeps the name that it was given.
    fn canonical(&self, path: &Path) -> PathBuf;

    /// The time since some fixed moment.
    fn now(&self) -> Duration;

    /// The bytes of memory that the program has taken since this was first asked.
    fn memory_used(&self) -> usize;

    /// Whether the user has asked to stop.
    fn is_interrupted(&self) -> bool;

    /// How many threads can run at once. With 1, the core starts none.
    fn cores(&self) -> usize;

    /// Without one, a search stays in memory.
    fn disk(&self) -> Option<Arc<dyn Disk>> {
        None
    }

    /// The environment variables, by name.
    fn environment(&self) -> Vec<(String, String)> {
        Vec::new()
    }

    fn exists(&self, path: &Path) -> bool {
        self.file_kind(path).is_ok()
    }

    fn is_file(&self, path: &Path) -> bool {
        matches!(self.file_kind(path), Ok(FileKind::File { .. }))
    }

    fn check_interrupt(&self) -> Result<()> {
        if self.is_interrupted() { Err(Error::no_verdict("interrupted before there was a verdict")) } else { Ok(()) }
    }
}

/// The folder that a file stands in, which for a bare name is `.`.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
