//! Which Java and which TLC, and what that TLC can do, all without starting Java.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use base::{Error, Result};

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
        let classpath = entries(named).ok_or_else(|| Error::no_verdict("no TLC jar was found").help(HOW_TO_GET))?;
        if let Some(missing) = classpath.iter().find(|entry| !entry.exists()) {
            return Err(Error::no_verdict(format!("the TLC jar {} does not exist", missing.display())).help(HOW_TO_GET));
        }
        let shown = classpath::join(&classpath)?.display().to_string();
        let version = classpath::tlc_version(&classpath)
            .ok_or_else(|| Error::no_verdict(format!("there is no TLC in `{shown}`")).help(HOW_TO_GET))?;
        let minor = version.strip_prefix("2.").and_then(|minor| minor.parse::<u32>().ok());
        if minor.is_some_and(|minor| minor < OLDEST_MINOR_VERSION) {
            let message = format!("TLC {version} in `{shown}` is too old: 2.{OLDEST_MINOR_VERSION} or later is needed");
            return Err(Error::no_verdict(message).help(HOW_TO_GET));
        }
        let tool = classpath::read(&classpath, "tlc2/tool/impl/Tool.class").unwrap_or_default();
        let cdot = tool.windows(5).any(|bytes| bytes == b".cdot");
        Ok(Self { java, classpath, version, cdot })
    }

    /// Where modules are looked for last: among the installed CommunityModules, unless the user named others, and in the
    /// other jars and folders of TLC's classpath. This needs no Java, so the embedded engine finds the same modules as TLC.
    pub fn module_places(named: Option<&OsStr>) -> Vec<PathBuf> {
        let mut places = entries(named).unwrap_or_default();
        places.retain(|entry| !Self::is_in(entry) || holds_community_modules(entry));
        let installed_jar = install::modules_jar().ok();
        if places.iter().all(|place| Some(place) == installed_jar.as_ref() || !holds_community_modules(place)) {
            // TLC reads folders before jars.
            places.splice(..0, install::modules_folder().ok());
        }
        places.retain(|place| place.exists());
        places
    }

    /// The first of those places that holds the CommunityModules.
    pub fn community_modules(named: Option<&OsStr>) -> Option<PathBuf> {
        Self::module_places(named).into_iter().find(|place| holds_community_modules(place))
    }

    /// Whether this jar or folder holds TLC itself.
    pub fn is_in(entry: &Path) -> bool {
        classpath::tlc_version(&[entry.to_owned()]).is_some()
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
        self.classpath.iter().map(PathBuf::as_path).find(|entry| Self::is_in(entry)).filter(|entry| entry.is_file())
    }

    /// Whether TLC, given these libraries too, runs the operators of this one of the CommunityModules in Java.
    pub fn has_overrides(&self, module: &str, libraries: &[PathBuf]) -> bool {
        let jars = libraries.iter().filter(|library| library.is_file());
        let entries = Vec::from_iter(self.classpath.iter().chain(jars).cloned());
        classpath::read(&entries, &format!("tlc2/overrides/{module}.class")).is_some()
    }

    pub fn has_module(&self, name: &str) -> bool {
        let places = [format!("tla2sany/StandardModules/{name}.tla"), format!("{name}.tla")];
        places.iter().any(|place| classpath::read(&self.classpath, place).is_some())
    }

    /// The error for a spec that needs `what`.
    pub fn too_old_for(&self, what: &str) -> Error {
        Error::unsupported(format!("TLC {} is too old for this spec, which needs {what}", self.version))
            .help("run `tlawitness tlc install 2.20`, name a newer tla2tools.jar with --tlc, or use --engine embedded")
    }
}

fn holds_community_modules(place: &Path) -> bool {
    classpath::read(&[place.to_owned()], install::A_COMMUNITY_MODULE).is_some()
}

/// The classpath, with the jars that TLC would load from beside its own.
fn entries(named: Option<&OsStr>) -> Option<Vec<PathBuf>> {
    let mut classpath = named.filter(|named| !named.is_empty()).map(classpath::split).or_else(unnamed)?;
    let jars = classpath.iter().filter(|entry| entry.is_file());
    let beside: Vec<_> = jars.flat_map(|jar| COMPANIONS.map(|name| files::folder_of(jar).join(name))).collect();
    for companion in beside {
        if companion.is_file() && !classpath.contains(&companion) {
            classpath.push(companion);
        }
    }
    Some(classpath)
}

fn unnamed() -> Option<Vec<PathBuf>> {
    let installed = install::jar().ok().filter(|jar| jar.is_file());
    installed.map(|jar| vec![jar]).or_else(|| {
        let mut classpath = classpath::split(&std::env::var_os("CLASSPATH")?);
        classpath.retain(|entry| entry.exists());
        classpath::tlc_version(&classpath).map(|_| classpath)
    })
}
