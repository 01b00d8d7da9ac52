//! Reading a file, writing one whole or not at all, and the paths between files.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

pub use base::folder_of;
use base::{Error, Limits, Result, SourceFile};
use system::System;

/// Creates or replaces a file, and the folders above it. A user's output goes through `outputs` instead.
pub fn write_atomically(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    stream_atomically(path, |file| file.write_all(content.as_ref()).map_err(|cause| unwritable(path, &cause)))
}

/// A replaced file keeps its permissions and its links.
pub fn stream_atomically(path: &Path, produce: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let failed = |cause: std::io::Error| unwritable(path, &cause);
    let fill = |file: &File| {
        let mut writer = BufWriter::new(file);
        produce(&mut writer).and_then(|()| writer.flush().map_err(failed))
    };
    let target = std::fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let existing = std::fs::metadata(&target).ok();
    if existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
        // A device or pipe, such as /dev/stdout, must be written to and not replaced.
        return fill(&File::create(path).map_err(failed)?);
    }
    let folder = folder_of(&target);
    std::fs::create_dir_all(folder).map_err(failed)?;
    let draft = tempfile::Builder::new().make_in(folder, |name| File::create_new(name)).map_err(failed)?;
    fill(draft.as_file())?;
    if let Some(metadata) = existing {
        draft.as_file().set_permissions(metadata.permissions()).map_err(failed)?;
    }
    draft.persist(&target).map(drop).map_err(|refusal| failed(refusal.error))
}

pub fn unwritable(path: &Path, cause: &std::io::Error) -> Error {
    Error::no_verdict(format!("cannot write {}: {cause}", path.display()))
}

/// One absolute name for a file, however it is reached. The file itself need not exist.
pub fn real(path: &Path) -> std::path::PathBuf {
    let in_real_folder = |_| path.file_name().map_or(path.to_owned(), |name| real(folder_of(path)).join(name));
    std::fs::canonicalize(path).unwrap_or_else(in_real_folder)
}

/// The path from a folder to a file. If the two share nothing but the root, the path is absolute.
pub fn relative(path: &Path, folder: &Path) -> PathBuf {
    let [path, folder] = [path, folder].map(resolved);
    let route = path_from(&path, &folder);
    let ups = route.components().take_while(|step| *step == Component::ParentDir).count();
    if ups + 1 >= folder.components().count() { path } else { route }
}

/// Like [`relative`], without reading the disk. Both paths must have the same base and no `..`.
pub fn path_from(path: &Path, folder: &Path) -> PathBuf {
    let route = pathdiff::diff_paths(path, folder).unwrap_or_else(|| path.to_owned());
    if route.as_os_str().is_empty() { ".".into() } else { route }
}

/// Absolute, and without links in its folders. A file keeps its name, which may be that of its module.
pub fn resolved(path: &Path) -> PathBuf {
    let real = match path.file_name().filter(|_| !path.is_dir()) {
        Some(name) => std::fs::canonicalize(folder_of(path)).map(|folder| folder.join(name)),
        None => std::fs::canonicalize(path),
    };
    real.or_else(|_| std::path::absolute(path)).unwrap_or_else(|_| path.to_owned())
}

pub fn read(path: &Path, limits: &Limits) -> Result<Arc<SourceFile>> {
    SourceFile::read(&System, path, limits)
}
