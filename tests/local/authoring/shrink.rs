use super::{Desk, ONE_VARIANT, SCRIPT, TWO_VARIANTS, assert_says};

#[track_caller]
fn shrunk(head: &str, steps: &str, options: &str) -> String {
    let desk = Desk::new(head, steps);
    desk.exits(0, format!("shrink a.witness {options}").trim());
    desk.taken(SCRIPT);
    desk.steps(head)
}

#[test]
fn drops_idle_steps_and_keeps_the_rest_as_written() {
    let steps = "\\* why\nscene \"idle\"\nrepeat 6\n  Paint\nend\nscene \"busy\"\nAdd(2) \\* two\nPaint \\* idle\n\
                 Add(2)\nAdd(1)\nthen open violates Bounded\nthen guarded blocks\n";
    let expected =
        "\\* why\nscene \"busy\"\nAdd(2) \\* two\nAdd(2)\nAdd(1)\nthen open violates Bounded\nthen guarded blocks\n";
    assert_eq!(shrunk(TWO_VARIANTS, steps, ""), expected);
}

#[test]
fn finds_shorter_ways_by_other_steps_unless_told_not_to() {
    let steps = "repeat 5\n  Add(1)\nend\nthen violates Bounded\n";
    assert_eq!(shrunk(ONE_VARIANT, steps, "").matches("Add").count(), 3);
    assert_eq!(shrunk(ONE_VARIANT, steps, "--search 0"), steps);
}

#[test]
fn keeps_what_every_branch_needs() {
    let steps = "Paint giving lamp' = \"red\"\nAdd(1)\nReset\nAdd(2)\nAdd(2)\n\
        branch over\n  Paint\n  Add(1)\n  then violates Bounded\nend\nbranch back\n  Reset\n  expect count = 0\nend\n";
    let expected = steps.replace("Add(1)\nReset\n", "").replace("  Paint\n", "");
    assert_eq!(shrunk(ONE_VARIANT, steps, ""), expected);
}

#[test]
fn never_passes_more_emptily() {
    let red = "Paint giving lamp' = \"red\"\n";
    let overflow = "Add(2)\nAdd(2)\nAdd(2)\nthen violates Bounded\n";
    for steps in [
        // Without a violation, only the end says what the steps are for.
        "Add(2)\nAdd(2)\n".to_owned(),
        "Add(2)\nexplore depth 1\nrequire states >= 2\n".to_owned(),
        format!("{red}expect lamp = \"red\"\n{overflow}"),
        // Without the first step it is refused too, but for another reason.
        "Add(2)\ncannot Reset\nAdd(2)\nAdd(2)\nthen violates Bounded\n".to_owned(),
        format!("define RedIsSmall == lamp = \"red\" => count < 9\ninvariant RedIsSmall\n{red}{overflow}"),
    ] {
        assert_eq!(shrunk(ONE_VARIANT, &steps, ""), steps);
    }
    let steps = format!("Add(1)\ncannot Reset\n{}", overflow.replacen("Add(2)\n", "", 1));
    assert_eq!(shrunk(ONE_VARIANT, &format!("Paint giving lamp' = \"green\"\n{steps}"), ""), steps);
}

#[test]
fn refuses_a_witness_that_fails() {
    let steps = "Paint\nAdd(1)\nthen violates Bounded\n";
    let desk = Desk::new(ONE_VARIANT, steps);
    assert_says(&desk.exits(1, "shrink a.witness"), &["only a witness that passes", "a.witness:"]);
    assert_eq!(desk.steps(ONE_VARIANT), steps);
}
