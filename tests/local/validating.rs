//! `validate`, on logs in the standard form and through mappings.

use rand::{RngExt, SeedableRng};
use serde_json::{Value as Json, json};

use crate::support::traces::{Folder, passing_runs};

const LEASE: &str = r#"---- MODULE Lease ----
EXTENDS Integers
VARIABLES now, holder, until
Nodes == {"a", "b"}
Init == now = 0 /\ holder = "none" /\ until = 0
Tick == now < 6 /\ now' = now + 1 /\ UNCHANGED <<holder, until>>
Take(n) == now >= until /\ holder' = n /\ until' = now + 2 /\ UNCHANGED now
Drop(n) == holder = n /\ holder' = "none" /\ until' = now /\ UNCHANGED now
Next == Tick \/ \E n \in Nodes : Take(n) \/ Drop(n)
Early == until < 8
====
"#;

const TWO_TAKES: &str =
    "{\"action\": \"Take\", \"args\": [\"a\"]}\n{\"action\": \"Take\", \"args\": [\"b\"], \"state\": {\"until\": 5}}\n";

fn folder(files: &[(&str, &str)]) -> Folder {
    Folder::with(&[&[("Lease.tla", LEASE), ("Lease.cfg", "INIT Init NEXT Next INVARIANT Early")], files].concat())
}

#[track_caller]
fn assert_says(said: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| said.contains(part)), "{parts:?} in:\n{said}");
}

