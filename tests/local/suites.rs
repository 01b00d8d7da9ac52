//! Folders of witnesses: picking, sharding, CI formats, paired paths and watching.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::project::{Project, TOY, items, toy};
use crate::support::exits_with;

const GOOD: &str = "Inc\nexpect x = 1";

fn printed(project: &Project, words: &str, status: i32) -> String {
    let output = project.command(words).output().unwrap();
    assert_eq!(output.status.code(), Some(status), "{words}\n{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn files(project: &Project, words: &str) -> Vec<String> {
    let report: Value = serde_json::from_str(&printed(project, &format!("{words} --format json"), 0)).unwrap();
    items(&report["witnesses"])
        .map(|witness| witness["file"].as_str().unwrap().trim_start_matches("./").to_owned())
        .collect()
}

fn mixed() -> Project {
    let failing = toy("title \"<&> ]]> \u{1} ::error::x\"\nInc\nexpect x = 100 % 7");
    let project = Project::toy().with("a.witness", toy(GOOD)).with("b,1.witness", failing);
    project.with("c.witness", toy("Inx")).with("notes.part", "not a script")
}

#[test]
fn one_bad_file_does_not_stop_the_rest() {
    let said = exits_with(2, &mut mixed().command("run . --engine embedded"));
    for part in [
        "PASS   ./a.witness",
        "FAIL   ./b,1.witness",
        "ERROR  ./c.witness",
        "1 of 3 passed",
        "c.witness:5: there is no action",
    ] {
        assert!(said.contains(part), "{part} in {said}");
    }
    assert!(exits_with(2, &mut Project::toy().command("run .")).contains("there is no *.witness file"));
}

#[test]
fn junit_passes_a_real_parser() {
    let report =
        junit_parser::from_reader(printed(&mixed(), "run . --engine embedded --format junit", 2).as_bytes()).unwrap();
    let cases = &report.suites[0].cases;
    assert_eq!((report.tests, report.failures, report.errors), (3, 1, 1));
    assert!(cases[0].status.is_success() && cases[1].status.is_failure() && cases[2].status.is_error());
    assert!(cases[1].status.failure_as_ref().message.starts_with("./b,1.witness:7: this `expect` is false"));
}

#[test]
fn github_annotates_the_scripts_line() {
    let said = printed(&mixed(), "run . --engine embedded --format github", 2);
    let commands: Vec<&str> = said.lines().filter(|line| line.contains("::")).collect();
    assert_eq!(commands.len(), 2, "{said}");
    assert!(commands[0].starts_with("::error file=b%2C1.witness,line=7,col=1,title="), "{said}");
    assert!(
        commands[1].starts_with("::error file=c.witness,line=5,") && commands[1].contains("%0Adid you mean"),
        "{said}"
    );
}

#[test]
fn tags_and_tiers_pick_witnesses() {
    let project = Project::toy().with("a.witness", toy(&format!("tag lock, fast\ntier 1\n{GOOD}")));
    let project = project.with("b.witness", toy(&format!("tag lock\ntier 2\n{GOOD}"))).with("c.witness", toy(GOOD));
    assert_eq!(files(&project, "run . --engine embedded --tag lock"), ["a.witness", "b.witness"]);
    assert_eq!(files(&project, "list . --tag lock --tier 2"), ["b.witness"]);
    assert!(printed(&project, "list", 0).contains("./a.witness  1     lock, fast  main"));
    assert!(exits_with(2, &mut project.command("run . --tag lok")).contains("no witness has that tag"));
}

#[test]
fn seven_shards_run_each_of_a_hundred_witnesses_once() {
    let project = Project::toy();
    let names: Vec<String> = (0..100).map(|number| format!("w{number:02}.witness")).collect();
    names.iter().for_each(|name| project.write(name, toy(GOOD)));
    let seconds = |name: &str| 1 + name[1..3].parse::<u64>().unwrap() % 10;
    project.write(
        "times.json",
        names.iter().take(90).map(|name| (name.clone(), seconds(name))).collect::<Value>().to_string(),
    );
    let (mut all, mut loads) = (Vec::new(), Vec::new());
    for shard in 1..=7 {
        let xml = printed(
            &project,
            &format!("run . --engine embedded --shard {shard}/7 --timings times.json --format junit"),
            0,
        );
        let cases = junit_parser::from_reader(xml.as_bytes()).unwrap().suites.remove(0).cases;
        let own: Vec<String> =
            cases.iter().map(|case| case.original_name.trim_start_matches("./").to_owned()).collect();
        loads.push(own.iter().map(|name| if name.as_str() < "w90" { 2 * seconds(name) } else { 11 }).sum::<u64>());
        all.extend(own);
    }
    all.sort();
    assert_eq!(all, names);
    assert!(loads.iter().max().unwrap() - loads.iter().min().unwrap() <= 2, "{loads:?}");

    exits_with(0, &mut project.command("run w99.witness --engine embedded --record-timings times.json"));
    let recorded: Value = serde_json::from_str(&project.read("times.json")).unwrap();
    assert!(recorded["w99.witness"].is_number() && recorded["w05.witness"] == json!(6.0));
    exits_with(2, &mut project.command("run . --shard 8/7"));
    exits_with(2, &mut project.command("run w99.witness --record-timings w00.witness"));
    assert_eq!(project.read("w00.witness"), toy(GOOD));
}

#[test]
fn changed_follows_includes_and_extended_modules() {
    let top = "---- MODULE Top ----\nEXTENDS Toy, Extra\n====\n";
    let project = Project::toy()
        .with("Top.tla", top)
        .with("Extra.tla", "---- MODULE Extra ----\n====\n")
        .with("steps.part", GOOD);
    let project =
        project.with("a.witness", toy("include \"steps.part\"")).with("b.witness", toy(GOOD).replace("Toy", "Top"));
    project.commit("first");
    assert!(files(&project, "list . --changed HEAD").is_empty());
    for (file, affected) in
        [("steps.part", &["a.witness"][..]), ("Extra.tla", &["b.witness"]), ("Toy.tla", &["a.witness", "b.witness"])]
    {
        project.write(file, project.read(file) + "\n");
        assert_eq!(files(&project, "list . --changed HEAD"), affected);
        project.commit(file);
        assert_eq!(files(&project, "run . --engine embedded --changed HEAD~1"), affected);
    }
    std::fs::remove_file(project.path("Extra.tla")).unwrap();
    exits_with(2, &mut project.command("run . --engine embedded --changed HEAD"));
    assert!(exits_with(2, &mut project.command("run . --changed=--output=x")).contains("git finds no commit"));
}

#[test]
fn paired_wants_the_spec_changed_with_the_code() {
    let settings = "[[paired]]\ncode = [\"src/lock\"]\nspec = [\"*.tla\"]\n";
    let project =
        Project::toy().with("tlawitness.toml", settings).with("src/lock/mod.rs", "1").with("src/other.rs", "1");
    let paired = format!("paired {}", project.commit("first"));
    project.write("src/other.rs", "2");
    exits_with(0, &mut project.command(&paired));
    project.write("src/lock/mod.rs", "2");
    project.commit("Change the lock\n\nSpec-Unaffected:");
    assert!(exits_with(1, &mut project.command(&paired)).contains("src/lock/mod.rs"));
    project.write("Toy.tla", format!("{TOY}\n"));
    exits_with(0, &mut project.command(&paired));
    project.write("Toy.tla", TOY);
    project.commit("Explain\n\nSpec-Unaffected: only logging");
    assert!(exits_with(0, &mut project.command(&paired)).contains("only logging"));
    project.write("tlawitness.toml", settings.replace("lock", "lok"));
    assert!(exits_with(2, &mut project.command(&paired)).contains("tlawitness.toml:2: `src/lok` names no file"));
}

#[test]
fn the_project_file_holds_defaults() {
    let project = Project::toy().with("sub/w.witness", toy(GOOD));
    project
        .write("tlawitness.toml", "[defaults]\nengine = \"embedded\"\nlibraries = [\".\"]\nrequire-evidence = true\n");
    let said = exits_with(1, project.command("run w.witness").current_dir(project.path("sub")));
    assert!(said.contains("cites no evidence"), "{said}");
    project.write("tlawitness.toml", "[defaults]\nengin = \"tlc\"\n");
    assert!(exits_with(2, &mut project.command("run sub")).contains("tlawitness.toml:2: unknown field `engin`"));
}

#[test]
fn watch_runs_again_when_a_spec_or_include_is_saved() {
    let project = Project::toy().with("parts/steps.part", GOOD).with("w.witness", toy("include \"parts/steps.part\""));
    let mut child =
        project.command("run w.witness --watch --quiet --engine embedded").stdout(Stdio::piped()).spawn().unwrap();
    let (sender, verdicts) = std::sync::mpsc::channel();
    let lines = BufReader::new(child.stdout.take().unwrap()).lines().map_while(Result::ok);
    std::thread::spawn(move || {
        lines.filter(|line| line.ends_with(" w.witness")).try_for_each(|line| sender.send(line))
    });
    let says = |wanted: &str| {
        std::iter::from_fn(|| verdicts.recv_timeout(std::time::Duration::from_secs(120)).ok())
            .any(|line| line.starts_with(wanted))
    };
    let mut heard = vec![says("PASS")];
    project.write("Toy.tla", TOY.replace("Stride == 1", "Stride == 2"));
    heard.push(says("FAIL"));
    project.write("parts/steps.part", "Inc\nexpect x = 2");
    heard.push(says("PASS"));
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(heard, [true; 3]);
}

#[test]
fn every_command_has_an_example_and_reaches_shells_and_man() {
    let project = Project::toy();
    let help = printed(&project, "--help", 0);
    let listed = help.lines().take_while(|line| *line != "Examples:");
    let names = listed.filter(|line| line.starts_with("  ")).filter_map(|line| line.split_whitespace().next());
    let (completions, page) = (printed(&project, "completions bash", 0), printed(&project, "man", 0));
    let names: Vec<&str> = names.collect();
    assert!(names.len() > 10);
    for name in names {
        assert!(printed(&project, &format!("{name} --help"), 0).contains(&format!("  tlawitness {name}")), "{name}");
        assert!(
            completions.contains(&format!("tlawitness,{name}")) && page.contains(&format!("tlawitness\\-{name}")),
            "{name}"
        );
    }
}

#[test]
fn colour_is_left_out_on_request() {
    let project = Project::toy().with("w.witness", toy(GOOD));
    let run = || project.command("run w.witness --engine embedded");
    assert!(exits_with(0, run().env_remove("NO_COLOR").env("CLICOLOR_FORCE", "1")).contains('\u{1b}'));
    assert!(!exits_with(0, run().env("CLICOLOR_FORCE", "1")).contains('\u{1b}'));
}
