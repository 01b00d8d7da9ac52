//! Pinned git repositories, checked out in the cache. A commit id settles the content, so it alone names a checkout.

mod git;

use std::fs::TryLockError;
use std::path::{Path, PathBuf};
use std::time::Duration;

use base::{Error, Result};
use system::interrupt;

use crate::host::cache;
use crate::host::files;
use crate::witness::plan::{Pin, Sources};

const SCHEMES: [&str; 5] = ["https", "http", "ssh", "git", "file"];

/// The checkouts in the user's cache.
pub struct Cache {
    /// Whether a missing one is fetched.
    pub fetches: bool,
}

impl Sources for Cache {
    fn validate(&self, pin: &Pin) -> Result<()> {
        pin.validate()
    }

    fn checkout(&self, pin: &Pin) -> Result<Option<PathBuf>> {
        if self.fetches { bring(pin).map(Some) } else { locate(pin) }
    }
}

/// The checkout, if it has been fetched. Never uses the network.
pub fn locate(pin: &Pin) -> Result<Option<PathBuf>> {
    pin.validate()?;
    Ok(pin.checkout().ok().filter(|folder| folder.is_dir()))
}

/// The checkout, fetched if need be. It appears whole or not at all.
pub fn bring(pin: &Pin) -> Result<PathBuf> {
    if let Some(checkout) = locate(pin)? {
        return Ok(checkout);
    }
    let checkout = pin.checkout()?;
    let unwritable = |cause| cache::unwritable(&checkout, &cause);
    let lock = cache::lock_file(&checkout).map_err(unwritable)?;
    while let Err(refusal) = lock.try_lock() {
        if let TryLockError::Error(cause) = refusal {
            return Err(unwritable(cause));
        }
        interrupt::check()?;
        std::thread::sleep(Duration::from_millis(50));
    }
    if !checkout.is_dir() {
        // One name for the draft, so that what a killed fetch left is cleared by the next.
        let draft = checkout.with_extension("partial");
        let _ = std::fs::remove_dir_all(&draft);
        let (repository, tree) = (draft.join("git"), draft.join("tree"));
        let brought = std::fs::create_dir_all(&tree)
            .map_err(unwritable)
            .and_then(|()| git::check_out(pin, &repository, &tree))
            .and_then(|()| std::fs::rename(&tree, &checkout).map_err(unwritable));
        let _ = std::fs::remove_dir_all(&draft);
        brought?;
    }
    Ok(checkout)
}

/// The paths of a checkout's submodules, which are left empty.
pub fn submodules(checkout: &Path) -> Vec<String> {
    let listing = std::fs::read_to_string(checkout.join(".gitmodules")).unwrap_or_default();
    let settings = listing.lines().filter_map(|line| line.split_once('='));
    settings.filter(|(key, _)| key.trim() == "path").map(|(_, path)| path.trim().to_owned()).collect()
}

impl Pin {
    fn checkout(&self) -> Result<PathBuf> {
        Ok(cache::folder()?.join("sources").join(self.commit.to_ascii_lowercase()))
    }

    fn validate(&self) -> Result<()> {
        let Self { url, commit, span, .. } = self;
        if ![40, 64].contains(&commit.len()) || !commit.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            let help = "a branch or tag can move; `git rev-parse HEAD` prints the 40 digits of a commit";
            return Err(Error::input(format!("{commit:?} is not a full commit id")).at(span).help(help));
        }
        let (scheme, rest) = url.split_once("://").unwrap_or(("file", url));
        let names_a_helper = url.split(['/', '[']).next().is_some_and(|start| start.contains("::"));
        let host = rest.split('/').next().unwrap_or_default();
        let like_an_option = host.split(['@', ':']).any(|part| part.trim_start_matches('[').starts_with('-'));
        if !SCHEMES.contains(&scheme)
            || rest.is_empty()
            || names_a_helper
            || like_an_option
            || url.contains(char::is_control)
        {
            let help = format!("write a path, user@host:path, or a URL that starts with one of {}", SCHEMES.join(", "));
            return Err(Error::input(format!("{url:?} is not the address of a git repository")).at(span).help(help));
        }
        Ok(())
    }

    fn address(&self) -> PathBuf {
        // As git reads it: a colon before any slash names a scheme or a host.
        if self.url.split('/').next().is_some_and(|start| start.contains(':')) {
            return self.url.clone().into();
        }
        let path = files::folder_of(&self.span.file.path).join(Path::new(&self.url));
        std::path::absolute(&path).unwrap_or(path)
    }
}
