//! A user's own spec and cfg, under `check` and under `explore`.

mod command;
mod configs;
mod generated;
mod outputs;
mod scripts;
mod starts;

use serde_json::Value;

use crate::project::Project;
use crate::support::tlc_jar;

/// A folder with `M.tla` and `M.cfg`.
fn model(body: &str, config: &str) -> Project {
    Project::toy().with("M.tla", module("M", body)).with("M.cfg", config)
}

fn module(name: &str, body: &str) -> String {
    format!("---- MODULE {name} ----\nEXTENDS Naturals, Sequences, TLC\n{body}\n====\n")
}

/// A script on that model.
fn script(lines: &str) -> String {
    format!("spec M\nconfig \"M.cfg\"\n{lines}\n")
}

/// The JSON of the one run of `check`.
#[track_caller]
fn check(project: &Project, flags: &str, status: i32) -> Value {
    let mut command = project.command(&format!("check M.tla --format json {flags}"));
    let output = command.env("TLAWITNESS_TLC", tlc_jar()).output().unwrap();
    let said = String::from_utf8_lossy(&[&output.stdout[..], &output.stderr].concat()).into_owned();
    assert_eq!(output.status.code(), Some(status), "{}\n{}\n{said}", project.read("M.tla"), project.read("M.cfg"));
    serde_json::from_slice::<Value>(&output.stdout).unwrap()["witnesses"][0]["runs"][0].clone()
}

/// It counts from 0 to 3, and stops there.
const COUNTER: &str = "VARIABLE n\nInit == n = 0\nUp == n < 3 /\\ n' = n + 1\nNext == Up\n\
                       Spec == Init /\\ [][Next]_n\nLow == n < 2\nBelowThree == n < 3\nSane == n < 9";
