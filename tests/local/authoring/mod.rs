//! Writing scripts: `seek`, `fill`, `new`, `step`, `shrink`, `fmt` and `lsp`.

mod fmt;
mod lsp;
mod new;
mod seek;
mod shrink;
mod step;

use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;

use crate::support::{exits_with, tlawitness};

const SCRIPT: &str = "a.witness";
const ONE_VARIANT: &str = "spec Counter\nconst Limit = 4\nconst Guarded = FALSE\ninvariant Bounded\n";
const TWO_VARIANTS: &str = "spec Counter\nconst Limit = 4\ninvariant Bounded\n\
    variant open\n  const Guarded = FALSE\nend\nvariant guarded\n  const Guarded = TRUE\nend\n";

/// A folder with `Counter.tla` and a script.
struct Desk(tempfile::TempDir);

impl Desk {
    fn new(head: &str, steps: &str) -> Self {
        let desk = Self(tempfile::Builder::new().prefix("a desk é").tempdir().unwrap());
        desk.write("Counter.tla", include_str!("Counter.tla"));
        desk.write(SCRIPT, &format!("{head}{steps}"));
        desk
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, text: &str) {
        std::fs::write(self.path(name), text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// The script after its head, with no blanks doubled before a caption.
    #[track_caller]
    fn steps(&self, head: &str) -> String {
        let text = self.read(SCRIPT);
        let steps = text.strip_prefix(head).unwrap_or_else(|| panic!("{text}"));
        regex::Regex::new(r"(\S) +\\\*").unwrap().replace_all(steps, r"$1 \*").into_owned()
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = tlawitness();
        command.current_dir(self.0.path()).args(arguments.split(' '));
        command
    }

    #[track_caller]
    fn exits(&self, status: i32, arguments: &str) -> String {
        exits_with(status, &mut self.command(arguments))
    }

    #[track_caller]
    fn piped(&self, status: i32, arguments: &str, input: &str) -> String {
        self.write("input", input);
        exits_with(status, self.command(arguments).stdin(std::fs::File::open(self.path("input")).unwrap()))
    }

    /// The steps that the first variant of a passing script takes.
    #[track_caller]
    fn taken(&self, script: &str) -> Vec<String> {
        let output = self.command(&format!("run {script} --engine embedded --format json")).output().unwrap();
        let report: Value = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!(report["ok"], true, "{report:#}");
        let steps = report["witnesses"][0]["runs"][0]["story"]["steps"].as_array().unwrap();
        steps.iter().map(|step| step["text"].as_str().unwrap().to_owned()).collect()
    }
}

#[track_caller]
fn assert_says(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "`{part}` is not in:\n{text}");
    }
}
