//! `tlawitness shrink`: a shorter script with the same outcomes.

use std::time::Duration;

use base::{Limits, Result, Status, counted};

use super::options::duration;
use super::rewriting::Rewriting;
use crate::tools::author::{self, ShrinkOptions};

#[derive(clap::Args)]
#[command(
    after_help = "The witness must pass. Every declared outcome and every assertion is kept, so an `expect` about \
    a step keeps that step.\n\nExamples:\n  tlawitness shrink imported.witness\n  tlawitness shrink long.witness -o \
    short.witness --search 5000 --budget 10m"
)]
pub struct Arguments {
    /// States to search around each step for a shorter path; with 0, steps are only removed
    #[arg(long, value_name = "N", default_value_t = 200)]
    search: usize,
    /// Stop after this long, and write the shortest script so far
    #[arg(long, value_name = "TIME", value_parser = duration, default_value = "1m")]
    budget: Duration,
    #[command(flatten)]
    rewriting: Rewriting,
}

pub fn run(Arguments { search, budget, rewriting }: Arguments, limits: Limits) -> Result<Status> {
    let document = rewriting.document(&limits)?;
    let shrunk =
        author::shrink(&rewriting.checker(limits)?, document.file.clone(), ShrinkOptions { states: search, budget })?;
    let mut summary = match shrunk.before - shrunk.after {
        0 => format!("found nothing shorter than its {}", counted(shrunk.before, "step")),
        _ => format!("shrunk from {} to {}", shrunk.before, counted(shrunk.after, "step")),
    };
    if !shrunk.has_finding {
        summary += "\nnote: no step violates, blocks or deadlocks, so the states at the end were kept as they are";
    }
    if shrunk.used_up_budget {
        summary += "\nnote: the --budget is used up; another run may shrink it further";
    }
    rewriting.deliver(document, &shrunk.file.text, &summary, &shrunk.inlined)?;
    Ok(Status::Pass)
}
