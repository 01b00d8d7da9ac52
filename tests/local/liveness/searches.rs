//! `check` and `explore` with liveness properties.

use serde_json::json;

use super::{HEAD, WEAK_AND_STRONG, lines, project};
use crate::project::{items, outcomes};
use crate::support::{exits_with, tlc_jar};

const EMBEDDED: &str = "--engine embedded";
const TURNS: &str = "CONSTANT Procs = {a, b}\nSPECIFICATION Spec\nPROPERTY NoStarvation\n";

#[test]
fn a_counterexample_becomes_a_witness_that_both_engines_confirm() {
    let symmetric = "---- MODULE M ----\nEXTENDS Turns, TLC\nAlike == Permutations(Procs)\n====";
    let project = project().with("M.tla", symmetric).with("M.cfg", format!("{TURNS}SYMMETRY Alike"));
    let said =
        exits_with(1, project.command("check M.tla --engine both -o found.witness").env("TLAWITNESS_TLC", tlc_jar()));
    assert!(
        said.contains("SYMMETRY is dropped") && said.contains("back to step 2") && said.contains("embedded and TLC"),
        "{said}"
    );
    project.passes(&project.read("found.witness"), "violates NoStarvation 4");
}

#[test]
fn a_search_sees_the_steps_before_it() {
    let script = format!("{HEAD}{WEAK_AND_STRONG}define Asks == <>(pc[\"b\"] = \"waiting\")\nproperty Asks\n");
    let steps =
        "Ask(\"b\")\nEnter(\"b\")\nexplore\nrequire states >= 8\nthen weak violates NoStarvation\nthen strong holds";
    let witness = project().run(&format!("{script}{steps}"), "--engine both", 0);
    assert_eq!(witness["runs"][1]["kept"], json!(["NoStarvation", "Asks"]));
    assert!(witness["runs"].as_array().unwrap().iter().all(|run| run["engines"] == json!(["embedded", "tlc"])));
    let early = format!("{script}Ask(\"a\")\nexplore\nthen weak holds\nthen strong holds");
    project().says(&early, EMBEDDED, 1, "`strong` violates Asks in a loop");
}

#[test]
fn a_bounded_search_invents_no_loop_and_says_what_it_is_worth() {
    // At the bound, a step of `Next` is still enabled, so stopping there is unfair.
    let config = "CONSTANT Stop = 0\nSPECIFICATION Spec\nPROPERTY Settles\nCONSTRAINT Small\n";
    let chase = project().with("Chase.cfg", config);
    let said = exits_with(0, &mut chase.command("check Chase.tla --engine embedded"));
    assert!(said.contains("liveness was not checked") && !said.contains("PASS"), "{said}");
    chase.says("spec Chase\nconfig \"Chase.cfg\"\nexplore", EMBEDDED, 1, "meets no fair behaviour");
    let witness = project().run(&format!("{HEAD}explore depth 1"), EMBEDDED, 0);
    assert!(
        witness["runs"][0]["notes"].to_string().contains("only for behaviours that stay within depth 1"),
        "{witness}"
    );
}

#[test]
fn a_loop_under_a_view_is_replayed_on_the_spec() {
    let config = "CONSTANT Stop = 0\nSPECIFICATION Spec\nPROPERTY Settles\nVIEW Gap\n";
    let project = project().with("Chase.cfg", config).with("Stops.cfg", config.replace("= 0", "= 30"));
    exits_with(1, &mut project.command("check Chase.tla --engine embedded -o found.witness"));
    assert!(project.read("found.witness").ends_with("forever\n  Run\n  Follow\nend\nthen violates Settles\n"));
    let said = exits_with(3, &mut project.command("check Chase.tla --config Stops.cfg --engine embedded"));
    assert!(said.contains("the spec cannot repeat it"), "{said}");
}

