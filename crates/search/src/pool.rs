//! Threads that are kept from one search to the next.

use base::{Error, Result};
use parking_lot::Mutex;
use rayon::{ThreadPool, ThreadPoolBuilder};

pub struct WorkerPool {
    size: usize,
    stack_bytes: usize,
    /// Searches that run at the same time each take their own threads, so that none waits while its budget runs.
    idle: Mutex<Vec<ThreadPool>>,
}

impl WorkerPool {
    /// Threads are started when they are first needed. A pool of size 1 works on the caller's thread.
    pub fn new(size: usize, stack_bytes: usize) -> Self {
        Self { size: size.max(1), stack_bytes, idle: Mutex::default() }
    }

    pub fn size(&self) -> usize {
        self.size
    }

    /// Inside `work`, rayon's parallel iterators run on this pool, unless its size is 1.
    pub(crate) fn install<T: Send>(&self, work: impl FnOnce() -> T + Send) -> Result<T> {
        if self.size == 1 {
            return Ok(work());
        }
        let start = || ThreadPoolBuilder::new().num_threads(self.size).stack_size(self.stack_bytes).build();
        let kept = self.idle.lock().pop();
        let threads = kept.map_or_else(start, Ok);
        let threads =
            threads.map_err(|cause| Error::no_verdict(format!("cannot start {} workers: {cause}", self.size)))?;
        let result = threads.install(work);
        self.idle.lock().push(threads);
        Ok(result)
    }
}
