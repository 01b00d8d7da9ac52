//! How long `run.sh` takes. A measurement is kept by the checksum of what was run, so that a bundle can be made again
//! byte for byte.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use base::{Error, Result};

use super::manifest::checksum;
use super::{BundledWitness, Files};
use crate::host::cache;
use crate::host::child::Child;
use crate::host::files;
use crate::host::tlc::Tlc;

#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub struct Time {
    witness: String,
    milliseconds: u64,
    pub machine: String,
}

pub struct Timings {
    path: PathBuf,
    is_users: bool,
    known: BTreeMap<String, Time>,
}

impl Timings {
    /// Without a file of the user's, they are kept in the cache.
    pub fn open(named: Option<&Path>) -> Result<Self> {
        let path =
            named.map_or_else(|| Ok(cache::folder()?.join("timings.json")), |path| Ok::<_, Error>(path.to_owned()))?;
        let known = match std::fs::read(&path).map(|bytes| serde_json::from_slice(&bytes)) {
            Ok(Ok(known)) => known,
            _ if named.is_none() || !path.exists() => BTreeMap::new(),
            _ => {
                return Err(
                    Error::input(format!("{} is not a file of timings", path.display())).help("name a new file")
                );
            }
        };
        Ok(Self { path, is_users: named.is_some(), known })
    }

    /// `folder` holds the files. Fails if `run.sh` does.
    pub(super) fn of(&mut self, entry: &BundledWitness, files: &Files, folder: &Path, tlc: &Tlc) -> Result<Time> {
        let mut ran = format!("{} {}", tlc.version(), checksum(&files["run.sh"]));
        let is_read = |path: &&String| entry.checks.iter().any(|check| check.reads(path, &entry.name));
        ran.extend(files.keys().filter(is_read).map(|path| checksum(&files[path])));
        ran += &super::checks::table(std::slice::from_ref(entry));
        let key = checksum(ran.as_bytes());
        if !self.known.contains_key(&key) {
            self.known.insert(key.clone(), measure(&entry.name, folder, tlc)?);
            let kept = files::write_atomically(&self.path, format!("{:#}\n", serde_json::json!(self.known)));
            kept.or_else(|error| if self.is_users { Err(error) } else { Ok(()) })?;
        }
        Ok(self.known[&key].clone())
    }
}

fn measure(name: &str, folder: &Path, tlc: &Tlc) -> Result<Time> {
    let mut shell = Command::new("sh");
    shell.arg("run.sh").arg(name).current_dir(folder).env("LOGS", "logs").env("TMPDIR", folder);
    for variable in ["TLA2TOOLS", "TLAWITNESS_TLC", "CLASSPATH", "JAVA_OPTS"] {
        shell.env_remove(variable);
    }
    let unpacked_tlc = tlc.classpath().iter().find(|entry| entry.is_dir() && Tlc::is_in(entry));
    shell.envs(unpacked_tlc.map(|classes| ("TLA2TOOLS", classes)));
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut shell, 0);
    let started = Instant::now();
    let (status, said) = Child::output(shell)?;
    if !status.success() {
        let said: Vec<&str> =
            said.lines().filter(|line| !line.starts_with("ok ") && !line.contains(" log: ")).collect();
        let error = Error::no_verdict(format!("the bundle's own `run.sh {name}` fails:\n{}", said.join("\n")));
        return Err(error.help("a bundle holds modules and jars, but no data files and no folders of classes"));
    }
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let machine =
        format!("{} on {} with {}", std::env::consts::OS, std::env::consts::ARCH, base::counted(cores, "core"));
    Ok(Time { witness: name.to_owned(), milliseconds: started.elapsed().as_millis() as u64, machine })
}

/// Their sum. Unless it `is_exact`, it is rounded up so far that a new measurement seldom changes it.
pub fn in_words(times: &[&Time], is_exact: bool) -> String {
    const BOUNDS: [(u64, &str); 5] =
        [(60, "1 minute"), (300, "5 minutes"), (900, "15 minutes"), (3600, "1 hour"), (14_400, "4 hours")];
    let seconds = times.iter().fold(0u64, |sum, time| sum.saturating_add(time.milliseconds)).div_ceil(1000);
    match BOUNDS.iter().find(|(bound, _)| seconds < *bound && !is_exact) {
        Some((_, bound)) => format!("under {bound}"),
        None => humantime::format_duration(Duration::from_secs(seconds)).to_string(),
    }
}
