//! One run in the formats of other tools. Knows nothing of engines.

mod itf;
mod shiviz;
mod tlc_json;
mod types;

use std::path::Path;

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
}

impl Format {
    pub fn of_path(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_string_lossy();
        let endings = [
            (".itf.json", Self::Itf),
            (".itf", Self::Itf),
            (".json", Self::TlcJson),
            (".log", Self::Shiviz),
            (".shiviz", Self::Shiviz),
        ];
        endings.into_iter().find(|(ending, _)| name.ends_with(ending)).map(|(_, format)| format)
    }

    /// `sketches` has one for each moment of the run's story.
    pub fn write(self, run: &Run, sketches: &[Sketch], title: &str) -> String {
        match self {
            Self::Itf => format!("{:#}\n", itf::trace(run, sketches, title)),
            Self::TlcJson => format!("{}\n", tlc_json::trace(run, sketches)),
            Self::Shiviz => shiviz::log(run, sketches),
        }
    }
}
