//! `tlawitness validate`.

use base::{Error, Limits, Result, Status};

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  tlawitness validate")]
pub struct Arguments {}

pub fn run(_: Arguments, _: Limits) -> Result<Status> {
    Err(Error::unsupported("`validate` is not available"))
}
