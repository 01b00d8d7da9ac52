//! Java's class-data archive, which spares every later run the loading of TLC's classes.
//!
//! It is only ever a saving: whatever goes wrong here, TLC runs without one.

use std::ffi::OsString;
use std::fs::File;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use crate::host::cache;

pub(super) enum Archive {
    Ready(PathBuf),
    /// This run holds the lock, and Java writes the draft as it exits.
    Wanted {
        path: PathBuf,
        draft: PathBuf,
        _lock: File,
    },
}

impl Archive {
    pub(super) fn of(java: &Path, classpath: &[PathBuf]) -> Option<Self> {
        let mut key = Sha256::new();
        for file in std::iter::once(&java.canonicalize().ok()?).chain(classpath) {
            // Java refuses to archive a classpath with a folder in it.
            let metadata = file.metadata().ok().filter(|metadata| metadata.is_file())?;
            key.update(format!("{file:?} {} {:?}", metadata.len(), metadata.modified().ok()?));
        }
        let path = cache::folder().ok()?.join("classes").join(hex::encode(&key.finalize()[..12])).with_extension("jsa");
        // Java would read a path with its list separator in it as two archives.
        std::env::join_paths([&path]).ok()?;
        if path.is_file() {
            return Some(Self::Ready(path));
        }
        let lock = cache::lock_file(&path).ok()?;
        lock.try_lock().ok()?;
        let draft = path.with_extension("partial");
        // Java fails if it cannot write the draft, so try that first.
        let _ = std::fs::remove_file(&draft);
        File::create_new(&draft).ok()?;
        Some(Self::Wanted { path, draft, _lock: lock })
    }

    pub(super) fn flag(&self) -> OsString {
        let (flag, path) = match self {
            Self::Ready(path) => ("-XX:SharedArchiveFile=", path),
            Self::Wanted { draft, .. } => ("-XX:ArchiveClassesAtExit=", draft),
        };
        OsString::from_iter([flag.as_ref(), path.as_os_str()])
    }

    /// For when Java has exited by itself, after a run that used all of TLC.
    pub(super) fn keep(&self) {
        if let Self::Wanted { path, draft, .. } = self
            && draft.metadata().is_ok_and(|written| written.len() > 0)
        {
            let _ = std::fs::rename(draft, path);
        }
    }
}

impl Drop for Archive {
    fn drop(&mut self) {
        if let Self::Wanted { draft, .. } = self {
            let _ = std::fs::remove_file(draft);
        }
    }
}
