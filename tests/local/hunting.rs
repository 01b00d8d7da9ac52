//! `hunt` and `explore hunt`.

use std::process::Command;

use crate::project::{Project, items, outcomes};
use crate::support::{exits_with, tlc_jar};

const HEAD: &str = "spec Vault\nconst Digits = 20\nconst Clocks = 9\n";
const VARIANTS: &str = "invariant Shut\nvariant before\n  const Jammed = FALSE\nend\n\
                        variant after\n  const Jammed = TRUE\nend\n";

fn vault(clocks: usize, jammed: &str, checks: &str) -> Project {
    let config = format!("INIT Init NEXT Next CONSTANTS Digits = 20 Clocks = {clocks} Jammed = {jammed}\n{checks}\n");
    Project::toy().with("Vault.tla", include_str!("../specs/Vault.tla")).with("Vault.cfg", config)
}

fn hunt(project: &Project, words: &str) -> Command {
    project.command(&format!("hunt {words} --engine embedded --workers 1"))
}

#[track_caller]
fn assert_has(said: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| said.contains(part)), "wanted {parts:#?} in:\n{said}");
}

#[test]
fn a_deep_violation_is_shrunk_to_a_witness_that_tlc_confirms() {
    let project = vault(9, "FALSE", "INVARIANT Shut");
    let mut command = project.command("hunt Vault.tla --states 1000000 -o out/bug.witness --engine both");
    let said = exits_with(1, command.env("TLAWITNESS_TLC", tlc_jar()));
    assert_has(&said, &["found a run that violates Shut", "embedded and TLC", "wrote out/bug.witness"]);
    let script = project.read("out/bug.witness");
    assert_has(&script, &["spec \"../Vault.tla\"", "scene \"right becomes 20\"", "\nthen violates Shut\n"]);
    assert_eq!((script.matches("Turn(").count(), script.matches("Tick(").count()), (20, 0));
    exits_with(0, &mut project.command("run out/bug.witness --engine embedded"));
}

#[test]
fn action_properties_and_deadlock_are_hunted_too() {
    for (checks, outcome) in [("PROPERTY StaysShut", "then violates StaysShut"), ("", "then deadlocks")] {
        let said = exits_with(1, &mut hunt(&vault(9, "FALSE", checks), "Vault.tla --states 1000000"));
        assert_has(&said, &[outcome]);
        assert_eq!(said.matches("\nTurn(").count(), 20, "{said}");
    }
}

#[test]
fn a_temporal_property_is_hunted_or_said_to_be_unchecked() {
    let project = vault(9, "FALSE", "");
    let config = "SPECIFICATION Spec CONSTANTS Digits = 20 Clocks = 9 Jammed = FALSE CHECK_DEADLOCK FALSE\n";
    project.write("Vault.cfg", format!("{config}PROPERTY Opens"));
    assert_has(
        &exits_with(1, &mut hunt(&project, "Vault.tla --states 20000")),
        &["forever\n", "end\nthen violates Opens"],
    );
    project.write("Vault.cfg", format!("{config}PROPERTY Ticks INVARIANT Shut"));
    assert_has(
        &exits_with(1, &mut hunt(&project, "Vault.tla --states 1000000")),
        &["unchecked Ticks", "then violates Shut"],
    );
}

#[test]
fn a_hunt_stays_within_the_constraints() {
    let project = vault(9, "FALSE", "INVARIANT Logged\nCONSTRAINT Shut");
    exits_with(3, &mut hunt(&project, "Vault.tla --states 40000"));
    let script = format!("{HEAD}const Jammed = FALSE\ninvariant Shut\nconstraint right < 19\n");
    exits_with(3, &mut hunt(&project.with("w.witness", script), "w.witness --states 40000"));
}

