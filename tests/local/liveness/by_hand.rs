//! What plain TLC says of the modules that `compile` writes.

use super::{HEAD, OVERTAKING, project};
use crate::support::exits_with;

const TEMPORAL: &str = "Temporal properties were violated";
const NO_ERROR: &str = "No error has been found";

#[track_caller]
fn shows(script: &str, expected: &str) {
    let project = project().with("w.witness", format!("{HEAD}{script}"));
    exits_with(0, &mut project.command("compile w.witness -o out"));
    let (status, said) = project.by_hand("out", "MCtrace_main");
    assert!(
        said.contains(expected) && (status == 0) == (expected == NO_ERROR),
        "{script}\nexits with {status}:\n{said}"
    );
}

#[test]
fn tlc_reports_the_temporal_violation() {
    shows(&format!("{OVERTAKING}then violates NoStarvation"), TEMPORAL);
    shows("Ask(\"b\")\nexplore\nthen violates NoStarvation", TEMPORAL);
}

#[test]
fn a_loop_that_is_open_or_unfair_is_loud() {
    shows("forever\n  Ask(\"a\")\nend\nthen violates NoStarvation", "LoopCloses is violated");
    shows(&format!("fairness StrongSpec\n{OVERTAKING}then violates NoStarvation"), "LoopIsFair is violated");
}

#[test]
fn a_loop_that_is_declared_unfair_must_be_so() {
    shows(&format!("fairness StrongSpec\n{OVERTAKING}then unfair"), NO_ERROR);
    shows(&format!("{OVERTAKING}then unfair"), TEMPORAL);
}

#[test]
fn a_loop_that_is_fair_only_over_several_rounds_is_no_error() {
    shows(
        "fairness \\A p \\in Procs : SF_pc(Ask(p))\nforever\n  Ask(_)\n  Enter(_)\n  Leave(_)\nend\nthen holds",
        NO_ERROR,
    );
}
