//! The witnesses under `examples/` on the pinned, unmodified specs.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::support::outcomes::both_engines_give;
use crate::support::{exits_with, in_repository, tlawitness, tlc_jar, upstream};

const CCF_SOURCES: &[&str] = &["RaftFix", "CommunityModules"];

/// TLC 2.20, the first to evaluate the action composition in `ccfraft.tla`.
fn current_tlc() -> PathBuf {
    upstream("RaftFix").join("lib/tla2tools.jar")
}

fn with_sources(words: &[&str], sources: &[&str]) -> Command {
    let mut command = tlawitness();
    command.args(words).arg("--tlc").arg(current_tlc());
    for name in sources {
        command.arg("--source").arg(format!("{name}={}", upstream(name).display()));
    }
    command
}

fn ccf(words: &[&str]) -> Command {
    with_sources(words, CCF_SOURCES)
}

/// A copy of `examples/ccf` in which the 38 steps have `old` replaced by `new`.
fn ccf_with_steps_changed(old: &str, new: &str) -> tempfile::TempDir {
    let copy = tempfile::tempdir().unwrap();
    for file in in_repository("examples/ccf").read_dir().unwrap().map(Result::unwrap) {
        std::fs::copy(file.path(), copy.path().join(file.file_name())).unwrap();
    }
    let file = copy.path().join("steps.part");
    let steps = std::fs::read_to_string(&file).unwrap();
    let steps: String = steps.lines().map(|line| line.split("\\*").next().unwrap().trim().to_owned() + "\n").collect();
    assert!(steps.contains(old), "{old}");
    std::fs::write(file, steps.replacen(old, new, 1)).unwrap();
    copy
}

/// Compiles a script of `folder` into `folder/out`.
fn compile(folder: &Path, script: &str) -> PathBuf {
    exits_with(0, ccf(&["compile", script, "-o", "out"]).current_dir(folder));
    folder.join("out")
}

/// Runs plain TLC as a reviewer would, but for the private folders that keep its statistics off and its runs apart.
#[track_caller]
fn by_hand(status: i32, jar: &Path, folder: &Path, module: &str) -> String {
    let home = tempfile::tempdir().unwrap();
    std::fs::create_dir(home.path().join(".tlaplus")).unwrap();
    std::fs::write(home.path().join(".tlaplus/esc.txt"), "NO_STATISTICS\n").unwrap();
    let mut java = Command::new("java");
    java.args(["user.home", "java.io.tmpdir"].map(|name| format!("-D{name}={}", home.path().display())));
    java.arg("-cp").arg(jar).args(["tlc2.TLC", "-metadir"]).arg(home.path().join("states"));
    exits_with(status, java.arg(module).current_dir(folder))
}

