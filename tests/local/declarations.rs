//! Each declaration, passing and failing, on both engines.

use serde_json::json;

use crate::project::{HEAD, Project, TOY, fails, passes, refuses, toy};
use crate::support::exits_with;

const UNBOUND: &str = "spec Toy\nvalues a, b, Nobody\nconst Procs = {a, b}\n";

#[test]
fn title_about_tag_and_tier_reach_the_report() {
    let described = "title \"A \\\"title\\\"\"\nabout \"One\n  then (* two\n\n  three\"\ntag lock, two-phase\ntier 2\n";
    let witness = passes(&format!("{described}Inc\nexpect x = 1"), "holds 1");
    assert_eq!((&witness["title"], &witness["about"]), (&json!("A \"title\""), &json!("One then (* two\n\nthree")));
    assert_eq!((&witness["tags"], &witness["tier"]), (&json!(["lock", "two-phase"]), &json!(2)));
    fails(&format!("{described}Inc\nexpect x = 2"), "13: this `expect` is false");
    refuses("title Lock", "5: `Lock` does not belong here in `title`");
    refuses("about \"open", "5: this string is never closed");
    refuses("tier one", "5: `one` does not belong");
    refuses("tag", "5: `tag` needs more");
}

#[test]
fn spec_names_the_root_module_and_a_variant_may_have_its_own() {
    let project = Project::toy().with("new/Toy.tla", TOY.replace("Stride == 1", "Stride == 2"));
    let variants = "invariant Small\nvariant old\nend\nvariant new\n  spec \"new/Toy.tla\"\nend\nInc\nInc\n";
    project.passes(&toy(&format!("{variants}then new violates Small")), "holds 2; violates Small 2");
    project.fails(&toy(variants), "12: `new` violates Small at step 2");
    project.refuses("spec Toi\nInc", "1: cannot find the module `Toi` (did you mean `Toy`?)");
    project.refuses("spec \"new/Toi.tla\"\nInc", "1: there is no module at new/Toi.tla");
    project.refuses("Inc", "no spec is named");
}

#[test]
fn source_pins_a_repository() {
    let upstream = Project::toy().with("salt", format!("{:?}", std::time::SystemTime::now()));
    let commit = upstream.commit("first");
    upstream.write("Toy.tla", TOY.replace("Stride == 1", "Stride == 2"));
    upstream.commit("second");
    let head =
        HEAD.replace("spec Toy", &format!("source up git {:?} at \"{commit}\"\nspec Toy from up", upstream.path("")));
    let (project, script) = (Project::toy(), format!("{head}Inc\nexpect x = 1"));
    project.says(&script, "--engine both", 3, "1: the source `up` has not been fetched");
    exits_with(0, &mut project.command("fetch w.witness"));
    project.passes(&script, "holds 1");
    project.says(&script, &format!("--engine both --source up={}", upstream.path("").display()), 1, "7: this `expect`");
    project.refuses(&script.replace("from up", "from upp"), "2: no source is named `upp` (did you mean `up`?)");
    project.refuses(&script.replace("spec Toy", "spec \"../Toy.tla\""), "2: this path leads out of its source");
}

#[test]
fn library_is_searched_after_the_specs_folder() {
    let wrapper = "---- MODULE Top ----\nEXTENDS Toy, Extra\n====\n";
    let extra = |value| format!("---- MODULE Extra ----\nWanted == {value}\n====\n");
    let project = Project::toy().with("Top.tla", wrapper).with("lib/Extra.tla", extra(1));
    let script = format!("{}library \"lib\"\nInc\nexpect x = Wanted", HEAD.replace("Toy", "Top"));
    project.passes(&script, "holds 1");
    project.run(&script.replace("library \"lib\"", ""), "--engine embedded -I lib", 0);
    project.refuses(&script.replace("library \"lib\"", ""), "cannot find the module `Extra`");
    project.refuses(&script.replace("\"lib\"", "\"lab\""), "5: there is no library at lab");
    project.with("Extra.tla", extra(2)).fails(&script, "7: this `expect` is false");
}

