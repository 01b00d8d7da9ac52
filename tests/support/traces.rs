//! What the tests of `import`, `export`, `validate`, `drive` and `artifact` share.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value as Json;

use super::{exits_with, tlawitness};

/// A temporary folder in which the product is run.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        std::fs::write(self.path(name), text).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// All that it prints. The arguments are split at spaces.
    #[track_caller]
    pub fn run(&self, status: i32, arguments: &str) -> String {
        exits_with(status, tlawitness().current_dir(self.0.path()).args(arguments.split_whitespace()))
    }
}

/// All that plain TLC prints when it is run in this folder.
pub fn tlc_output(jar: &Path, folder: &Path, java_options: &[&str], arguments: &[&str]) -> String {
    let home = tempfile::tempdir().unwrap();
    std::fs::create_dir(home.path().join(".tlaplus")).unwrap();
    std::fs::write(home.path().join(".tlaplus/esc.txt"), "NO_STATISTICS\n").unwrap();
    let mut java = Command::new("java");
    java.current_dir(folder).args(["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]).args(java_options);
    java.args(["user.home", "java.io.tmpdir"].map(|name| format!("-D{name}={}", home.path().display())));
    java.arg("-cp").arg(jar).args(["tlc2.TLC", "-metadir"]).arg(home.path().join("states")).args(arguments);
    String::from_utf8(java.output().unwrap().stdout).unwrap()
}

/// The runs of a script that passes on the embedded engine.
#[track_caller]
pub fn passing_runs(script: &Path) -> Vec<Json> {
    let output = tlawitness().args(["run", "--engine", "embedded", "--format", "json"]).arg(script).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    serde_json::from_slice::<Json>(&output.stdout).unwrap()["witnesses"][0]["runs"].as_array().unwrap().clone()
}

/// The states of a script's first run, in ITF without its `#meta`.
#[track_caller]
pub fn exported_states(script: &Path, options: &[String]) -> Vec<Json> {
    let file = tempfile::NamedTempFile::new().unwrap();
    exits_with(0, tlawitness().arg("export").arg(script).args(options).args(["--force", "-o"]).arg(file.path()));
    let mut trace: Json = serde_json::from_slice(&std::fs::read(file.path()).unwrap()).unwrap();
    let states = trace["states"].as_array_mut().unwrap();
    states.iter_mut().for_each(|state| drop(state.as_object_mut().unwrap().remove("#meta")));
    states.clone()
}

/// A bundle's `run.sh`, with nothing of this environment but the folders of the system and of Java.
pub fn run_sh(bundle: &Path) -> Command {
    let java = which::which("java").unwrap();
    let path = std::env::join_paths([java.parent().unwrap(), Path::new("/usr/bin"), Path::new("/bin")]).unwrap();
    let mut shell = Command::new(bundle.join("run.sh"));
    shell.env_clear().env("PATH", path).env("TMPDIR", bundle.parent().unwrap());
    shell
}

/// Changes a file of a bundle and its checksum, so that only TLC can tell.
#[track_caller]
pub fn forge(bundle: &Path, file: &str, old: &str, new: &str) {
    let replace = |file: &str, old: &str, new: &str| {
        let before = std::fs::read_to_string(bundle.join(file)).unwrap();
        assert!(before.contains(old), "{file} lacks {old}");
        let after = before.replacen(old, new, 1);
        std::fs::write(bundle.join(file), &after).unwrap();
        [before, after].map(|text| super::sha256(text.as_bytes()))
    };
    let [before, after] = replace(file, old, new);
    replace("SHA256SUMS", &format!("{before}  {file}"), &format!("{after}  {file}"));
}
