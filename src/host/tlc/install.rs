//! Bringing TLC and the CommunityModules into the cache.

use std::path::{Path, PathBuf};
use std::process::Command;

use base::{Error, Result, SourceFile};
use sha2::{Digest, Sha256};

use super::classpath;
use crate::host::child::Child;
use crate::host::{cache, fetch, files};
use crate::witness::plan::Pin;

/// A jar whose file stays the same, so that its checksum can be pinned.
pub struct Download {
    pub url: &'static str,
    pub sha256: &'static str,
}

/// Release 1.7.4.
pub const TLC_2_19: Download = Download {
    url: "https://github.com/tlaplus/tlaplus/releases/download/v1.7.4/tla2tools.jar",
    sha256: "936a262061c914694dfd669a543be24573c45d5aa0ff20a8b96b23d01e050e88",
};
/// The file of release 1.8.0 is replaced with each build. This is the build 8fca17f, which RaftFix keeps a copy of.
pub const TLC_2_20: Download = Download {
    url: "https://raw.githubusercontent.com/granular-storage/RaftFix/8aa8fcd134309eae270de66fe930b9bedb1f8475/lib/tla2tools.jar",
    sha256: "f39a9ae9f2665d7ff05007df5fcf43ba9f816eb4ef79db635f78300e62dca7bc",
};
/// The CommunityModules of December 2024 with their Java overrides, as TLC's own repository keeps them. They need 2.20.
pub const OVERRIDES: Download = Download {
    url: "https://raw.githubusercontent.com/tlaplus/tlaplus/cc6b616cf7e7384a8335e74f36c446a0cede5bad/tlatools/org.lamport.tlatools/lib/CommunityModules.jar",
    sha256: "3cacb3d9af6ae4de500d32c83b227a5d8ab492e1030b70b2941ac77fa2aa3a14",
};

const MODULES_URL: &str = "https://github.com/tlaplus/CommunityModules";
const MODULES_COMMIT: &str = "a8068a4c21ed76b339b9a2aa6de69d78f64f6422";
/// One of the CommunityModules, by which a folder or a jar is known to hold them.
pub const A_COMMUNITY_MODULE: &str = "SequencesExt.tla";

const CURL_OPTIONS: &str = "--silent --show-error --fail --location --globoff --proto =http,https \
                            --max-filesize 268435456 --connect-timeout 30 --speed-time 30 --speed-limit 1 --max-time 900";

/// Where the installed TLC is, or will be.
pub fn jar() -> Result<PathBuf> {
    Ok(cache::folder()?.join("tlc").join("tla2tools.jar"))
}

/// Where the installed CommunityModules are, or will be.
pub fn modules_folder() -> Result<PathBuf> {
    Ok(cache::folder()?.join("tlc").join("CommunityModules"))
}

/// TLC loads a jar of this name from beside its own.
pub fn modules_jar() -> Result<PathBuf> {
    Ok(jar()?.with_file_name("CommunityModules-deps.jar"))
}

/// Installs a jar of TLC or of the CommunityModules, and gives its path. On any failure, what was there stays.
pub fn install_jar(url: &str, sha256: &str) -> Result<PathBuf> {
    if sha256.len() != 64 || hex::decode(sha256).is_err() {
        return Err(
            Error::input(format!("{sha256:?} is not a SHA-256 checksum")).help("give its 64 hexadecimal digits")
        );
    }
    let (jar, modules_jar) = (jar()?, modules_jar()?);
    let is_wanted = |path: &&PathBuf| std::fs::read(path).is_ok_and(|old| checksum(&old).eq_ignore_ascii_case(sha256));
    if let Some(present) = [&jar, &modules_jar].into_iter().find(is_wanted) {
        return Ok(present.clone());
    }
    let bytes = download(url)?;
    let found = checksum(&bytes);
    if !found.eq_ignore_ascii_case(sha256) {
        let message = format!("{url} has the checksum {found}, not {sha256}; nothing was installed");
        return Err(Error::no_verdict(message).help("for another jar than the pinned one, give its --sha256"));
    }
    let drafts = drafts_beside(&jar)?;
    let draft = [drafts.path().join("draft")];
    files::write_atomically(&draft[0], bytes)?;
    let target = if classpath::tlc_version(&draft).is_some() {
        jar
    } else if classpath::read(&draft, A_COMMUNITY_MODULE).is_some() {
        modules_jar
    } else {
        let message = format!("{url} is not a TLC jar, nor one of the CommunityModules; nothing was installed");
        return Err(Error::no_verdict(message));
    };
    std::fs::rename(&draft[0], &target).map_err(|cause| cache::unwritable(&target, &cause))?;
    Ok(target)
}

/// Removes the pinned overrides, which keep an older TLC from starting. A jar that the user chose stays.
pub fn remove_overrides() -> Result<()> {
    let jar = modules_jar()?;
    if std::fs::read(&jar).is_ok_and(|bytes| checksum(&bytes) == OVERRIDES.sha256) {
        std::fs::remove_file(&jar).map_err(|cause| cache::unwritable(&jar, &cause))?;
    }
    Ok(())
}

fn checksum(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}

/// Installs the TLA+ text of the CommunityModules, which both engines and every TLC can read, and gives its folder.
pub fn install_modules() -> Result<PathBuf> {
    let folder = modules_folder()?;
    let line = format!("source CommunityModules git \"{MODULES_URL}\" at \"{MODULES_COMMIT}\"");
    let span = SourceFile::new("tlc install", &line).span(0..line.len());
    let pin = Pin { name: "CommunityModules".into(), url: MODULES_URL.into(), commit: MODULES_COMMIT.into(), span };
    let help = "with a copy at hand, name its folder `modules` with -I";
    let checkout = fetch::bring(&pin).map_err(|cause| Error::no_verdict(cause.message()).help(help))?;
    let drafts = drafts_beside(&folder)?;
    let copy = || {
        let draft = drafts.path().join("draft");
        std::fs::create_dir(&draft)?;
        std::fs::copy(checkout.join("LICENSE"), draft.join("LICENSE"))?;
        for entry in std::fs::read_dir(checkout.join("modules"))? {
            let entry = entry?;
            if entry.path().extension().is_some_and(|extension| extension == "tla") {
                std::fs::copy(entry.path(), draft.join(entry.file_name()))?;
            }
        }
        if folder.exists() {
            std::fs::rename(&folder, drafts.path().join("old"))?;
        }
        std::fs::rename(draft, &folder)
    };
    copy().map_err(|cause| cache::unwritable(&folder, &cause))?;
    Ok(folder)
}

fn drafts_beside(path: &Path) -> Result<tempfile::TempDir> {
    let folder = files::folder_of(path);
    let drafts = std::fs::create_dir_all(folder).and_then(|()| tempfile::tempdir_in(folder));
    drafts.map_err(|cause| cache::unwritable(path, &cause))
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
