//! The one rule for output files, on every command that writes one.

use super::{COUNTER, model};
use crate::support::exits_with;

const WRITERS: [&str; 8] = [
    "fmt w.witness -o",
    "shrink w.witness -o",
    "fill w.witness -o",
    "export w.witness --engine embedded -o",
    "report w.witness --engine embedded --format html -o",
    "check M.tla --engine embedded -o",
    "hunt M.tla --engine embedded -o",
    "new M.tla -o",
];

#[test]
fn no_input_is_replaced_and_no_other_file_without_force() {
    for writer in WRITERS {
        let project = model(COUNTER, "INIT Init NEXT Next INVARIANT Low");
        project.write("w.witness", "spec M\ninvariant Low\nUp\nseek n = 2 within 2\nthen violates Low\n");
        let done = i32::from(writer.starts_with("check") || writer.starts_with("hunt"));
        let write = |status, rest: &str| exits_with(status, &mut project.command(&format!("{writer} {rest}")));

        let spec = project.read("M.tla");
        if !writer.starts_with("fmt") {
            write(2, "M.tla --force");
        }
        assert_eq!(project.read("M.tla"), spec, "{writer}");

        project.write("out", "mine");
        assert!(write(2, "out").contains("--force"), "{writer}");
        assert_eq!(project.read("out"), "mine");
        write(done, "out --force");
        assert_ne!(project.read("out"), "mine");
        write(done, "out");
    }
}

#[test]
fn a_second_compile_keeps_an_edited_module() {
    let project = model(COUNTER, "").with("w.witness", "spec M\ninvariant Low\nUp\n");
    exits_with(0, &mut project.command("compile w.witness -o out"));
    project.write("w.witness", "spec M\ninvariant Low\nUp\nUp\nthen violates Low\n");
    exits_with(0, &mut project.command("compile w.witness -o out"));
    let edited = project.read("out/MCtrace_main.tla") + "a note of mine\n";
    project.write("out/MCtrace_main.tla", &edited);
    assert!(exits_with(2, &mut project.command("compile w.witness -o out")).contains("MCtrace_main.tla"));
    assert_eq!(project.read("out/MCtrace_main.tla"), edited);
}

#[test]
fn a_script_with_a_bad_byte_in_a_comment_runs_and_is_not_rewritten() {
    let saved = b"spec M\ninvariant Low\n\n\n\n\nUp \\* caf\xe9\n";
    let project = model(COUNTER, "").with("w.witness", saved);
    exits_with(0, &mut project.command("run w.witness --engine embedded"));
    for command in ["fmt", "shrink", "fill"] {
        assert!(exits_with(2, &mut project.command(&format!("{command} w.witness"))).contains("w.witness:7"));
    }
    assert_eq!(std::fs::read(project.path("w.witness")).unwrap(), saved);
}