#[test]
fn config_supplies_what_the_script_does_not() {
    let cfg = "CONSTANTS Procs = {p, q} Limit = 5 Nobody = Nobody Stride = 1\nSPECIFICATION Spec\nINVARIANT Small\n\
               CONSTRAINT Free\nPROPERTY Rises\nCHECK_DEADLOCK TRUE\n";
    let project = Project::toy().with("M.cfg", cfg).with("Live.cfg", format!("{cfg}PROPERTY Ends\n"));
    let script = "spec Toy\nconfig \"M.cfg\"\nTake(q)\nInc\nInc\n";
    let witness = project.passes(&format!("{script}Drop(q)\nthen violates Rises"), "violates Rises 4");
    assert_eq!(witness["runs"][0]["from_init"], true);
    project.fails(&format!("{script}const Stride = 2"), "5: `main` violates Small at step 3");
    let own = format!("{script}variant safe\nend\nvariant live\n  config \"Live.cfg\"\nend\n");
    project
        .refuses(&own, "`Ends` cannot be checked: a finite run says nothing of liveness or fairness (end the script");
    project.passes(&format!("{own}unchecked Ends"), "holds 3; holds 3");
}

#[test]
fn values_bind_constants_and_definitions() {
    let witness =
        Project::toy().passes("spec Toy\nvalues a, Nobody, ...\nconst Procs = {a}\nexpect Limit # a", "holds 0");
    assert_eq!(witness["runs"][0]["model_values"], json!(["Limit"]));
    assert_eq!(witness["runs"][0]["replaced"], json!([{"name": "Nobody", "by": "= Nobody"}]));
    fails("expect a = b", "5: this `expect` is false in `main` at the start");
    refuses("values x", "5: `x` cannot be a model value");
    Project::toy().refuses(UNBOUND, "1: the constant `Limit` has no value");
}

#[test]
fn const_binds_a_constant_or_replaces_a_definition() {
    Project::toy()
        .passes(&format!("{UNBOUND}const Limit = 2 * Stride\nconst Stride = 2\nInc\nexpect x = 2"), "holds 1");
    Project::toy().fails(&format!("{UNBOUND}const Limit = -1\nInc\nthen holds"), "5: `main` blocks at step 1");
    refuses("const Strid = 2", "5: there is no constant or definition `Strid` (did you mean `Stride`?)");
    refuses("const Add = 2", "5: `Add` takes 1 argument");
    refuses("const x = 2", "5: `x` is a variable");
    refuses("const Limit = 6", "5: this is declared twice");
    Project::toy().refuses(&format!("{UNBOUND}const Limit = x"), "4: the constant `Limit` cannot depend on a variable");
}

#[test]
fn override_replaces_an_operator() {
    let twice = "define Twice(n) == x' = x + 2 * n /\\ UNCHANGED owner\n";
    let witness = passes(&format!("{twice}override Add <- Twice\nAdd(2)\nexpect x = 4"), "holds 1");
    assert_eq!(witness["runs"][0]["replaced"][1], json!({"name": "Add", "by": "<- Twice"}));
    fails(&format!("{twice}override Add <- [Toy]Twice\nAdd(2)\nexpect x = 2"), "8: this `expect` is false");
    passes("override Stride <- Limit\nInc\nexpect x = 5", "holds 1");
    refuses("override Add <- Inc", "5: `Add` takes 1 argument, and what replaces it takes 0");
    refuses("override Inc <- Jumq", "5: there is no definition `Jumq` (did you mean `Jump`?)");
}

#[test]
fn define_takes_any_definition_and_may_name_a_variants() {
    let defines = "define Move == Add(Size)\ndefine T == INSTANCE Toy\ndefine RECURSIVE Sum(_)\n\
                   define Sum(n) == IF n = 0 THEN 0 ELSE n + Sum(n - 1)\ndefine p ++ q == p + q + 1\n\
                   variant one\n  define Size == 1\nend\nvariant two\n  define Size == Sum(1) ++ 0\nend\nMove\nT!Inc\n";
    passes(&format!("{defines}expect x = Size + 1"), "holds 2; holds 2");
    fails(&format!("{defines}expect x = 2"), "18: this `expect` is false in `two`");
    refuses("define A ==\n  /\\ x = 1\n  /\\ y = 2", "7: ");
}

