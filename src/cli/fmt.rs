//! `tlawitness fmt`: scripts in their usual layout.

use std::io::Read;
use std::path::{Path, PathBuf};

use base::{Error, Limits, Result, SourceFile, Status};

use super::rewriting::is_standard_output;
use super::{output, paths};
use crate::host::outputs;
use crate::tools::author::{Document, with_line_ends};
use crate::witness::script::format::format;

#[derive(clap::Args)]
#[command(
    after_help = "Indents blocks, aligns captions and tidies blanks. Comments, line ends and the columns of TLA+ \
    lists are kept, and no spec is needed.\n\nExamples:\n  tlawitness fmt lock.witness\n  tlawitness fmt --check \
    witnesses\n  tlawitness fmt - < lock.witness"
)]
pub struct Arguments {
    /// Scripts, or folders of *.witness and *.part files; - for standard input
    #[arg(default_value = ".", value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Write nothing; show what would change, and exit with 1 if anything would
    #[arg(long)]
    check: bool,
    /// Write the one script to this file instead; - for standard output
    #[arg(short, long, value_name = "FILE", conflicts_with = "check")]
    output: Option<PathBuf>,
    /// Replace that file even if it was edited, or tlawitness did not write it
    #[arg(short, long)]
    force: bool,
}

pub fn run(arguments: Arguments, limits: Limits) -> Result<Status> {
    let scripts = paths::with_endings(&arguments.paths, &["witness", "part"])?;
    if arguments.output.is_some() && scripts.len() > 1 {
        return Err(Error::input("--output takes one script").help("without it, each is rewritten in place"));
    }
    let one = |path: &PathBuf| {
        arguments.tidy(path, &limits).unwrap_or_else(|error| {
            output::note(&error.render());
            error.status()
        })
    };
    Ok(scripts.iter().map(one).fold(Status::Pass, Status::and))
}

impl Arguments {
    fn tidy(&self, path: &Path, limits: &Limits) -> Result<Status> {
        let mut document = (!is_standard_output(path)).then(|| Document::read(path, limits, self.force)).transpose()?;
        let piped = if document.is_none() { standard_input(limits)? } else { String::new() };
        let file = document
            .as_ref()
            .map_or_else(|| SourceFile::new("standard input", &piped), |document| document.file.clone());
        let (tidy, name) = (format(&file, limits)?, file.path.display().to_string());
        let destination = self.output.as_deref().filter(|path| !is_standard_output(path));
        match (&mut document, destination) {
            _ if self.check && tidy != file.text => {
                let difference = similar::TextDiff::from_lines(&file.text, &tidy);
                output::print(&difference.unified_diff().context_radius(1).header(&name, &name).to_string())?;
                return Ok(Status::Fail);
            }
            _ if self.check => {}
            (Some(document), _) if destination.is_some() || self.output.is_none() => {
                document.write(&tidy, destination)?;
                output::print(&if tidy == file.text { String::new() } else { format!("formatted {name}\n") })?;
            }
            (_, Some(destination)) => outputs::write(destination, with_line_ends(&tidy, &piped), self.force)?,
            (_, None) => output::print_verbatim(&with_line_ends(&tidy, &piped))?,
        }
        Ok(Status::Pass)
    }
}

fn standard_input(limits: &Limits) -> Result<String> {
    let text = std::io::read_to_string(std::io::stdin().take(limits.max_file_bytes + 1));
    let text = text.map_err(|cause| Error::input(format!("cannot read standard input: {cause}")))?;
    if text.len() as u64 > limits.max_file_bytes {
        return Err(Error::limit(
            format!("standard input has more than {} bytes", limits.max_file_bytes),
            "--max-file-bytes",
        ));
    }
    Ok(text)
}
