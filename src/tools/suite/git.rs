//! What has changed in the user's repository.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;

use base::{Error, Result};

use crate::host::files;

/// A work tree, compared with its merge base with some revision.
pub struct Comparison {
    root: PathBuf,
    base: String,
}

impl Comparison {
    pub fn new(inside: &Path, revision: &str) -> Result<Self> {
        let root = root_of(inside)?;
        let unknown = |_| {
            let help =
                "name a branch, tag or commit; a shallow clone must first fetch the history that it shares with HEAD";
            Error::input(format!("git finds no commit that `{revision}` and HEAD have in common")).help(help)
        };
        let base = git(&root, &["merge-base", "--end-of-options", revision, "HEAD"]).map_err(unknown)?;
        Ok(Self { root, base: base.trim().to_owned() })
    }

    /// Committed or not, new and removed files too.
    pub fn changed(&self) -> Result<BTreeSet<PathBuf>> {
        let tracked = git(&self.root, &["diff", "--name-only", "--no-renames", "-z", &self.base, "--"])?;
        let untracked = git(&self.root, &["ls-files", "--others", "--exclude-standard", "-z"])?;
        Ok(tracked
            .split_terminator('\0')
            .chain(untracked.split_terminator('\0'))
            .map(|path| self.root.join(path))
            .collect())
    }

    /// The values, not empty, of a trailer in the commits since the base.
    pub fn trailers(&self, key: &str) -> Result<Vec<String>> {
        let format = format!("--format=%(trailers:key={key},valueonly,unfold)");
        let values = git(&self.root, &["log", &format, &format!("{}..HEAD", self.base), "--"])?;
        Ok(values.lines().map(str::trim).filter(|value| !value.is_empty()).map(str::to_owned).collect())
    }
}

/// The changed files of the repositories that hold these scripts, by their real names.
pub fn changed_around(scripts: &[PathBuf], revision: &str) -> Result<BTreeSet<PathBuf>> {
    let mut comparisons: Vec<Comparison> = Vec::new();
    for script in scripts.iter().map(|script| files::real(script)) {
        let root = script.ancestors().find(|folder| folder.join(".git").exists());
        if comparisons.iter().all(|known| Some(&*known.root) != root) {
            comparisons.push(Comparison::new(files::folder_of(&script), revision)?);
        }
    }
    let changed = comparisons.iter().map(Comparison::changed).collect::<Result<Vec<_>>>()?;
    Ok(changed.iter().flatten().map(|path| files::real(path)).collect())
}

fn root_of(inside: &Path) -> Result<PathBuf> {
    Ok(files::real(Path::new(git(inside, &["rev-parse", "--show-toplevel"])?.trim_end_matches(['\r', '\n']))))
}

fn git(folder: &Path, arguments: &[&str]) -> Result<String> {
    let output = Command::new("git").arg("-C").arg(folder).args(arguments).output();
    let output = output.map_err(|cause| Error::no_verdict(format!("cannot run git: {cause}")).help("install git"))?;
    if !output.status.success() {
        let message = format!("git fails in {}: {}", folder.display(), String::from_utf8_lossy(&output.stderr).trim());
        return Err(Error::input(message).help("this needs a git work tree with at least one commit"));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
