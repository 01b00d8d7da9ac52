//! What the commands that rewrite a script share.

use std::path::{Path, PathBuf};

use base::{Limits, Result};

use super::options::SpecOptions;
use super::{output, progress};
use crate::host::{files, outputs};
use crate::tools::author::Document;
use crate::witness::check::Checker;

#[derive(clap::Args)]
pub struct Rewriting {
    /// The script, which is rewritten unless --output is given
    #[arg(value_name = "FILE")]
    pub script: PathBuf,
    /// Write to this file instead, with paths adjusted to its folder; - for standard output
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Replace that file even if it was edited, or tlawitness did not write it
    #[arg(short, long)]
    force: bool,
    /// Threads for a search [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    workers: Option<u16>,
    #[command(flatten)]
    specs: SpecOptions,
}

impl Rewriting {
    /// Fails at once if the output could not be written.
    pub fn document(&self, limits: &Limits) -> Result<Document> {
        let document = Document::read(&self.script, limits, self.force)?;
        let is_copy = |path: &&PathBuf| !is_standard_output(path) && files::real(path) != files::real(&self.script);
        self.output.iter().filter(is_copy).try_for_each(|path| outputs::check(path, self.force))?;
        Ok(document)
    }

    pub fn checker(&self, limits: Limits) -> Result<Checker> {
        let pool = super::options::worker_pool(self.workers, &limits);
        Ok(Checker { pool, progress: progress::reporter(), ..self.specs.embedded_checker(limits)? })
    }

    /// Writes the text, then says what was done. `inlined` has the included files whose text it now holds.
    pub fn deliver(&self, mut document: Document, text: &str, summary: &str, inlined: &[PathBuf]) -> Result<()> {
        progress::clear();
        let destination = self.output.as_deref();
        let mut said = format!(
            "{}: {summary}\n",
            destination.filter(|path| !is_standard_output(path)).unwrap_or(&self.script).display()
        );
        said.extend(
            inlined
                .iter()
                .map(|path| format!("note: {} is as it was; its text now stands in the script\n", path.display())),
        );
        if destination.is_some_and(is_standard_output) {
            output::note(&said);
            return output::print_verbatim(text);
        }
        document.write(text, destination)?;
        output::print(&said)
    }
}

pub fn is_standard_output(path: &Path) -> bool {
    path == Path::new("-")
}
