//! Scripts that end in a `forever`.

use std::io::Write;
use std::process::Stdio;

use serde_json::json;

use super::{HEAD, OVERTAKING, WEAK_AND_STRONG, lines, project};
use crate::project::outcomes;
use crate::support::exits_with;

const EMBEDDED: &str = "--engine embedded";

#[test]
fn weak_fairness_allows_starvation_and_strong_fairness_rules_it_out() {
    let script = format!("{HEAD}{WEAK_AND_STRONG}{OVERTAKING}then weak violates NoStarvation\nthen strong unfair");
    let witness = project().passes(&script, "violates NoStarvation 4; unfair 4");
    let [weak, strong] = [0, 1].map(|run| &witness["runs"][run]);
    assert_eq!(weak["story"]["loop"], json!({"first_step": 2, "steps": 3}));
    let owed =
        "for p = \"b\"\npc[p] = \"waiting\" is true after step 1\npc[p] = \"inside\" is never true from step 1 on\n";
    assert!(lines(&weak["reasons"][0]["reason"]).starts_with(owed), "{weak}");
    let unfair = "for p = \"b\"\nSF_pc(Enter(p)) is not met: its action is enabled after step 1 and in every round";
    assert!(lines(&strong["unfair"]).starts_with(unfair), "{strong}");
    assert_eq!(strong["undecided"], json!(["NoStarvation"]));
}

#[test]
fn tlc_alone_gives_the_same_loop() {
    let script = format!("{HEAD}property Leaves\n{OVERTAKING}then violates NoStarvation");
    let run = &project().run(&script, "--engine tlc", 0)["runs"][0];
    assert_eq!((&run["story"]["loop"], &run["kept"]), (&json!({"first_step": 2, "steps": 3}), &json!(["Leaves"])));
}

#[test]
fn a_loop_that_does_not_close_shows_what_differs() {
    let script = format!("{HEAD}Ask(\"b\")\nforever\n  Ask(\"a\")\n  Enter(\"a\")\nend\n");
    let expected = "5: the loop of `main` does not close: pc.a is \"idle\" at its start and \"inside\" at its end";
    assert_eq!(outcomes(&project().fails(&script, expected)), "does not close 3");
    for outcome in ["holds", "blocks", "unfair", "violates NoStarvation"] {
        project().says(&format!("{script}then {outcome}"), EMBEDDED, 1, expected);
    }
}

#[test]
fn stuttering_is_a_behaviour_only_where_fairness_allows_it() {
    let script = format!("{HEAD}Ask(\"b\")\nforever\nend\nthen violates NoStarvation\n");
    let witness = project().fails(&script, "rules the loop out as unfair, but is declared to violate NoStarvation");
    assert!(
        lines(&witness["runs"][0]["unfair"]).contains("WF_pc(Enter(p)) is not met: its action is enabled after step 1")
    );
    let witness = project().passes(&format!("{script}fairness TRUE"), "violates NoStarvation 1");
    assert_eq!(witness["runs"][0]["story"]["loop"], json!({"first_step": 2, "steps": 0}));
}

#[test]
fn each_wrong_declaration_fails() {
    let fair = "forever\n  Ask(\"a\")\n  Enter(\"a\")\n  Leave(\"a\")\nend\n";
    let cases = [
        (format!("{OVERTAKING}then holds"), "violates NoStarvation in a loop, but is declared to hold"),
        (format!("{OVERTAKING}then unfair"), "but is declared to rule the loop out as unfair"),
        (OVERTAKING.to_owned(), "and no `then` declares it"),
        (format!("{fair}then violates NoStarvation"), "holds in a fair loop, but is declared to violate"),
        (
            format!("property Busy\n{OVERTAKING}then violates Busy, NoStarvation"),
            "violates NoStarvation in a loop, but",
        ),
        ("forever\n  Enter(\"a\")\nend".to_owned(), "blocks at step 1"),
    ];
    for (script, expected) in cases {
        project().says(&format!("{HEAD}{script}"), EMBEDDED, 1, expected);
    }
}

#[test]
fn rounds_may_differ_in_their_choices() {
    // Neither process alone makes a fair loop, but the two in turn do.
    let declarations = "fairness \\A p \\in Procs : WF_pc(Ask(p))\nunchecked NoStarvation\n";
    let script = format!("{HEAD}{declarations}forever\n  Ask(_)\n  Enter(_)\n  Leave(_)\nend\nthen holds");
    let strong = script.replace("WF_", "SF_");
    assert_eq!(project().passes(&strong, "holds 6")["runs"][0]["story"]["loop"], json!({"first_step": 1, "steps": 6}));
}

