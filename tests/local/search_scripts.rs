//! `explore`, with the same expectations of both engines.

use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{exits_with, in_repository, tlawitness, tlc_jar};

/// A folder with the modules of `search/`, and these files.
pub fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for module in std::fs::read_dir(in_repository("tests/local/search")).unwrap().flatten() {
        std::fs::copy(module.path(), folder.path().join(module.file_name())).unwrap();
    }
    files.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
    folder
}

pub fn command(folder: &Path, line: &str) -> Command {
    let mut command = tlawitness();
    command.current_dir(folder).args(line.split(' '));
    if line.contains("tlc") || line.contains("both") {
        command.arg("--tlc").arg(tlc_jar());
    }
    command
}

/// The exit status, and the JSON.
pub fn answer(folder: &Path, line: &str) -> (i32, Value) {
    let output = command(folder, line).args(["--format", "json"]).output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    (output.status.code().unwrap(), serde_json::from_slice(&output.stdout).expect(&said))
}

const CONFIGS: [(&str, &str); 2] = [
    ("view.cfg", "INIT Init NEXT Next VIEW OnlyX INVARIANT Fine CHECK_DEADLOCK FALSE"),
    ("alike.cfg", "CONSTANT Guests = {a, b, c} INIT Init NEXT Next SYMMETRY Alike INVARIANT Fits CHECK_DEADLOCK FALSE"),
];

