//! `export`, as the readers of each format take it.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::{Value as Json, json};

use crate::support::traces::{Folder, exported_states};
use crate::support::{exits_with, in_repository, tlawitness};

fn export(script: &Path, options: &str) -> String {
    let output = tlawitness().arg("export").arg(script).args(options.split_whitespace()).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

/// Each event's host, clock and text, by the log's own pattern. The clocks are as ShiViz demands.
fn events(log: &str) -> Vec<(String, Json, String)> {
    let (pattern, log) = log.split_once("\n\n").unwrap();
    let pattern = regex::Regex::new(&format!("(?m)^{}$", pattern.replace('{', r"\{").replace('}', r"\}"))).unwrap();
    let mut counts: BTreeMap<String, u64> = BTreeMap::new();
    let events = pattern.captures_iter(log).map(|event| {
        let clock: Json = serde_json::from_str(&event["clock"]).unwrap();
        *counts.entry(event["host"].to_owned()).or_default() += 1;
        assert_eq!(clock[&event["host"]], counts[&event["host"]]);
        assert!(clock.as_object().unwrap().iter().all(|(host, count)| count.as_u64().unwrap() <= counts[host]));
        (event["host"].to_owned(), clock, event["event"].to_owned())
    });
    let events: Vec<_> = events.collect();
    assert_eq!(events.len() * 3, log.lines().count());
    events
}

#[test]
fn itf_loads_in_the_itf_crate() {
    #[derive(serde::Deserialize, Debug, PartialEq)]
    struct Bank {
        balance: i64,
        approved: std::collections::BTreeSet<String>,
    }
    let script = in_repository("witnesses/first/recheck.witness");
    let trace = itf::trace_from_str::<Bank>(&export(&script, "--format itf")).unwrap();
    assert_eq!(trace.states.iter().map(|state| state.value.balance).collect::<Vec<_>>(), [100, 100, 100, 30, -40]);
    assert_eq!(trace.states[3].value.approved, ["web".to_owned()].into());
    assert_eq!(
        [&trace.states[3].meta.other["action"], &trace.states[3].meta.other["arguments"]],
        ["Pay", r#"["atm"]"#]
    );
    assert_eq!(trace.meta.var_types["approved"], "Set(Str)");
    assert_eq!(itf::trace_from_str::<Bank>(&export(&script, "--variant fixed")).unwrap().states.len(), 4);

    let ccf = export(&in_repository("examples/ccf/compact.witness"), "");
    assert_eq!(itf::trace_from_str::<itf::Value>(&ccf).unwrap().states.len(), 39);
}

#[test]
fn tlc_json_has_the_form_of_a_dump() {
    let dump: Json =
        serde_json::from_str(&export(&in_repository("witnesses/first/overdraft.witness"), "-f tlc-json")).unwrap();
    let graph = &dump["counterexample"];
    assert_eq!([&graph["state"], &graph["action"]].map(|list| list.as_array().unwrap().len()), [5, 4]);
    let location = json!({"beginLine": 15, "beginColumn": 5, "endLine": 18, "endColumn": 33, "module": "Bank"});
    let pay = json!({"name": "Pay", "location": location, "parameters": ["c"], "context": {"c": "web"}});
    assert_eq!(
        graph["action"][3],
        json!([[4, {"balance": 30, "approved": ["web"]}], pay, [5, {"balance": -40, "approved": []}]])
    );
}

#[test]
fn vector_clocks_follow_the_arrows_and_hostile_text_stays_text() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::copy(in_repository("tests/local/traces/Queue.tla"), folder.path().join("Queue.tla")).unwrap();
    let script = folder.path().join("queue.witness");
    let text = r##"spec Queue
const Nodes = {"a b", "a_b", "#set\n</script>\" {"}
const Limit = 5
invariant Low
arrows k \in DOMAIN queue from queue[k].src to queue[k].dst
Send("a b", "a_b")
Take("a_b")
Send("a_b", "#set\n</script>\" {")
Send("a b", "a_b")
"##;
    std::fs::write(&script, text).unwrap();
    let events = events(&export(&script, "--format shiviz"));
    let clocks: Vec<_> = events.iter().map(|(_, clock, _)| clock.clone()).collect();
    let expected = json!([{"system": 1}, {"a_b": 1}, {"a_b": 1, "a_b_": 1}, {"a_b": 1, "a_b_": 2}, {"a_b": 2}]);
    assert_eq!(json!(clocks), expected);
    assert_eq!(events[3].2, r##"Send("a_b", "#set\n</script>\" {")"##);
    assert_eq!(itf::trace_from_str::<itf::Value>(&export(&script, "")).unwrap().states.len(), 5);
    assert_eq!(exported_states(&script, &[])[0]["seen"]["#map"][0][0], "#set\n</script>\" {");
}

#[test]
fn without_arrows_the_first_argument_acts() {
    let events = events(&export(&in_repository("witnesses/first/overdraft.witness"), "--format shiviz"));
    assert_eq!(
        events.iter().map(|(host, ..)| host.as_str()).collect::<Vec<_>>(),
        ["system", "atm", "web", "atm", "web"]
    );
}

#[test]
fn export_then_import_gives_the_same_states() {
    let folder = tempfile::tempdir().unwrap();
    let (trace, imported) = (folder.path().join("trace"), folder.path().join("imported.witness"));
    for script in
        ["witnesses/lock/swapped", "witnesses/deadlock/philosophers", "witnesses/lease/drift", "examples/ccf/compact"]
    {
        let script = in_repository(&format!("{script}.witness"));
        let states = exported_states(&script, &[]);
        for format in ["itf", "tlc-json", "ndjson"] {
            std::fs::write(&trace, export(&script, &format!("--format {format}"))).unwrap();
            exits_with(0, tlawitness().arg("import").arg(&trace).arg("--spec").arg(&script).arg("-fo").arg(&imported));
            assert_eq!(exported_states(&imported, &[]), states, "{script:?} {format}");
        }
    }
}

#[test]
fn a_branch_is_picked_by_name_and_a_script_is_never_the_output() {
    let script = in_repository("witnesses/figure8/figure8.witness");
    assert!(exits_with(2, tlawitness().arg("export").arg(&script).args(["--branch", "nowhere"])).contains("it has: "));
    assert!(export(&script, "--branch e").contains("/e\""));
    let folder = tempfile::tempdir().unwrap();
    exits_with(2, tlawitness().arg("export").arg(&script).arg("-o").arg(folder.path().join("mine.witness")));
}

#[test]
fn the_refused_step_is_exported_with_its_arguments() {
    let script = in_repository("witnesses/first/recheck.witness");
    let itf: Json = serde_json::from_str(&export(&script, "--variant fixed")).unwrap();
    assert_eq!(itf["actions"][2], json!({"from": 2, "action": "Pay", "arguments": ["atm"]}));
    assert_eq!(itf["refused"], json!([{"from": 3, "action": "Pay", "arguments": ["web"]}]));
    let dump: Json = serde_json::from_str(&export(&script, "--variant fixed -f tlc-json")).unwrap();
    assert_eq!([&dump["refused"][0][0], &dump["refused"][0][1]["context"]], [&json!(4), &json!({"c": "web"})]);

    let log = export(&script, "--variant fixed -f ndjson");
    assert_eq!(log.lines().last(), Some(r#"{"action":"Pay","args":["web"],"refused":true}"#));
    let folder = Folder::with(&[("log", &log)]);
    folder.run(0, &format!("validate log --variant fixed --spec {}", script.display()));
    let said = folder.run(1, &format!("validate log --variant original --spec {}", script.display()));
    assert!(said.contains(r#"the system refused Pay("web"), which the spec allows"#), "{said}");
}

const GROW: &str = "---- MODULE G ----\nEXTENDS Sequences\nVARIABLE v\nInit == v = <<>>\nDouble == v' = <<v, v>>\n\
    Name == v' = \"none\"\nNext == Double \\/ Name\nInv == TRUE\n====\n";

#[test]
fn an_export_says_why_apalache_will_not_read_it_and_replaces_no_foreign_file() {
    let folder =
        Folder::with(&[("G.tla", GROW), ("g.witness", "spec G\ninvariant Inv\nName\n"), ("mine.json", "mine")]);
    let said = folder.run(0, "export g.witness -o g.itf.json");
    assert!(said.contains(r#"`v` has no type: it holds both <<>> and "none""#), "{said}");
    folder.run(2, "export g.witness -o mine.json");
    assert_eq!(folder.read("mine.json"), "mine");
    folder.run(0, "export g.witness -o mine.json --force");
}

#[test]
fn a_state_that_is_huge_as_text_is_refused_and_leaves_no_file() {
    let folder = Folder::with(&[("G.tla", GROW), ("g.witness", "spec G\ninvariant Inv\nrepeat 40\nDouble\nend\n")]);
    assert!(folder.run(3, "export g.witness -o out.json --max-file-bytes 10000").contains("limit reached"));
    assert!(!folder.path("out.json").exists());
}

#[test]
fn covering_runs_meet_every_action_branch_and_guard() {
    let spec = "---- MODULE D ----\nEXTENDS Integers\nVARIABLES n, open\nInit == n \\in {0, 5} /\\ open = FALSE\n\
        Open == ~open /\\ n < 3 /\\ open' = TRUE /\\ UNCHANGED n\n\
        Pass == open /\\ IF n = 1 THEN open' = FALSE /\\ n' = 3 ELSE n' = n + 1 /\\ UNCHANGED open\n\
        Crash == n = 5 /\\ n' = 6 /\\ UNCHANGED open\nNever == n < 0 /\\ UNCHANGED <<n, open>>\n\
        Next == Open \\/ Pass \\/ Crash \\/ Never\nSmall == n < 6\n====\n";
    let folder = Folder::with(&[("D.tla", spec), ("D.cfg", "INIT Init NEXT Next INVARIANT Small")]);
    let said = folder.run(0, "export D.tla --cover -f ndjson -o runs");
    assert!(
        said.contains("2 runs") && said.contains("4 steps and 5 refusals") && said.contains("never taken: Never"),
        "{said}"
    );
    assert_eq!(folder.read("runs/run1.witness").matches("cannot Open").count(), 2);
    assert!(folder.read("runs/run2.witness").ends_with("Crash\nthen violates Small\n"));
    folder.run(0, "run runs --engine embedded");
    folder.run(0, "validate runs/run1.ndjson --spec D.tla");
    assert!(folder.run(3, "export D.tla --cover --cover-states 1 -o few").contains("--cover-states"));
}
