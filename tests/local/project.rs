//! A folder with a spec and a script in it, for the tests of the language.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

use crate::support::{exits_with, tlawitness, tlc_jar};

pub const TOY: &str = include_str!("../specs/Toy.tla");

/// Four lines, so that a script after them starts at line 5.
pub const HEAD: &str = "spec Toy\nvalues a, b, Nobody\nconst Procs = {a, b}\nconst Limit = 5\n";

pub struct Project(tempfile::TempDir);

impl Project {
    pub fn toy() -> Self {
        Self(tempfile::tempdir().unwrap()).with("Toy.tla", TOY)
    }

    pub fn with(self, name: &str, content: impl AsRef<[u8]>) -> Self {
        self.write(name, content);
        self
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    /// The program, in this folder.
    pub fn command(&self, words: &str) -> Command {
        let mut command = tlawitness();
        command.current_dir(self.0.path()).args(words.split(' '));
        command
    }

    pub fn git(&self, arguments: &[&str]) -> String {
        let mut git = Command::new("git");
        git.current_dir(self.0.path()).args(["-c", "user.name=test", "-c", "user.email=test@example.invalid"]);
        exits_with(0, git.args(["-c", "commit.gpgsign=false"]).args(arguments)).trim().to_owned()
    }

    pub fn commit(&self, message: &str) -> String {
        self.git(&["init", "--quiet"]);
        self.git(&["add", "."]);
        self.git(&["commit", "--quiet", "--allow-empty", "--message", message]);
        self.git(&["rev-parse", "HEAD"])
    }

    /// The JSON of the one witness.
    pub fn run(&self, script: &str, flags: &str, status: i32) -> Value {
        self.write("w.witness", script);
        let mut command = self.command(&format!("run w.witness --format json {flags}"));
        let output = command.env("TLAWITNESS_TLC", tlc_jar()).output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        let report: Value = serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{script}\n{said}"));
        let witness = &report["witnesses"][0];
        assert_eq!(output.status.code(), Some(status), "{script}\n{said}\n{}\n{}", outcomes(witness), faults(witness));
        assert_eq!(report["ok"], status == 0);
        witness.clone()
    }

    /// On both engines. `expected` is as [`outcomes`] has it.
    pub fn passes(&self, script: &str, expected: &str) -> Value {
        let witness = self.run(script, "--engine both", 0);
        assert_eq!(outcomes(&witness), expected, "{script}");
        assert_eq!(witness["runs"][0]["engines"], serde_json::json!(["embedded", "tlc"]));
        witness
    }

    /// On both engines. `expected` is part of a `line: message`.
    pub fn fails(&self, script: &str, expected: &str) -> Value {
        self.says(script, "--engine both", 1, expected)
    }

    /// As bad input, before any engine is needed.
    pub fn refuses(&self, script: &str, expected: &str) -> Value {
        let witness = self.says(script, "--engine embedded", 2, expected);
        assert!(witness["error"]["line"].is_u64(), "{script}");
        witness
    }

    pub fn says(&self, script: &str, flags: &str, status: i32, expected: &str) -> Value {
        let witness = self.run(script, flags, status);
        assert!(faults(&witness).contains(expected), "{script}\nwanted: {expected}\ngot: {}", faults(&witness));
        witness
    }

    /// Plain TLC on a module, which flags may precede: its exit status and output.
    pub fn by_hand(&self, folder: &str, module: &str) -> (i32, String) {
        let home = self.path("home");
        self.write("home/.tlaplus/esc.txt", "NO_STATISTICS\n");
        let mut java = Command::new("java");
        java.current_dir(self.path(folder)).args(["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]);
        java.args(["user.home", "java.io.tmpdir"].map(|property| format!("-D{property}={}", home.display())));
        java.arg("-cp").arg(tlc_jar()).args(["tlc2.TLC", "-metadir"]).arg(home.join("states")).args(module.split(' '));
        let output = java.output().unwrap();
        let _ = std::fs::remove_dir_all(home);
        (output.status.code().unwrap(), String::from_utf8_lossy(&output.stdout).into_owned())
    }
}

pub fn toy(script: &str) -> String {
    format!("{HEAD}{script}\n")
}

pub fn passes(script: &str, expected: &str) -> Value {
    Project::toy().passes(&toy(script), expected)
}

pub fn fails(script: &str, expected: &str) -> Value {
    Project::toy().fails(&toy(script), expected)
}

pub fn refuses(script: &str, expected: &str) -> Value {
    Project::toy().refuses(&toy(script), expected)
}

/// `violates Small 3; blocks 2`: each run's outcome, broken checks and step.
pub fn outcomes(witness: &Value) -> String {
    let each = items(&witness["runs"]).map(|run| {
        let words = std::iter::once(&run["outcome"]).chain(items(&run["violated"])).map(|word| word.as_str().unwrap());
        format!("{} {}", words.collect::<Vec<_>>().join(" "), run["step"])
    });
    each.collect::<Vec<_>>().join("; ")
}

/// A `line: message (help)` for each error and failure.
pub fn faults(witness: &Value) -> String {
    let failures = items(&witness["runs"]).flat_map(|run| items(&run["failures"])).chain(items(&witness["failures"]));
    let all = failures.chain(witness.get("error")).map(|fault| {
        let text = |key: &str| fault[key].as_str().unwrap_or_default();
        format!("{}: {} ({})\n", fault["line"], text("message"), text("help"))
    });
    all.collect()
}

pub fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}