#[test]
fn ghost_keeps_history() {
    let ghost = "ghost seen starts {x} becomes seen \\cup {x'}\ndefine Few == Cardinality(seen) < 3\ninvariant Few\n";
    passes(&format!("{ghost}Inc\nAdd(2)\nexpect seen = {{0, 1, 3}}\nthen violates Few"), "violates Few 2");
    fails(&format!("{ghost}Inc\nexpect seen = {{1}}"), "9: this `expect` is false");
    refuses("ghost g starts x' becomes 1", "5: `starts` is read in one state");
}

#[test]
fn init_and_next_decide_whether_a_run_is_from_init() {
    let from_init = |lines: &str| {
        Project::toy().run(&toy(&format!("{lines}\nInc\nthen holds")), "--engine embedded", 0)["runs"][0]["from_init"]
            .clone()
    };
    assert_eq!(from_init("init Init /\\ x = 0\nnext Next /\\ x' < 4"), true);
    for custom in [
        "init Init \\/ FALSE",
        "next Next \\/ FALSE",
        "define I == x = 1 /\\ owner = a /\\ ticks = 0\noverride Init <- I",
    ] {
        assert_eq!(from_init(custom), false, "{custom}");
    }
    passes("init x = 3 /\\ owner = a /\\ ticks = 0\nnext Forge /\\ ticks' = 7\nForge\nexpect ticks = 7", "holds 1");
    fails("init Init /\\ x = 1\nInc\nthen holds", "`main` has no initial state");
    fails("next Next /\\ x' # 1\nInc\nthen holds", "6: `main` blocks at step 1");
    let project = Project::toy().with("Toy.tla", TOY.replace("\nInit ==", "\nLOCAL Init =="));
    project.refuses(&toy("Inc"), "1: the spec has no `Init`, or it is LOCAL (add the line `init EXPR`)");
}

#[test]
fn invariants_add_up_and_must_be_declared_exactly() {
    let both = "invariant Typed\ninvariant Small\ndefine Odd == x # 3\nvariant v\n  invariant Odd\nend\nInc\nAdd(2)\n";
    let witness = passes(&format!("{both}then violates Small, Odd"), "violates Odd Small 2");
    assert_eq!((&witness["runs"][0]["kept"], &witness["runs"][0]["line"]), (&json!(["Typed"]), &json!(12)));
    fails(
        &format!("{both}then violates Small"),
        "12: `v` violates Small, Odd at step 2, but is declared to violate Small",
    );
    refuses("invariant Smal", "5: there is no invariant `Smal` (did you mean `Small`?)");
    refuses("invariant Inc", "5: `Inc` is not an invariant");
}

#[test]
fn property_is_checked_on_every_step() {
    passes("property Rises\nTake(a)\nInc\nDrop(a)\nexpect x = 0\nthen violates Rises", "violates Rises 3");
    fails("property Rises\nTake(a)\nDrop(a)\nthen violates Rises", "7: `main` holds for 2 steps, but is declared");
    let each = "define Kept == \\A p \\in Procs : [][owner = p => owner' = p]_vars\nproperty Kept\n";
    passes(&format!("{each}Take(b)\nDrop(b)\nthen violates Kept"), "violates Kept 2");
    refuses("property Small", "5: the property `Small` cannot be checked");
}

#[test]
fn unchecked_leaves_one_out_and_is_listed() {
    let witness = passes("invariant Free, Small\nunchecked Free\nTake(a)", "holds 1");
    assert_eq!(witness["runs"][0]["unchecked"], json!(["Free"]));
    fails("invariant Free, Small\nunchecked Small\nTake(a)", "7: `main` violates Free at step 1");
    refuses("invariant Free\nunchecked Fre", "6: there is no invariant or property `Fre`");
}

