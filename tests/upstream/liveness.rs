//! Known violations of liveness in published specs, from the model to a witness that both engines confirm.

use std::path::Path;
use std::process::Command;

use crate::support::outcomes::both_engines_give;
use crate::support::{exits_with, tlawitness, upstream};

fn with_current_tlc(subcommand: &str) -> Command {
    let mut command = tlawitness();
    command.arg(subcommand).arg("--tlc").arg(upstream("RaftFix").join("lib/tla2tools.jar"));
    command
}

#[track_caller]
fn becomes_a_witness(spec: &Path, expected: &str) {
    let folder = tempfile::tempdir().unwrap();
    let witness = folder.path().join("found.witness");
    let mut check = with_current_tlc("check");
    check.arg(spec).arg("-I").arg(upstream("CommunityModules").join("modules"));
    let said = exits_with(1, check.args(["--no-deadlock", "--engine", "embedded", "-o"]).arg(&witness));
    assert!(said.contains("forever"), "{said}");
    both_engines_give(with_current_tlc("run").arg(witness), &format!("found main: {expected}"));
}

#[test]
fn a_producer_of_the_blocking_queue_starves() {
    becomes_a_witness(&upstream("Queue28").join("BlockingQueue.tla"), "violates Starvation at 13");
}

#[test]
fn a_task_waits_for_ever_on_a_free_lock() {
    becomes_a_witness(&upstream("TlaSpecs").join("asyncio-lock/step2.tla"), "violates Termination at 5");
}

#[test]
fn replicas_stay_apart_in_a_loop_that_closes_only_under_the_view() {
    let spec = upstream("Examples").join("specifications/FiniteMonotonic/MCDistributedReplicatedLog.tla");
    becomes_a_witness(&spec, "violates InSync at 4");
}
