//! `import`, on what the real TLC prints, on ITF, and on logs.

use std::path::PathBuf;

use crate::support::traces::{passing_runs, tlc_output};
use crate::support::{exits_with, in_repository, tlawitness, tlc_jar};

/// A folder with `Queue.tla`, its cfg, and these files.
struct Folder(tempfile::TempDir);

impl Folder {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        for name in ["Queue.tla", "Queue.cfg"] {
            std::fs::copy(in_repository("tests/local/traces").join(name), folder.path(name)).unwrap();
        }
        files.iter().for_each(|(name, text)| std::fs::write(folder.path(name), text).unwrap());
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn tlc(&self, arguments: &[&str]) -> String {
        tlc_output(&tlc_jar(), self.0.path(), &[], arguments)
    }

    /// What is said, and the script if one is written. That script passes.
    #[track_caller]
    fn import(&self, status: i32, trace: &str, arguments: &str) -> (String, String) {
        std::fs::write(self.path("trace"), trace).unwrap();
        let script = self.path("out/imported.witness");
        let _ = std::fs::remove_file(&script);
        let mut command = tlawitness();
        command.current_dir(self.0.path()).args(["import", "trace", "-o"]).arg(&script);
        let said = exits_with(status, command.args(arguments.split_whitespace()));
        assert_eq!(script.exists(), status == 0);
        if status == 0 {
            passing_runs(&script);
        }
        (said, std::fs::read_to_string(script).unwrap_or_default())
    }
}

/// What follows the declarations.
fn steps(script: &str) -> Vec<&str> {
    script.rsplit("\n\n").next().unwrap().lines().collect()
}

fn bank() -> String {
    format!("--spec {}", in_repository("witnesses/first/recheck.witness").display())
}

#[test]
fn console_and_tool_output_give_one_script() {
    let folder = Folder::with(&[("Safe.cfg", "SPECIFICATION Spec CONSTANTS Nodes = {n1, n2} Limit = 5 INVARIANT Few")]);
    let console = folder.tlc(&["-config", "Safe", "Queue"]);
    let (_, script) = folder.import(0, &console, "--spec Queue.tla");
    for line in
        ["spec \"../Queue.tla\"", "config \"../Queue.cfg\"", "unchecked Rises", "  /\\ level = 0", "Next giving"]
    {
        assert!(script.contains(line), "{script}");
    }
    let steps = steps(&script);
    assert_eq!((steps.len(), steps[7]), (8, "then violates Few"), "{script}");
    assert!(steps.iter().all(|step| !step.starts_with("Take") || !step.contains("giving")), "{script}");
    assert!(steps.iter().all(|step| !step.starts_with("Send") || step.contains("giving")), "{script}");

    let as_saved_on_windows = format!("\u{feff}{}", console.replace('\n', "\r\n"));
    let tool = folder.tlc(&["-tool", "-difftrace", "-config", "Safe", "Queue"]);
    for (trace, arguments) in [(&tool, "--config Queue.cfg"), (&as_saved_on_windows, "--spec Queue"), (&console, "")] {
        assert_eq!(folder.import(0, trace, arguments).1, script);
    }
    let cut_short = &console[..console.find("State 5:").unwrap()];
    assert!(folder.import(1, cut_short, "--spec Queue.tla").0.contains("says that it violates Few"));
    let (said, _) = folder.import(1, &console, "--spec Queue.tla --const Nodes={n1}");
    assert!(said.contains("diverge at step"), "{said}");
}

#[test]
fn a_lasso_becomes_a_loop_that_violates_its_property() {
    let config = |property: &str| format!("SPECIFICATION Spec CONSTANTS Nodes = {{n1, n2}} Limit = 5 {property}");
    let folder = Folder::with(&[("Live.cfg", &config("PROPERTY Rises")), ("Safe.cfg", &config(""))]);
    let output = folder.tlc(&["-config", "Live", "Queue"]);
    let (_, script) = folder.import(0, &output, "--spec Queue.tla --config Live.cfg");
    assert!(script.contains("\nforever\n  ") && script.ends_with("end\nthen violates Rises\n"), "{output}{script}");
    assert!(!script.contains("unchecked"), "{script}");
    assert!(folder.import(2, &output, "--spec Queue.tla --config Safe.cfg").0.contains("--property"));
    assert_eq!(
        steps(&folder.import(0, &output, "--spec Queue.tla --config Safe.cfg --property Rises").1),
        steps(&script)
    );

    std::fs::write(folder.path("out/lasso.witness"), &script).unwrap();
    for format in ["itf", "tlc-json"] {
        let export =
            tlawitness().args(["export", "-f", format]).arg(folder.path("out/lasso.witness")).output().unwrap();
        let (_, again) =
            folder.import(0, &String::from_utf8(export.stdout).unwrap(), "--spec Queue.tla --config Live.cfg");
        assert_eq!(steps(&again), steps(&script), "{format}");
    }
}

