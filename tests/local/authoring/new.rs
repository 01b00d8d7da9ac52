use super::{Desk, assert_says};

#[test]
fn takes_a_cfg_and_never_overwrites() {
    let desk = Desk::new("", "");
    desk.write("Counter.cfg", "INIT Init NEXT Next CONSTANTS Guarded = TRUE Limit = 7 INVARIANT Bounded PROPERTY Ends");
    desk.exits(0, "new Counter.tla");
    assert_says(&desk.read("Counter.witness"), &["spec Counter\nconfig \"Counter.cfg\"\nunchecked Ends", "Add(2)"]);
    assert!(desk.taken("Counter.witness").is_empty());
    assert_says(&desk.exits(2, "new Counter.tla -o a.witness"), &["exists already"]);
    assert_eq!(desk.read("a.witness"), "");
    desk.exits(0, "new Counter -o other/b.witness");
    assert!(desk.taken("other/b.witness").is_empty());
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
        &["init Start\nnext Step\n", "const Nodes = {n1, n2, n3}", "values Nobody", "expect ENABLED Step"],
    );
    assert!(desk.taken("Vote.witness").is_empty());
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
