//! Random actions and predicates in random states, with decision trees and without.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::decisions::Asked;
use super::{Fixture, with_stack};

const DEFINITIONS: &str = r#"VARIABLES n, f, s, q
Put(g, k, v) == [g EXCEPT ![k] = v]
Row(k) == f[k]
Both == <<n, f>>
With(m, S) == IF m \in S THEN S ELSE S \cup {m}
Set(v, new) == v = new
Later(v) == v'"#;

/// `$` and a letter stand for one of that letter's forms, and the first three are the simplest. `~x` is a fresh name.
const GRAMMAR: &[(char, &[&str])] = &[
    ('k', &["1", "2", "((n % 2) + 1)", "(n + 1)", "((f[1].a % 2) + 1)"]),
    (
        'i',
        &[
            "1",
            "n",
            "f[$k].a",
            "($i + $i)",
            "Len(q)",
            "Row($k).b[1]",
            "(IF $b THEN $i ELSE $i)",
            "Cardinality($s)",
            "Both[1]",
            "(LET ~x == f[$k] IN ~x.a + Len(~x.b))",
            "(IF q = <<>> THEN 0 ELSE Head(q))",
            "Len(f[$k].b)",
        ],
    ),
    (
        'm',
        &[r#"[t |-> "a", v |-> 0]"#, r#"[t |-> "b", v |-> 1]"#, r#"[t |-> "a", v |-> n]"#, r#"[t |-> "b", v |-> $i]"#],
    ),
    (
        's',
        &[
            "s",
            r"(s \cup {$m})",
            r"(s \ {$m})",
            r#"{~x \in $s : ~x.t = "a"}"#,
            "With($m, $s)",
            r"({$m, $m} \cup $s)",
            "{}",
        ],
    ),
    ('q', &["q", "<<1>>", "Append(q, $k)", "(IF q # <<>> THEN Tail(q) ELSE $q)", r"($q \o $q)", "f[$k].b", "Tail($q)"]),
    (
        'f',
        &[
            "f",
            "[f EXCEPT ![$k].a = 1]",
            "[f EXCEPT ![$k].a = @ + 1]",
            "[$f EXCEPT ![$k].b = Append(@, $i), ![$k].a = $i]",
            "Put($f, $k, f[$k])",
            r"[~x \in 1..2 |-> IF ~x = $k THEN f[~x] ELSE [f[~x] EXCEPT !.a = $i]]",
            "[f EXCEPT ![$k] = [a |-> @.a + Len(@.b), b |-> @.b]]",
            "[f EXCEPT ![1].a = $i, ![$k].a = @ + f[1].a]",
            "(IF $b THEN $f ELSE $f)",
            "[f EXCEPT ![$k].a = Later(@)]",
            r"[~x \in 1..2 |-> [a |-> Cardinality({j~x \in 0..2 : j~x < f[~x].a}), b |-> q]]",
        ],
    ),
    (
        'b',
        &[
            "n < 2",
            "q # <<>>",
            r"$m \in s",
            "$i < $i",
            r"($b /\ $b)",
            r"($b \/ $b)",
            "~($b)",
            "($b => $b)",
            r"$k \in DOMAIN q",
            r#"(\E ~x \in $s : ~x.t = "a" /\ ~x.v = $i)"#,
            r#"(\A ~x \in s : ~x.t = "b" => ~x.v < $i \/ $b)"#,
            "$q = $q",
            r"(\A ~x \in 1..2 : f[~x].a # $i /\ $b)",
            "ENABLED ($p)",
            "(IF $b THEN $b ELSE $b)",
            r"(\A ~x \in DOMAIN q : q[~x] < $i)",
        ],
    ),
    ('N', &["n' = n", "n' = n + 1", "UNCHANGED n", "n' = $i", r"n' \in 0..$i", "Set(n', $i)", r"($N \/ $N)"]),
    (
        'p',
        &[
            r"$N /\ f' = $f",
            r"f' = $f /\ $N",
            r"UNCHANGED <<n, f>>",
            r"$b /\ $p",
            r"($p \/ $p)",
            r"$p /\ $t",
            "UNCHANGED Both",
        ],
    ),
    (
        't',
        &[
            "n' > 0",
            "f'[$k].a = $i",
            "~UNCHANGED <<n, f>>",
            "f' # f",
            "(f[$k].a)' < 2",
            "Len(f'[$k].b) > $i",
            "UNCHANGED f",
            "$b",
        ],
    ),
    (
        'a',
        &[
            r"$p /\ UNCHANGED <<s, q>>",
            r"s' = $s /\ q' = q /\ $p",
            r"$p /\ s' = s /\ q' = $q",
            r"(($a) \/ ($a) \/ ($a))",
            r"$b /\ ($a)",
            r"(\E ~x \in 1..2 : f[~x].a < $i /\ ($a))",
            r"(IF $b THEN $a ELSE $a)",
            r"(LET ~x == $i IN ~x > 0 /\ ($a))",
            r"($a) /\ $t",
            r#"(\E ~x \in s : ~x.t = "a" /\ s' = s \ {~x} /\ q' = Append(q, ~x.v) /\ $p)"#,
            r"(\E ~x \in DOMAIN q, j~x \in s : q[~x] # j~x.v /\ ($a))",
        ],
    ),
];

/// A few of these have another shape than the formulas expect.
const VALUES: [&[&str]; 6] = [
    &["0", "1", "2", "0", "1"],
    &["0", "1", "2"],
    &["<<1>>", "<<2>>", "<<0, 1>>", "<<1>>", "<<2>>", "<<>>"],
    &[
        "<<>>",
        ", [a |-> 0, b |-> <<1>>]",
        ", [a |-> 1, b |-> <<1>>]",
        ", [a |-> 1, b |-> <<0, 2>>]",
        ", [a |-> 2, b |-> <<2>>]",
    ],
    &[
        "{}",
        r#"{[t |-> "a", v |-> 0]}"#,
        r#"{[t |-> "a", v |-> 1], [t |-> "b", v |-> 1]}"#,
        r#"{[t |-> "b", v |-> 0], [t |-> "a", v |-> 0], [t |-> "a", v |-> 2]}"#,
    ],
    &["<<>>", "<<1>>", "<<2, 1>>", "<<0, 0, 2>>"],
];

fn expand(rng: &mut ChaCha8Rng, kind: char, depth: usize) -> String {
    let forms = GRAMMAR.iter().find(|(known, _)| *known == kind).unwrap().1;
    let form = forms[..if depth == 0 { 3 } else { forms.len() }].choose(rng).unwrap();
    let form = form.replace("~x", &format!("x{}", rng.random::<u32>()));
    let mut pieces = form.split('$');
    let first = pieces.next().unwrap().to_owned();
    pieces.fold(first, |text, piece| {
        text + "(" + &expand(rng, piece.as_bytes()[0].into(), depth.saturating_sub(1)) + ")" + &piece[1..]
    })
}

#[test]
fn decision_trees_change_no_answer_and_no_error() {
    let seeds = option_env!("TLAWITNESS_SEEDS").unwrap_or("0..60");
    let (first, last) = seeds.split_once("..").unwrap();
    with_stack(|| {
        let (spec, rng) = (Fixture::new(DEFINITIONS, ""), &mut ChaCha8Rng::seed_from_u64(0));
        let states = Vec::from_iter((0..400).map(|_| {
            let [n, a, b, second, s, q] = VALUES.map(|values| *values.choose(rng).unwrap());
            spec.state(&format!("<<{n}, <<[a |-> {a}, b |-> {b}]{}>>, {s}, {q}>>", second.replace("<<>>", "")))
        }));
        let (mut answers, mut errors) = (0, 0);
        for seed in first.parse().unwrap()..last.parse().unwrap() {
            let rng = &mut ChaCha8Rng::seed_from_u64(seed);
            for (kind, asked) in [('a', Asked::Successors), ('a', Asked::Enabled), ('b', Asked::Truth)] {
                let (found, _) = spec.learn(&expand(rng, kind, 4), asked, &states);
                answers += found.iter().flatten().filter(|answer| !answer.is_empty()).count();
                errors += found.iter().filter(|answer| answer.is_err()).count();
            }
        }
        assert!(answers > 2 * errors && errors > 0, "{answers} answers and {errors} errors");
    });
}
