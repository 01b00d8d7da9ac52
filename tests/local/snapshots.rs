//! Messages, reports and generated modules, word for word. `INSTA_UPDATE=always scripts/test snapshots` rewrites them.

use insta::assert_snapshot;

use crate::project::{Project, toy};
use crate::support::{exits_with, tlawitness};

const VARIANTS: &str = "invariant Small\nvariant original\nend\nvariant fixed\n  const Limit = 2\nend";

fn run(lines: &str, flags: &str, status: i32) -> String {
    let project = Project::toy().with("w.witness", toy(lines));
    exits_with(status, &mut project.command(&format!("run w.witness --engine embedded{flags}")))
}

#[test]
fn the_first_command_of_the_readme_fits_a_screen() {
    let said = exits_with(0, tlawitness().args(["run", "examples/ccf/compact.witness", "--engine", "embedded"]));
    assert!(said.lines().count() <= 30 && said.lines().all(|line| line.chars().count() <= 100), "{said}");
    assert!(!said.contains("warning"), "{said}");
    assert_snapshot!(said);
}

#[test]
fn a_pass_in_full() {
    let steps = "Take(p) with p \\in {b}\nAdd(2)\nInc\nthen original violates Small\nthen fixed blocks";
    assert_snapshot!(run(&format!("{VARIANTS}\n{steps}"), " --verbose", 0));
}

#[test]
fn a_failure_that_the_variants_share_is_told_once_with_the_missing_step() {
    assert_snapshot!(run(
        &format!("{VARIANTS}\nInc\nDrop(a)\nAdd(2)\nInc\nthen original violates Small\nthen fixed blocks"),
        "",
        1
    ));
}

#[test]
fn a_step_after_a_loop_has_one_number() {
    assert_snapshot!(run("invariant Free\nwhile x < 2\n  Inc\nend\nTake(a)\nthen violates Free", "", 0));
}

#[test]
fn messages_name_the_cause() {
    let scripts = [
        "Take(s5)",
        "Tkae(a)",
        "Take(a, b)",
        "invariant Smal\nInc",
        "Inc\nthen violates",
        "repeat 2\n  Inc",
        "define S == INSTANCE SequencesExt\nInc",
    ];
    assert_snapshot!(scripts.map(|lines| run(lines, "", 2)).join("\n"));
}

#[test]
fn generated_modules() {
    let steps = "Add(_) giving x' = 2\nexpect x = 2\nseed before\nInc\nthen original violates Small\nthen fixed blocks";
    let project = Project::toy().with("w.witness", toy(&format!("{VARIANTS}\n{steps}")));
    exits_with(0, &mut project.command("compile w.witness -o out"));
    for name in ["MCtrace_original", "MCtrace_fixed", "MCseed_before_original"] {
        assert_snapshot!(name, project.read(&format!("out/{name}.tla")) + &project.read(&format!("out/{name}.cfg")));
    }
}

#[test]
fn help_groups_the_commands_by_job() {
    assert_snapshot!(exits_with(0, tlawitness().arg("--help")));
}
