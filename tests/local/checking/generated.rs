//! Seeded models, with plain TLC on the user's own module and cfg as the oracle. Both engines run what the planner
//! wrote, so their agreement cannot show its faults.

use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use regex::Regex;
use serde_json::Value;

use super::{check, model, script};
use crate::support::seeds;

/// Each shows something that a generated module could change: the order of strings or of model values.
/// None reads the level, which TLC 2.15 counts from 0.
const ACTIONS: [&str; 7] = [
    r"n < 4 /\ n' = n + 1 /\ UNCHANGED <<word, on>>",
    r"n > 1 /\ n' = n - 2 /\ word' = First /\ UNCHANGED on",
    r"\E p \in P \ on : on' = on \cup {p} /\ UNCHANGED <<n, word>>",
    r"on = P /\ on' = {} /\ n' = (n + 3) % 5 /\ UNCHANGED word",
    r"word' = (CHOOSE w \in Words : w # word) /\ n < 3 /\ n' = n + 1 /\ UNCHANGED on",
    r#"n = 2 /\ word' = "late" /\ UNCHANGED <<n, on>>"#,
    r"n = 1 /\ n' = (CHOOSE k \in {4, 3} : TRUE) /\ UNCHANGED <<word, on>>",
];
const INVARIANTS: [&str; 6] = [
    "n < 9",
    "n # 3",
    r#"word # "late" \/ n = 0"#,
    r#"n # 2 \/ word # "pear""#,
    r"n < 4 \/ on # P",
    "word = First \\/ n > 0",
];
const LINES: [&str; 5] =
    ["CONSTRAINT Small", "ACTION_CONSTRAINT Gentle", "SYMMETRY Symmetry", "CHECK_DEADLOCK FALSE", "PROPERTY Steady"];

fn generate(seed: u64) -> (String, String) {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let mut words = [r#""pear""#, r#""apple""#, r#""fig""#];
    words.shuffle(&mut rng);
    let mut actions = ACTIONS;
    actions[1..].shuffle(&mut rng);
    let actions: String = actions[..4].iter().zip(1..).map(|(body, number)| format!("A{number} == {body}\n")).collect();
    let body = format!(
        "CONSTANT P\nVARIABLES n, word, on\nWords == {{{}}}\nFirst == CHOOSE w \\in Words : TRUE\n\
         Init == n = 5 /\\ word = First /\\ on = {{}}\nBegin == n = 5 /\\ n' = 0 /\\ UNCHANGED <<word, on>>\n{actions}\
         Next == IF n = 5 THEN Begin ELSE A1 \\/ A2 \\/ A3 \\/ A4\n\
         Inv == {}\nSmall == n # 4\nGentle == n = 5 \\/ n' + 1 >= n\nSymmetry == Permutations(P)\nSteady == [][n' # n + 3]_n",
        words.join(", "),
        INVARIANTS[seed as usize % INVARIANTS.len()]
    );
    // The first seed of each round checks only what is true, so that both verdicts occur.
    let is_safe = (seed as usize).is_multiple_of(INVARIANTS.len());
    let is_taken = |line: &&str| match *line {
        "CHECK_DEADLOCK FALSE" => is_safe || rng.random_bool(0.7),
        "PROPERTY Steady" if is_safe => false,
        _ => rng.random_bool(0.4),
    };
    let lines: Vec<&str> = LINES.into_iter().filter(is_taken).collect();
    (body, format!("CONSTANT P = {{q, p}}\nINIT Init NEXT Next INVARIANT Inv\n{}\n", lines.join("\n")))
}

/// The number of states if nothing is wrong, and else the number of steps to the first fault.
pub fn by_tlc(said: &str) -> Result<u64, u64> {
    if said.contains("No error has been found") {
        let counts = Regex::new(r"(\d+) distinct states found, 0 states left").unwrap();
        return Ok(counts.captures_iter(said).last().unwrap()[1].parse().unwrap());
    }
    assert!(said.contains("is violated") || said.contains("Deadlock reached"), "{said}");
    Err(said.matches("\nState ").count().saturating_sub(1) as u64)
}

pub fn by_us(run: &Value) -> Result<u64, u64> {
    match run["outcome"].as_str().unwrap() {
        "holds" => Ok(run["distinct_states"].as_u64().unwrap()),
        _ => Err(run["step"].as_u64().unwrap()),
    }
}

#[test]
fn check_and_explore_agree_with_plain_tlc() {
    let mut kinds = std::collections::BTreeSet::new();
    for seed in seeds(0..7) {
        let (body, config) = generate(seed);
        // TLC 2.15 has a flag in place of this line.
        let project = model(&body, &config.replace("CHECK_DEADLOCK FALSE", ""));
        let wanted =
            by_tlc(&project.by_hand(".", if config.contains("CHECK_DEADLOCK") { "-deadlock M" } else { "M" }).1);
        project.write("M.cfg", &config);
        let (status, files) = (i32::from(wanted.is_err()), format!("seed {seed}\n{body}\n{config}"));
        assert_eq!(by_us(&check(&project, "--engine embedded --workers 1", status)), wanted, "{files}");

        // The first step is always Begin, so a search after it has the same faults. Its strings come in another order.
        let lines = script("define Mine == <<\"fig\", \"late\", \"apple\">>\nBegin\nexplore");
        let engine = if seed % 2 == 0 { "--engine embedded" } else { "--engine tlc" };
        let after_step = by_us(&project.run(&lines, &format!("{engine} --workers 1"), status)["runs"][0]);
        assert_eq!(after_step.map(drop), wanted.map(drop), "{files}");
        kinds.insert(wanted.is_ok());
    }
    assert_eq!(kinds.len(), 2, "the seeds must give both verdicts");
}
