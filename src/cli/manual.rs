//! `tlawitness completions` and `tlawitness man`: the command line, described for shells and for `man`.

use std::path::PathBuf;

use base::{Error, Result, Status};
use clap::CommandFactory;

use super::{Cli, output};

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  tlawitness completions bash > ~/.local/share/bash-completion/completions/tlawitness"
)]
pub struct Completions {
    /// The shell
    shell: clap_complete::Shell,
}

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  tlawitness man | man -l -\n  tlawitness man -o ~/.local/share/man/man1")]
pub struct Man {
    /// Write a page for each command into this folder, and print nothing
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
}

pub fn completions(Completions { shell }: Completions) -> Result<Status> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), env!("CARGO_PKG_NAME"), &mut script);
    output::print(&String::from_utf8_lossy(&script)).map(|()| Status::Pass)
}

pub fn man(Man { output: folder }: Man) -> Result<Status> {
    let mut page = Vec::new();
    let written = match &folder {
        Some(folder) => std::fs::create_dir_all(folder).and_then(|()| clap_mangen::generate_to(Cli::command(), folder)),
        None => clap_mangen::Man::new(Cli::command()).render(&mut page),
    };
    written.map_err(|cause| Error::no_verdict(format!("cannot write the manual pages: {cause}")))?;
    output::print(&String::from_utf8_lossy(&page)).map(|()| Status::Pass)
}