/// Each CCF script with each TLC that can read its spec.
fn scripts_and_jars() -> [(&'static str, PathBuf); 3] {
    [("compact.witness", tlc_jar()), ("compact.witness", current_tlc()), ("upstream.witness", current_tlc())]
}

#[test]
fn ccf_tier_1_shows_the_bug_and_the_fix() {
    both_engines_give(
        &mut ccf(&["run", "examples/ccf", "--tier", "1"]),
        "upstream original: violates LeaderCompletenessInv at 38
         upstream fixed: holds at 38
         compact original: violates LeaderCompletenessInv at 38
         compact fixed: holds at 38
         from-init original: violates LeaderCompletenessInv at 79
         from-init fixed: holds at 79
         next-leader original: violates LeaderCompletenessInv at 38
         next-leader fixed: holds at 62
         compact-next-leader original: violates LeaderCompletenessInv at 38
         compact-next-leader fixed: holds at 62
         waypoints original: violates LeaderCompletenessInv at 26
         waypoints fixed: holds at 26
         published-seed main: violates LeaderCompletenessInv at 1",
    );
}

#[test]
fn ccf_tier_2_finds_nothing_under_the_fix() {
    exits_with(0, &mut ccf(&["run", "examples/ccf", "--tier", "2", "--engine", "both"]));
}

#[test]
fn ccf_tier_3_misses_the_bug() {
    exits_with(0, &mut ccf(&["run", "examples/ccf", "--tier", "3", "--engine", "both"]));
}

#[test]
fn only_the_ccf_witness_that_starts_alone_is_from_init() {
    let report = |script| exits_with(0, &mut ccf(&["run", script, "--engine", "embedded"]));
    assert!(report("examples/ccf/from-init.witness").contains("start: from Init"));
    assert!(report("examples/ccf/upstream.witness").contains("not shown to be reachable"));
}

#[test]
fn compiled_ccf_modules_give_the_same_verdict_on_plain_tlc() {
    for (script, jar) in scripts_and_jars() {
        let copy = ccf_with_steps_changed("", "");
        let out = compile(copy.path(), script);
        let original = by_hand(12, &jar, &out, "MCtrace_original");
        assert!(original.contains("Invariant LeaderCompletenessInv is violated"), "{original}");
        assert!(original.contains("State 39:") && !original.contains("State 40:"), "{original}");
        by_hand(0, &jar, &out, "MCtrace_fixed");
    }
}

#[test]
fn each_sabotage_fails_at_its_line_and_on_plain_tlc() {
    let sabotages = [
        ("Receive(n3, n2)\n", "\n", "steps.part:17"),
        ("Timeout(n1)\nRequestVote(n1, n3)", "RequestVote(n1, n3)\nTimeout(n1)", "steps.part:27"),
        ("BecomeLeader(n2)", "BecomeLeader(n3)", "steps.part:19"),
        ("AdvanceCommitIndex(n1)", "ClientRequest(n1)", "steps.part:56"),
    ];
    for (old, new, line) in sabotages {
        for (script, jar) in scripts_and_jars() {
            let copy = ccf_with_steps_changed(old, new);
            let out = compile(copy.path(), script);
            for module in ["MCtrace_original", "MCtrace_fixed"] {
                let said = by_hand(12, &jar, &out, module);
                assert!(!said.contains("LeaderCompleteness is violated"), "{said}");
                assert!(!said.contains("LeaderCompletenessInv is violated"), "{said}");
            }
        }
        let copy = ccf_with_steps_changed(old, new);
        let said = exits_with(1, ccf(&["run", "upstream.witness", "--engine", "both"]).current_dir(copy.path()));
        assert!(said.contains(line), "{line}\n{said}");
    }
}

#[test]
fn a_missing_receive_is_traced_to_the_false_conjunct_in_ccfraft() {
    let copy = ccf_with_steps_changed("Receive(n3, n2)\n", "\n");
    let said = exits_with(1, ccf(&["run", "upstream.witness", "--engine", "embedded"]).current_dir(copy.path()));
    for part in ["at step 9, Receive(n2, n3)", "ccfraft.tla:", "Network!MessagesTo(i, j) = {}"] {
        assert!(said.contains(part), "{part}\n{said}");
    }
}

#[test]
fn the_seed_is_legal_and_one_commit_from_the_violation() {
    let copy = ccf_with_steps_changed("", "");
    let (out, seed) = (compile(copy.path(), "upstream.witness"), "MCseed_before_commit_original");
    assert!(by_hand(0, &current_tlc(), &out, seed).contains("1 distinct states found"));

    let module = format!("---- MODULE Onward ----\nEXTENDS {seed}\nCommit == AdvanceCommitIndex(n1)\n====\n");
    let config = std::fs::read_to_string(out.join(seed).with_extension("cfg")).unwrap();
    std::fs::write(out.join("Onward.tla"), module).unwrap();
    std::fs::write(out.join("Onward.cfg"), config.replace("SeedStays", "Commit")).unwrap();
    let said = by_hand(12, &current_tlc(), &out, "Onward");
    assert!(said.contains("Invariant LeaderCompletenessInv is violated") && !said.contains("State 3:"), "{said}");
}

#[test]
fn figure_8_on_rafts_own_spec_fits_in_100_lines() {
    let script = "examples/raft/figure8.witness";
    assert!(std::fs::read_to_string(in_repository(script)).unwrap().lines().count() <= 100);
    both_engines_give(
        &mut with_sources(&["run", script], &["raft"]),
        "figure8 counting/d: violates CommittedSurvives at 145
         figure8 own_term/d: holds at 148
         figure8 counting/e: holds at 126
         figure8 own_term/e: holds at 126",
    );
}

#[test]
fn every_other_public_spec_shows_its_known_bug() {
    let sources = [
        "BookKeeper",
        "CommunityModules",
        "Examples",
        "Kafka",
        "Mongo",
        "Queue28",
        "Queue29",
        "QueueAfter",
        "QueueBefore",
        "SnapshotIsolation",
        "TlaSpecs",
    ];
    let folders = in_repository("examples").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let others = folders
        .filter(|folder| folder.is_dir() && !["ccf", "etcd", "ewd998", "raft"].iter().any(|own| folder.ends_with(own)));
    both_engines_give(
        with_sources(&["run"], &sources).args(others),
        "cancelled-waiter original: violates SomeoneWillWake at 5
         cancelled-waiter fixed: holds at 5
         commit-point from_sync_source: violates NeverRollbackBeforeCommitPoint at 9
         commit-point never_beyond_applied: holds at 9
         counter one_counter: violates LockInv at 3
         counter two_counters: blocks at 3
         decide-first decide_first: violates AC1 RefinesTCommit at 12
         decide-first forward_first: blocks at 9
         delete original: violates Converged at 6
         delete fixed: holds at 6
         fencing released: violates NoDivergenceBetweenWriterAndMetaData at 19
         fencing reads_fence: blocks at 18
         lease shortcut: violates SafetyInvariant at 11
         lease original: blocks at 6
         notify one_monitor: violates Invariant at 8
         notify two_monitors: blocks at 8
         overtaken original: violates OneWriter at 5
         overtaken fixed: holds at 5
         race main: violates AgreeInTheEnd at 4
         read-only main/with_reader: violates NoReadOnlyAnomaly at 12
         read-only main/without_reader: holds at 8
         starvation weak/starved: violates Starvation at 5
         starvation strong/starved: unfair at 5
         starvation weak/every_loop: violates Starvation at 5
         starvation strong/every_loop: holds in 14 states
         truncation high_watermark: violates StrongIsr WeakIsr at 11
         truncation kip320: holds at 11",
    );
}
