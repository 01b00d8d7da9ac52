//! Every line of a cfg is honoured or refused, and none hides what a script adds.

use super::{COUNTER, check, model, script};
use crate::project::outcomes;
use crate::support::exits_with;

#[test]
fn a_search_checks_deadlock_exactly_when_tlc_would() {
    let project = model(COUNTER, "SPECIFICATION Spec INVARIANT Sane");
    assert_eq!(outcomes(&project.run(&script("explore"), "--engine both", 1)), "deadlocks 3");
    let search = |text: &str, status| {
        project.run(text, "--engine embedded", status)["runs"][0]["search"]["deadlock_checked"].clone()
    };
    assert_eq!(search(&script("unchecked deadlock\nexplore"), 0), false);
    assert_eq!(search("spec M\ninvariant Sane\nexplore", 0), false);
    assert_eq!(search("spec M\ninvariant Sane\nexplore deadlock", 1), true);
    project.refuses(&script("unchecked deadlock\nexplore deadlock"), "turns off a check");
    project.write("M.cfg", "SPECIFICATION Spec INVARIANT Sane CHECK_DEADLOCK FALSE");
    assert_eq!(search(&script("explore"), 0), false);
}

#[test]
fn a_postcondition_is_evaluated_after_a_whole_search_and_refused_after_any_other() {
    let body = format!("{COUNTER}\nTrue == 1 = 1\nFalse == 1 = 2");
    let project = model(&body, "SPECIFICATION Spec CHECK_DEADLOCK FALSE POSTCONDITION True");
    assert_eq!(check(&project, "--engine embedded", 0)["kept"][0], "True");
    project.write("M.cfg", "SPECIFICATION Spec CHECK_DEADLOCK FALSE POSTCONDITION False");
    assert_eq!(check(&project, "--engine embedded", 1)["violated"][0], "False");
    project.run(&script("explore"), "--engine embedded", 1);
    project.refuses(&script("explore depth 1"), "the postcondition `False` is about a complete search");
}

#[test]
fn a_conjunct_of_the_specification_that_is_not_understood_is_an_error() {
    for conjunct in ["[](n < 2)", "\\A k \\in {1} : [][n' # k]_n"] {
        let project = model(&format!("{COUNTER}\nOdd == Spec /\\ {conjunct}"), "SPECIFICATION Odd INVARIANT Low");
        project.refuses(&script("Up\nUp\nthen violates Low"), "cannot take");
    }
}

#[test]
fn a_specification_that_is_false_is_an_error() {
    let project = model(&format!("{COUNTER}\nOdd == Spec /\\ FALSE"), "SPECIFICATION Odd");
    assert!(exits_with(2, &mut project.command("check M.tla")).contains("allows no behaviour"));
}

#[test]
fn a_model_value_is_not_confused_with_a_constant_of_its_name() {
    let body = "CONSTANT P\nVARIABLE on\nInit == on = {}\nStart(p) == on' = on \\cup {p}\nNext == \\E p \\in P : Start(p)\nInv == on # P";
    let config = "CONSTANTS s1 = 1 P = {s1} INIT Init NEXT Next INVARIANT Inv";
    let lines = |argument: &str| script(&format!("Start({argument})\nthen violates Inv"));
    model(body, config).passes(&lines("s1"), "violates Inv 1");

    let project = model(&format!("CONSTANT s1\n{body}"), config);
    project.refuses(&lines("s1"), "write `s1_value` for the model value");
    project.passes(&lines("s1_value"), "violates Inv 1");
}

const HIDDEN: &str = "VARIABLES shown, hidden, feed\nInit == shown = 0 /\\ hidden = 0 /\\ feed = 0\n\
    Next == shown' = 1 - shown /\\ hidden' = feed /\\ feed' = (feed + 1) % 5\nView == shown\nTrue == shown < 2";

#[test]
fn a_view_hides_nothing_that_the_script_reads() {
    let project = model(HIDDEN, "INIT Init NEXT Next VIEW View INVARIANT True");
    assert_eq!(check(&project, "--engine embedded", 0)["distinct_states"], 2);
    project.passes(&script("define Own == hidden < 3\ninvariant Own\nexplore\nthen violates Own"), "violates Own 4");
    for (lines, status) in [
        ("define Own == [][hidden' < 3]_hidden\nproperty Own\nexplore", 1),
        ("explore\nrequire reaches hidden = 4", 0),
        ("define Own == feed < 4\noverride True <- Own\nexplore", 1),
        ("next IF feed = 3 THEN shown' = 2 /\\ UNCHANGED <<hidden, feed>> ELSE Next\nexplore", 1),
    ] {
        project.run(&script(lines), "--engine embedded", status);
    }
}

const SYMMETRIC: &str = "CONSTANT P\nVARIABLE on\nInit == on = {}\nMay(p) == TRUE\n\
    Next == \\E p \\in P : May(p) /\\ on' = on \\cup {p}\nSymmetry == Permutations(P)\nTrue == TRUE";

#[test]
fn symmetry_is_dropped_where_the_script_names_one_of_its_values() {
    let project = model(SYMMETRIC, "CONSTANT P = {a, b, c} INIT Init NEXT Next SYMMETRY Symmetry INVARIANT True");
    let states =
        |lines: &str| project.run(&script(lines), "--engine embedded", 0)["runs"][0]["distinct_states"].clone();
    assert_eq!(states("explore"), 4);
    assert_eq!(states("explore\nrequire reaches on = {c}"), 8);
    assert_eq!(states("define Own(p) == p = b => on # {}\noverride May <- Own\nexplore"), 7);
    assert_eq!(states("next Next /\\ on' # {c}\nexplore"), 7);
    project.passes(&script("define Own == on # {c}\ninvariant Own\nexplore\nthen violates Own"), "violates Own 1");
}

#[test]
fn the_level_counts_the_steps_before_a_search() {
    let project = model(
        &format!("{COUNTER}\nLevel == TLCGet(\"level\") = n + 1"),
        "INIT Init NEXT Next INVARIANT Level CHECK_DEADLOCK FALSE",
    );
    assert_eq!(outcomes(&project.run(&script("Up\nUp\nexplore"), "--engine embedded", 0)), "holds 2");
    project.says(&script("Up\nUp\nexplore"), "--engine tlc", 3, "from the start of the search");
}

#[test]
fn a_generated_module_keeps_the_order_of_strings() {
    let body = "VARIABLE s\nNames == {\"zebra\", \"apple\"}\nInit == s = \"none\"\nPick(other) == s' = CHOOSE name \\in Names : TRUE\n\
                Next == \\E name \\in Names : Pick(name)\nInv == s # \"zebra\"";
    let project = model(body, "INIT Init NEXT Next INVARIANT Inv");
    assert!(project.by_hand(".", "M").1.contains("Invariant Inv is violated"));
    project.passes(&script("Pick(\"apple\")\nthen violates Inv"), "violates Inv 1");
}

#[test]
fn a_compiled_module_is_loud_when_the_violation_after_its_search_never_happens() {
    let project = model(COUNTER, "INIT Init NEXT Next INVARIANT Sane CHECK_DEADLOCK FALSE");
    project.write("w.witness", script("Up\nexplore\nthen violates Sane"));
    exits_with(0, &mut project.command("compile w.witness -o out"));
    let (_, said) = project.by_hand("out", "MCtrace_main");
    assert!(said.contains("DeclaredFaultOccurs") && !said.contains("No error has been found"), "{said}");
}
