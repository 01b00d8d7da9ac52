use super::{Desk, ONE_VARIANT, SCRIPT, TWO_VARIANTS, assert_says};
use crate::support::{exits_with, tlc_jar};

#[test]
fn finds_a_shortest_path_under_using_and_constraints() {
    for (steps, expected) in [
        ("seek count = 4 within 9\n", &["Add(2)", "Add(2)"][..]),
        ("seek count = 0 within 0\nexpect count = 0\n", &[]),
        ("seek count = 2 within 9 using Add(1); Paint\n", &["Add(1)", "Add(1)"]),
        ("seek count = 3 within 2 using Add\n", &["Add(1)", "Add(2)"]),
        ("seek count = 2 within 2 using Add(n) with n \\in 1..2 where n < 2\n", &["Add(1)", "Add(1)"]),
        ("constraint count # 2\nseek count = 4 within 9\n", &["Add(1)", "Add(2)", "Add(1)"]),
        ("seek ~Bounded within 9\nthen violates Bounded\n", &["Add(1)", "Add(2)", "Add(2)"]),
        ("define NotTwo == count # 2\ninvariant NotTwo\nseek count = 4 within 9\n", &["Add(1)", "Add(2)", "Add(1)"]),
        ("while count < 3\n  Add(1)\nend\nseek count = 4 within 1\n", &["Add(1)"; 4]),
    ] {
        assert_eq!(Desk::new(ONE_VARIANT, steps).taken(SCRIPT), expected, "{steps}");
    }
}

#[test]
fn the_goal_is_true_on_every_run_afterwards_and_tlc_agrees() {
    let steps = "init count \\in 0..1 /\\ lamp = \"off\"\nseek lamp = \"red\" /\\ count = 3 within 3\n\
                 expect lamp = \"red\" /\\ count = 3\nseed there\n";
    let desk = Desk::new(TWO_VARIANTS, steps);
    assert_eq!(desk.taken(SCRIPT), ["Add(2) where count = 1", "Paint giving lamp' = \"red\""]);
    exits_with(0, desk.command("run a.witness --engine both --variant open --tlc").arg(tlc_jar()));
}

#[test]
fn names_steps_whose_arguments_are_functions_or_whose_action_is_a_keyword() {
    let desk = Desk::new("spec Odd\nvalues a, b\nconst S = {a, b}\n", "seek f[b] /\\ done within 2\nexpect f[b]\n");
    let spec = "---- MODULE Odd ----\nCONSTANT S\nVARIABLES f, done\nInit == f = [s \\in S |-> FALSE] /\\ done = FALSE\n\
        Set(g) == f' = g /\\ UNCHANGED done\nend == done' = TRUE /\\ UNCHANGED f\n\
        Next == end \\/ \\E g \\in [S -> BOOLEAN] : Set(g)\n====\n";
    desk.write("Odd.tla", spec);
    desk.exits(0, "fill a.witness");
    assert_says(&desk.read(SCRIPT), &["\ndo end\n", "\nSet([key1 \\in {a, b} |-> CASE"]);
    assert_eq!(desk.taken(SCRIPT).len(), 2);
}

#[test]
fn an_action_that_is_all_of_next_gives_way_to_its_cases() {
    for (next, expected) in [("\\E i \\in 1..2 : Move(i)", "Up(2)"), ("Reset \\/ \\E i \\in 1..2 : Move(i)", "Move(2)")]
    {
        let desk = Desk::new("spec Moves\n", "seek x = 2 within 1\nexpect x = 2\n");
        let spec = "---- MODULE Moves ----\nEXTENDS Integers\nVARIABLE x\nInit == x = 0\nReset == x # 0 /\\ x' = 0\n\
            Up(i) == x' = x + i\nDown(i) == x > i /\\ x' = x - i\nMove(i) == Up(i) \\/ Down(i)\n";
        desk.write("Moves.tla", &format!("{spec}Next == {next}\n====\n"));
        assert_eq!(desk.taken(SCRIPT), [expected]);
    }
}

#[test]
fn an_action_that_is_passed_to_a_wrapper_names_the_step() {
    let desk = Desk::new("spec Moves\n", "seek x = 2 within 1\nexpect x = 2\n");
    let spec = "---- MODULE Moves ----\nEXTENDS Integers\nVARIABLES x, step\nInit == x = 0 /\\ step = 0\n\
        Up(i) == x' = x + i\nMove(k, A) == step = k /\\ A /\\ step' = k + 1\n\
        Next == Move(0, Up(2)) \\/ Move(1, Up(1))\n====\n";
    desk.write("Moves.tla", spec);
    assert_eq!(desk.taken(SCRIPT), ["Up(2)"]);
}

