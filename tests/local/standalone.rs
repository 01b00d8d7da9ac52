//! Compiled modules, run by hand on plain TLC.

use crate::project::{Project, TOY, toy};
use crate::support::exits_with;

const VARIANTS: &str = "variant wide\nend\nvariant narrow\n  const Limit = 2\nend\ninvariant Typed, Small\n";

fn compiled(script: &str) -> Project {
    let project = Project::toy().with("w.witness", toy(script));
    exits_with(0, &mut project.command("compile w.witness -o out"));
    project
}

/// `violated` is what TLC must name; with none, it must report no error.
#[track_caller]
fn shows(project: &Project, folder: &str, module: &str, violated: Option<&str>) {
    let (status, said) = project.by_hand(folder, module);
    let wanted = violated.map_or("No error has been found".to_owned(), |name| format!("{name} is violated"));
    assert!(said.contains(&wanted) && (status == 0) == violated.is_none(), "{module} exits with {status}:\n{said}");
}

#[test]
fn each_outcome_shows_by_hand() {
    let project = compiled(&format!(
        "{VARIANTS}property Rises\nscene \"Up\"\nJump  \\* by one or two\nInc where x = 1\n\
         branch over\n  Inc\n  then wide violates Small\n  then narrow blocks\nend\n\
         branch back\n  while ticks < 3\n    Next giving x' = x\n  end\n  then narrow blocks\n  Drop(_)\n  then wide violates Rises\nend"
    ));
    let module = project.read("out/MCtrace_wide_over.tla");
    assert!(
        module.contains(
            "\\* Scene: Up\n\n\\* 1. Line 13: by one or two\nStep1 ==\n  /\\ Go(0, 1)\n  /\\ Jump\n  /\\ Next\n"
        ),
        "{module}"
    );
    shows(&project, "out", "MCtrace_wide_over", Some("Small"));
    shows(&project, "out", "MCtrace_narrow_over", None);
    shows(&project, "out", "MCtrace_wide_back", Some("Rises"));
    shows(&project, "out", "MCtrace_narrow_back", None);
    shows(&compiled("Add(2)\nAdd(2)\nInc\nthen deadlocks"), "out", "MCtrace_main", Some("NoDeadlock"));
    shows(
        &compiled("ghost g starts 0 becomes g + 1\nJump\nInc where x = 2\ncannot Drop(_)\nexpect g = 2"),
        "out",
        "MCtrace_main",
        None,
    );
}

#[test]
fn a_script_that_goes_wrong_is_loud_by_hand() {
    let cases = [
        ("Jump\nDrop(a)\nthen holds", "ScriptRunsToItsEnd"),
        ("while x < 4 max 2\n  Inc\nend\nthen holds", "ScriptRunsToItsEnd"),
        ("invariant Small\nInc\nInc\nthen violates Small", "DeclaredFaultOccurs"),
        ("Inc\nthen blocks", "ScriptBlocks"),
        ("Drop(a)\nInc\nthen blocks", "ScriptGetsToWhereItBlocks"),
        ("invariant Small\nInc\nAdd(2)\nexpect x = 2\nthen violates Small", "ExpectAtLine8"),
        ("cannot Inc", "CannotAtLine5"),
    ];
    for (script, violated) in cases {
        shows(&compiled(script), "out", "MCtrace_main", Some(violated));
    }
    let (status, said) = compiled("init Init /\\ x = 1\nthen holds").by_hand("out", "MCtrace_main");
    assert!(status != 0 && said.contains("The script has no initial state"), "{said}");
}

#[test]
fn a_seed_holds_the_very_state_that_was_reached() {
    let value = "<<{}, <<>>, [k \\in {a, b} |-> {k}], [k \\in {<<1, 2>>} |-> -3], [k \\in 2..3 |-> \"q\\\"\\\\\"], \
                 [k \\in {\"IF\", \"a b\"} |-> [m |-> Hidden]], SUBSET {a}, Nobody>>";
    let project = Project::toy().with("M.cfg", "CONSTANT Other = Small\n");
    let declarations =
        format!("config \"M.cfg\"\ndefine Other == 0\ndefine Hidden == Other\nghost g starts 0 becomes {value}\n");
    project.write("w.witness", toy(&format!("{declarations}define Same == ticks = 1 => g = {value}\ninvariant Same, Free\nAdd(1)\nseed one\nTake(a)\nseed two")));
    exits_with(0, &mut project.command("compile w.witness -o out"));
    shows(&project, "out", "MCseed_one_main", None);
    shows(&project, "out", "MCseed_two_main", Some("Free"));
}

#[test]
fn users_text_stays_text() {
    let hostile = "*) ==== ---- MODULE M ---- (* {{module}} 上 x \\input{x} $(x)";
    let project =
        compiled(&format!("title \"{hostile}\n\n====\"\nscene \"{hostile}\"\nInc  \\* {hostile}\nthen holds"));
    assert!(project.read("out/MCtrace_main.tla").contains("{{module}}"));
    shows(&project, "out", "MCtrace_main", None);
}

#[test]
fn variants_with_different_modules_of_one_name_get_a_folder_each() {
    let script = toy(
        "invariant Small\nvariant old\nend\nvariant new\n  spec \"new/Toy.tla\"\nend\nInc\nthen new violates Small",
    );
    let project =
        Project::toy().with("new/Toy.tla", TOY.replace("Stride == 1", "Stride == 3")).with("w.witness", script);
    exits_with(0, &mut project.command("compile w.witness -o out"));
    assert!(!project.path("out/Toy.tla").exists());
    shows(&project, "out/old", "MCtrace_old", None);
    shows(&project, "out/new", "MCtrace_new", Some("Small"));
}

#[test]
fn compile_replaces_its_own_files_and_nobody_elses() {
    let project = compiled("Inc\nthen holds");
    let edited = TOY.replace("Stride == 1", "Stride == 2");
    project.write("Toy.tla", &edited);
    exits_with(0, &mut project.command("compile w.witness -o out"));
    assert_eq!(project.read("out/Toy.tla"), edited);
    exits_with(0, &mut project.command("compile w.witness -o ."));
    for own in ["mine/Toy.tla", "mine/MCtrace_main.tla"] {
        project.write(own, "by hand");
        let said = exits_with(2, &mut project.command("compile w.witness -o mine"));
        assert!(said.contains("tlawitness did not write it"), "{said}");
        assert_eq!(
            (project.read(own).as_str(), std::fs::read_dir(project.path("mine")).unwrap().count()),
            ("by hand", 1)
        );
        std::fs::remove_file(project.path(own)).unwrap();
    }
}
