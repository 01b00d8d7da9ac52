//! Each way in which TLC can fail gives its own message, and never a verdict.

use crate::support::{exits_with, tlawitness, tlc_jar};

const SPEC: &str = r#"---- MODULE M ----
EXTENDS Integers, TLC
CONSTANT N
ASSUME N > 0
VARIABLE x
Init == x = 0
Up == x' = x + 1
Big ==	x' = 2147483647 + x + 1
Twice == Up \cdot Up
RECURSIVE Deep(_)
Deep(n) == 1 + Deep(n + 1)
Dive == x' = Deep(x)
Endless == Up /\ \A a, b, c \in 1..2000 : a + b + c > x
Small == x < 9
Unlike == x # "a"
===="#;

/// What is printed, and TLC's log. `lines` start at line 3 of the script.
fn run(status: i32, lines: &str, flags: &[&str]) -> (String, String) {
    let folder = tempfile::Builder::new().prefix("a é ").tempdir().unwrap();
    std::fs::write(folder.path().join("M.tla"), SPEC).unwrap();
    std::fs::write(folder.path().join("m.witness"), format!("spec M\ninvariant Small\n{lines}\n")).unwrap();
    let mut command = tlawitness();
    command.current_dir(&folder).args(["run", "m.witness", "--engine", "tlc", "--keep-logs", "logs", "--tlc"]);
    let said = exits_with(status, command.arg(tlc_jar()).args(flags).env("TMPDIR", folder.path()));
    let mut left: Vec<_> = std::fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().file_name()).collect();
    left.retain(|name| !["M.tla", "m.witness", "logs"].iter().any(|ours| name == ours));
    assert!(left.is_empty(), "{left:?}");
    let logs = walkdir::WalkDir::new(folder.path().join("logs")).into_iter().flatten();
    (said, logs.filter_map(|log| std::fs::read_to_string(log.path()).ok()).collect())
}

#[track_caller]
fn assert_says(said: &str, wanted: &[&str]) {
    assert!(wanted.iter().all(|words| said.contains(words)), "{wanted:?} is not in:\n{said}");
}

#[test]
fn errors_in_the_spec_point_at_the_spec_and_the_script() {
    let (said, log) = run(2, "const N = 1\nnext Big\nBig", &[]);
    assert_says(&said, &["Overflow", "M.tla:8:13", "m.witness:5"]);
    assert_says(&log, &["@!@!@STARTMSG 2262"]);
    assert_says(&run(2, "const N = 1\nnext Up\ninvariant Unlike\nUp", &[]).0, &["M.tla:15", "m.witness:5"]);
    assert_says(&run(2, "const N = 0\nnext Up\nUp", &[]).0, &["M.tla:4", "is false"]);
}

#[test]
fn limits_and_an_old_tlc_give_no_verdict() {
    assert_says(&run(3, "const N = 1\nnext Twice\nTwice", &[]).0, &["TLC 2.15 is too old", "\\cdot"]);
    assert_says(&run(3, "const N = 1\nnext Dive\nDive", &["--max-recursion", "100"]).0, &["--max-recursion"]);
    assert_says(&run(3, "const N = 1\nnext Endless\nEndless", &["--timeout", "1s"]).0, &["timed out after 1s"]);
}
