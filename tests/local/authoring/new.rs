use super::{Desk, assert_says};

#[test]
fn takes_a_cfg_and_never_overwrites() {
    let desk = Desk::new("", "");
    desk.write("Counter.cfg", "INIT Init NEXT Next CONSTANTS Guarded = TRUE Limit = 7 INVARIANT Bounded PROPERTY Ends");
    desk.exits(0, "new Counter.tla");
    assert_says(&desk.read("Counter.witness"), &["spec Counter\nconfig \"Counter.cfg\"\n\\* An `explore`", "Add(2)"]);
    desk.write("Counter.witness", &(desk.read("Counter.witness") + "explore\n"));
    assert_says(&desk.exits(1, "run Counter.witness --engine embedded"), &["violates Ends"]);
    desk.write("a.witness", "mine");
    assert_says(&desk.exits(2, "new Counter.tla -o a.witness"), &["--force"]);
    assert_eq!(desk.read("a.witness"), "mine");
    desk.exits(0, "new Counter -o other/b.witness");
    desk.write("other/b.witness", &(desk.read("other/b.witness") + "unchecked Ends\nAdd(2)\n"));
    assert_eq!(desk.taken("other/b.witness"), ["Add(2)"]);
}

#[test]
fn guesses_what_no_cfg_says() {
    let desk = Desk::new("", "");
    assert_says(
        &desk.exits(0, "new Counter.tla -o -"),
        &["const Guarded = FALSE\nconst Limit = 3\n", "\ninvariant Bounded\n"],
    );
    let spec = "---- MODULE Vote ----\nCONSTANTS Nodes, Nobody\nVARIABLE boss\nStart == boss = Nobody\n\
        Elect(n) == boss' = n\nStep == \\E n \\in Nodes : Elect(n)\nSpec == Start /\\ [][Step]_boss\n====\n";
    desk.write("Vote.tla", spec);
    desk.exits(0, "new Vote.tla");
    assert_says(
        &desk.read("Vote.witness"),
        &["init Start\nnext Step\n", "const Nodes = {n1, n2, n3}", "values Nobody", "Name what must always hold"],
    );
    desk.exits(1, "run Vote.witness --engine embedded");
    assert_says(&desk.exits(0, "new Vote.tla -o - --const Nodes={p,q}"), &["values p, q\n", "Elect(q)"]);
}

#[test]
fn writes_nothing_that_would_not_run() {
    let desk = Desk::new("", "");
    assert_says(&desk.exits(2, "new Counter.tla --const Limit=1"), &["Counter.tla:8"]);
    assert_says(&desk.exits(2, "new Counter.tla --const Limt=1"), &["did you mean `Limit`"]);
    desk.exits(2, "new Missing.tla");
    assert!(!desk.path("Counter.witness").exists() && !desk.path("Missing.witness").exists());
}

#[test]
fn follows_assumptions_and_passes_over_helpers() {
    let desk = Desk::new("", "");
    let spec = "---- MODULE Pump ----\nEXTENDS Naturals\nCONSTANT Mode\nASSUME Mode \\in {\"slow\", \"fast\"}\nVARIABLE level\n\
        Init == level = 0\nNext == level' = level + 1\nEmpty == level = 0\nLow == level < 5\nCalm == Low => level # 9\n====\n";
    desk.write("Pump.tla", spec);
    let script = desk.exits(0, "new Pump.tla -o -");
    assert_says(&script, &["const Mode = \"slow\"\n", "\ninvariant Calm\n", "like helpers: Empty, Low"]);
}

#[test]
fn guesses_smaller_sets_where_three_members_are_too_many() {
    let desk = Desk::new("", "");
    let spec = "---- MODULE Pick ----\nCONSTANT Keys\nVARIABLE chosen\n\
        Init == chosen \\in SUBSET SUBSET SUBSET Keys\nNext == \\E k \\in Keys : chosen' = {}\n====\n";
    desk.write("Pick.tla", spec);
    assert_says(&desk.exits(0, "new Pick.tla -o - --max-runs 100"), &["const Keys = {k1}"]);
}
