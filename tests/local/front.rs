//! Reading TLA+: every form means what it does to TLC, and what SANY refuses is refused at its line.

use std::io::Write;
use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

use crate::support::{exits_with, in_repository, tlawitness, tlc_jar};

fn fixture(name: &str) -> String {
    std::fs::read_to_string(in_repository("tests/local/front").join(name)).unwrap()
}

fn module(name: &str, body: &str) -> (String, String) {
    (format!("{name}.tla"), format!("---- MODULE {name} ----\n{body}\n====\n"))
}

/// These files, the module `Counter`, and a script that takes one step of `spec`.
fn folder(spec: &str, files: &[(String, String)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
    write("Counter.tla", &fixture("Counter.tla"));
    write("step.witness", &format!("spec {spec}\nNext\nexpect x = 1\n"));
    files.iter().for_each(|(name, text)| write(name, text));
    folder
}

fn run(folder: &TempDir, engine: &str) -> Command {
    let mut command = tlawitness();
    command.arg("run").arg(folder.path().join("step.witness")).args(["--engine", engine]);
    command
}

#[track_caller]
fn assert_says(status: i32, command: &mut Command, parts: &[&str]) {
    let said = exits_with(status, command);
    let unwrapped = said.split_whitespace().collect::<Vec<_>>().join(" ");
    for part in parts {
        assert!(unwrapped.contains(part), "no {part:?} in:\n{said}");
    }
}

const STEP: &str = "VARIABLE x\nInit == x = 0\nNext == x' = 1";

#[test]
fn every_form_is_read_as_tlc_reads_it() {
    let forms = |text: String| folder("Forms", &[("Forms.tla".into(), text)]);
    let text = fixture("Forms.tla");
    exits_with(0, run(&forms(text.clone()), "both").arg("--tlc").arg(tlc_jar()));
    exits_with(0, &mut run(&forms(format!("\u{feff}{}", text.replace('\n', "\r\n"))), "embedded"));
    assert_says(2, &mut run(&forms(text.replace("ASSUME ~Mixed", "ASSUME Mixed")), "embedded"), &["Forms.tla:"]);
}

#[test]
fn unicode_operators_keep_their_columns() {
    let body = "EXTENDS Integers\nVARIABLE x\nInit ≜ x ∈ {n ∈ 0‥1 : ¬(n ≥ 1)}\n\
                Next ≜ ∀ ⟨a, b⟩ ∈ {1} × {2} : ∨ a ∉ ℕ ∧ [f ↦ a].f ≠ b\n                              ∨ x' = a";
    exits_with(0, &mut run(&folder("M", &[module("M", body)]), "embedded"));
}

#[test]
fn what_sany_refuses_is_refused_at_its_line() {
    for case in fixture("refused.txt").split("\n## ").skip(1) {
        let (message, fault) = case.trim_end().split_once('\n').unwrap();
        let body = format!("EXTENDS Integers, Sequences\nCONSTANT c\nVARIABLE x\n{fault}");
        let place = format!("M.tla:{}:", 1 + body.lines().count());
        assert_says(2, &mut run(&folder("M", &[module("M", &body)]), "embedded"), &[message, &place]);
    }
}

#[test]
fn faults_of_a_whole_file_are_named() {
    let refused = |files: &[(String, String)], parts| assert_says(2, &mut run(&folder("M", files), "embedded"), parts);
    refused(&[("M.tla".into(), module("Other", STEP).1)], &["the module `Other` is in a file named M.tla"]);
    refused(&[("M.tla".into(), STEP.into())], &["holds no TLA+ module"]);
    refused(&[("M.tla".into(), format!("---- MODULE M ----\n{STEP}\n"))], &["M.tla:4:", "never closed"]);
    refused(&[module("M", "EXTENDS N"), module("N", "INSTANCE M")], &["N.tla:2:", "M -> N -> M"]);
    refused(&[module("M", "EXTENDS N"), module("N", "\nA == B")], &["N.tla:3:", "unknown name `B`"]);
}

#[test]
fn proofs_load_without_the_provers_modules_and_hide_no_definition() {
    let body = r"EXTENDS TLAPS, FiniteSetTheorems, OwnTheorems
        VARIABLE x
        LEMMA Some == ASSUME NEW CONSTANT S, VARIABLE y PROVE LET z == 1 IN Unknown(S)
        <1> DEFINE a == 1
                   b(n) == 2
        <1>1. ASSUME TRUE PROVE TRUE BY PTL DEF a
        <1> QED BY <1>1
        Init == x = Cardinality({})
        USE DEF Init
        a ++ b == a + b
        THEOREM Other == FS_Unknown OBVIOUS
        f[n \in {0}] == n ++ 1
        THEOREM TRUE
        Next == x' = f[x]";
    exits_with(0, &mut run(&folder("M", &[module("M", body)]), "embedded"));
}

#[test]
fn a_module_may_come_from_a_jar_or_follow_its_importer() {
    let (main, (file_name, text)) = (module("M", "EXTENDS Steps"), module("Steps", STEP));
    exits_with(0, &mut run(&folder("M", &[(main.0.clone(), main.1.clone() + &text)]), "embedded"));

    let folder = folder("M", &[main]);
    assert_says(2, &mut run(&folder, "embedded"), &["M.tla:2:", "cannot find the module `Steps`"]);
    let jar = folder.path().join("library.jar");
    write_jar(&jar, &file_name, &text);
    exits_with(0, run(&folder, "embedded").arg("-I").arg(&jar));
    std::fs::write(&jar, "no archive").unwrap();
    assert_says(2, run(&folder, "embedded").arg("-I").arg(&jar), &["as a jar"]);
}

fn write_jar(path: &Path, name: &str, text: &str) {
    let mut jar = zip::ZipWriter::new(std::fs::File::create(path).unwrap());
    jar.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
    jar.write_all(text.as_bytes()).unwrap();
    jar.finish().unwrap();
}

#[test]
fn deep_nesting_is_refused_by_its_limit() {
    let with = |deep: String| folder("M", &[module("M", &format!("EXTENDS Naturals\n{STEP}\n{deep}"))]);
    for opening in ["(", "~", "/\\ ", "<<", "IF TRUE THEN 1 ELSE ", "LET a == ", "[1]_", "WF_(", "f["] {
        assert_says(3, &mut run(&with(format!("A == {}", opening.repeat(50_000))), "embedded"), &["--max-nesting"]);
    }
    assert_says(3, &mut run(&with("---- MODULE N ----\n".repeat(1_000)), "embedded"), &["--max-nesting"]);
    assert_says(3, &mut run(&with(format!("A == 1{}", " + 1".repeat(50_000))), "embedded"), &["--max-recursion"]);
    exits_with(0, &mut run(&with(format!("A == 1{}", " + 1".repeat(19_000))), "embedded"));

    let brackets = with(format!("ASSUME {}TRUE{}", "(".repeat(600), ")".repeat(600)));
    exits_with(3, &mut run(&brackets, "embedded"));
    exits_with(0, run(&brackets, "embedded").args(["--max-nesting", "700"]));
}