#[test]
fn stuttering_is_an_empty_loop_and_is_refused_where_it_is_unfair() {
    let spec = "---- MODULE S ----\nVARIABLE x\nInit == x = 0\nNext == x = 0 /\\ x' = 1\nFair == Init /\\ [][Next]_x /\\ WF_x(Next)\n\
        Done == <>(x = 1)\nMixed == Done /\\ [](x = 0)\n====\n";
    let folder = Folder::with(&[
        ("S.tla", spec),
        ("S.cfg", "INIT Init NEXT Next PROPERTY Done"),
        ("Fair.cfg", "SPECIFICATION Fair PROPERTY Done"),
    ]);
    let trace =
        "Error: Temporal properties were violated.\nState 1: <Initial predicate>\nx = 0\n\nState 2: Stuttering\n";
    assert_eq!(steps(&folder.import(0, trace, "--spec S.tla").1), ["forever", "end", "then violates Done"]);
    assert!(folder.import(1, trace, "--spec S.tla --config Fair.cfg").0.contains("violates a temporal property"));
    let (_, script) = folder.import(0, r#"{"action": "Next"}"#, "--spec S.tla --property Mixed");
    assert_eq!(steps(&script)[..2], ["Next", "then violates Mixed"]);
}

#[test]
fn a_deadlock_is_declared_and_a_harness_is_left_behind() {
    let harness = "---- MODULE MC ----\nEXTENDS Queue\nCONSTANT a\nVARIABLE count\nOne == {a}\n\
        Start == queue = <<>> /\\ seen = [n \\in Nodes |-> {\"x\"}] /\\ level = 0 /\\ count = 0\n\
        Step == Next /\\ count' = count + 1\n====\n";
    let config = "INIT Start NEXT Step CONSTANTS a = a Nodes <- One Limit = 5 INVARIANT Low";
    let folder = Folder::with(&[("MC.tla", harness), ("MC.cfg", config)]);
    let (said, script) = folder.import(0, &folder.tlc(&["MC"]), "--spec Queue.tla");
    assert!(said.contains("\"count\" is no variable of Queue") && said.contains("a start of its own"), "{said}");
    assert!(script.contains("const Nodes = {a}") && script.contains("seen = (a :> {\"x\"})"), "{script}");
    assert_eq!(steps(&script), ["Next", "then deadlocks"]);
}

#[test]
fn a_violation_at_the_start_has_no_step() {
    let trace = "Error: Invariant Low is violated by the initial state:\n\
        /\\ level = 0\n/\\ queue = <<>>\n/\\ seen = (n1 :> {} @@ n2 :> {})\n";
    let folder = Folder::with(&[]);
    assert_eq!(steps(&folder.import(0, trace, "--spec Queue.tla --const Limit=0").1), ["then violates Low"]);
    assert!(folder.import(2, trace, "--spec Queue.tla").0.contains("has no step"));
}

#[test]
fn itf_is_read_in_the_spellings_of_apalache_and_quint() {
    let spec = "---- MODULE Count ----\nEXTENDS Integers\nCONSTANT Who\nVARIABLES x, by\n\
        Init == x \\in Int /\\ by = {}\nAdd(w) == x' = x + 1 /\\ by' = by \\cup {w}\n\
        Next == \\E w \\in Who : Add(w)\nSmall == x < 8\n====\n";
    let folder = Folder::with(&[("Count.tla", spec)]);
    let apalache = r##"{"#meta": {}, "params": ["Who"], "vars": ["x", "by"], "states": [
        {"Who": {"#set": ["ModelValue_p", "ModelValue_q"]}, "x": {"#bigint": "7"}, "by": {"#set": []}},
        {"x": {"#bigint": "8"}, "by": {"#set": ["ModelValue_q"]}}]}"##;
    let (_, script) = folder.import(0, apalache, "--spec Count.tla --invariant Small");
    assert_eq!(steps(&script), ["Add(q)", "then violates Small"]);
    assert!(script.contains("/\\ x = 7\n") && script.contains("/\\ Init\n"), "{script}");

    let quint = r##"{"vars": ["m::x", "m::by", "mbt::actionTaken"], "states": [
        {"m::x": 1, "m::by": {"#set": []}, "mbt::actionTaken": "init"},
        {"m::x": 2, "m::by": {"#set": ["p"]}, "mbt::actionTaken": "add"}]}"##;
    let (said, script) = folder.import(0, quint, r#"--spec Count.tla --const Who={"p"}"#);
    assert_eq!(steps(&script), [r#"Add("p")"#, "then holds"]);
    assert!(!said.contains("mbt"), "{said}");
}

const LOG: &str = r#"{"action": "Approve", "args": ["atm"], "time": 1}
{"action": "Approve", "args": {"c": "web"}, "state": {"approved": ["web", "atm"]}}

{"event": "Pay", "balance": 30}
{"action": "Pay", "c": "atm", "state": {"balance": -40}}
"#;

#[test]
fn a_log_gives_the_outcome_of_every_variant() {
    let (said, script) = Folder::with(&[]).import(0, LOG, &bank());
    // Only the last line shows who was paid first.
    let taken = [r#"Approve("atm")"#, r#"Approve("web")"#, r#"Pay("web")"#, r#"Pay("atm")"#];
    assert_eq!(steps(&script), [&taken[..], &["then original violates NoOverdraft", "then fixed blocks"]].concat());
    assert!(said.contains("\"time\" is no variable"), "{said}");
}

#[test]
fn a_log_is_refused_at_the_line_where_it_parts_from_the_spec() {
    let folder = Folder::with(&[]);
    for (status, old, new, message) in [
        (
            1,
            "30",
            "31",
            "trace:4: the log and the spec diverge at line 4: after Pay(\"atm\"), balance is 30 in the spec, and 31 in the log",
        ),
        (
            1,
            r#"["web", "atm"]"#,
            r#"["web"]"#,
            r#"line 2: after Approve("web"), approved is {"atm", "web"} in the spec, and ["web"]"#,
        ),
        (1, r#""Approve", "args": ["atm"]"#, r#""Pay", "args": ["atm"]"#, r"c \in approved is false"),
        (1, r#"["atm"]"#, r#"["app"]"#, r#"`next` takes no step Approve("app") here"#),
        (1, r#""action": "Approve", "args": ["atm"]"#, r#""balance": 5"#, "line 1: no initial state fits"),
        (2, r#""Pay", "balance""#, r#""Pai", "balance""#, "did you mean `Pay`?"),
        (2, r#"["atm"]"#, r#"["atm", 1]"#, "takes 1 argument, not 2"),
        (2, r#"{"c": "web"}"#, r#"{"d": "web"}"#, "no parameter \"d\""),
        (2, r#""event": "Pay", "balance": 30"#, r#""message": "hello""#, "names no action"),
    ] {
        let (said, _) = folder.import(status, &LOG.replacen(old, new, 1), &bank());
        assert!(said.contains(message), "{said}");
    }
    let (said, _) = folder.import(1, LOG, &format!("{} --variant fixed", bank()));
    assert!(said.contains("line 5: Pay(\"atm\") is not enabled") && said.contains("balance >= 70"), "{said}");
}

#[test]
fn a_log_may_give_one_nodes_part_of_a_variable() {
    let log =
        "{\"action\": \"Send\", \"args\": [\"n1\", \"n2\"]}\n{\"action\": \"Take\", \"seen\": {\"n2\": [\"n1\"]}}\n";
    let folder = Folder::with(&[]);
    let (said, script) = folder.import(0, log, "--spec Queue.tla");
    assert!(steps(&script)[0].ends_with("\"n1\""), "{said}{script}");
    let (said, _) = folder.import(1, &log.replace("[\"n1\"]}", "[]}"), "--spec Queue.tla");
    assert!(said.contains("seen[n2] is {"), "{said}");
}

#[test]
fn nothing_is_written_for_text_that_is_no_trace_nor_over_a_file() {
    let folder = Folder::with(&[("mine.witness", "mine")]);
    for text in ["", "hello", "{}", "[]", "{\"states\": [{\"other\": 1}]}"] {
        folder.import(2, text, "--spec Queue.tla");
    }
    std::fs::write(folder.path("trace"), LOG).unwrap();
    let import = |status, more: &[&str]| {
        let mut command = tlawitness();
        command.current_dir(folder.path("")).args(["import", "trace", "-o", "mine.witness"]).args(more);
        exits_with(status, command.arg("--spec").arg(in_repository("witnesses/first/recheck.witness")));
        std::fs::read_to_string(folder.path("mine.witness")).unwrap()
    };
    assert_eq!(import(2, &[]), "mine");
    assert!(import(0, &["--force"]).contains("Pay"));
}

const COUNTER: &str = "---- MODULE C ----\nEXTENDS Integers\nVARIABLES x, y\nInit == x = 0 /\\ y = 0\n\
    A(k) == x' = x + 1 /\\ y' = k\nNext == \\E k \\in 1..2 : A(k)\nInv == ~(x = 2 /\\ y = 2)\nUp == [][y' > 1]_y\n\
    Scaled == [x |-> x * 10, y |-> y]\nRenamed == [count |-> x]\nAhead == [x |-> x, soon |-> y']\n====\n";

#[test]
fn a_trace_under_an_alias_is_matched_against_the_alias() {
    let folder = Folder::with(&[("C.tla", COUNTER)]);
    let trace = |states: [&str; 3]| {
        let labels = ["Initial predicate", "A(2) line 5, col 9 to line 5, col 28 of module C", "A line 5, col 9"];
        let states = labels
            .iter()
            .zip(states)
            .zip(1..)
            .map(|((label, state), at)| format!("State {at}: <{label}>\n{state}\n\n"));
        format!("Error: Invariant Inv is violated.\n{}", states.collect::<String>().replace(" & ", "\n/\\ "))
    };
    for (alias, states, status) in [
        ("Scaled", ["/\\ x = 0 & y = 0", "/\\ x = 10 & y = 2", "/\\ x = 20 & y = 2"], 0),
        ("Scaled", ["/\\ x = 0 & y = 0", "/\\ x = 1 & y = 2", "/\\ x = 2 & y = 2"], 0),
        ("Scaled", ["/\\ x = 0 & y = 0", "/\\ x = 10 & y = 2", "/\\ x = 30 & y = 2"], 1),
        ("Renamed", ["count = 0", "count = 1", "count = 2"], 0),
        ("Ahead", ["/\\ x = 0 & soon = 2", "/\\ x = 1 & soon = 2", "/\\ x = 2 & soon = 2"], 0),
    ] {
        std::fs::write(folder.path("C.cfg"), format!("INIT Init NEXT Next INVARIANT Inv ALIAS {alias}")).unwrap();
        let (said, script) = folder.import(status, &trace(states), "--spec C.tla");
        match status {
            0 => assert_eq!(steps(&script), ["A(2)", "A(2)", "then violates Inv"], "{alias}"),
            _ => assert!(said.contains("x is 20 in the spec, and 30 in the trace"), "{said}"),
        }
    }
}

#[test]
fn the_toolboxs_export_and_itf_in_an_array_are_traces() {
    let folder = Folder::with(&[("C.tla", COUNTER)]);
    let toolbox = "<<\n[_TEAction |-> [position |-> 1, name |-> \"Initial predicate\"], x |-> 0, y |-> 0],\n\
        [_TEAction |-> [position |-> 2, name |-> \"A\"], x |-> 1, y |-> 2]\n>>";
    for trace in [toolbox, r#"[{"vars": ["x", "y"], "states": [{"x": 0, "y": 0}, {"x": 1, "y": 2}]}]"#] {
        assert_eq!(steps(&folder.import(0, trace, "--spec C.tla").1), ["A(2)", "then holds"]);
    }
}

#[test]
fn variants_match_either_form_and_need_no_start_of_their_own() {
    let trace = r##"{"vars": ["s"], "states": [{"s": {"tag": "Idle", "value": {"#tup": []}}}, {"s": {"tag": "Busy", "value": 2}}]}"##;
    for (variant, unit) in [("[tag |-> t, value |-> v]", "[tag |-> \"UNIT\"]"), ("[k \\in {t} |-> v]", "\"U_OF_UNIT\"")]
    {
        let spec = format!(
            "---- MODULE V ----\nVariant(t, v) == {variant}\nVARIABLE s\nInit == s = Variant(\"Idle\", {unit})\n\
             Work(n) == s' = Variant(\"Busy\", n)\nNext == \\E n \\in {{1, 2}} : Work(n)\n====\n"
        );
        let (_, script) = Folder::with(&[("V.tla", &spec)]).import(0, trace, "--spec V.tla");
        assert!(steps(&script)[0] == "Work(2)" && !script.contains("\ninit"), "{script}");
    }
}

#[test]
fn a_log_is_not_accused_of_a_violation_that_another_run_avoids() {
    let folder = Folder::with(&[("C.tla", COUNTER), ("up.witness", "spec C\nproperty Up\n")]);
    assert_eq!(steps(&folder.import(0, r#"{"action": "A"}"#, "--spec up.witness").1), ["A(2)", "then holds"]);
    assert_eq!(
        steps(&folder.import(0, r#"{"action": "A", "y": 1}"#, "--spec up.witness").1),
        ["A(1)", "then violates Up"]
    );
}
