//! Hunts on real specs.

use std::path::Path;
use std::process::Command;

use crate::support::{exits_with, in_repository, tlawitness, upstream};

fn hunt(subject: &Path, states: u64) -> Command {
    let mut command = tlawitness();
    command.arg("hunt").arg(subject).args(["--workers", "1", "--states", &states.to_string()]);
    command.arg("--tlc").arg(upstream("RaftFix").join("lib/tla2tools.jar"));
    for name in ["RaftFix", "CommunityModules", "BookKeeper"] {
        command.arg("--source").arg(format!("{name}={}", upstream(name).display()));
    }
    command
}

#[test]
fn the_ccf_bug_is_found_from_init_and_tlc_confirms_it() {
    let said = exits_with(1, hunt(&in_repository("examples/ccf/hunt.part"), 5_000_000).args(["--engine", "both"]));
    assert!(said.contains("then original violates LeaderCompletenessInv\nthen fixed holds"), "{said}");
    assert!(said.contains("start: from Init") && said.contains("embedded and TLC"), "{said}");
}

#[test]
fn the_fixed_ccf_spec_has_no_verdict() {
    let said = exits_with(3, hunt(&in_repository("examples/ccf/joined.part"), 60_000).args(["--variant", "fixed"]));
    assert!(said.contains("found nothing") && !said.contains("holds"), "{said}");
}

#[test]
fn seek_elects_an_etcd_leader_where_breadth_first_search_gives_out() {
    let folder = tempfile::tempdir().unwrap();
    let script = folder.path().join("seek.witness");
    let model = in_repository("examples/etcd/model.part");
    let text = format!("include {:?}\nseek state[s1] = Leader within 30\nexpect state[s1] = Leader\n", model.display());
    std::fs::write(&script, text).unwrap();
    run_on_etcd(&script);
}

#[test]
fn the_etcd_witness_has_two_leaders() {
    let said = run_on_etcd(&in_repository("examples/etcd/split-brain.witness"));
    assert!(said.contains("violates MoreThanOneLeaderInv at step 48"), "{said}");
}

fn run_on_etcd(script: &Path) -> String {
    let mut run = tlawitness();
    run.arg("run").arg(script).args(["--engine", "embedded"]);
    for name in ["etcd", "CommunityModules"] {
        run.arg("--source").arg(format!("{name}={}", upstream(name).display()));
    }
    exits_with(0, &mut run)
}
