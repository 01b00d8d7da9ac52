//! Ctrl-C as a flag that long loops poll, so that child processes are stopped and temporary folders removed.

use std::sync::atomic::{AtomicBool, Ordering};

use base::{Host, Result};

static REQUESTED: AtomicBool = AtomicBool::new(false);

pub fn request() {
    REQUESTED.store(true, Ordering::Relaxed);
}

/// For a prompt, where Ctrl-C ends one command and not the program.
pub fn clear() {
    REQUESTED.store(false, Ordering::Relaxed);
}

pub fn requested() -> bool {
    REQUESTED.load(Ordering::Relaxed)
}

pub fn check() -> Result<()> {
    crate::System.check_interrupt()
}
