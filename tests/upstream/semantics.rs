//! The embedded engine on third-party specs and cfgs, against what TLC gives for them.

use std::path::{Path, PathBuf};

use base::{Limits, SourceFile};
use regex::Regex;

use crate::support::{in_repository, memo, tlawitness, upstream};

fn community_modules() -> PathBuf {
    upstream("CommunityModules").join("modules")
}

/// The exit status, and the number of distinct states.
fn check(spec: &Path, deadlock: bool) -> (i32, Option<u64>) {
    let mut command = tlawitness();
    command.arg("check").arg(spec).args(["--engine", "embedded", "--format", "json", "-I"]);
    let output = command.arg(community_modules()).args((!deadlock).then_some("--no-deadlock")).output().unwrap();
    let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap_or_default();
    (output.status.code().unwrap(), report["witnesses"][0]["runs"][0]["distinct_states"].as_u64())
}

/// Each of TLC's `TestN` and `ETestN` classes runs the model of its name, and says what must come of it.
#[test]
fn the_language_suite_of_tlc_agrees() {
    let tools = upstream("tlaplus").join("tlatools/org.lamport.tlatools");
    let counts = Regex::new(r#"super\("\d+", *"(\d+)""#).unwrap();
    let (mut agreed, mut others) = (0, Vec::new());
    for entry in walkdir::WalkDir::new(tools.join("test/tlc2/tool/suite")).sort_by_file_name().into_iter().flatten() {
        let name = entry.path().file_stem().unwrap().to_string_lossy().to_lowercase();
        let spec = tools.join(format!("test-model/suite/{name}.tla"));
        if !spec.is_file() {
            continue;
        }
        let class = std::fs::read_to_string(entry.path()).unwrap();
        if class.contains("-simulate") {
            continue;
        }
        let (status, distinct) = check(&spec, class.contains("checkDeadLock"));
        let agrees = if class.contains("extends SuiteETestCase") && class.contains("ExitStatus.") {
            status == if class.contains("VIOLATION_DEADLOCK") { 1 } else { 2 }
        } else {
            status == 0 && counts.captures(&class).is_none_or(|found| distinct.unwrap_or(0).to_string() == found[1])
        };
        if agrees { agreed += 1 } else { others.push(format!("{name} exits with {status}")) }
    }
    // Two name parts of a `\EE`, and one has faults only inside proofs.
    assert_eq!(others, ["test206 exits with 3", "test214 exits with 0", "test219 exits with 3"]);
    assert_eq!(agreed, 100);
}

#[test]
fn the_memo_changes_no_result() {
    let examples = upstream("Examples").join("specifications");
    for (spec, config) in [
        ("lamport_mutex/MCLamportMutex", "MCLamportMutex"),
        ("MultiPaxos-SMR/MultiPaxos_MC", "MultiPaxos_MC_small"),
        ("Disruptor/Disruptor_MPMC", "Disruptor_MPMC"),
        ("ewd998/EWD998", "EWD998Small"),
        ("transaction_commit/PaxosCommit", "PaxosCommit"),
        ("GameOfLife/GameOfLife", "GameOfLife"),
        ("dag-consensus/TLCSailfish1", "TLCSailfish1"),
        ("braf/BufferedRandomAccessFile", "BufferedRandomAccessFile"),
    ] {
        let spec = examples.join(spec).with_extension("tla");
        let config = spec.with_file_name(config).with_extension("cfg");
        assert!(memo::compare_with_and_without(&spec, &config, &[community_modules()], 1000) > 200, "{spec:?}");
    }
}

/// On a failure, the expected text is the new content of the file.
#[test]
fn every_override_of_the_community_modules_is_recognised() {
    let (loader, mut digests) = (tla::Loader::new(system::host(), Limits::DEFAULT), String::new());
    for entry in walkdir::WalkDir::new(community_modules()).max_depth(1).sort_by_file_name().into_iter().flatten() {
        if entry.path().extension().is_some_and(|extension| extension == "tla") {
            let file = SourceFile::read(&*system::host(), entry.path(), &Limits::DEFAULT).unwrap();
            let spec = loader.load(file, &[community_modules()]).unwrap();
            let own =
                spec.root().definitions().iter().filter_map(|definition| eval::override_digest(&spec, definition));
            digests.extend(own.map(|digest| digest + "\n"));
        }
    }
    let known = std::fs::read_to_string(in_repository("crates/eval/src/community/digests.txt")).unwrap();
    assert!(known == digests, "expected:\n{digests}");
}