#[test]
fn env_is_all_that_the_spec_sees() {
    let io = "---- MODULE IOUtils ----\nIOEnv == CHOOSE r \\in [STRING -> STRING] : TRUE\n====\n";
    let project =
        Project::toy().with("IOUtils.tla", io).with("Top.tla", "---- MODULE Top ----\nEXTENDS Toy, IOUtils\n====\n");
    let head = HEAD.replace("Toy", "Top");
    project.passes(&format!("{head}env MODE = \"a \\\" b\"\nexpect IOEnv = [MODE |-> \"a \\\" b\"]"), "holds 0");
    project.fails(&format!("{head}expect \"PATH\" \\in DOMAIN IOEnv"), "5: this `expect` is false");
}

#[test]
fn constraint_never_bounds_scripted_steps() {
    passes("constraint x < 1\nInc\nInc\nexpect x = 2", "holds 2");
    fails("constraint x < 1\ninvariant Small\nInc\nAdd(2)", "8: `main` violates Small at step 2");
    refuses("constraint x' < 1", "5: a constraint is read in one state");
}

#[test]
fn include_stands_for_a_files_statements() {
    let project = Project::toy()
        .with("parts/head.part", HEAD.replace("spec Toy", "spec \"../Toy.tla\""))
        .with("parts/inc.part", "Inc\n");
    let script = "include \"parts/head.part\"\ninvariant Small\nrepeat 2\n  include \"parts/inc.part\"\nend\ninclude \"parts/inc.part\"\n";
    let witness = project.passes(&format!("{script}then violates Small"), "violates Small 3");
    assert_eq!(witness["runs"][0]["file"], "parts/inc.part");
    project
        .fails(&format!("{script}then violates Small\ninclude \"parts/inc.part\""), "1: no variant gets to this line");
    project.refuses("include \"w.witness\"", "1: w.witness includes itself");
    project.refuses("\ninclude \"gone.part\"", "2: cannot read gone.part");
}

#[test]
fn a_variant_replaces_what_is_shared() {
    let variants = "variant wide\nend\nvariant narrow\n  const Limit = 1\nend\ninvariant Small\nInc\nAdd(2)\n";
    let script = format!("{variants}then wide violates Small\nthen narrow blocks");
    let witness = passes(&script, "violates Small 2; blocks 2");
    assert_eq!(witness["differences"][0]["lines"], json!(["- const Limit = 5", "+ const Limit = 1"]));
    let alone = Project::toy().run(&toy(&script), "--engine embedded --variant narrow", 0);
    assert_eq!(crate::project::outcomes(&alone), "blocks 2");
    fails(&format!("{variants}then wide, narrow violates Small"), "12: `narrow` blocks at step 2");
    refuses(&format!("{variants}then violates Small"), "13: this does not say which variant");
    refuses(&format!("{variants}then narow blocks"), "13: there is no variant `narow` (did you mean `narrow`?)");
    refuses("variant v\n  Inc\nend", "6: a variant holds only declarations");
}

#[test]
fn show_leads_the_changes() {
    let witness = passes("show ticks\nInc\nthen holds", "holds 1");
    assert_eq!(
        witness["runs"][0]["story"]["steps"][0]["changes"][0],
        json!({"path": "ticks", "before": "0", "after": "1"})
    );
    refuses("show tick", "5: there is no variable `tick` (did you mean `ticks`?)");
}

#[test]
fn evidence_must_be_found_and_gaps_are_listed() {
    let project = Project::toy().with("lock_test.rs", "fn two_holders() {}");
    let run = |lines: &str, status, said| {
        project.says(&toy(&format!("{lines}\nexpect x = 0")), "--engine embedded --require-evidence", status, said)
    };
    assert_eq!(
        run("evidence \"lock_test.rs\" \"two_holders\"\ngap \"no clocks\"", 0, "")["gaps"],
        json!(["no clocks"])
    );
    run("evidence none \"no code yet\"", 0, "");
    run("evidence \"lock_test.rs\" \"three\"", 1, "5: the evidence is gone: lock_test.rs does not contain");
    run("evidence \"gone.rs\" \"two\"", 1, "5: the evidence is gone: cannot read");
    run("evidence \"lock_test.rs\" \"\"", 1, "5: every file contains the empty text");
    run("", 1, "this witness cites no evidence");
}
