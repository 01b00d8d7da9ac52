//! Arguments, progress and exit status; a file for each command.

use std::process::ExitCode;

pub fn main() -> ExitCode {
    ExitCode::from(2)
}
