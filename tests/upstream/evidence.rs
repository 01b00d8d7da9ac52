//! Seeds, vacuity and a search on CCF's own spec.

use serde_json::{Value, json};

use crate::support::{tlawitness, upstream};

fn answer(status: i32, line: &str) -> Value {
    let mut command = tlawitness();
    command.args(line.split(' ')).args(["--format", "json"]);
    for name in ["RaftFix", "CommunityModules"] {
        command.arg("--source").arg(format!("{name}={}", upstream(name).display()));
    }
    let output = command.output().unwrap();
    assert_eq!(output.status.code(), Some(status), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

#[test]
fn the_published_seed_is_legal_and_differs_in_sent_index_alone() {
    let report = answer(1, "seed check examples/ccf/upstream.witness MCseed");
    assert_eq!((&report["legal"], &report["breaks"]), (&json!(true), &json!([])));
    let row = |each: &Value| ["path", "by_hand", "reached"].map(|key| each[key].as_str().unwrap()).join(" ");
    let rows: Vec<String> = report["differences"].as_array().unwrap().iter().map(row).collect();
    let expected = ["[n1][n1] 8 6", "[n1][n2] 4 6", "[n2][n1] 6 4", "[n2][n2] 6 4", "[n2][n3] 6 4"];
    assert_eq!(rows, expected.map(|row| format!("sentIndex{row}")));
}

#[test]
fn the_fixed_invariant_is_never_triggered_on_the_steps() {
    let report = answer(0, "run examples/ccf/upstream.witness --engine embedded");
    let warnings = report["witnesses"][0]["runs"][1]["warnings"].as_array().unwrap();
    let is_it = |warning: &Value| warning["message"].as_str().unwrap().contains("in LeaderCompleteness is never true");
    assert!(warnings.iter().any(is_it), "{warnings:?}");
}
