//! Which Java and which TLC, and what that TLC can do, all without starting Java.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use base::{Error, Result};
use regex::bytes::Regex;

use super::{classpath, install};
use crate::host::files;

const OLDEST_MINOR_VERSION: u32 = 15;
/// TLC's manifest loads these from beside its jar.
const COMPANIONS: [&str; 2] = ["CommunityModules-deps.jar", "CommunityModules.jar"];
const HOW_TO_GET: &str = "run `tlawitness tlc install`, or name a tla2tools.jar with --tlc or TLAWITNESS_TLC";

#[derive(Clone, Debug)]
pub struct Tlc {
    pub(super) java: PathBuf,
    classpath: Vec<PathBuf>,
    version: String,
    cdot: bool,
}

/// From `PATH`, else from `JAVA_HOME`.
pub fn java() -> Result<PathBuf> {
    let at_home = || which::which(Path::new(&std::env::var_os("JAVA_HOME")?).join("bin/java")).ok();
    let found = which::which("java").ok().or_else(at_home).and_then(|path| std::path::absolute(path).ok());
    found.ok_or_else(|| {
        Error::no_verdict("Java was not found on PATH or under JAVA_HOME, and TLC needs it")
            .help("install Java 11 or later (on Debian: `apt install default-jre-headless`), or use --engine embedded")
    })
}

impl Tlc {
    /// The named classpath, else the installed TLC, else one on `CLASSPATH`.
    pub fn find(named: Option<&OsStr>) -> Result<Self> {
        Self::with_java(java()?, named)
    }

    pub fn with_java(java: PathBuf, named: Option<&OsStr>) -> Result<Self> {
        let mut classpath = match named.filter(|named| !named.is_empty()) {
            Some(named) => classpath::split(named),
            None => unnamed().ok_or_else(|| Error::no_verdict("no TLC jar was found").help(HOW_TO_GET))?,
        };
        if let Some(missing) = classpath.iter().find(|entry| !entry.exists()) {
            return Err(Error::no_verdict(format!("the TLC jar {} does not exist", missing.display())).help(HOW_TO_GET));
        }
        let shown = classpath::join(&classpath)?.display().to_string();
        let version = version_of(&classpath)
            .ok_or_else(|| Error::no_verdict(format!("there is no TLC in `{shown}`")).help(HOW_TO_GET))?;
        let minor = version.strip_prefix("2.").and_then(|minor| minor.parse::<u32>().ok());
        if minor.is_some_and(|minor| minor < OLDEST_MINOR_VERSION) {
            let message = format!("TLC {version} in `{shown}` is too old: 2.{OLDEST_MINOR_VERSION} or later is needed");
            return Err(Error::no_verdict(message).help(HOW_TO_GET));
        }
        let jars = classpath.iter().filter(|entry| entry.is_file());
        let beside: Vec<_> = jars.flat_map(|jar| COMPANIONS.map(|name| files::folder_of(jar).join(name))).collect();
        for companion in beside {
            if companion.is_file() && !classpath.contains(&companion) {
                classpath.push(companion);
            }
        }
        let tool = classpath::read(&classpath, "tlc2/tool/impl/Tool.class").unwrap_or_default();
        let cdot = tool.windows(5).any(|bytes| bytes == b".cdot");
        Ok(Self { java, classpath, version, cdot })
    }

    /// Such as `2.15`. Builds that are not numbered give their date.
    pub fn version(&self) -> &str {
        &self.version
    }

    pub fn evaluates_cdot(&self) -> bool {
        self.cdot
    }

    pub fn classpath(&self) -> &[PathBuf] {
        &self.classpath
    }

    /// The entry of the classpath that holds TLC itself, if it is a file.
    pub fn jar(&self) -> Option<&Path> {
        let holds_tlc = |entry: &&PathBuf| version_of(std::slice::from_ref(entry)).is_some();
        self.classpath.iter().find(holds_tlc).map(PathBuf::as_path).filter(|entry| entry.is_file())
    }

    pub fn has_module(&self, name: &str) -> bool {
        let places = [format!("tla2sany/StandardModules/{name}.tla"), format!("{name}.tla")];
        places.iter().any(|place| classpath::read(&self.classpath, place).is_some())
    }

    /// The error for a spec that needs `what`.
    pub fn too_old_for(&self, what: &str) -> Error {
        Error::unsupported(format!("TLC {} is too old for this spec, which needs {what}", self.version))
            .help("name a newer tla2tools.jar (release 1.8.0, TLC 2.20) with --tlc, or use --engine embedded")
    }
}

fn unnamed() -> Option<Vec<PathBuf>> {
    let installed = install::jar().ok().filter(|jar| jar.is_file());
    installed.map(|jar| vec![jar]).or_else(|| {
        let mut classpath = classpath::split(&std::env::var_os("CLASSPATH")?);
        classpath.retain(|entry| entry.exists());
        version_of(&classpath).map(|_| classpath)
    })
}

/// Nothing if the classpath holds no TLC.
pub(super) fn version_of(classpath: &[PathBuf]) -> Option<String> {
    let search = |bytes: &[u8], pattern: &str| {
        Some(String::from_utf8_lossy(&Regex::new(pattern).ok()?.captures(bytes)?[1]).into_owned())
    };
    classpath.chunks(1).find_map(|entry| {
        let numbered = search(&classpath::read(entry, "tlc2/TLCGlobals.class")?, r"(?-u)Version (\d+\.\d+) of");
        let dated = || search(&classpath::read(entry, "META-INF/MANIFEST.MF")?, r"(?-u)Build-TimeStamp: ([\d-]+)");
        Some(numbered.or_else(dated).unwrap_or_else(|| "(unknown version)".into()))
    })
}
