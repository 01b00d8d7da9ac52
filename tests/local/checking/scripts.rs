//! What makes a script's pass empty, and the lines that pin down what it means.

use serde_json::json;

use super::{COUNTER, model};
use crate::project::{Project, toy};
use crate::support::exits_with;

#[test]
fn a_script_that_checks_nothing_fails() {
    let project = Project::toy();
    for lines in [
        "invariant Small",
        "invariant Small\nthen holds",
        "then holds",
        "constraint ticks < 2\nexplore\nthen holds",
        "constraint ticks < 2\nexplore\nrequire states >= 2",
    ] {
        project.says(&toy(lines), "--engine embedded", 1, "so a pass would be empty");
    }
    let project = model(COUNTER, "INIT Init NEXT Next INVARIANT Sane");
    exits_with(0, &mut project.command("new M.tla -o fresh.witness"));
    exits_with(1, &mut project.command("run fresh.witness --engine embedded"));
}

#[test]
fn a_search_says_its_bound_and_what_it_left_undecided() {
    let project = model(COUNTER, "");
    let run = &project.run("spec M\ninvariant Low, BelowThree\nexplore\nthen violates Low", "--engine embedded", 0)["runs"]
        [0];
    assert_eq!((&run["kept"], &run["undecided"]), (&json!([]), &json!(["BelowThree"])));
    project.write("w.witness", "spec M\ninvariant Low\nexplore depth 1\nrequire fires Up");
    project.write("other.witness", project.read("w.witness"));
    for flags in ["", " --quiet", " --verbose", " --format json", " --format junit", " other.witness"] {
        let said = exits_with(0, &mut project.command(&format!("run w.witness --engine embedded{flags}")));
        assert!(said.contains("to depth 1") && said.contains("deadlock"), "{flags}\n{said}");
    }
}

#[test]
fn an_exact_count_fails_on_more_and_on_fewer() {
    let project = model(COUNTER, "");
    for (count, status) in [(3, 1), (4, 0), (5, 1)] {
        project.run(&format!("spec M\ninvariant Sane\nexplore\nrequire states = {count}"), "--engine embedded", status);
    }
}

#[test]
fn an_action_that_is_off_on_purpose_gives_no_warning_and_must_stay_off() {
    let body = "CONSTANT Crashes\nVARIABLE n\nInit == n = 0\nUp == n < 2 /\\ n' = n + 1\nCrash == Crashes /\\ n' = 0\nNext == Up \\/ Crash\nSane == n < 9";
    let project = model(body, "");
    let script = |crashes: &str, line: &str| {
        format!("spec M\nconst Crashes = {crashes}\ninvariant Sane\nexplore\nrequire fires Up\n{line}")
    };
    let flags = "--engine embedded --deny-warnings";
    project.run(&script("FALSE", ""), flags, 1);
    project.run(&script("FALSE", "require never fires Crash"), flags, 0);
    project.says(&script("TRUE", "require never fires Crash"), flags, 1, "Crash");
}

#[test]
fn because_pins_the_condition_that_refuses_a_step() {
    let project = Project::toy();
    let cannot = |condition: &str| toy(&format!("Take(a)\ncannot Take(b) because \"{condition}\""));
    project.run(&cannot("owner = Nobody"), "--engine embedded", 0);
    project.says(&cannot("x < Limit"), "--engine embedded", 1, "because owner = Nobody is false, not for this reason");

    let variants = "variant wide\nend\nvariant narrow\n  const Limit = 1\nend\ninvariant Typed\nInc\nTake(a)";
    let blocks = |condition: &str| toy(&format!("{variants}\nthen narrow blocks because \"{condition}\""));
    project.run(&blocks("x < Limit"), "--engine embedded", 0);
    project.says(&blocks("owner = Nobody"), "--engine embedded", 1, "not for this reason");
}
