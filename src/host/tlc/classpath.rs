//! Jars and folders as Java searches them.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use base::{Error, Result};
use regex::bytes::Regex;

/// No class or manifest that we look at comes near this.
const LARGEST_ENTRY: u64 = 4 << 20;

/// Absolute paths, with `dir/*` standing for the jars in `dir`.
pub(super) fn split(classpath: &OsStr) -> Vec<PathBuf> {
    let entries = std::env::split_paths(classpath).filter_map(|entry| std::path::absolute(entry).ok());
    let expand = |entry: PathBuf| match entry.parent().filter(|_| entry.ends_with("*")) {
        Some(folder) => {
            let files = std::fs::read_dir(folder).into_iter().flatten().flatten().map(|file| file.path());
            let mut jars: Vec<_> = files.filter(|path| path.extension().is_some_and(|end| end == "jar")).collect();
            jars.sort();
            jars
        }
        None => vec![entry],
    };
    entries.flat_map(expand).collect()
}

pub(super) fn join(paths: &[PathBuf]) -> Result<OsString> {
    std::env::join_paths(paths).map_err(|cause| Error::no_verdict(format!("Java cannot be given {paths:?}: {cause}")))
}

/// The first file of this name.
pub(super) fn read(classpath: &[PathBuf], name: &str) -> Option<Vec<u8>> {
    classpath
        .iter()
        .find_map(|entry| if entry.is_dir() { std::fs::read(entry.join(name)).ok() } else { unzip(entry, name) })
}

/// Nothing if the classpath holds no TLC.
pub(super) fn tlc_version(classpath: &[PathBuf]) -> Option<String> {
    let search = |bytes: &[u8], pattern: &str| {
        Some(String::from_utf8_lossy(&Regex::new(pattern).ok()?.captures(bytes)?[1]).into_owned())
    };
    classpath.chunks(1).find_map(|entry| {
        let numbered = search(&read(entry, "tlc2/TLCGlobals.class")?, r"(?-u)Version (\d+\.\d+) of");
        let dated = || search(&read(entry, "META-INF/MANIFEST.MF")?, r"(?-u)Build-TimeStamp: ([\d-]+)");
        Some(numbered.or_else(dated).unwrap_or_else(|| "(unknown version)".into()))
    })
}

fn unzip(jar: &Path, name: &str) -> Option<Vec<u8>> {
    let mut archive = zip::ZipArchive::new(std::io::BufReader::new(File::open(jar).ok()?)).ok()?;
    let mut bytes = Vec::new();
    archive.by_name(name).ok()?.take(LARGEST_ENTRY).read_to_end(&mut bytes).ok()?;
    Some(bytes)
}