/// Each script has what its last run must show, and a part of what its report must say. `;` parts lines.
fn check(engine: &str, cases: &[(&str, Value, &str)]) {
    let folder = folder(&CONFIGS);
    for (number, (lines, ..)) in cases.iter().enumerate() {
        let spec = if lines.starts_with("spec") { "" } else { "spec Walk\n" };
        let script = format!("{spec}{}\n", lines.replace("; ", "\n"));
        std::fs::write(folder.path().join(format!("{number:02}.witness")), script).unwrap();
    }
    let (_, report) = answer(folder.path(), &format!("run . --engine {engine}"));
    let mut wrong = Vec::new();
    for (number, (lines, expected, words)) in cases.iter().enumerate() {
        let witness = &report["witnesses"][number];
        let run = witness["runs"].as_array().and_then(|runs| runs.last()).unwrap_or(&Value::Null);
        let found = |key: &str| if key == "ok" { &witness[key] } else { &run[key] };
        let differs = expected.as_object().unwrap().iter().any(|(key, value)| found(key) != value);
        wrong.extend((differs || !witness.to_string().contains(words)).then(|| format!("{lines}\n{witness}\n")));
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

fn holds(states: u64) -> Value {
    json!({"ok": true, "outcome": "holds", "distinct_states": states})
}

fn violates(ok: bool, step: u64, violated: &[&str]) -> Value {
    json!({"ok": ok, "outcome": "violates", "step": step, "violated": violated})
}

fn fails(outcome: &str) -> Value {
    json!({"ok": false, "outcome": outcome})
}

/// Those that take another path through each engine.
fn cases_of_each_engine() -> Vec<(&'static str, Value, &'static str)> {
    let nothing = json!({"ok": true, "outcome": "finds nothing"});
    vec![
        ("invariant Fine; explore; require states >= 16; require fires Up, Hop; require reaches x = 3", holds(16), ""),
        ("invariant Fine; Up(_); Right; explore depth 1", holds(5), ""),
        ("invariant Fine; constraint x < 2; explore; require reaches x = 3", fails("holds"), "never reaches x = 3"),
        ("invariant Near; constraint x < 2; Up(1); explore", violates(false, 3, &["Near"]), "then main violates Near"),
        ("config \"view.cfg\"; ghost top starts FALSE becomes y' > 0; explore", holds(16), ""),
        ("spec Seats; config \"alike.cfg\"; explore", holds(4), ""),
        ("invariant Low, Nearish; explore; then violates Low, Nearish", violates(true, 2, &["Low", "Nearish"]), ""),
        (
            "invariant Fine; property Gentle; explore; then violates Gentle through Up(2)",
            violates(true, 1, &["Gentle"]),
            "",
        ),
        ("invariant Fine; Right; explore depth 4; then deadlocks", json!({"ok": true, "step": 5}), ""),
        ("invariant Nearish; explore simulate depth 9; then violates Nearish", json!({"ok": true}), ""),
        ("invariant Nearish; explore simulate depth 2 traces 50; then finds nothing; require states >= 6", nothing, ""),
        ("invariant Nearish; explore simulate depth 9 budget 1h; then violates Nearish", json!({"ok": true}), ""),
        ("invariant Fine; next Endless; explore budget 1s; then holds", fails("finds nothing"), "used up its budget"),
    ]
}

#[test]
fn the_embedded_engine_searches() {
    check("embedded", &cases_of_each_engine());
}

#[test]
fn tlc_searches() {
    check("tlc", &cases_of_each_engine());
}

#[test]
fn findings_are_judged() {
    let two = "invariant AtLeft; variant before; end; variant after; next \\E n \\in {1} : Up(n); end; explore; \
               then before violates AtLeft; require ";
    let (met, unmet) = (format!("{two}reaches y = 3"), format!("{two}reaches y = 9"));
    let named =
        "spec Seats; config \"alike.cfg\"; define NotB == seated # {b}; invariant NotB; explore; then violates NotB";
    check(
        "embedded",
        &[
            ("invariant Moved; explore; then violates Moved", violates(true, 0, &["Moved"]), ""),
            ("invariant Moved, Low; explore; then violates Moved, Low", violates(true, 0, &["Low", "Moved"]), ""),
            (
                "invariant AtLeft; Right; explore; then violates AtLeft",
                violates(false, 1, &["AtLeft"]),
                "not in the statement",
            ),
            (
                "invariant Fine, Low; explore; then violates Fine, Low",
                violates(false, 2, &["Low"]),
                "declared to violate",
            ),
            ("invariant Near, Nearish; explore; then violates Nearish", violates(false, 2, &["Near"]), ""),
            ("invariant Near, Low; explore; then violates Low", violates(true, 2, &["Low", "Near"]), "not declared"),
            ("invariant Near; explore depth 1; then violates Near", fails("holds"), ""),
            ("invariant Near; explore; then violates Near through Right", violates(true, 2, &["Near"]), ""),
            ("invariant Near; explore; then violates Near through Up", fails("violates"), "not only through Up"),
            ("invariant AtLeft; explore; then violates AtLeft through Hop", fails("violates"), "not only through Hop"),
            ("invariant Fine; explore simulate depth 3", fails("finds nothing"), "that is no proof"),
            ("invariant Fine; explore budget 1h; then finds nothing", fails("holds"), "declare `holds`"),
            ("invariant Fine; constraint x > 0; explore", fails("holds"), "has no state"),
            ("invariant Fine; Right; explore; require fires Hop", fails("holds"), "Hop never fires"),
            (&met, holds(4), ""),
            (&unmet, fails("holds"), "never reaches y = 9"),
            (
                "invariant AtLeft; explore; then violates AtLeft; require reaches y = 3",
                fails("violates"),
                "ended early",
            ),
            (named, violates(true, 1, &["NotB"]), "SYMMETRY is dropped"),
        ],
    );
}

#[test]
fn a_counterexample_can_be_pasted() {
    let head = "spec Walk\ninvariant Low\nRight\n";
    let folder = folder(&[("a.witness", &format!("{head}explore\n"))]);
    let (status, report) = answer(folder.path(), "run a.witness --engine embedded");
    let lines = &report["witnesses"][0]["runs"][0]["search"]["counterexamples"][0];
    assert_eq!((status, lines), (1, &json!(["Up(1)", "Up(2)", "then main violates Low"])));
    let lines: Vec<&str> = lines.as_array().unwrap().iter().filter_map(Value::as_str).collect();
    std::fs::write(folder.path().join("b.witness"), format!("{head}{}\n", lines.join("\n"))).unwrap();
    exits_with(0, &mut command(folder.path(), "run b.witness --engine embedded"));
}

#[test]
fn the_same_rng_gives_the_same_walks() {
    let script = |rng| {
        format!("spec Walk\nnext Endless\ndefine Far == x < 12\ninvariant Far\nexplore simulate depth 60 rng {rng}\n")
    };
    let folder = folder(&[("a.witness", &script(5)), ("b.witness", &script(5)), ("c.witness", &script(6))]);
    for engine in ["embedded", "tlc"] {
        let (_, report) = answer(folder.path(), &format!("run . --engine {engine}"));
        let walk = |number: usize| &report["witnesses"][number]["runs"][0]["search"]["counterexamples"][0];
        assert!(walk(0).is_array() && walk(0) == walk(1) && walk(0) != walk(2), "{report}");
    }
}

#[test]
fn a_budget_ends_one_long_evaluation_and_passes_nothing_that_it_did_not_try() {
    let forever = r"\A i, j \in 1..2000000000 : i + x > 0";
    for (engine, lines, status, words) in [
        ("embedded", format!("next Right /\\ {forever}\nexplore budget 200ms"), 3, "before it met a new state"),
        ("embedded", format!("next Right /\\ {forever}\nexplore simulate depth 3 budget 200ms"), 3, "a new state"),
        (
            "embedded",
            format!("define Slow == x = 0 \\/ {forever}\ninvariant Slow\nnext Right\nexplore budget 200ms"),
            3,
            "a new state",
        ),
        ("embedded", format!("next Right /\\ (x = 2 => {forever})\nexplore budget 2s"), 0, "finds nothing"),
        ("tlc", "next Endless\nexplore budget 1ms".into(), 3, "before it met a new state"),
        ("both", "next Endless\nexplore budget 500ms".into(), 0, "did not get as far"),
    ] {
        let folder = folder(&[("a.witness", &format!("spec Walk\ninvariant Fine\n{lines}\nthen finds nothing\n"))]);
        let said = exits_with(status, &mut command(folder.path(), &format!("run a.witness --engine {engine}")));
        assert!(said.contains(words), "{lines}: {said}");
    }
}

#[test]
fn the_memory_limit_holds_inside_one_scripted_step() {
    let script = "spec Walk\ninvariant Fine\ndefine Grow == x' = x /\\ y' = [i \\in 1..900000 |-> [j \\in 1..900000 |-> i + x]]\n\
                  next Grow\nGrow\n";
    let folder = folder(&[("a.witness", script)]);
    let said = exits_with(3, &mut command(folder.path(), "run a.witness --engine embedded --max-memory 100"));
    assert!(said.contains("--max-memory") && said.contains("a.witness:5"), "{said}");
}

#[test]
#[cfg(unix)]
fn a_search_that_is_cut_short_has_no_verdict() {
    use std::io::BufRead;

    let endless = "spec Walk\nnext Endless\ninvariant Fine\nexplore\n";
    let huge = endless.replace("Endless", r"x' = x + 1 /\ y' = [i \in 1..900000 |-> <<i, x>>]");
    let folder = folder(&[("a.witness", endless), ("huge.witness", &huge)]);
    for (limit, words) in [
        ("huge.witness --engine embedded --max-memory 48", "--max-memory"),
        ("huge.witness --engine tlc --max-memory 48", "--max-memory"),
        ("a.witness --engine tlc --timeout 3s", "timed out"),
    ] {
        let said = exits_with(3, &mut command(folder.path(), &format!("run {limit}")));
        assert!(said.contains(words) && !said.contains("holds"), "{said}");
    }
    for engine in ["embedded", "tlc"] {
        let mut command = command(folder.path(), &format!("run a.witness --engine {engine}"));
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let mut progress = std::io::BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
        assert!(progress.any(|line| line.contains("a second, depth")));
        exits_with(0, Command::new("kill").args(["-INT", &child.id().to_string()]));
        assert!(progress.collect::<String>().contains("interrupted"));
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), &output.stdout[..]), (Some(3), &[][..]));
    }
}

