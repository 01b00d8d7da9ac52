//! The scripts that a command's paths name.

use std::path::PathBuf;

use base::{Error, Result};
use walkdir::WalkDir;

/// Each named file, and every `*.witness` below each named folder, sorted and without duplicates.
pub fn scripts(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    with_endings(paths, &["witness"])
}

pub fn with_endings(paths: &[PathBuf], endings: &[&str]) -> Result<Vec<PathBuf>> {
    let mut scripts = Vec::new();
    for path in paths {
        if !path.is_dir() {
            scripts.push(path.clone());
            continue;
        }
        let before = scripts.len();
        let is_hidden =
            |entry: &walkdir::DirEntry| entry.depth() > 0 && entry.file_name().as_encoded_bytes().starts_with(b".");
        for entry in WalkDir::new(path).sort_by_file_name().into_iter().filter_entry(|entry| !is_hidden(entry)) {
            let file =
                entry.map_err(|cause| Error::input(format!("cannot read {}: {cause}", path.display())))?.into_path();
            if file.extension().is_some_and(|extension| endings.iter().any(|ending| extension == *ending))
                && !file.is_dir()
            {
                scripts.push(file);
            }
        }
        if scripts.len() == before {
            let error = Error::input(format!("there is no *.{} file in {}", endings[0], path.display()));
            return Err(error.help("name the file itself if it has another ending"));
        }
    }
    let mut seen = std::collections::HashSet::new();
    scripts.retain(|script| seen.insert(std::fs::canonicalize(script).unwrap_or_else(|_| script.clone())));
    Ok(scripts)
}
