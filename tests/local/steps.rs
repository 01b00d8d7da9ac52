//! Each kind of step, passing and failing, on both engines.

use serde_json::{Value, json};

use crate::project::{Project, fails, items, passes, refuses, toy};

fn refused_by(witness: &Value) -> &str {
    witness["runs"][0]["blocked"]["part"].as_str().unwrap()
}

fn told(witness: &Value, key: &str) -> Value {
    items(&witness["runs"][0]["story"]["steps"]).map(|step| step[key].clone()).collect()
}

#[test]
fn an_action_is_taken_and_next_settles_the_rest() {
    let witness = passes("Inc  \\* first\nAdd(x + 1) (* second *)\ndo Next giving x' = 4\nexpect ticks = 3", "holds 3");
    assert_eq!(told(&witness, "caption"), json!(["first", "second", null]));
    let witness = fails("Inc\nDrop(a)\nthen holds", "6: `main` blocks at step 2");
    assert_eq!(refused_by(&witness), "action");
    let blocked = witness["runs"][0]["blocked"].to_string();
    for part in ["owner = p is false", "Toy.tla:17", "owner = Nobody", "Take(b)"] {
        assert!(blocked.contains(part), "{part} in {blocked}");
    }
}

#[test]
fn a_wrong_step_is_refused_before_any_engine_starts() {
    refuses("Inc\nTak(a)", "6: there is no action `Tak` (did you mean `Take`?)");
    refuses("Take(a, b)", "5: `Take` takes 1 argument, not 2");
    refuses("owner", "5: `owner` is a variable, not an action");
    refuses("Small", "5: `Small` is a predicate or value without primes, not an action");
    refuses("Take(c)", "5: ");
    refuses("Add(x')", "5: an argument is read in one state");
    refuses("expct x = 1", "did you mean `expect`?");
}

#[test]
fn with_takes_any_such_values() {
    let witness = passes("Add(n) with <<p, m>> \\in Procs \\X {2, 7}, n \\in {m}\nexpect x = 2", "holds 1");
    assert_eq!(told(&witness, "text"), json!(["Add(2)"]));
    assert_eq!(refused_by(&fails("Take(p) with p \\in {}\nthen holds", "5: `main` blocks")), "with");
}

#[test]
fn where_guards_the_action() {
    passes(
        "define f == <<2>>\nAdd(f[k]) with k \\in 0..1 where k = 1 \\/ (k = 1 /\\ f[k] = 0)\nexpect x = 2",
        "holds 1",
    );
    assert_eq!(refused_by(&fails("Inc where x > 0\nthen holds", "5: `main` blocks")), "where");
    refuses("Inc where x' > 0", "5: `where` is read in one state");
    refuses("Inc giving x' = 1 where x = 0", "5: `where` does not belong here");
}

#[test]
fn giving_picks_among_outcomes() {
    passes("Jump giving x' = x + 2\nexpect x = 2", "holds 1");
    assert_eq!(refused_by(&fails("Jump giving x' = 3\nthen holds", "5: `main` blocks")), "giving");
}

#[test]
fn a_blank_ranges_over_what_next_quantifies() {
    passes("Take(_) giving owner' # a\nPoke(_)\nAdd(_)\nexpect owner = b /\\ x \\in {2, 3}", "holds 3");
    fails("Take(_)\nexpect owner = a", "6: this `expect` is false");
    refuses("define Mine(p) == Take(p)\nMine(_)", "6: what `next` gives `Mine` as this argument cannot be read off");
}

#[test]
fn no_step_that_next_forbids_is_taken() {
    for forbidden in ["Forge", "Add(3)", "Poke(a)"] {
        assert_eq!(refused_by(&fails(&format!("{forbidden}\nthen holds"), "5: `main` blocks at step 1")), "next");
    }
}

#[test]
fn expect_must_be_true_on_every_run() {
    passes("Jump\nexpect /\\ x > 0\n       /\\ \\/ x = 1\n          \\/ x = 2", "holds 1");
    let witness = fails("Jump\nexpect x = 1", "6: this `expect` is false in `main` after step 1");
    assert_eq!(witness["runs"][0]["failures"][0]["story"]["steps"][0]["changes"][0]["after"], "2");
    passes("invariant Small\nAdd(2)\nInc\nexpect x = 3\nthen violates Small", "violates Small 2");
    fails("invariant Small\nAdd(2)\nInc\nthen violates Small\nexpect x = 2", "9: this `expect` is false");
}

#[test]
fn cannot_needs_the_step_disabled() {
    passes("Take(a)\ncannot Take(_)\ncannot Forge\ncannot Jump giving x' = 3", "holds 1");
    fails("Take(a)\ncannot Drop(_)", "6: `main` can take Drop(_) after step 1");
}

