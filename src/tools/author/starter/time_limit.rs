//! A host that interrupts whatever runs on it once a time limit has passed.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use base::{FileKind, Host};
use parking_lot::Mutex;

pub struct TimeLimit {
    host: Arc<dyn Host>,
    deadline: Mutex<Option<Duration>>,
}

impl TimeLimit {
    pub fn new(host: Arc<dyn Host>) -> Self {
        Self { host, deadline: Mutex::new(None) }
    }

    /// Gives the task's result, and whether its time ran out.
    pub fn within<T>(&self, time: Duration, task: impl FnOnce() -> T) -> (T, bool) {
        let deadline = self.now() + time;
        *self.deadline.lock() = Some(deadline);
        let result = task();
        *self.deadline.lock() = None;
        (result, self.now() >= deadline)
    }
}

impl Host for TimeLimit {
    fn is_interrupted(&self) -> bool {
        self.host.is_interrupted() || self.deadline.lock().is_some_and(|deadline| self.now() >= deadline)
    }

    fn file_kind(&self, path: &Path) -> io::Result<FileKind> {
        self.host.file_kind(path)
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.host.read(path)
    }

    fn list(&self, folder: &Path) -> Vec<String> {
        self.host.list(folder)
    }

    fn canonical(&self, path: &Path) -> PathBuf {
        self.host.canonical(path)
    }

    fn now(&self) -> Duration {
        self.host.now()
    }

    fn memory_used(&self) -> usize {
        self.host.memory_used()
    }

    fn cores(&self) -> usize {
        self.host.cores()
    }
}