#[test]
fn says_why_there_is_no_path_and_writes_nothing() {
    for (status, steps, parts) in [
        (1, "seek count = 4 within 1\n", &["a.witness:5", "no path within 1 step", "raise `within`"][..]),
        (1, "constraint count < 3\nseek count = 4 within 99\n", &["a.witness:6", "more steps will not help"]),
        (1, "seek count = 8 within 9\n", &["a.witness:5", "Bounded is broken before"]),
        (1, "Reset\nseek count = 1 within 1\n", &["a.witness:5", "blocks at step 1", "count > 0"]),
        (2, "while count < 2\n  seek count = 2 within 1\nend\n", &["a.witness:6", "inside a `while`"]),
        (2, "seek count' = 1 within 1\n", &["a.witness:5", "primes"]),
        (2, "seek count = 4 within 1\nAd(1)\n", &["a.witness:6", "did you mean `Add`"]),
    ] {
        let desk = Desk::new(ONE_VARIANT, steps);
        assert_says(&desk.exits(status, "run a.witness --engine embedded"), parts);
        assert_says(&desk.exits(status, "fill a.witness"), parts);
        assert_eq!(desk.steps(ONE_VARIANT), steps);
    }
    let endless = Desk::new(ONE_VARIANT, "seek FALSE within 1000000\n");
    assert_says(&endless.exits(3, "run a.witness --engine embedded --max-memory 1"), &["--max-memory"]);
}

#[test]
fn fill_keeps_comments_goals_and_outcomes() {
    for (steps, expected) in [
        (
            "\\* first\nseek count = 3 (* inner *)\n  within 2 \\* at three\n(* last *)\n",
            "\\* first\nAdd(1)\nAdd(2) \\* inner at three\nonly open expect count = 3\n(* last *)\n",
        ),
        (
            "macro reach(n) \\* a waypoint\n  seek count = n within 1\nend\nbranch b\n  for n in <<2, 3>>\n    reach(n)\n  end\nend\n",
            "\\* a waypoint\nbranch b\n  Add(2)\n  only open expect count = 2\n  Add(1)\n  only open expect count = 3\nend\n",
        ),
    ] {
        let desk = Desk::new(TWO_VARIANTS, steps);
        let before = desk.taken(SCRIPT);
        desk.exits(0, "fill a.witness");
        assert_eq!(desk.steps(TWO_VARIANTS), expected);
        assert_eq!(desk.taken(SCRIPT), before);
        assert_says(&desk.exits(0, "fill a.witness"), &["no `seek`"]);
    }
}

#[test]
fn fill_moves_a_then_to_the_step_at_which_it_falls() {
    let head = TWO_VARIANTS.replace("invariant Bounded", "unchecked Ends");
    let desk = Desk::new(&head, "seek count = 8 within 4\nthen guarded blocks \\* at 6\nthen open holds\n");
    desk.exits(0, "fill a.witness");
    let expected =
        "Add(2)\nAdd(2)\nAdd(2)\nthen guarded blocks \\* at 6\nAdd(2)\nonly open expect count = 8\nthen open holds\n";
    assert_eq!(desk.steps(&head), expected);
    assert_eq!(desk.taken(SCRIPT).len(), 4);
}

#[test]
fn fill_keeps_the_form_of_the_file_and_leaves_included_files_alone() {
    let head = format!("\u{feff}{}", ONE_VARIANT.replace('\n', "\r\n"));
    let desk = Desk::new(&head, "include \"way.part\"");
    desk.write("way.part", "seek count = 1 within 1\n");
    desk.exits(0, "fill a.witness -o deep/er/b.witness");
    assert_eq!(desk.steps(&head), "include \"way.part\"");
    assert_eq!(desk.taken("deep/er/b.witness"), ["Add(1)"]);
    desk.exits(2, "fill a.witness -o Counter.tla");
    desk.exits(0, "fill a.witness");
    assert_eq!(desk.steps(&head), "Add(1)\r\nexpect count = 1\r\n");
    assert_eq!(desk.read("way.part"), "seek count = 1 within 1\n");
}
