//! A user's own specs and cfgs: which module a cfg belongs to, what is declared of it, and its counterexample as a script.

mod table;
mod witness;

use std::path::{Path, PathBuf};

use base::{Error, Limits, Result, folder_of};
pub use table::ModelTable;
use tla::Config;
pub use witness::{script_heading, witness_text};

use crate::host::files;

/// The module of a cfg: the one with its name, else the one with the longest name that starts its name, else the
/// only one in its folder.
pub fn module_of(config: &Path) -> Result<PathBuf> {
    let stem = |path: &Path| path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let entries = std::fs::read_dir(folder_of(config)).into_iter().flatten().flatten();
    let modules = entries.map(|entry| config.with_file_name(entry.file_name()));
    let modules: Vec<PathBuf> = modules.filter(|path| path.extension().is_some_and(|ending| ending == "tla")).collect();
    let by_name =
        modules.iter().filter(|module| stem(config).starts_with(&stem(module))).max_by_key(|module| stem(module).len());
    by_name.or(modules.first().filter(|_| modules.len() == 1)).cloned().ok_or_else(|| {
        let help = format!("name the module with `tlawitness check Spec.tla --config {} --record`", config.display());
        Error::input(format!("cannot tell which module {} belongs to", config.display())).help(help)
    })
}

/// The cfg that has the module's name, or else the module's own file if that has a `CONFIG` section.
pub fn config_of(module: &Path, limits: &Limits) -> PathBuf {
    let (module, config) = (module.with_extension("tla"), module.with_extension("cfg"));
    let has_section = || files::read(&module, limits).and_then(|file| Config::section_of(&file)).is_ok();
    if !config.exists() && has_section() { module } else { config }
}
