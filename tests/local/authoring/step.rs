use super::{Desk, ONE_VARIANT, SCRIPT, TWO_VARIANTS, assert_says};

#[test]
fn lists_takes_undoes_evaluates_and_saves() {
    let desk = Desk::new(TWO_VARIANTS, "Add(2) \\* kept\n\\* also kept");
    let input = "list\n1\nundo\n:LS Paint\ntake Add(2)\ncount * 10\np Cardinality({count})\nwhy Reset\n\
                 variant guarded\nwhy Add(1)\nv open\nseek ~Bounded\nthen open violates Bounded\nthen guarded blocks\nw\nq\nAdd(1)\n";
    let said = desk.piped(0, "step a.witness", input);
    let parts = [
        "1  Add(1)\n        count: 2 -> 3",
        "4  Paint giving lamp' = \"",
        "\n40\n",
        "lamp = \"red\" is false",
        "count + n <= Limit is false",
        "broken: Bounded",
    ];
    assert_says(&said, &parts);
    let expected = "Add(2) \\* kept\n\\* also kept\nAdd(2)\nAdd(1)\nthen open violates Bounded\nthen guarded blocks\n";
    assert_eq!(desk.steps(TWO_VARIANTS), expected);
    assert_eq!(desk.taken(SCRIPT).len(), 3);
}

#[test]
fn adds_nothing_that_is_wrong_and_writes_nothing_unasked() {
    let desk = Desk::new(ONE_VARIANT, "");
    let said = desk.piped(
        2,
        "step a.witness",
        "Reset\n99\nundo\nlsit\nexpect count = 1\nAdd(1, 2)\nAdd(\nvariant x\nsave\nAdd(1)\n",
    );
    let parts = [
        "blocks at step 1",
        "number 99",
        "nothing to undo",
        "did you mean `list`",
        "not so here",
        "takes 1 argument",
        "never closed",
        "no variant `x`",
        "not saved",
    ];
    assert_says(&said, &parts);
    assert_eq!(desk.steps(ONE_VARIANT), "");
    assert_says(&desk.piped(2, "step a.witness --at 1", ""), &["there is no step 1"]);
}

#[test]
fn saves_at_any_step() {
    for (steps, options, expected) in [
        (
            "Add(1)\nexpect count = 1\n\nscene \"s\"\nAdd(2)\n",
            "--at 1",
            "Add(1)\nexpect count = 1\nPaint\n\nscene \"s\"\nAdd(2)\n",
        ),
        ("repeat 2 \\* twice\n  Add(1)\nend\n", "--at 1", "\\* twice\nAdd(1)\nPaint\nAdd(1)\n"),
        ("include \"two.part\"\n", "--at 1", "Add(1)\nPaint\nAdd(2)\n"),
        ("include \"two.part\"\n", "--variant main", "include \"two.part\"\nPaint\n"),
        ("branch a\n  Add(1)\nend\nbranch b\nend\n", "--branch b", "branch a\n  Add(1)\nend\nbranch b\n  Paint\nend\n"),
        ("Add(1)\nexplore depth 1\n", "--variant main", "Add(1)\nPaint\nexplore depth 1\n"),
        ("Add(1)\nReset\n", "--variant main", "Add(1)\nPaint\nReset\n"),
    ] {
        let desk = Desk::new(ONE_VARIANT, steps);
        desk.write("two.part", "Add(1)\nAdd(2)\n");
        desk.piped(0, &format!("step a.witness {options}"), "state\nsave\n");
        assert_eq!(desk.steps(ONE_VARIANT), steps);
        desk.piped(0, &format!("step a.witness {options}"), "Paint\r\nsave\r\n");
        assert_eq!(desk.steps(ONE_VARIANT), expected);
    }
}

#[test]
fn does_not_save_over_a_script_that_changed_meanwhile() {
    use std::io::{BufRead, Write};
    use std::process::Stdio;

    let desk = Desk::new(ONE_VARIANT, "");
    let mut command = desk.command("step a.witness");
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    std::io::BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
    desk.write(SCRIPT, "\\* from an editor\n");
    child.stdin.take().unwrap().write_all(b"Add(1)\nsave\n").unwrap();
    assert_says(
        &String::from_utf8_lossy(&child.wait_with_output().unwrap().stderr),
        &["has changed since it was read"],
    );
    assert_eq!(desk.read(SCRIPT), "\\* from an editor\n");
}
