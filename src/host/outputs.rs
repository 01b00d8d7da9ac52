//! The one rule for output files. An input is never replaced. Any other file is replaced only with `--force`, or if it
//! is an unedited output of ours, which a checksum in the cache tells.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use base::{Error, Result};
use sha2::{Digest, Sha256};

use super::{cache, files};

/// Refuses what [`write`] would, so that a command can fail before it does its work.
pub fn check(path: &Path, force: bool) -> Result<()> {
    let name = path.display();
    if path.is_dir() {
        Err(Error::input(format!("{name} is a folder")).help("name a file"))
    } else if !path.is_file() {
        Ok(())
    } else if system::has_read(path) {
        Err(Error::input(format!("{name} is an input, and would be lost")).help("write to another file"))
    } else if force || is_unedited(path) {
        Ok(())
    } else {
        let error = Error::input(format!("{name} exists, and tlawitness did not write it as it is"));
        Err(error.help("write to another file, or replace it with --force"))
    }
}

pub fn write(path: &Path, content: impl AsRef<[u8]>, force: bool) -> Result<()> {
    write_all(&[(path.to_owned(), content)], force)
}

/// Writes none unless all may be written. A file that already has its content is left alone.
pub fn write_all(outputs: &[(PathBuf, impl AsRef<[u8]>)], force: bool) -> Result<()> {
    let is_due = |(path, content): &&(PathBuf, _)| checksum(path).ok() != Some(hex::encode(Sha256::digest(content)));
    let due: Vec<_> = outputs.iter().filter(is_due).collect();
    due.iter().try_for_each(|(path, _)| check(path, force))?;
    due.iter().try_for_each(|(path, content)| {
        stream(path, force, |file| file.write_all(content.as_ref()).map_err(|cause| files::unwritable(path, &cause)))
    })
}

/// For an output that is too large to hold. If `produce` fails, the file stays as it was.
pub fn stream(path: &Path, force: bool, produce: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    check(path, force)?;
    files::stream_atomically(path, produce)?;
    // Without a cache, the next run merely needs --force.
    if let Some((record, checksum)) = record_of(path).zip(checksum(path).ok()) {
        let _ = files::write_atomically(&record, checksum);
    }
    Ok(())
}

fn is_unedited(path: &Path) -> bool {
    let recorded = record_of(path).and_then(|record| std::fs::read_to_string(record).ok());
    recorded.is_some() && recorded == checksum(path).ok()
}

/// The file that holds the checksum of what we last wrote to this path.
fn record_of(path: &Path) -> Option<PathBuf> {
    let name = hex::encode(Sha256::digest(files::real(path).as_os_str().as_encoded_bytes()));
    Some(cache::folder().ok()?.join("outputs").join(name))
}

fn checksum(path: &Path) -> io::Result<String> {
    // Reading a pipe or a terminal would block.
    if !path.is_file() {
        return Err(io::ErrorKind::NotFound.into());
    }
    let (mut file, mut hasher, mut buffer) = (File::open(path)?, Sha256::new(), vec![0; 1 << 16]);
    loop {
        match io::Read::read(&mut file, &mut buffer)? {
            0 => return Ok(hex::encode(hasher.finalize())),
            length => hasher.update(&buffer[..length]),
        }
    }
}