#[test]
fn only_limits_an_assertion_to_some_variants() {
    let variants = "variant one\nend\nvariant two\n  const Stride = 2\nend\nInc\n";
    passes(&format!("{variants}only one expect x = 1\nonly two cannot Inc giving x' = 2"), "holds 1; holds 1");
    fails(&format!("{variants}only one, two expect x = 1"), "11: this `expect` is false in `two`");
    refuses(&format!("{variants}only one Inc"), "11: `only` stands before");
}

#[test]
fn scenes_part_the_story() {
    let witness = passes("scene \"Up\"\nInc\nscene \"Held\"\nTake(a)\nthen holds", "holds 2");
    assert_eq!(
        witness["runs"][0]["story"]["scenes"],
        json!([{"title": "Up", "after_step": 0}, {"title": "Held", "after_step": 1}])
    );
    refuses("scene \"Up\"\n  Inc", "6: `Inc` does not belong here in `scene` (this line continues line 5");
}

#[test]
fn a_seed_is_one_state() {
    let witness = passes("Take(_)\nDrop(_)\nseed again\nthen holds", "holds 2");
    assert_eq!(witness["runs"][0]["seeds"], json!([{"name": "again", "step": 2}]));
    fails(
        "Take(_)\nseed held\nthen holds",
        "6: the seed `held` is not one state in `main`: the runs that get here differ in owner",
    );
    refuses("repeat 2\n  Inc\n  seed s\nend", "7: the seed `s` names two places");
}

#[test]
fn a_macro_takes_its_arguments_in_brackets_and_captures_none() {
    let hygiene = "macro other(p)\n  Take(a) with a \\in Procs where a # p\n  expect \\E q \\in Procs : q = p\nend\n";
    let lists = "macro is(n)\n  expect n * 2 = x * 2 /\\ [n |-> n].n = x /\\ \\/ FALSE\n                                             \\/ n = x\nend\n";
    let twice = "macro twice(Step)\n  Step\n  Step\nend\n";
    let script = format!(
        "{hygiene}{lists}{twice}other(a)\nexpect owner = b\nDrop(b)\nother(CHOOSE q \\in Procs : q = b)\ntwice(Add(2))\nis(3 + 1)"
    );
    passes(&script, "holds 5");
    let witness = fails("macro hold(p)\n  Take(p)\nend\nhold(a)\nhold(b)\nthen holds", "6: `main` blocks at step 2");
    let places = &witness["runs"][0]["failures"][0]["places"];
    assert_eq!((&places[1]["line"], &places[1]["label"]), (&json!(9), &json!("in this macro call")));
    let witness = refuses("macro m(p)\n  Take(p, p)\nend\nm(a)", "6: `Take` takes 1 argument");
    assert!(items(&witness["error"]["places"]).any(|place| place["line"] == 8));
    refuses("macro m\n  m\nend\nm", "6: the macro `m` calls itself");
    refuses("macro Take(p)\nend", "5: `Take` clashes with a name of the spec");
    refuses("macro m(p)\n  Take(p)\nend\nm", "8: `m` takes 1 argument, not 0");
    refuses("macro m\n  Inc\n  then holds\nend", "7: `then` cannot stand inside a macro or loop");
}

#[test]
fn repeat_and_for_are_unrolled() {
    let each =
        "macro each(ps, n)\n  for p in ps\n    Take(p)\n    Drop(p)\n  end\n  for k in 1..n\n    Add(k)\n  end\nend\n";
    passes(&format!("{each}each(<<a, b>>, 2)\nrepeat 2\n  Inc\nend\nexpect x = 5"), "holds 8");
    passes("for k in -2..1\n  expect k - 2 < 0 /\\ k + 2 >= 0\nend\nthen holds", "holds 0");
    passes("invariant Small\nrepeat 4\n  Inc\nend\nthen violates Small", "violates Small 3");
    fails("repeat 6\n  Inc\nend\nthen holds", "6: `main` blocks at step 6");
    fails("for p in <<a, b>>\n  Take(p)\nend\nthen holds", "6: `main` blocks at step 2");
    refuses("for p in Procs\n  Take(p)\nend", "5: `for` takes a literal tuple or range");
    refuses("repeat 2\n  Inc", "5: this block is never closed");
}

#[test]
fn while_is_decided_in_each_state() {
    let nested =
        "expect x = 0\nwhile ticks < 8\n  Take(a)\n  while x < 2\n    Inc\n  end\n  Drop(a)\n  expect x = 0\nend\n";
    passes(&format!("{nested}expect ticks = 8"), "holds 8");
    passes("while x < 4 max 2\n  Jump\nend\nexpect x = 4", "holds 2");
    fails("while x < 9\n  Inc\nend\nthen holds", "6: `main` blocks at step 6");
    let spent = toy("while x < 4 max 3\n  Inc\nend\nthen blocks");
    Project::toy().says(&spent, "--engine both", 3, "5: no run of `main` gets out of this loop within 3 rounds");
}

