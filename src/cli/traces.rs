//! The options that `import` and `validate` share.

use std::path::{Path, PathBuf};

use base::Result;

use super::options::ModelOptions;
use crate::host::{files, outputs};
use crate::tools::import::NamedModel;
use crate::tools::trace::{LogOptions, OrderBy};

#[derive(clap::Args)]
pub struct ModelArguments {
    /// The module, or a script whose declarations are taken
    #[arg(long, visible_alias = "script", value_name = "FILE")]
    spec: Option<PathBuf>,
    #[command(flatten)]
    files: ModelOptions,
    /// Model values, as on a `values` line
    #[arg(long, value_name = "A,B", value_delimiter = ',', help_heading = "Declarations")]
    values: Vec<String>,
    /// The value of a constant; may be repeated
    #[arg(long = "const", value_name = "NAME=EXPR", value_parser = constant, help_heading = "Declarations")]
    constants: Vec<(String, String)>,
    /// Invariants to check, beyond the cfg's
    #[arg(long = "invariant", alias = "inv", value_name = "A,B", value_delimiter = ',', help_heading = "Declarations")]
    invariants: Vec<String>,
    /// Properties to check, beyond the cfg's
    #[arg(long = "property", value_name = "A,B", value_delimiter = ',', help_heading = "Declarations")]
    properties: Vec<String>,
    /// The initial predicate [default: the cfg's, else Init]
    #[arg(long, value_name = "EXPR", help_heading = "Declarations")]
    init: Option<String>,
    /// The next-state action [default: the cfg's, else Next]
    #[arg(long, value_name = "EXPR", help_heading = "Declarations")]
    next: Option<String>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Logs")]
pub struct LogArguments {
    /// Actions that the log leaves out, which may come between its lines
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    hidden: Vec<String>,
    /// The most hidden steps between two lines
    #[arg(long, value_name = "N", default_value_t = 32)]
    max_hidden: usize,
    /// Keys of the log that say nothing to the spec
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    ignore: Vec<String>,
    /// Merge the files into one log, by the timestamp under this key, such as `ts` or `meta.time`
    #[arg(long, value_name = "KEY")]
    order_by: Option<String>,
    /// Merge them by the vector clock under this key
    #[arg(long, value_name = "KEY", conflicts_with = "order_by")]
    order_by_clock: Option<String>,
}

impl From<ModelArguments> for NamedModel {
    fn from(
        ModelArguments { spec, files, values, constants, invariants, properties, init, next }: ModelArguments,
    ) -> Self {
        let ModelOptions { config, no_deadlock, env } = files;
        Self { spec, config, ignores_deadlock: no_deadlock, env, values, constants, invariants, properties, init, next }
    }
}

impl From<LogArguments> for LogOptions {
    fn from(LogArguments { hidden, max_hidden, ignore, order_by, order_by_clock }: LogArguments) -> Self {
        let by_clock = order_by_clock.map(|key| OrderBy::field(&key, true));
        Self {
            hidden,
            max_hidden,
            ignored: ignore,
            order: order_by.map(|key| OrderBy::field(&key, false)).or(by_clock),
        }
    }
}

/// A script is run before it is written, from the folder in which it will stand.
pub fn prepare_script(path: &Path, force: bool) -> Result<()> {
    outputs::check(path, force)?;
    std::fs::create_dir_all(files::folder_of(path)).map_err(|cause| files::unwritable(path, &cause))
}

pub fn title_of_import(source: &Path) -> String {
    format!("Imported from {}", source.file_name().unwrap_or_default().to_string_lossy())
}

fn constant(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("write NAME=EXPR")?;
    Ok((name.trim().to_owned(), value.trim().to_owned()))
}
