//! `tlawitness check`.

use serde_json::json;

use super::{COUNTER, check, model, module};
use crate::project::{Project, outcomes};
use crate::support::exits_with;

#[test]
fn the_status_is_that_of_tlc() {
    let project = model(COUNTER, "SPECIFICATION Spec INVARIANT Sane");
    let run = check(&project, "--engine both", 1);
    assert_eq!((&run["outcome"], &run["step"]), (&json!("deadlocks"), &json!(3)));
    let run = check(&project, "--engine both --no-deadlock", 0);
    assert_eq!((&run["distinct_states"], &run["engines"]), (&json!(4), &json!(["embedded", "tlc"])));
    assert_eq!(run["search"]["deadlock_checked"], false);
    project.write("Other.cfg", "SPECIFICATION Spec INVARIANTS Low BelowThree");
    let run = check(&project, "--engine both --config Other.cfg", 1);
    assert_eq!(
        (&run["violated"], &run["undecided"], &run["kept"]),
        (&json!(["Low"]), &json!(["BelowThree"]), &json!([]))
    );
}

#[test]
fn a_violation_is_told_as_steps_with_its_reason() {
    let project = model(COUNTER, "SPECIFICATION Spec INVARIANT Low");
    let said = exits_with(1, &mut project.command("check M.tla --engine embedded"));
    for part in ["     2  Up\n", "n: 1 -> 2", "n < 2 is false  M.tla:8", "deadlock: checked", "FAIL"] {
        assert!(said.contains(part), "{part}\n{said}");
    }
}

#[test]
fn the_written_witness_passes_from_another_folder_and_from_one_of_several_starts() {
    let body = "VARIABLE n\nInit == n \\in {0, 10}\nUp(k) == n < 20 /\\ n' = n + k\nNext == \\E k \\in 1..2 : Up(k)\nInv == n # 13";
    let project = model(body, "INIT Init NEXT Next INVARIANT Inv");
    exits_with(1, &mut project.command("check M.tla --engine embedded -o out/bug.witness"));
    let text = project.read("out/bug.witness").replace("../", "");
    project.passes(&text, "violates Inv 2");
    exits_with(0, &mut project.command("run out/bug.witness --engine embedded"));

    let project = model(COUNTER, "SPECIFICATION Spec");
    exits_with(1, &mut project.command("check M.tla --engine embedded -o stuck.witness"));
    assert_eq!(outcomes(&project.run(&project.read("stuck.witness"), "--engine embedded", 0)), "deadlocks 3");
}

#[test]
fn a_model_that_checks_nothing_has_its_count_and_is_no_pass() {
    let project = model(COUNTER, "SPECIFICATION Spec CHECK_DEADLOCK FALSE");
    let said = exits_with(0, &mut project.command("check M.tla --engine embedded"));
    assert!(said.contains("4 states") && said.contains("nothing was checked") && !said.contains("PASS"), "{said}");
}

#[test]
fn a_model_of_assumptions_alone_is_checked() {
    let project = model("CONSTANT K\nASSUME K * K = 49", "CONSTANT K = 7");
    assert_eq!(check(&project, "--engine embedded", 0)["distinct_states"], 0);
    project.write("M.cfg", "CONSTANT K = 6");
    let output = project.command("check M.tla --engine embedded").output().unwrap();
    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(!output.status.success() && said.contains("M.tla:4"), "{said}");
}

#[test]
fn each_command_points_to_the_other() {
    let project = model(COUNTER, "SPECIFICATION Spec").with("w.witness", "");
    assert!(exits_with(2, &mut project.command("run M.tla")).contains("tlawitness check M.tla"));
    assert!(exits_with(2, &mut project.command("check w.witness")).contains("tlawitness run w.witness"));
    assert!(exits_with(2, &mut project.command("check Toy.tla")).contains("--config"));
}

fn suite() -> Project {
    let project = Project::toy().with("specs/C.tla", module("C", COUNTER));
    let project = project.with("specs/C.cfg", "SPECIFICATION Spec INVARIANT Sane CHECK_DEADLOCK FALSE");
    project
        .with("specs/CLow.cfg", "SPECIFICATION Spec INVARIANT Low")
        .with("tlawitness.toml", "# Ours.\n[defaults]\nengine = \"embedded\"\n")
}

#[test]
fn a_folder_must_keep_to_what_was_recorded() {
    let project = suite();
    assert!(exits_with(1, &mut project.command("check specs")).contains("1 of 2 passed"));
    exits_with(0, &mut project.command("check specs --record"));
    let table = project.read("tlawitness.toml");
    assert!(table.starts_with("# Ours.\n") && table.contains("states = 4") && table.contains("[\"Low\"]"), "{table}");
    assert!(exits_with(0, &mut project.command("check specs")).contains("2 of 2 passed"));

    project.write("specs/C.tla", module("C", &COUNTER.replace("n < 3 /\\", "n < 4 /\\")));
    assert!(exits_with(1, &mut project.command("check specs")).contains("the model has 5 states, but 4 are declared"));
    project.write("specs/C.tla", module("C", &COUNTER.replace("Low == n < 2", "Low == TRUE")));
    assert!(exits_with(1, &mut project.command("check specs")).contains("but `violates Low` is declared"));
    std::fs::remove_file(project.path("specs/CLow.cfg")).unwrap();
    assert!(exits_with(2, &mut project.command("check specs")).contains("CLow.cfg"));
}

#[test]
fn a_folder_has_shards_junit_and_changed() {
    let project = suite();
    let cases = |flags: &str| {
        let output = project.command(&format!("check specs --format junit {flags}")).output().unwrap();
        let suites = junit_parser::from_reader(&output.stdout[..]).unwrap();
        (suites.tests, suites.failures)
    };
    let (first, second) = (cases("--shard 1/2"), cases("--shard 2/2"));
    assert_eq!((first.0, second.0, first.1 + second.1), (1, 1, 1));
    project.commit("Start");
    project.write("specs/C.cfg", "SPECIFICATION Spec INVARIANT Sane BelowThree CHECK_DEADLOCK FALSE");
    assert_eq!(cases("--changed HEAD"), (1, 1));
}

#[test]
fn without_a_cfg_a_config_section_of_the_module_is_used() {
    let text = module("M", COUNTER) + "---- CONFIG M ----\nSPECIFICATION Spec INVARIANT Low\n====\n";
    assert_eq!(check(&Project::toy().with("M.tla", text), "--engine embedded", 1)["violated"][0], "Low");
}
