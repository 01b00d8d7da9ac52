//! The checksums and versions of a bundle, and whether a folder still matches them.

use std::collections::BTreeMap;
use std::path::Path;

use base::{Error, Result};
use serde_json::json;
use sha2::{Digest, Sha256};
use walkdir::WalkDir;

use super::inputs::{Origin, bytes};
use super::{BundledWitness, Files};

const MANIFEST: &str = "manifest.json";
/// The same checksums and that of the manifest, as `sha256sum -c` takes them.
const CHECKSUMS: &str = "SHA256SUMS";

#[derive(serde::Deserialize)]
struct Listing {
    files: BTreeMap<String, String>,
}

pub struct Verified {
    pub files: usize,
    /// `changed: PATH`, `missing: PATH` or `added: PATH`.
    pub differences: Vec<String>,
    /// Whether there is a TLC that a reviewer put there, which is no difference.
    pub has_own_jar: bool,
}

pub fn checksum(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}

pub(super) fn add(files: &mut Files, entries: &[BundledWitness], origins: &[Origin], tlc: Option<&str>) {
    let witness = |entry: &BundledWitness| json!({"name": entry.name, "script": entry.script, "tier": entry.tier});
    let manifest = json!({
        "format": 1,
        "versions": {"tlawitness": env!("CARGO_PKG_VERSION"), "tlc": tlc},
        "witnesses": entries.iter().map(witness).collect::<Vec<_>>(),
        "origins": origins,
        "files": checksums(files),
    });
    files.insert(MANIFEST.into(), format!("{manifest:#}\n").into());
    add_checksums(files);
}

pub(super) fn add_checksums(files: &mut Files) {
    files.insert(CHECKSUMS.into(), lines(&checksums(files)).into());
}

pub fn verify(folder: &Path) -> Result<Verified> {
    let path = folder.join(MANIFEST);
    let not_ours = |why: String| Error::input(why).help("name a folder that `tlawitness artifact` made, unpacked");
    let text = bytes(&path).map_err(|cause| not_ours(cause.message().into()))?;
    let listing =
        serde_json::from_slice(&text).map_err(|cause| not_ours(format!("{} is no manifest: {cause}", path.display())));
    let Listing { files: mut listed } = listing?;
    if !listed.contains_key("run.sh") {
        return Err(not_ours(format!("{} does not list run.sh", path.display())));
    }
    listed.insert(MANIFEST.into(), checksum(&text));
    listed.insert(CHECKSUMS.into(), checksum(lines(&listed).as_bytes()));

    // Only what is in the folder is read, wherever the manifest's paths may lead.
    let mut verified = Verified { files: listed.len(), differences: Vec::new(), has_own_jar: false };
    for entry in WalkDir::new(folder).min_depth(1).sort_by_file_name() {
        let entry = entry.map_err(|cause| Error::input(format!("cannot read {}: {cause}", folder.display())))?;
        let name = entry.path().strip_prefix(folder).unwrap_or(entry.path()).to_string_lossy();
        let name = name.replace(std::path::MAIN_SEPARATOR, "/");
        match listed.remove(&name) {
            Some(sum) if entry.file_type().is_file() && checksum(&bytes(entry.path())?) == sum => {}
            Some(_) if name == CHECKSUMS => verified.differences.push(format!("changed: {CHECKSUMS} or {MANIFEST}")),
            Some(_) => verified.differences.push(format!("changed: {name}")),
            None if entry.file_type().is_dir() => {}
            None if name == "lib/tla2tools.jar" || name == "tla2tools.jar" => verified.has_own_jar = true,
            None => verified.differences.push(format!("added: {name}")),
        }
    }
    verified.differences.extend(listed.keys().map(|name| format!("missing: {name}")));
    Ok(verified)
}

fn checksums(files: &Files) -> BTreeMap<String, String> {
    files.iter().map(|(path, bytes)| (path.clone(), checksum(bytes))).collect()
}

fn lines(checksums: &BTreeMap<String, String>) -> String {
    checksums.iter().map(|(path, sum)| format!("{sum}  {path}\n")).collect()
}
