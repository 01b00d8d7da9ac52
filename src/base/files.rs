//! Writing a file whole or not at all.

use std::io::Write;
use std::path::Path;

use super::{Error, Result};

/// Creates or replaces a file, and the folders above it. A replaced file keeps its permissions and its links.
pub fn write_atomically(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    let write = || -> std::io::Result<()> {
        let target = std::fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        let existing = std::fs::metadata(&target).ok();
        if existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
            // A device or pipe, such as /dev/stdout, must be written to and not replaced.
            return std::fs::write(path, content.as_ref());
        }
        let folder = folder_of(&target);
        std::fs::create_dir_all(folder)?;
        let mut draft = tempfile::Builder::new().make_in(folder, |name| std::fs::File::create_new(name))?;
        draft.as_file_mut().write_all(content.as_ref())?;
        if let Some(metadata) = existing {
            draft.as_file().set_permissions(metadata.permissions())?;
        }
        draft.persist(&target)?;
        Ok(())
    };
    write().map_err(|cause| Error::no_verdict(format!("cannot write {}: {cause}", path.display())))
}

/// The folder that a file stands in, which for a bare name is `.`.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// One absolute name for a file, however it is reached. The file itself need not exist.
pub fn real(path: &Path) -> std::path::PathBuf {
    let in_real_folder =
        |_| std::fs::canonicalize(folder_of(path)).map(|folder| folder.join(path.file_name().unwrap_or_default()));
    std::fs::canonicalize(path).or_else(in_real_folder).unwrap_or_else(|_| path.to_owned())
}
