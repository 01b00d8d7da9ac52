//! The operating system as a [`Host`].
#![allow(clippy::disallowed_methods, reason = "this is the edge at which files and the clock come in")]

mod disk;
pub mod interrupt;

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use base::{Disk, FileKind, Host};
use parking_lot::Mutex;

pub struct System;

static INPUTS: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

/// Whether this process has read the file as an input, so that no output may replace it.
pub fn has_read(path: &Path) -> bool {
    INPUTS.lock().contains(&System.canonical(path))
}

/// For an input that is read as a stream, and not through [`Host::read`].
pub fn note_read(path: &Path) {
    INPUTS.lock().insert(System.canonical(path));
}

pub fn host() -> Arc<dyn Host> {
    Arc::new(System)
}

impl Host for System {
    fn file_kind(&self, path: &Path) -> io::Result<FileKind> {
        Ok(match std::fs::metadata(path)? {
            metadata if metadata.is_file() => FileKind::File { bytes: metadata.len() },
            metadata if metadata.is_dir() => FileKind::Folder,
            _ => FileKind::Other,
        })
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        note_read(path);
        std::fs::read(path)
    }

    fn list(&self, folder: &Path) -> Vec<String> {
        let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
        entries.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect()
    }

    fn canonical(&self, path: &Path) -> PathBuf {
        std::fs::canonicalize(path).unwrap_or_else(|_| path.to_owned())
    }

    fn now(&self) -> Duration {
        static START: LazyLock<Instant> = LazyLock::new(Instant::now);
        START.elapsed()
    }

    fn memory_used(&self) -> usize {
        fn resident() -> usize {
            memory_stats::memory_stats().map_or(0, |used| used.physical_mem)
        }
        // What a large program took before it used the library does not count.
        static AT_FIRST: LazyLock<usize> = LazyLock::new(resident);
        resident().saturating_sub(*AT_FIRST)
    }

    fn is_interrupted(&self) -> bool {
        interrupt::requested()
    }

    fn disk(&self) -> Option<Arc<dyn Disk>> {
        Some(Arc::new(System))
    }

    fn environment(&self) -> Vec<(String, String)> {
        let text = |text: std::ffi::OsString| text.to_string_lossy().into_owned();
        std::env::vars_os().map(|(name, value)| (text(name), text(value))).collect()
    }

    fn cores(&self) -> usize {
        std::thread::available_parallelism().map_or(1, usize::from)
    }
}
