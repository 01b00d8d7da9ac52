//! The rules of a script's text, files as people save them, and the limits.

use crate::project::{HEAD, Project, TOY, outcomes, passes, refuses, toy};
use crate::support::{exits_with, tlc_jar};

const LISTS: &str = "invariant Small\nInc\nAdd(2)\nexpect\n        /\\ \\/ x = 1\n           \\/ x = 3\n        /\\ ticks = 2\nthen violates Small\n";

#[test]
fn a_slip_of_indentation_cannot_swallow_a_statement() {
    refuses("expect x = 0\n  expect x = 1", "6: this `expect` is indented as if it were part of the statement above");
    refuses("expect (x = 0\nexpect x = 1", "5: this `(` is never closed");
    refuses("Inc (* open", "5: this comment is never closed");
    refuses("define A == 1 ====", "5: a script is not a module");
    refuses("Inc\nend", "6: this `end` closes nothing");
    refuses("expect x = 0⟩", "5: this `⟩` closes nothing");
}

#[test]
fn a_specs_own_names_stay_usable() {
    let spec = "---- MODULE Odd ----\nEXTENDS Naturals\nVARIABLES from, step, run, point\nmax(S) == CHOOSE n \\in S : \\A m \\in S : n >= m\n\
                with == 1\nPrint == 1\nAssert == 2\nGo == 3\nStep1 == 4\nTraceInit == 5\nhere == 6\n\
                Init == from = [to |-> 0, source |-> 0] /\\ step = [n \\in {2} |-> n] /\\ run = 0 /\\ point = 0\n\
                end(n) == from' = [from EXCEPT !.to = @ + n] /\\ UNCHANGED <<step, run, point>>\nspecStep == end(2)\nNext == end(1) \\/ specStep\n====\n";
    let script = "spec Odd\nwhile max({from.to}) < max({2}) max 2\n  do end(n) with n \\in {with} where n = with\nend\nspecStep\nseed s\n\
                  expect from = [to |-> 4,\n               source |-> 0]\n";
    let project = Project::toy()
        .with("Odd.tla", spec.replace("Next == end(1) \\/ specStep", "Next == end(1) \\/ end(2) \\/ specStep"));
    project.passes(script, "holds 3");
    exits_with(0, &mut project.command("compile w.witness -o out"));
    for module in ["MCtrace_main", "MCseed_s_main"] {
        let (status, said) = project.by_hand("out", module);
        assert_eq!(status, 0, "{said}");
    }
}

#[test]
fn unicode_operators_keep_their_columns_and_reach_old_tlc() {
    let script = "Take(p) with p∈Procs where p≠a\nexpect ∧ ∀q∈Procs: ∨ q = a\n                   ∨ q = owner\n       ∧ ⟨x⟩ = [k ∈ 1‥1 ↦ 0]";
    passes(script, "holds 1");
}

#[test]
fn files_as_people_save_them_give_the_same_result() {
    type Saver = fn(&str) -> String;
    let savers: [Saver; 4] = [
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")),
        |text| text.replace("        ", "\t"),
        |text| text.trim_end().to_owned(),
        |text| format!("\n\n{}", text.replace('\n', "  \n\n")),
    ];
    for save in savers {
        let spec = save(&format!("Notes: ünïcode, (* and \" here\n{TOY}\nHistory: ==== *)\n"));
        let cfg = save("CONSTANTS\n        Limit = 5\nINVARIANT Typed\n");
        let script = save(&format!("{}config \"M.cfg\"\n{LISTS}", HEAD.replace("const Limit = 5\n", "")));
        let witness = Project::toy().with("Toy.tla", spec).with("M.cfg", cfg).passes(&script, "violates Small 2");
        assert_eq!(witness["runs"][0]["kept"][0], "Typed");
    }
    let utf16: Vec<u8> = format!("\u{feff}{}", toy(LISTS)).encode_utf16().flat_map(u16::to_le_bytes).collect();
    let said = exits_with(0, &mut Project::toy().with("w.witness", utf16).command("run w.witness"));
    assert!(said.contains("violates Small at step 2"), "{said}");
}

#[cfg(unix)]
#[test]
fn a_read_only_folder_with_an_odd_name_is_left_as_it_was() {
    use std::os::unix::fs::PermissionsExt;
    let folder = "my specs: größe $(x)";
    let project = Project::toy().with(&format!("{folder}/Toy.tla"), TOY);
    let set_mode =
        |mode| std::fs::set_permissions(project.path(folder), std::fs::Permissions::from_mode(mode)).unwrap();
    set_mode(0o555);
    project.passes(&toy(LISTS).replace("spec Toy", &format!("spec \"{folder}/Toy.tla\"")), "violates Small 2");
    assert_eq!(std::fs::read_dir(project.path(folder)).unwrap().count(), 1);
    set_mode(0o755);
}

