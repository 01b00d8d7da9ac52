//! `tlawitness lsp`: the language server.

use base::{Limits, Result, Status};

use super::options::SpecOptions;

#[derive(clap::Args)]
#[command(
    after_help = "An editor starts this command for *.witness and *.part files, and talks to it on standard input \
    and output.\n\nExamples:\n  tlawitness lsp\n  tlawitness lsp -I ~/CommunityModules/modules"
)]
pub struct Arguments {
    /// Changes nothing; some editors pass it
    #[arg(long)]
    stdio: bool,
    #[command(flatten)]
    specs: SpecOptions,
}

pub fn run(arguments: Arguments, limits: Limits) -> Result<Status> {
    crate::tools::lsp::serve(arguments.specs.embedded_checker(limits)?)
}
