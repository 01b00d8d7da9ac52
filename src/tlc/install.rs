//! Downloading a TLC release into the cache.

use std::path::PathBuf;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use sha2::{Digest, Sha256};

use super::find::version_of;
use crate::base::{Error, Result, cache, files, interrupt};

/// The newest release whose file stays the same, so that its checksum can be pinned.
pub const RELEASE_URL: &str = "https://github.com/tlaplus/tlaplus/releases/download/v1.7.4/tla2tools.jar";
pub const RELEASE_SHA256: &str = "936a262061c914694dfd669a543be24573c45d5aa0ff20a8b96b23d01e050e88";

const LARGEST_JAR: u64 = 256 << 20;
const TO_ANSWER: Duration = Duration::from_secs(30);
const TO_FINISH: Duration = Duration::from_secs(900);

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

/// On a thread of its own, so that Ctrl-C need not wait for a stalled server.
fn download(url: &str) -> Result<Vec<u8>> {
    let request = ureq::get(url).config().timeout_connect(Some(TO_ANSWER)).timeout_recv_response(Some(TO_ANSWER));
    let request = request.timeout_global(Some(TO_FINISH)).build();
    let (sender, receiver) = channel();
    std::thread::spawn(move || {
        sender
            .send(request.call().and_then(|mut reply| reply.body_mut().with_config().limit(LARGEST_JAR).read_to_vec()))
            .ok()
    });
    let cause = loop {
        match receiver.recv_timeout(Duration::from_millis(50)) {
            Ok(Ok(bytes)) => return Ok(bytes),
            Ok(Err(cause)) => break cause.to_string(),
            Err(RecvTimeoutError::Timeout) => interrupt::check()?,
            Err(cause) => break cause.to_string(),
        }
    };
    let help = "name a mirror with --url, or a tla2tools.jar that you have with TLAWITNESS_TLC";
    Err(Error::no_verdict(format!("cannot download {url}: {cause}")).help(help))
}
