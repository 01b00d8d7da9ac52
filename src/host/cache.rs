//! Where fetched sources and the installed TLC are kept.

use std::fs::File;
use std::path::{Path, PathBuf};

use base::{Error, Result};
use etcetera::BaseStrategy;

use super::files;

const VARIABLE: &str = "TLAWITNESS_CACHE";

/// An absolute path, which may not exist yet.
pub fn folder() -> Result<PathBuf> {
    let named = std::env::var_os(VARIABLE).and_then(|path| std::path::absolute(path).ok());
    let usual = || Some(etcetera::choose_base_strategy().ok()?.cache_dir().join("tlawitness"));
    let homeless = || Error::no_verdict("there is no home folder to keep a cache in").help(format!("set {VARIABLE}"));
    named.or_else(usual).ok_or_else(homeless)
}

/// The file to lock while making `entry`. The system releases the lock however the process ends.
pub fn lock_file(entry: &Path) -> std::io::Result<File> {
    std::fs::create_dir_all(files::folder_of(entry))?;
    File::options().create(true).append(true).open(entry.with_extension("lock"))
}

pub fn unwritable(entry: &Path, cause: &std::io::Error) -> Error {
    Error::no_verdict(format!("cannot write {}: {cause}", entry.display()))
        .help(format!("{VARIABLE} names another folder for the cache"))
}