#[test]
fn the_safety_half_of_a_property_is_checked_at_every_step() {
    let define = "define Mixed == [][pc'[\"a\"] # \"idle\" \\/ pc[\"a\"] = \"idle\"]_pc /\\ Leaves\nproperty Mixed\n";
    let witness = project().run(&format!("{HEAD}{define}{OVERTAKING}then violates Mixed"), EMBEDDED, 0);
    assert_eq!((outcomes(&witness).as_str(), &witness["runs"][0]["story"]["loop"]), ("violates Mixed 4", &json!(null)));
}

#[test]
fn a_loop_may_close_under_the_view_if_the_spec_can_repeat_it() {
    let config = "CONSTANT Stop = 0\nSPECIFICATION Spec\nPROPERTIES Settles Meets Rises\nVIEW Gap\n";
    let script =
        "spec Chase\nconfig \"M.cfg\"\nforever\n  Run giving ahead' = 1\n  Follow\nend\nthen violates Settles\n";
    let project = project().with("M.cfg", config);
    assert!(
        project.passes(script, "violates Settles 2")["runs"][0]["notes"]
            .to_string()
            .contains("only under the cfg's VIEW")
    );
    project.says(&format!("{script}const Stop = 30"), EMBEDDED, 1, "the spec cannot take round 31 alike");
    project.with("M.cfg", config.replace("VIEW Gap", "")).says(
        script,
        EMBEDDED,
        1,
        "ahead is 0 at its start and 1 at its end",
    );
}

#[test]
fn what_cannot_be_judged_is_refused() {
    let cases = [
        ("Ask(\"a\")", "a finite run says nothing of liveness"),
        ("Ask(\"a\")\nthen unfair\nunchecked NoStarvation", "only a loop can be unfair"),
        ("fairness [](pc = pc)\nforever\nend", "this says more than fairness"),
        ("define Odd == Init \\/ [][Next]_pc\nfairness Odd\nforever\nend", "is not fairness"),
    ];
    for (script, expected) in cases {
        project().refuses(&format!("{HEAD}{script}"), expected);
    }
    let odd = "---- MODULE Odd ----\nEXTENDS Turns\nOdd == Safe /\\ (Init => [](pc = pc))\n====";
    let project = project().with("Odd.tla", odd).with("M.cfg", "CONSTANT Procs = {a}\nSPECIFICATION Odd");
    project.refuses("spec Odd\nconfig \"M.cfg\"\nAsk(a)\nthen holds", "this part of the specification is not fairness");
}

#[test]
fn an_action_may_still_be_named_like_the_new_keywords() {
    let script =
        format!("{HEAD}unchecked NoStarvation\ndefine fairness(p) == Ask(p)\ndefine forever == Enter(\"a\")\n");
    assert_eq!(
        outcomes(&project().run(&format!("{script}fairness (\"a\")\nforever\nthen holds"), EMBEDDED, 0)),
        "holds 2"
    );
}

#[test]
fn the_prompt_writes_a_loop_and_says_when_it_closes() {
    let project = project().with("w.witness", HEAD);
    let mut prompt = project.command("step w.witness").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let typed = "Ask(\"b\")\nforever\nAsk(\"a\")\nEnter(\"a\")\nLeave(\"a\")\nend\nthen violates NoStarvation\nsave\n";
    prompt.stdin.take().unwrap().write_all(typed.as_bytes()).unwrap();
    let said = String::from_utf8(prompt.wait_with_output().unwrap().stdout).unwrap();
    assert!(
        said.contains("does not close: pc.a is") && said.contains("ends here, `main` violates NoStarvation"),
        "{said}"
    );
    assert_eq!(project.read("w.witness"), format!("{HEAD}{OVERTAKING}then violates NoStarvation\n"));
    exits_with(0, &mut project.command("fmt --check w.witness"));
}

#[test]
fn shrinking_shortens_the_steps_before_the_loop_and_those_in_it() {
    let round = "Ask(\"a\")\nEnter(\"a\")\nLeave(\"a\")\n";
    let ending = "then weak violates NoStarvation\nthen strong unfair\n";
    let long = format!("{HEAD}{WEAK_AND_STRONG}{round}Ask(\"b\")\nforever\nrepeat 3\n{round}end\nend\n{ending}");
    let project = project().with("w.witness", long);
    exits_with(0, &mut project.command("shrink w.witness"));
    assert_eq!(project.read("w.witness"), format!("{HEAD}{WEAK_AND_STRONG}{OVERTAKING}{ending}"));
}