#[test]
fn the_compiled_module_searches_by_itself() {
    let script = "spec Walk\ninvariant Nearish\nwhile y < 1\n  Up(1)\nend\nexpect x = 0\n\
                  branch near\n  explore depth 2\nend\nbranch far\n  explore depth 3\n  then violates Nearish\nend\n\
                  branch walks\n  explore simulate depth 9\n  then violates Nearish\nend\n";
    let folder = folder(&[("a.witness", script)]);
    exits_with(0, &mut command(folder.path(), "compile a.witness -o out"));
    for (branch, words) in
        [("near", "No error has been found"), ("far", "Nearish is violated"), ("walks", "Nearish is violated")]
    {
        let module = std::fs::read_to_string(folder.path().join(format!("out/MCtrace_main_{branch}.tla"))).unwrap();
        let flags = module.lines().find_map(|line| line.split_once("tlc2.TLC ")).unwrap().1;
        std::fs::create_dir_all(folder.path().join(".tlaplus")).unwrap();
        std::fs::write(folder.path().join(".tlaplus/esc.txt"), "NO_STATISTICS\n").unwrap();
        let mut java = Command::new("java");
        java.current_dir(folder.path().join("out"))
            .args(["-Duser.home=..", "-Djava.io.tmpdir=.", "-cp"])
            .arg(tlc_jar());
        let output = java.args(["tlc2.TLC", "-metadir", branch]).args(flags.split(' ')).output().unwrap();
        let said = String::from_utf8_lossy(&output.stdout);
        assert!(said.contains(words), "{said}");
    }
}