#[test]
fn each_branch_is_judged_on_its_own() {
    let branches = "invariant Small\nAdd(2)\nbranch up\n  Inc\n  then violates Small\nend\nbranch held\n  Take(a)\n";
    let witness = passes(&format!("{branches}end"), "violates Small 2; holds 2");
    assert_eq!(witness["runs"][1]["branch"], "held");
    fails(&format!("{branches}  Inc\nend"), "13: `main/held` violates Small at step 3");
    refuses(&format!("{branches}end\nInc"), "14: branches come last");
    refuses("branch one\n  branch two\n  end\nend", "6: a branch cannot stand inside another block");
}

#[test]
fn then_belongs_to_the_statement_above_it() {
    passes("define One == x = 1\ninvariant One\nthen violates One", "violates One 0");
    passes("invariant Small\nJump\nJump\nthen violates Small\nJump", "violates Small 2");
    fails(
        "invariant Small\nJump\nJump\nJump\nthen violates Small",
        "7: `main` violates Small at step 2, but not in the statement",
    );
    refuses("Inc\nthen violates Small", "6: the variant `main` does not check `Small`");
    refuses("Inc\nthen holds\nthen blocks", "7: `main` has one outcome, and two are declared");
}

#[test]
fn deadlock_is_checked_only_where_it_is_declared() {
    let full = "Add(2)\nAdd(2)\nInc\n";
    passes(&format!("{full}then deadlocks"), "deadlocks 3");
    passes(&format!("{full}then holds"), "holds 3");
    passes(&format!("define Short == x < 5\ninvariant Short\n{full}then violates Short"), "violates Short 3");
    fails("Inc\nthen deadlocks", "5: `main` holds for 1 step, but is declared to deadlock");
    fails(&format!("variant one\nend\nvariant two\nend\n{full}then one deadlocks"), "11: `two` deadlocks at step 3");
}

#[test]
fn require_and_through_are_met_by_the_steps_above() {
    let steps = "invariant Small\nTake(a)\nAdd(2)\nrequire states >= 3\nrequire fires Take, Add(2)\nrequire reaches owner = a\nInc\n";
    passes(&format!("{steps}then violates Small through Take"), "violates Small 3");
    fails(&format!("{steps}then violates Small through Drop"), "but not through Drop");
    let witness = fails(
        "Inc\nrequire states >= 3\nrequire fires Take\nrequire reaches x = 2\nTake(a)\nInc",
        "6: the steps of `main` meet 2 states",
    );
    assert!(crate::project::faults(&witness).contains("7: Take never fires in `main`"));
    assert!(crate::project::faults(&witness).contains("8: `main` never reaches x = 2"));
}

#[test]
fn a_pass_is_never_empty() {
    fails("Inc", "`main` checks nothing");
    fails("invariant Free\nTake(a)\nthen violates Free\nInc", "8: no variant gets to this line");
    fails("Inc\nwhile x > 1\n  expect FALSE\nend\nthen holds", "7: no variant gets to this line");
    fails("Inc\nrepeat 0\n  expect FALSE\nend\nthen holds", "7: no variant gets to this line");
    fails(
        "Drop(a)\nthen blocks",
        "5: `main` blocks at step 1, and no other variant takes that step (with one variant, write `cannot`",
    );
    let variants = "variant wide\nend\nvariant narrow\n  const Limit = 1\nend\n";
    fails(
        &format!("{variants}Inc\nInc\nthen narrow blocks\nonly narrow expect FALSE\nthen wide holds"),
        "13: no variant gets to",
    );
    let everywhere = format!("{variants}while TRUE\n  Inc\nend\nthen wide, narrow blocks");
    fails(&everywhere, "11: `wide` blocks at step 6, and no other variant takes that step");
    Project::toy().says(&toy(&everywhere), "--engine embedded --variant wide", 1, "no other variant takes that step");
}

#[test]
fn an_evaluation_error_is_never_a_disabled_step() {
    for engine in ["embedded", "tlc"] {
        let witness =
            Project::toy().run(&toy("Inc\ncannot Inc where <<1>>[x + 1] = 1"), &format!("--engine {engine}"), 2);
        assert!(items(&witness["error"]["places"]).any(|place| place["line"] == 6), "{witness}");
    }
}

#[test]
fn runs_that_meet_are_merged() {
    let script = toy("repeat 200\n  Take(_)\n  Drop(_)\nend\nexpect ticks = 400");
    Project::toy().run(&script, "--engine both --max-runs 601", 0);
    Project::toy().says(&script, "--engine embedded --max-runs 600", 3, "--max-runs");
}

#[test]
fn the_engines_must_agree() {
    let script = toy("ghost g starts 0 becomes RandomElement(1..1000000)\nInc\nthen holds");
    Project::toy().says(&script, "--engine both", 3, "6: the engines disagree on `main` at step 1: g is ");
}
