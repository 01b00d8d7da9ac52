//! One run in the formats of other tools.

mod itf;
mod ndjson;
mod plain;
mod scenario;
mod shiviz;
mod tlc_json;
mod types;

use std::io::{self, Write};
use std::path::Path;

use base::{Cancellation, Error, Result};
pub use plain::{PlainState, call_json, plain_json};
pub use scenario::{RefusedCall, Scenario};

use crate::witness::verdict::{Run, Sketch};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "native", derive(clap::ValueEnum))]
pub enum Format {
    /// The Informal Trace Format of Apalache and Quint
    Itf,
    /// What TLC writes with `-dumpTrace json`
    #[cfg_attr(feature = "native", value(alias = "json", alias = "tlc"))]
    TlcJson,
    /// A log with vector clocks, for ShiViz
    Shiviz,
    /// A JSON object for each step, as `validate` reads it
    Ndjson,
}

pub struct Export<'a> {
    pub format: Format,
    pub scenario: &'a Scenario<'a>,
    /// For ShiViz, one for each moment of the run's story.
    pub sketches: &'a [Sketch],
    pub title: &'a str,
}

/// Fails after Ctrl-C, and when memory is short.
struct CancellableWriter<'a>(&'a mut dyn Write, &'a Cancellation);

impl Format {
    pub fn of_path(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_string_lossy();
        let endings = [
            (".itf.json", Self::Itf),
            (".itf", Self::Itf),
            (".json", Self::TlcJson),
            (".log", Self::Shiviz),
            (".shiviz", Self::Shiviz),
            (".ndjson", Self::Ndjson),
            (".jsonl", Self::Ndjson),
        ];
        endings.into_iter().find(|(ending, _)| name.ends_with(ending)).map(|(_, format)| format)
    }

    pub fn ending(self) -> &'static str {
        match self {
            Self::Itf => ".itf.json",
            Self::TlcJson => ".json",
            Self::Shiviz => ".log",
            Self::Ndjson => ".ndjson",
        }
    }
}

impl Export<'_> {
    /// Holds no more than a line in memory. The inner error is the writer's.
    pub fn write(&self, out: &mut dyn Write, cancellation: &Cancellation) -> Result<io::Result<()>> {
        let out = &mut CancellableWriter(out, cancellation);
        let written = match self.format {
            Format::Itf => itf::write(self.scenario, self.title, out),
            Format::TlcJson => tlc_json::write(self.scenario, out),
            Format::Shiviz => shiviz::write(self.scenario.run, self.sketches, out),
            Format::Ndjson => ndjson::write(self.scenario, out),
        };
        if written.is_err() {
            cancellation.check()?;
        }
        Ok(written)
    }

    /// What the export leaves out, and why a reader may refuse it.
    pub fn notes(&self) -> Vec<String> {
        let Scenario { notes, gaps, refused, .. } = self.scenario;
        let own = match self.format {
            Format::Itf => itf::obstacles(self.scenario),
            Format::Shiviz if !refused.is_empty() => vec!["a refused step is no event, so it is left out".into()],
            _ => Vec::new(),
        };
        let has_no_loop = matches!(self.format, Format::Shiviz | Format::Ndjson);
        let once = self.scenario.loop_note().filter(|_| has_no_loop);
        notes.iter().cloned().chain(once).chain(gaps.iter().map(|gap| format!("left out: {gap}"))).chain(own).collect()
    }
}

impl Write for CancellableWriter<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.1.poll().map_err(io::Error::other)?;
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// A value shares its parts in memory, so a small one may be astronomically large as text.
pub fn check_size(run: &Run) -> Result<()> {
    let most = run.plan.variant.limits.max_file_bytes;
    let too_large =
        run.story.moments.iter().position(|moment| moment.state.as_value().check_size(usize::MAX, most).is_err());
    too_large.map_or(Ok(()), |number| {
        Err(Error::limit(
            format!("the state after step {number} has more than {most} bytes as text"),
            "--max-file-bytes",
        ))
    })
}
