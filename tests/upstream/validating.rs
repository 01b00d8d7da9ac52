//! Public logs of real systems, through their own trace specs and through a mapping.

use std::path::{Path, PathBuf};

use crate::support::{exits_with, tlawitness, upstream};

/// A copy of the log with one change in the line of this number.
fn corrupted(log: &Path, folder: &Path, number: usize, old: &str, new: &str) -> PathBuf {
    let mut lines: Vec<String> = std::fs::read_to_string(log).unwrap().lines().map(String::from).collect();
    assert!(lines[number - 1].contains(old), "{}", lines[number - 1]);
    lines[number - 1] = lines[number - 1].replacen(old, new, 1);
    std::fs::write(folder.join("bad.ndjson"), lines.join("\n")).unwrap();
    folder.join("bad.ndjson")
}

#[track_caller]
fn check(status: i32, spec: &Path, log: &Path) -> String {
    let mut command = tlawitness();
    command.args(["check", "--engine", "embedded", "--env"]).arg(format!("JSON={}", log.display())).arg(spec);
    exits_with(status, command.arg("-I").arg(upstream("CommunityModules").join("modules")))
}

#[track_caller]
fn assert_says(said: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| said.contains(part)), "{parts:?} in:\n{said}");
}

fn ewd998(file: &str) -> PathBuf {
    upstream("Examples").join("specifications/ewd998").join(file)
}

#[test]
fn the_ewd998_log_fits_through_a_mapping_and_a_wrong_count_does_not() {
    let validate = |status: i32, log: &Path| {
        let mut command = tlawitness();
        command.arg("validate").arg(log).args(["--spec", "examples/ewd998/log.part"]);
        let sources =
            ["Examples", "CommunityModules"].map(|name| format!("--source={name}={}", upstream(name).display()));
        exits_with(status, command.args(sources))
    };
    let (log, folder) = (ewd998("EWD998ChanTrace.ndjson"), tempfile::tempdir().unwrap());
    assert_says(&validate(0, &log), &["654 lines"]);
    let said = validate(1, &corrupted(&log, folder.path(), 9, r#""q":1,"#, r#""q":7,"#));
    assert_says(&said, &["bad.ndjson:9:", "token.q = 1", "line.pkt.msg.q = 7"]);
}

#[test]
fn the_ewd998_trace_spec_names_the_record_that_it_rejects() {
    let (spec, log, folder) =
        (ewd998("EWD998ChanTrace.tla"), ewd998("EWD998ChanTrace.ndjson"), tempfile::tempdir().unwrap());
    check(0, &spec, &log);
    let said = check(1, &spec, &corrupted(&log, folder.path(), 9, r#""q":1,"#, r#""q":7,"#));
    assert_says(&said, &["bad.ndjson:9:", ".q = 1", "msg.q = 7"]);
}

#[test]
fn the_etcd_trace_spec_names_the_record_that_it_rejects() {
    let (tla, folder) = (upstream("etcd").join("tla"), tempfile::tempdir().unwrap());
    let (spec, log) = (tla.join("Traceetcdraft.tla"), tla.join("example.ndjson"));
    check(0, &spec, &log);
    let said = check(1, &spec, &corrupted(&log, folder.path(), 915, r#""term":2,"#, r#""term":77,"#));
    assert_says(&said, &["bad.ndjson:915:", "currentTerm[i] = 2", "logline.event.state.term = 77"]);
}
