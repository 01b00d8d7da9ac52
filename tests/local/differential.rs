//! Seeded random expressions and specs, on the embedded engine and on real TLC. `TLAWITNESS_SEEDS=100..200` tries others.

mod expressions;

use expressions::{Generator, PRELUDE};

use crate::support::{exits_with, memo, seeds, tlawitness, tlc_jar};

const VARIABLES: [(&str, &str); 4] = [("n", "i"), ("s", "mS"), ("q", "iQ"), ("f", "iF")];
const START: &str = r"n = 0 /\ s = {} /\ q = <<>> /\ f = [p \in P |-> 0]";

fn write_model(folder: &std::path::Path, body: &str, config: &str) {
    std::fs::write(folder.join("Random.tla"), format!("---- MODULE Random ----\n{PRELUDE}\n{body}\n====\n")).unwrap();
    // Not in alphabetical order, which would hide a difference in CHOOSE.
    let config = format!("CONSTANT P = {{p3, p1, p2}}\nINIT Init NEXT Next INVARIANT Sane\n{config}\n");
    std::fs::write(folder.join("Random.cfg"), config).unwrap();
}

/// The run's JSON. On a failure the files are kept, in the folder that the command names.
fn run(engine: &str, body: &str, config: &str, steps: &str) -> serde_json::Value {
    let folder = tempfile::tempdir().unwrap().keep();
    write_model(&folder, body, config);
    std::fs::write(folder.join("random.witness"), format!("spec Random\nconfig \"Random.cfg\"\n{steps}\n")).unwrap();
    let mut command = tlawitness();
    command.args(["run", "--format", "json", "--workers", "1", "--engine", engine, "--tlc"]).arg(tlc_jar());
    let said = exits_with(0, command.arg(folder.join("random.witness")));
    let report: serde_json::Value = serde_json::Deserializer::from_str(&said).into_iter().next().unwrap().unwrap();
    std::fs::remove_dir_all(folder).unwrap();
    report["witnesses"][0]["runs"][0].clone()
}

/// Each step gives `v` the value of one expression, and `--engine both` compares every state.
#[test]
fn expressions_have_the_values_that_tlc_gives() {
    const STEPS: usize = 250;
    for seed in seeds(0..2) {
        let mut generator = Generator::new(seed, &VARIABLES);
        let mut arm = |step| {
            let kind = generator.any_type(2);
            format!("step = {step} -> {}", generator.expression(&kind, 3))
        };
        let arms: Vec<String> = (0..STEPS).map(&mut arm).collect();
        let body = format!(
            r"VARIABLES step, v, n, s, q, f
Init == step = 0 /\ v = 0 /\ {START}
Value == CASE {}
Next == /\ step' = step + 1 /\ v' = Value /\ n' = (n * 5 + 3) % 7
        /\ s' = IF s = P THEN {{}} ELSE s \cup {{Pick(P \ s, 0)}}
        /\ q' = IF Len(q) = 4 THEN <<>> ELSE Append(q, n)
        /\ f' = [p \in P |-> IF p \in s THEN n ELSE f[p]]
Sane == step >= 0",
            arms.join("\n  [] ")
        );
        let run = run("both", &body, "", &format!("repeat {STEPS}\n  Next\nend"));
        assert_eq!((&run["step"], &run["engines"]), (&STEPS.into(), &serde_json::json!(["embedded", "tlc"])));
    }
}

#[test]
fn searches_count_the_states_that_tlc_counts() {
    let mut total = 0;
    for seed in seeds(0..2) {
        let body = random_spec(seed);
        let config = if seed % 2 == 0 { "CONSTRAINT Short" } else { "CONSTRAINT Short ACTION_CONSTRAINT Gentle" };
        let [ours, theirs] =
            ["embedded", "tlc"].map(|engine| run(engine, &body, config, "explore")["distinct_states"].as_u64());
        assert_eq!(ours, theirs, "seed {seed}:\n{body}");
        total += ours.unwrap();
    }
    assert!(total > 100, "{total} states are too few to show much");
}

#[test]
fn the_memo_changes_no_result() {
    let mut total = 0;
    for seed in seeds(0..12) {
        let folder = tempfile::tempdir().unwrap();
        write_model(folder.path(), &random_spec(seed), "CONSTRAINT Short");
        total += memo::compare_with_and_without(
            &folder.path().join("Random.tla"),
            &folder.path().join("Random.cfg"),
            &[],
            400,
        );
    }
    assert!(total > 1000, "{total} states are too few to show much");
}

fn random_spec(seed: u64) -> String {
    let mut generator = Generator::new(seed, &[&VARIABLES[..], &[("p", "m")]].concat());
    let actions: Vec<String> = (0..5).map(|_| action(&mut generator)).collect();
    format!(
        r"VARIABLES n, s, q, f
Init == {START}
Next == \E p \in P :
  \/ n' = (n + 1) % 4 /\ UNCHANGED <<s, q, f>>
  \/ {}
Sane == s \subseteq P
Short == Len(q) <= 2
Gentle == Cardinality(s' \ s) <= 1",
        actions.join("\n  \\/ ")
    )
}

/// On one line. It keeps the variables within small bounds.
fn action(generator: &mut Generator) -> String {
    let [guard, test, number, other, third] = ["b", "b", "i", "i", "i"].map(|kind| generator.expression(kind, 2));
    let set = generator.expression("mS", 2);
    let ways = [
        ["UNCHANGED n".into(), format!("n' = {number} % 4"), format!(r"n' \in {{{number} % 4, 1}}")],
        ["s' = s".into(), format!("s' = {set}"), format!(r"(IF {test} THEN s' = s \cup {{p}} ELSE s' \in SUBSET s)")],
        [
            "UNCHANGED q".into(),
            format!("q' = Append(q, {other} % 2)"),
            r"((q # <<>> /\ q' = Tail(q)) \/ q' = q)".into(),
        ],
        [
            "UNCHANGED <<f>>".into(),
            format!("f' = [f EXCEPT ![p] = {third} % 2]"),
            r"(\E r \in s' : f' = [f EXCEPT ![r] = n' % 2])".into(),
        ],
    ];
    let chosen = ways.map(|mut ways: [String; 3]| std::mem::take(&mut ways[generator.below(3)]));
    format!(r"({guard} \/ n = 1) /\ {}", chosen.join(r" /\ "))
}
