//! Standard output and standard error, which may be pipes that close or disks that fill.

use std::io::{ErrorKind, Write};

use base::{Error, Result};

/// A closed pipe, as after `head`, is not an error: the exit status still gives the verdict.
pub fn print(text: &str) -> Result<()> {
    write(anstream::stdout().lock(), text)
}

/// For the text of a file, in which nothing is a colour code.
pub fn print_verbatim(text: &str) -> Result<()> {
    write(std::io::stdout().lock(), text)
}

fn write(mut stdout: impl Write, text: &str) -> Result<()> {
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
