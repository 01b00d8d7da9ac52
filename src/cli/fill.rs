//! `tlawitness fill`: the steps of each `seek`, written into the script.

use base::{Limits, Result, Status, counted};

use super::rewriting::Rewriting;
use crate::tools::author::{self};

#[derive(clap::Args)]
#[command(
    after_help = "Each goal stays as an `expect`, and comments are kept. If a goal cannot be reached, nothing is \
    written and the exit status is 1.\n\nExamples:\n  tlawitness fill lock.witness\n  tlawitness fill waypoints.witness \
    -o steps.witness"
)]
pub struct Arguments {
    #[command(flatten)]
    rewriting: Rewriting,
}

pub fn run(Arguments { rewriting }: Arguments, limits: Limits) -> Result<Status> {
    let document = rewriting.document(&limits)?;
    let filled = author::fill(&rewriting.checker(limits)?, document.file.clone())?;
    let summary = match filled.seeks {
        0 => "there is no `seek` to fill".to_owned(),
        seeks => format!("wrote {} for {}", counted(filled.steps, "step"), counted(seeks, "seek")),
    };
    rewriting.deliver(document, &filled.file.text, &summary, &filled.inlined)?;
    Ok(Status::Pass)
}