#[test]
fn only_an_exhausted_model_exits_with_0() {
    let said = exits_with(0, &mut hunt(&vault(2, "TRUE", "INVARIANT Shut"), "Vault.tla"));
    assert_has(&said, &["checked every state", "2000 "]);

    let said = exits_with(3, &mut hunt(&vault(9, "TRUE", "INVARIANT Logged Shut"), "Vault.tla --states 60000"));
    assert_has(&said, &["found nothing", "Force never fires", "condition in Logged is never true", "no proof"]);
    let (_, nearest) = said.split_once("came nearest to breaking Shut:").expect(&said);
    assert!(nearest.matches("Turn(").count() >= 19 && !said.contains("holds"), "{said}");
}

#[test]
fn a_script_goes_in_and_a_before_and_after_witness_comes_out() {
    let script = format!("{HEAD}{VARIANTS}Tick(3)\nthen before, after holds\n");
    let project = vault(9, "FALSE", "").with("start.witness", &script);
    exits_with(1, &mut hunt(&project, "start.witness --states 1000000 -o bug.witness"));
    let found = project.run(&project.read("bug.witness"), "--engine embedded", 0);
    assert_eq!(outcomes(&found), "violates Shut 21; blocks 21");
    exits_with(3, &mut hunt(&project, "start.witness --states 30000 --variant after"));

    assert_has(&exits_with(2, &mut hunt(&project, "start.witness -o start.witness --force")), &["is an input"]);
    assert_eq!(project.read("start.witness"), script);
    assert_has(&exits_with(2, &mut hunt(&project, "bug.witness")), &["already"]);
    project.write("start.witness", script + "explore depth 2\n");
    assert_has(&exits_with(2, &mut hunt(&project, "start.witness")), &["start.witness:13", "nothing can follow"]);
}

#[test]
fn an_evaluation_error_comes_with_its_shrunk_steps() {
    let said = exits_with(2, &mut hunt(&vault(9, "FALSE", "INVARIANT Divides"), "Vault.tla --states 80000"));
    assert_has(&said, &["Vault.tla:20", "the hunt met this after 20 steps"]);
    assert_eq!((said.matches("Turn(").count(), said.matches("Tick(c)").count()), (20, 0), "{said}");

    let script = format!(
        "{HEAD}const Jammed = FALSE\ninvariant Shut\nnext Next \\/ (right > 8 /\\ clock # [c \\in 1..9 |-> 0] /\\ 1 \\div 0 = 1)\n"
    );
    let said = exits_with(1, &mut hunt(&vault(9, "FALSE", "").with("w.witness", script), "w.witness --states 1000000"));
    assert_has(&said, &["the hunt met this after 10 steps", "then violates Shut"]);
}

#[test]
fn one_seed_gives_one_witness() {
    let project = vault(9, "FALSE", "INVARIANT Shut");
    let run = |rng: u64| {
        let said = exits_with(1, &mut hunt(&project, &format!("Vault.tla --states 1000000 --rng {rng}")));
        regex::Regex::new(r"[\d.]+ m?s\b|main: .*\n").unwrap().replace_all(&said, "").into_owned()
    };
    assert_eq!(run(5), run(5));
    assert_ne!(run(5), run(6));
}

#[test]
fn explore_hunt_is_a_search_whose_steps_tlc_takes() {
    let project = vault(9, "FALSE", "");
    let script =
        format!("{HEAD}{VARIANTS}explore hunt states 100000\nthen before violates Shut\nthen after finds nothing\n");
    let found = project.run(&script, "--engine tlc --workers 1", 0);
    let engines: Vec<_> = items(&found["runs"]).map(|run| run["engines"].to_string()).collect();
    assert_eq!(engines, [r#"["embedded","tlc"]"#, r#"["embedded"]"#]);
    assert_eq!(found["runs"][0]["step"], 20);

    project.says(&script.replace("finds nothing", "holds"), "--engine embedded --variant after", 3, "no proof");
    assert_has(&exits_with(2, &mut project.command("compile w.witness -o out")), &["TLC cannot hunt"]);
}

#[test]
fn a_long_hunt_stays_within_its_memory() {
    let project = vault(9, "TRUE", "INVARIANT Shut");
    let said = exits_with(3, &mut hunt(&project, "Vault.tla --states 200000 --max-memory 32"));
    assert_has(&said, &["found nothing"]);
}
