//! The files that a page holds, as a host for the core.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use base::{FileKind, Host, Limits, Result};

use crate::witness::plan::{LoadOptions, Pin, Sources};

/// A browser gives a worker little stack, and WebAssembly at most 4 GiB.
const LIMITS: Limits = Limits { max_recursion: 2000, max_memory: 1024, ..Limits::DEFAULT };

/// Every path is relative and [`normalized`].
#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
pub struct Files {
    pub script: String,
    pub texts: BTreeMap<String, String>,
    /// Those in which modules are looked for, which may be empty.
    pub folders: BTreeSet<String>,
    /// As `-I` gives them.
    pub libraries: Vec<String>,
    /// As `--source` gives them.
    pub sources: BTreeMap<String, String>,
}

/// What a host has besides files.
#[derive(Clone, Copy)]
pub struct Machine {
    pub now: fn() -> Duration,
    pub memory_used: fn() -> usize,
    pub is_interrupted: fn() -> bool,
}

struct PageHost {
    files: Files,
    machine: Machine,
}

/// With `/`, and without `.` or any `..` that can be taken out.
pub fn normalized(path: &Path) -> String {
    let mut parts: Vec<String> = Vec::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::RootDir => parts.push(String::new()),
            Component::ParentDir if parts.last().is_some_and(|last| last != "..") => drop(parts.pop()),
            other => parts.push(other.as_os_str().to_string_lossy().into_owned()),
        }
    }
    parts.join("/")
}

impl Files {
    pub(super) fn load_options(self, machine: Machine) -> LoadOptions {
        let libraries = self.libraries.iter().map(PathBuf::from).collect();
        let sources = self.sources.iter().map(|(name, folder)| (name.clone(), folder.into())).collect();
        let host = Arc::new(PageHost { files: self, machine });
        LoadOptions { libraries, sources, ..LoadOptions::new(host.clone(), host, LIMITS) }
    }
}

impl PageHost {
    fn text(&self, path: &Path) -> io::Result<&String> {
        let missing = || io::Error::new(io::ErrorKind::NotFound, "the page does not hold this file");
        self.files.texts.get(&normalized(path)).ok_or_else(missing)
    }
}

impl Host for PageHost {
    fn file_kind(&self, path: &Path) -> io::Result<FileKind> {
        if self.files.folders.contains(&normalized(path)) || !self.list(path).is_empty() {
            return Ok(FileKind::Folder);
        }
        self.text(path).map(|text| FileKind::File { bytes: text.len() as u64 })
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.text(path).map(|text| text.clone().into_bytes())
    }

    fn list(&self, folder: &Path) -> Vec<String> {
        let folder = normalized(folder);
        let inside =
            self.files.texts.keys().filter_map(|path| Path::new(path).strip_prefix(&folder).ok()?.iter().next());
        inside.map(|name| name.to_string_lossy().into_owned()).collect()
    }

    fn canonical(&self, path: &Path) -> PathBuf {
        normalized(path).into()
    }

    fn now(&self) -> Duration {
        (self.machine.now)()
    }

    fn memory_used(&self) -> usize {
        (self.machine.memory_used)()
    }

    fn is_interrupted(&self) -> bool {
        (self.machine.is_interrupted)()
    }

    fn cores(&self) -> usize {
        1
    }
}

/// A page has no source but those of [`Files::sources`].
impl Sources for PageHost {
    fn validate(&self, _pin: &Pin) -> Result<()> {
        Ok(())
    }

    fn checkout(&self, _pin: &Pin) -> Result<Option<PathBuf>> {
        Ok(None)
    }
}
