//! A run's JSON report as one line for each variant and branch, so that a test can pin a whole table.

use std::path::Path;
use std::process::Command;

use serde_json::Value;

/// Runs `tlawitness run …` on both engines, checks that all passes and that each engine confirmed it, and compares the
/// outcomes with `expected`, whose lines read `witness variant[/branch]: outcome [names] at step` or `… in N states`.
#[track_caller]
pub fn both_engines_give(run: &mut Command, expected: &str) {
    let output = run.args(["--engine", "both", "--format", "json"]).output().unwrap();
    let said = String::from_utf8_lossy(&[&output.stdout[..], &output.stderr].concat()).into_owned();
    assert_eq!(output.status.code(), Some(0), "{run:?}\n{said}");
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    let mut found = Vec::new();
    for witness in report["witnesses"].as_array().unwrap() {
        let name = Path::new(witness["file"].as_str().unwrap()).file_stem().unwrap().display();
        for run in witness["runs"].as_array().unwrap() {
            assert_eq!(run["engines"], serde_json::json!(["embedded", "tlc"]), "{name}");
            found.push(format!("{name} {}", line(run)));
        }
    }
    let mut expected: Vec<_> = expected.trim().lines().map(str::trim).collect();
    found.sort();
    expected.sort();
    assert!(found == expected, "the outcomes are now:\n{}", found.join("\n"));
}

fn line(run: &Value) -> String {
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let branch = run["branch"].as_str().map(|name| format!("/{name}")).unwrap_or_default();
    let names: String = run["violated"].as_array().unwrap().iter().map(|name| format!(" {}", text(name))).collect();
    // Only a complete search has a count that does not depend on the engine.
    let extent = match (run["outcome"].as_str().unwrap(), run["distinct_states"].as_u64()) {
        ("holds", Some(states)) => format!(" in {states} states"),
        ("finds nothing", _) => String::new(),
        _ => format!(" at {}", run["step"]),
    };
    format!("{}{branch}: {}{names}{extent}", text(&run["variant"]), text(&run["outcome"]))
}