#[test]
fn refinement_includes_the_fairness_of_the_abstract_spec() {
    let abstracted = r"---- MODULE Flag ----
VARIABLE busy
Toggle == busy' = ~busy
Spec == busy = FALSE /\ [][Toggle]_busy /\ WF_busy(busy /\ Toggle)
Eager == Spec /\ WF_busy(Toggle)
====";
    let mapping = "define F == INSTANCE Flag WITH busy <- \\E p \\in Procs : pc[p] = \"inside\"\n\
                   define Refines == F!Spec\ndefine IsEager == F!Eager\nunchecked NoStarvation\nproperty Refines, IsEager\n";
    let witness = project().with("Flag.tla", abstracted).run(
        &format!("{HEAD}{mapping}explore\nthen violates IsEager"),
        "--engine both",
        0,
    );
    assert_eq!(outcomes(&witness), "violates IsEager 0");
}

#[test]
fn a_random_search_finds_a_fair_loop_too() {
    let witness =
        project().run(&format!("{HEAD}explore simulate depth 20 traces 5\nthen violates NoStarvation"), EMBEDDED, 0);
    assert!(witness["runs"][0]["story"]["loop"]["steps"].as_u64() >= Some(3), "{witness}");
    let strong = format!("{HEAD}fairness StrongSpec\nexplore simulate depth 20 traces 5\nthen finds nothing");
    assert_eq!(project().run(&strong, EMBEDDED, 0)["runs"][0]["undecided"], json!(["NoStarvation"]));
}

#[test]
fn a_goal_that_is_never_owed_is_a_warning() {
    let define = "unchecked NoStarvation\ndefine Idle == \\A p \\in Procs : pc[p] = \"asleep\" ~> pc[p] = \"idle\"\n";
    let witness =
        project().run(&format!("{HEAD}{define}property Idle, Leaves\nexplore\nrequire states = 8"), EMBEDDED, 0);
    let warnings: Vec<_> =
        items(&witness["runs"][0]["warnings"]).map(|each| (&each["line"], &each["message"])).collect();
    assert_eq!(warnings, [(&json!(5), &json!("this condition in Idle is never true in `main`"))]);
    let empty = format!(
        "{HEAD}unchecked NoStarvation\ndefine None == \\A p \\in {{}} : <>(pc = p)\nproperty None\nexplore\nrequire states = 8"
    );
    assert!(
        project().run(&empty, EMBEDDED, 0)["runs"][0]["warnings"].to_string().contains("in None never has a member")
    );
}

#[test]
fn a_finite_counterexample_is_written_without_the_liveness_that_it_cannot_judge() {
    let module = "---- MODULE M ----\nEXTENDS Chase\nMixed == []Small /\\ Meets\n====";
    let config = "CONSTANT Stop = 0\nSPECIFICATION Spec\nPROPERTIES Mixed Meets";
    let project = project().with("M.tla", module).with("M.cfg", config);
    exits_with(1, &mut project.command("check M.tla --engine embedded -o found.witness"));
    let found = project.read("found.witness");
    assert!(found.contains("\nunchecked Meets\n") && found.ends_with("Run\nthen violates Mixed\n"), "{found}");
}

#[test]
fn a_finished_search_decides_the_other_properties_and_explains_in_the_specs_words() {
    let run =
        &project().run(&format!("{HEAD}property Leaves\nexplore\nthen violates NoStarvation"), EMBEDDED, 0)["runs"][0];
    assert_eq!((&run["kept"], &run["undecided"]), (&json!(["Leaves"]), &json!([])));
    assert!(lines(&run["reasons"][0]["reason"]).ends_with("where pc[p] = \"waiting\"\n"), "{run}");
}

#[test]
fn a_hunt_finds_a_fair_loop_in_an_infinite_model_and_tlc_confirms_it() {
    let module = "---- MODULE M ----\nEXTENDS Turns\nVARIABLE clock\nFirst == Init /\\ clock = 0\n\
                  Step == (Next /\\ clock' = clock) \\/ (clock' = clock + 1 /\\ pc' = pc)\n====";
    let script = format!(
        "{}init First\nnext Step\nexplore hunt states 5000\nthen violates NoStarvation",
        HEAD.replace("Turns", "M")
    );
    let run = &project().with("M.tla", module).run(&script, "--engine both", 0)["runs"][0];
    assert!(run["story"]["loop"]["steps"].as_u64() >= Some(3) && run["engines"] == json!(["embedded", "tlc"]), "{run}");
}
