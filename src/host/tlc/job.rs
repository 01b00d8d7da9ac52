//! What TLC is asked to do in one run.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use base::{Limits, Name, SourceFile};

#[derive(Clone, Default)]
pub struct Job {
    pub root: Name,
    /// Modules and the root's cfg. They are written, by file name, into a private folder.
    pub files: Vec<Arc<SourceFile>>,
    /// Folders and jars that hold further modules.
    pub libraries: Vec<PathBuf>,
    /// For TLC, beyond `-tool`, `-metadir` and `-workers`.
    pub arguments: Vec<String>,
    pub workers: usize,
    /// Tunes Java for throughput, and not for start-up.
    pub long: bool,
    /// After this long the run is an error.
    pub timeout: Option<Duration>,
    /// After this long the run is stopped early, which is no error.
    pub budget: Option<Duration>,
    pub keep_log: Option<PathBuf>,
    pub limits: Limits,
}
