//! Space for what does not fit in memory.

use std::sync::Arc;

use crate::Result;

pub trait Disk: Send + Sync {
    fn temporary_file(&self) -> Result<Arc<dyn TemporaryFile>>;
}

/// A file that is gone once it is dropped, or the process ends in any way. Threads may use it at once.
pub trait TemporaryFile: Send + Sync {
    fn write_at(&self, offset: u64, bytes: &[u8]) -> Result<()>;

    /// Fills all of `bytes`.
    fn read_at(&self, offset: u64, bytes: &mut [u8]) -> Result<()>;
}
