//! Files without a name, in the folder for temporary files.

use std::fs::File;
use std::io;
use std::sync::Arc;

use base::{Disk, Error, Result, TemporaryFile};

use crate::System;

struct Unnamed(File);

impl Disk for System {
    fn temporary_file(&self) -> Result<Arc<dyn TemporaryFile>> {
        Ok(Arc::new(Unnamed(tempfile::tempfile().map_err(failure)?)))
    }
}

#[cfg(unix)]
impl TemporaryFile for Unnamed {
    fn write_at(&self, offset: u64, bytes: &[u8]) -> Result<()> {
        std::os::unix::fs::FileExt::write_all_at(&self.0, bytes, offset).map_err(failure)
    }

    fn read_at(&self, offset: u64, bytes: &mut [u8]) -> Result<()> {
        std::os::unix::fs::FileExt::read_exact_at(&self.0, bytes, offset).map_err(failure)
    }
}

#[cfg(windows)]
impl TemporaryFile for Unnamed {
    fn write_at(&self, offset: u64, bytes: &[u8]) -> Result<()> {
        let written = std::os::windows::fs::FileExt::seek_write(&self.0, bytes, offset).map_err(failure)?;
        if written == bytes.len() { Ok(()) } else { Err(failure(io::ErrorKind::StorageFull.into())) }
    }

    fn read_at(&self, offset: u64, bytes: &mut [u8]) -> Result<()> {
        let read = std::os::windows::fs::FileExt::seek_read(&self.0, bytes, offset).map_err(failure)?;
        if read == bytes.len() { Ok(()) } else { Err(failure(io::ErrorKind::UnexpectedEof.into())) }
    }
}

fn failure(cause: io::Error) -> Error {
    let folder = std::env::temp_dir();
    Error::no_verdict(format!("the search needs the disk, and cannot use {}: {cause}", folder.display()))
        .help("make room there, name another folder in TMPDIR, or raise --max-memory")
}
