//! Writing the CCF witness on the upstream spec.

use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::support::editor::Editor;
use crate::support::{exits_with, in_repository, tlawitness, upstream};

fn command(name: &str) -> Command {
    let mut command = tlawitness();
    command.arg(name);
    for source in ["RaftFix", "CommunityModules"] {
        command.arg(format!("--source={source}={}", upstream(source).display()));
    }
    command
}

/// The step at which the original breaks the invariant, in a witness that passes.
fn violating_step(script: &Path, engine: &str) -> u64 {
    let mut run = command("run");
    run.arg(script)
        .args(["--format", "json", "--engine", engine, "--tlc"])
        .arg(upstream("RaftFix").join("lib/tla2tools.jar"));
    let report: Value = serde_json::from_slice(&run.output().unwrap().stdout).unwrap();
    let runs = &report["witnesses"][0]["runs"];
    assert_eq!(report["ok"], true, "{report:#}");
    assert_eq!((&runs[0]["violated"][0], &runs[1]["outcome"]), (&"LeaderCompletenessInv".into(), &"holds".into()));
    runs[0]["step"].as_u64().unwrap()
}

/// The published steps under the upstream spec, wherever the script lies.
fn published(steps: impl Iterator<Item = String>) -> String {
    let head = format!("include \"{}\"\n", in_repository("examples/ccf/joined.part").display());
    head + &steps.collect::<String>() + "then original violates LeaderCompletenessInv\nthen fixed holds\n"
}

fn lines() -> impl Iterator<Item = String> {
    include_str!("../../examples/ccf/steps.part").lines().map(|line| format!("{line}\n"))
}

fn is_step(line: &str) -> bool {
    line.starts_with(char::is_uppercase)
}

#[test]
fn fill_writes_the_bug_from_waypoints_alone() {
    let waypoints = std::fs::read_to_string(in_repository("examples/ccf/waypoints.witness")).unwrap();
    assert!(
        waypoints.matches("\nseek ").count() <= 12 && !waypoints.lines().any(is_step) && !waypoints.contains("using")
    );
    let folder = tempfile::tempdir().unwrap();
    let filled = folder.path().join("filled.witness");
    exits_with(0, command("fill").args(["examples/ccf/waypoints.witness", "-o"]).arg(&filled));
    assert!(!std::fs::read_to_string(&filled).unwrap().contains("\nseek "));
    assert_eq!(violating_step(&filled, "both"), 26);
}

#[test]
fn shrink_takes_twenty_idle_steps_out_again() {
    let folder = tempfile::tempdir().unwrap();
    let script = folder.path().join("padded.witness");
    for (keeps_assertions, shortest) in [(true, 35), (false, 26)] {
        // n2 is cut off, and writes entries that nobody hears of.
        let mut count = 0;
        let padded = lines().filter(|line| keeps_assertions || is_step(line)).map(|line| {
            count += usize::from(is_step(&line));
            if is_step(&line) && (15..35).contains(&count) { line + "ClientRequest(n2)\n" } else { line }
        });
        std::fs::write(&script, published(padded)).unwrap();
        assert_eq!(violating_step(&script, "embedded"), 58);
        exits_with(0, command("shrink").arg(&script).args(["--search", "0", "--budget", "1h"]));
        assert_eq!(violating_step(&script, "embedded"), shortest);
    }
}

#[test]
fn the_language_server_finds_a_missing_receive() {
    let (mut editor, path) = (Editor::start(&mut command("lsp")), in_repository("examples/ccf/unsaved.witness"));
    let errors = |found: Vec<Value>| found.into_iter().filter(|each| each["severity"] == 1).collect::<Vec<_>>();
    assert!(errors(editor.open(&path, &published(lines()))).is_empty());
    let found =
        errors(editor.edit(&path, &published(lines().filter(|line| !line.contains("n2 counts the vote"))), &path));
    assert!(found[0]["message"].as_str().unwrap().contains("`original` blocks at step 11"), "{found:?}");
    editor.leave();
}
