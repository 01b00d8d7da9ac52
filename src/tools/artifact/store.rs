//! A bundle on disk, as a folder and as an archive. Only an untouched earlier bundle is ever replaced.

use std::fs::File;
use std::path::{Path, PathBuf};

use base::{Error, Result};
use tempfile::TempDir;

use super::{Files, verify};
use crate::host::files;

/// The archive's one folder has a fixed name, so that its bytes do not depend on where it is written.
const TOP: &str = "artifact";
/// In the gzip header, by which we know an archive for ours.
const MARK: &[u8] = b"tlawitness artifact";
/// 2000-01-01. Some tools warn of a file from 1970.
const MODIFIED: u64 = 946_684_800;

pub struct Target {
    pub folder: PathBuf,
    pub archive: Option<PathBuf>,
}

impl Target {
    /// Fails if a file of the user's would be replaced.
    pub fn new(folder: &Path, with_archive: bool) -> Result<Self> {
        let named = if folder.file_name().is_some() { folder.components().collect() } else { files::resolved(folder) };
        let target = Self { archive: with_archive.then(|| named.with_added_extension("tar.gz")), folder: named };
        target.check_is_free().map(|()| target)
    }

    pub fn write(&self, files: &Files) -> Result<()> {
        self.check_is_free()?;
        system::interrupt::check()?;
        let (folder, cannot) = (files::resolved(&self.folder), |cause| unwritable(&self.folder, &cause));
        std::fs::create_dir_all(&folder).map_err(cannot)?;
        // The folder itself stays, since it may be a mount point or the working folder.
        let old: Vec<_> = std::fs::read_dir(&folder).and_then(Iterator::collect::<Result<_, _>>).map_err(cannot)?;
        let (new, bin) = (draft(files, &folder)?, draft(&Files::new(), &folder)?);
        old.iter()
            .try_for_each(|entry| std::fs::rename(entry.path(), bin.path().join(entry.file_name())))
            .map_err(cannot)?;
        for entry in std::fs::read_dir(new.path()).map_err(cannot)? {
            entry.and_then(|entry| std::fs::rename(entry.path(), folder.join(entry.file_name()))).map_err(cannot)?;
        }
        let Some(path) = &self.archive else { return Ok(()) };
        files::write_atomically(path, archive(files).map_err(|cause| unwritable(path, &cause))?)
    }

    fn check_is_free(&self) -> Result<()> {
        let in_the_way = |path: &Path, why: &str| {
            Error::input(format!("{} is there already, and {why}", path.display()))
                .help("move it away, or name another folder")
        };
        if self.folder.exists() && !std::fs::read_dir(&self.folder).is_ok_and(|mut entries| entries.next().is_none()) {
            let verified = verify(&self.folder).map_err(|_| in_the_way(&self.folder, "is not a bundle"))?;
            let own_jar = verified.has_own_jar.then(|| "added: tla2tools.jar".to_owned());
            if let Some(first) = verified.differences.first().or(own_jar.as_ref()) {
                return Err(in_the_way(&self.folder, &format!("holds work that would be lost ({first})")));
            }
        }
        let is_ours = |file: File| {
            flate2::read::GzDecoder::new(file).header().is_some_and(|header| header.comment() == Some(MARK))
        };
        match self.archive.as_ref().filter(|path| path.exists()) {
            Some(path) if !path.is_file() || !File::open(path).is_ok_and(is_ours) => {
                Err(in_the_way(path, "is not a bundle"))
            }
            _ => Ok(()),
        }
    }
}

/// The files in a new folder inside `parent`, which is removed when it is dropped.
pub fn draft(files: &Files, parent: &Path) -> Result<TempDir> {
    let write = || {
        let folder = tempfile::Builder::new().prefix(".tlawitness-").tempdir_in(parent)?;
        for (name, bytes) in files {
            let path = folder.path().join(name);
            std::fs::create_dir_all(files::folder_of(&path))?;
            std::fs::write(&path, bytes)?;
            #[cfg(unix)]
            std::fs::set_permissions(&path, std::os::unix::fs::PermissionsExt::from_mode(mode(name)))?;
        }
        Ok(folder)
    };
    write().map_err(|cause| unwritable(parent, &cause))
}

fn archive(files: &Files) -> std::io::Result<Vec<u8>> {
    let compressed = flate2::GzBuilder::new().comment(MARK).write(Vec::new(), flate2::Compression::default());
    let mut archive = tar::Builder::new(compressed);
    for (name, bytes) in files {
        let mut header = tar::Header::new_gnu();
        header.set_entry_type(tar::EntryType::Regular);
        header.set_size(bytes.len() as u64);
        header.set_mode(mode(name));
        header.set_mtime(MODIFIED);
        header.set_uid(0);
        header.set_gid(0);
        archive.append_data(&mut header, format!("{TOP}/{name}"), &bytes[..])?;
    }
    archive.into_inner()?.finish()
}

fn mode(name: &str) -> u32 {
    if name == "run.sh" { 0o755 } else { 0o644 }
}

fn unwritable(path: &Path, cause: &std::io::Error) -> Error {
    Error::no_verdict(format!("cannot write {}: {cause}", path.display()))
}