#[test]
fn each_limit_is_named_and_its_flag_raises_it() {
    let nested = format!("expect {}x{} = 0", "(".repeat(30), ")".repeat(30));
    let blocks = format!("{}Inc\n{}then holds", "repeat 1\n".repeat(30), "end\n".repeat(30));
    let recursive =
        "define RECURSIVE Down(_)\ndefine Down(n) == IF n = 0 THEN 0 ELSE Down(n - 1)\nexpect Down(2000) = x";
    let cases = [
        ("--max-file-bytes", 100, "expect x = 0"),
        ("--max-nesting", 20, &nested),
        ("--max-nesting", 20, &blocks),
        ("--max-include-depth", 1, "include \"outer.part\""),
        ("--max-steps", 50, "repeat 60\n  expect x = 0\nend"),
        ("--max-runs", 2, "Jump\nthen holds"),
        ("--max-set-size", 100, "expect {n + x : n \\in 1..500} # {}"),
        ("--max-recursion", 100, recursive),
    ];
    let project = Project::toy().with("outer.part", "include \"inner.part\"").with("inner.part", "expect x = 0");
    for (flag, limit, script) in cases {
        project.says(&toy(script), &format!("--engine embedded {flag} {limit}"), 3, flag);
        project.run(&toy(script), "--engine embedded", 0);
    }
}

#[test]
fn a_small_script_cannot_unroll_for_ever() {
    let doubling: String = (0..40).map(|n| format!("macro m{n}(v)\n  m{}(v + v)\nend\n", n + 1)).collect();
    let cases = [
        ("repeat 99999999999999999999999\n  Inc\nend", "--max-steps"),
        ("repeat 1000\nrepeat 1000\nrepeat 1000\nend\nend\nend", "--max-steps"),
        ("for k in 1..2000000000\nend", "--max-steps"),
        (&format!("repeat 1000\nrepeat 0\n{}end\nend", "Inc\n".repeat(1000)), "--max-steps"),
        (&format!("repeat 1000\n  expect x = 0{}\nend", " + 0".repeat(100)), "--max-file-bytes"),
        (
            &format!("macro wide(v)\n  expect x = v{0}\nend\nwide(0{1})", "+v".repeat(9000), "+0".repeat(9000)),
            "add more than",
        ),
        (&format!("{doubling}macro m40(v)\nend\nm0(1)"), "--max-file-bytes"),
    ];
    for (script, flag) in cases {
        Project::toy().says(&toy(script), "--engine embedded --max-file-bytes 50000", 3, flag);
    }
}

#[test]
fn a_long_script_runs_on_both_engines() {
    let script = toy("repeat 1000\n  Take(a)\n  expect owner = a\n  Drop(a)\nend\nexpect ticks = 2000");
    assert_eq!(outcomes(&Project::toy().run(&script, "--engine both", 0)), "holds 2000");
}

#[test]
fn without_a_tlc_that_fits_there_is_no_verdict_unless_the_choice_is_ours() {
    let project = Project::toy();
    let composed = toy("next Next \\/ (Next \\cdot Next)\nInc\nthen holds");
    project.says(&composed, "--engine tlc", 3, r"TLC 2.15 is too old for this spec, which needs `\cdot`");
    let witness = project.run(&composed, "--engine auto", 0);
    assert_eq!(witness["runs"][0]["engines"], serde_json::json!(["embedded"]));
    assert!(witness["runs"][0]["notes"][0].as_str().unwrap().starts_with("not confirmed by TLC"));

    project.says(&toy("Inc\nthen holds"), "--engine both --tlc gone.jar", 3, "gone.jar does not exist");
    project.says(&toy("Inc\nthen holds"), "--engine tlc --timeout 10ms", 3, "TLC timed out");
    let mut no_java = project.command("run w.witness --engine tlc --tlc");
    let said = exits_with(3, no_java.arg(tlc_jar()).env("PATH", "").env_remove("JAVA_HOME"));
    assert!(said.contains("Java was not found"), "{said}");
    project.run(&toy("Inc\nthen holds"), "--engine tlc --keep-logs logs", 0);
    assert!(project.read("logs/w.main.log").contains("@!@!@STARTMSG 2193"));
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_told_and_a_closed_pipe_is_not_a_fault() {
    let project = Project::toy().with("w.witness", toy(LISTS));
    let full = std::fs::File::create("/dev/full").unwrap();
    let said = exits_with(3, project.command("run w.witness --engine embedded").stdout(full));
    assert!(said.contains("No space left"), "{said}");
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    assert_eq!(exits_with(0, project.command("run w.witness --engine embedded").stdout(writer)), "");
}
