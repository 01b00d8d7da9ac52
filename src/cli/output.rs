//! Standard output and standard error, which may be pipes that close or disks that fill.

use std::io::{ErrorKind, Write};

use crate::base::{Error, Result};

/// A reader that has gone away, such as `head`, is no fault: the exit status still tells the verdict.
pub fn print(text: &str) -> Result<()> {
    let mut stdout = anstream::stdout().lock();
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Err(cause) if cause.kind() != ErrorKind::BrokenPipe => {
            Err(Error::no_verdict(format!("cannot write to standard output: {cause}")))
        }
        _ => Ok(()),
    }
}

/// Writes to standard error. If that fails, there is nowhere left to say so.
pub fn note(text: &str) {
    let _ = anstream::stderr().lock().write_all(text.as_bytes());
}
