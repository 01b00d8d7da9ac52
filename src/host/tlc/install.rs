//! Downloading a TLC release into the cache.

use std::path::PathBuf;
use std::process::Command;

use base::{Error, Result};
use sha2::{Digest, Sha256};

use super::find::version_of;
use crate::host::cache;
use crate::host::child::Child;
use crate::host::files;

/// The newest release whose file stays the same, so that its checksum can be pinned.
pub const RELEASE_URL: &str = "https://github.com/tlaplus/tlaplus/releases/download/v1.7.4/tla2tools.jar";
pub const RELEASE_SHA256: &str = "936a262061c914694dfd669a543be24573c45d5aa0ff20a8b96b23d01e050e88";

const CURL_OPTIONS: &str = "--silent --show-error --fail --location --globoff --proto =http,https \
                            --max-filesize 268435456 --connect-timeout 30 --speed-time 30 --speed-limit 1 --max-time 900";

/// Where the installed TLC is, or will be.
pub fn jar() -> Result<PathBuf> {
    Ok(cache::folder()?.join("tlc").join("tla2tools.jar"))
}

/// Gives the version of TLC. On any failure, what was installed before stays.
pub fn install(url: &str, sha256: &str) -> Result<String> {
    if sha256.len() != 64 || hex::decode(sha256).is_err() {
        return Err(
            Error::input(format!("{sha256:?} is not a SHA-256 checksum")).help("give its 64 hexadecimal digits")
        );
    }
    let jar = jar()?;
    let checksum = |bytes: &[u8]| hex::encode(Sha256::digest(bytes));
    let not_tlc = || Error::no_verdict(format!("{url} is not a TLC jar; nothing was installed"));
    if std::fs::read(&jar).is_ok_and(|present| checksum(&present).eq_ignore_ascii_case(sha256)) {
        return version_of(&[jar]).ok_or_else(not_tlc);
    }
    let bytes = download(url)?;
    let found = checksum(&bytes);
    if !found.eq_ignore_ascii_case(sha256) {
        let message = format!("{url} has the checksum {found}, not {sha256}; nothing was installed");
        return Err(Error::no_verdict(message).help("for another release than the pinned one, give its --sha256"));
    }
    let unwritable = |cause| cache::unwritable(&jar, &cause);
    std::fs::create_dir_all(files::folder_of(&jar)).map_err(unwritable)?;
    let drafts = tempfile::tempdir_in(files::folder_of(&jar)).map_err(unwritable)?;
    let draft = drafts.path().join("draft");
    std::fs::write(&draft, bytes).map_err(unwritable)?;
    let version = version_of(std::slice::from_ref(&draft)).ok_or_else(not_tlc)?;
    std::fs::rename(&draft, &jar).map_err(unwritable)?;
    Ok(version)
}

/// With the user's own curl, so that their proxy and certificates apply.
fn download(url: &str) -> Result<Vec<u8>> {
    let failure = |cause: &dyn std::fmt::Display| {
        let help = "name a mirror with --url, or a tla2tools.jar that you have with TLAWITNESS_TLC";
        Error::no_verdict(format!("cannot download {url}: {cause}")).help(help)
    };
    let folder = tempfile::tempdir().map_err(|cause| failure(&cause))?;
    let file = folder.path().join("download");
    let mut curl = Command::new(which::which("curl").map_err(|_| failure(&"curl is not installed"))?);
    curl.args(CURL_OPTIONS.split(' ')).arg("--output").arg(&file).args(["--url", url]);
    match Child::output(curl)? {
        (status, _) if status.success() => std::fs::read(&file).map_err(|cause| failure(&cause)),
        (_, said) => Err(failure(&said.trim())),
    }
}