#[test]
fn hidden_steps_fill_the_gaps_and_their_limit_is_no_verdict() {
    let folder = folder(&[("log", TWO_TAKES)]);
    let said = folder.run(1, "validate log --spec Lease.tla");
    assert_says(&said, &["log:2:", r#"Take("b") is not enabled"#, "now >= until is false", "now = 0", "until = 2"]);
    assert_says(
        &folder.run(0, "validate log --spec Lease.tla --hidden Tick"),
        &["2 lines, in 5 steps (3 hidden); kept: Early"],
    );
    assert_says(
        &folder.run(3, "validate log --spec Lease.tla --hidden Tick --max-hidden 1"),
        &["--max-hidden", "line 2"],
    );
    assert_says(&folder.run(2, "validate log --spec Lease.tla --hidden Tock"), &["did you mean `Tick`?"]);
    folder.write("log", &TWO_TAKES.replace('5', "9"));
    assert_says(
        &folder.run(1, "validate log --spec Lease.tla --hidden Tick"),
        &["line 2", "in the spec, and 9 in the log"],
    );
}

#[test]
fn a_violation_fails_and_the_run_is_written_up_to_the_fault() {
    let folder = folder(&[("late", &TWO_TAKES.replace('5', "8")), ("early", TWO_TAKES)]);
    let said = folder.run(1, "validate late --spec Lease.tla --hidden Tick -o out/late.witness");
    assert_says(&said, &[r#"violates Early at line 2, by the step Take("b")"#, "until = 8"]);
    assert_eq!(passing_runs(&folder.path("out/late.witness"))[0]["violated"], json!(["Early"]));
    folder.run(1, "validate early --spec Lease.tla -o early.witness");
    assert!(folder.read("early.witness").ends_with("Take(\"a\")\nthen holds\n"));
    folder.run(2, "validate early --spec Lease.tla --force -o early");
    folder.run(1, "validate early --spec Lease.tla --force -o Lease.tla.witness");
    folder.run(2, "validate early --spec Lease.tla --force -o Lease.tla");
    assert_eq!([folder.read("early"), folder.read("Lease.tla")], [TWO_TAKES, LEASE]);
}

#[test]
fn a_log_that_is_not_understood_is_never_accepted() {
    let folder = folder(&[]);
    for (log, message) in [
        ("", "is empty"),
        ("\n\n", "is empty"),
        ("[]", "is empty"),
        (r#"{"action": "Init"}"#, "no line of log takes a step"),
        (r#"{"action": "Tick", "state": {"nw": 1}}"#, "did you mean `now`?"),
        (r#"{"action": "Tick", "state": {"color": 1}}"#, "the variables of Lease are"),
        (r#"{"action": "Tick", "holdr": "a"}"#, "did you mean `holder`?"),
        (r#"{"action": "Tick", "after": {"now": 9}}"#, "holds variables"),
        (r#"{"acton": "Tick", "now": 1}"#, "did you mean `action`?"),
        (r#"{"event": {"name": "Tick"}}"#, "`log as line` block"),
        ("{\"action\": \"Tick\"}\n{\"action\": ", "log:2: this is not JSON"),
    ] {
        folder.write("log", log);
        assert_says(&folder.run(2, "validate log --spec Lease.tla"), &[message]);
    }
    folder.write("log", "\u{feff}{\"action\": \"Tick\", \"holdr\": 1, \"pid\": 7}\r\n\r\n{\"now\": 2}\r\n");
    assert_says(&folder.run(0, "validate log --spec Lease.tla --ignore holdr"), &["2 lines", "\"pid\" is no variable"]);
    folder.write("Lease.cfg", "INIT Init NEXT Next INVARIANT Erly");
    folder.run(2, "validate log --spec Lease.tla --ignore holdr");
}

const MAPPING: &str = r#"spec Lease
invariant Early
log as line
  skip line.level = "debug"
  order by line.at
  hidden Tick
  when line.event.name = "granted" do Take(line.event.node)
  when line.event.name = "handed over"
    do Drop(line.event.from); Take(line.event.node)
  when line.event.name = "status"
  expect "expires" \in DOMAIN line => until = line.expires
end
"#;

#[test]
fn a_mapping_reads_a_systems_own_records_from_several_files() {
    let a = r#"{"level": "info", "at": 1.5, "event": {"name": "granted", "node": "a"}, "expires": 3}
{"level": "debug", "text": "hello"}
{"level": "info", "at": 10, "event": {"name": "status"}, "expires": 4}"#;
    let b = r#"{"level": "info", "at": 9, "event": {"name": "handed over", "from": "a", "node": "b"}}"#;
    let folder = folder(&[("map.witness", MAPPING), ("a", a), ("b", b)]);
    assert_says(&folder.run(0, "validate b a --spec map.witness -o run.witness"), &["3 lines, in 5 steps (2 hidden)"]);
    assert!(folder.read("run.witness").ends_with("Take(\"b\")\nthen holds\n"));
    folder.run(0, "validate a b --spec run.witness");
    folder.run(0, "import a b --spec map.witness");

    folder.write("b", &b.replace(r#""from": "a""#, r#""from": "b""#));
    assert_says(
        &folder.run(1, "validate a b --spec map.witness"),
        &["b:1:", "Drop(line.event.from) is not enabled", r#"holder = "a""#],
    );
    folder.write("b", &b.replace("handed over", "lost"));
    assert_says(&folder.run(2, "validate a b --spec map.witness"), &["b:1:", "no `when` rule applies"]);
    folder.write("a", &a.replace("\"expires\": 4", "\"expires\": 5"));
    assert_says(&folder.run(1, "validate a --spec map.witness"), &["a:3:", "until = 3", "line.expires = 5"]);
}

#[test]
fn lines_that_a_clock_leaves_concurrent_are_tried_in_any_order() {
    let line = |action: &str, clock: Json| json!({"action": action, "args": ["a"], "vc": clock}).to_string();
    let folder = folder(&[("drop", &line("Drop", json!({"x": 1}))), ("take", &line("Take", json!({"y": 1})))]);
    folder.run(0, "validate drop take --spec Lease.tla --order-by-clock vc");
    assert_says(&folder.run(1, "validate drop take --spec Lease.tla"), &["FAIL drop", "PASS take", "1 of 2 passed"]);
    folder.write("take", &line("Take", json!({"x": 1, "y": 1})));
    assert_says(&folder.run(1, "validate take drop --spec Lease.tla --order-by-clock vc"), &["drop:1:"]);
}

#[test]
fn a_choice_is_undone_however_long_ago_it_was_made() {
    let ticks = "{\"action\": \"Tick\"}\n".repeat(3000);
    let log = format!("{{\"action\": \"Take\"}}\n{ticks}{{\"action\": \"Drop\", \"args\": [\"b\"]}}\n");
    let folder = folder(&[("log", &log), ("Lease.tla", &LEASE.replace(r"now < 6 /\", ""))]);
    folder.write("Lease.cfg", "INIT Init NEXT Next");
    assert_says(&folder.run(0, "validate log --spec Lease.tla"), &["3002 lines"]);
}

#[test]
fn programs_get_the_verdict_as_json_junit_and_annotations() {
    let folder = folder(&[("log", TWO_TAKES)]);
    let report: Json = serde_json::from_str(&folder.run(1, "validate log --spec Lease.tla --format json")).unwrap();
    let result = &report["results"][0];
    assert_eq!([&report["status"], &result["lines"], &result["error"]["line"]], [1, 1, 2]);
    assert_eq!([&result["outcome"], &result["attempts"][0]["step"]], ["rejected", r#"Take("b")"#]);
    let junit =
        junit_parser::from_reader(folder.run(1, "validate log --spec Lease.tla --format junit").as_bytes()).unwrap();
    assert_eq!((junit.tests, junit.failures), (1, 1));
    assert!(folder.run(1, "validate log --spec Lease.tla --format github").starts_with("::error file=log,line=2,"));
}

/// The oracle follows every state of the lease, line by line.
#[test]
fn random_logs_get_the_verdict_of_a_plain_enumeration() {
    let (mut random, folder) = (rand_chacha::ChaCha8Rng::seed_from_u64(3), folder(&[]));
    let mut expected = Vec::new();
    for number in 0..200 {
        let (mut states, mut log, mut fitting) = (vec![(0, "none", 0)], String::new(), 0);
        let length = random.random_range(1..7);
        for _ in 0..length {
            let (takes, node) = (random.random_bool(0.6), ["a", "b"][random.random_range(0..2)]);
            let (names_node, until) =
                (random.random_bool(0.5), random.random_bool(0.3).then(|| random.random_range(0..9)));
            let mut line = json!({"action": if takes { "Take" } else { "Drop" }, "args": Vec::from_iter(names_node.then_some(node))});
            until.iter().for_each(|until| line["until"] = json!(until));
            log += &format!("{line}\n");
            let ticked = states.iter().flat_map(|&(now, holder, until)| (now..=6).map(move |now| (now, holder, until)));
            let each =
                ticked.flat_map(|state| ["a", "b"].map(|n| (state, n))).filter(|(_, n)| !names_node || *n == node);
            let after = each.filter_map(|((now, holder, until), n)| match takes {
                true => (now >= until).then_some((now, n, now + 2)),
                false => (holder == n).then_some((now, "none", now)),
            });
            states = after.filter(|state| state.2 < 8 && until.is_none_or(|until| until == state.2)).collect();
            states.sort_unstable();
            states.dedup();
            fitting += usize::from(!states.is_empty());
        }
        folder.write(&format!("{number:03}.ndjson"), &log);
        expected.push((fitting == length, fitting));
    }
    let report: Json =
        serde_json::from_str(&folder.run(1, "validate . --spec Lease.tla --hidden Tick --format json")).unwrap();
    let results = report["results"].as_array().unwrap();
    assert!(results.len() == expected.len() && expected.iter().filter(|(is_ok, _)| *is_ok).count() > 20);
    for (result, (is_ok, fitting)) in results.iter().zip(expected) {
        assert_eq!(result["status"], u8::from(!is_ok), "{result}");
        assert_eq!(result["lines"], fitting + usize::from(result["outcome"] == "violates"), "{result}");
    }
}

#[test]
fn a_trace_specs_rejection_names_the_record_and_both_values() {
    let spec = r#"---- MODULE T ----
EXTENDS Integers, Sequences, Json, TLC
Log == ndJsonDeserialize("log")
VARIABLES l, sum
Init == l = 1 /\ sum = 0
Matches(k) == Log[l].kind = "add" /\ k > 0 /\ k < 3 /\ k = Log[l].by
Next == l <= Len(Log) /\ l' = l + 1 /\ \E k \in 1..2 : Matches(k) /\ sum' = sum + k /\ sum' = Log[l].sum
Accepted == TLCGet("stats").diameter = Len(Log) + 1
====
"#;
    let line = |sum: i32| format!("{{\"kind\": \"add\", \"by\": 2, \"sum\": {sum}}}\n\n");
    let config = "INIT Init NEXT Next POSTCONDITION Accepted CHECK_DEADLOCK FALSE";
    let folder = Folder::with(&[("T.tla", spec), ("T.cfg", config), ("log", &[2, 4, 6].map(line).concat())]);
    folder.run(0, "check T.tla --engine embedded");
    // The record that does not fit equals one that does.
    folder.write("log", &[2, 4, 4].map(line).concat());
    assert_says(&folder.run(1, "check T.tla --engine embedded"), &["log:5:", "sum' = 6", "Log[l].sum = 4"]);
}
