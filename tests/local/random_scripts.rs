//! Seeded random scripts, on both engines and against a model of the toy spec that is written here.

use std::collections::BTreeSet;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::project::{Project, items, outcomes, toy};

/// `x`, and the owner if there is one.
type State = (i32, Option<char>);
type Action = fn(State) -> Vec<State>;

fn add((x, owner): State, sizes: &[i32]) -> Vec<State> {
    sizes.iter().filter(|&size| x + size <= 5).map(|size| (x + size, owner)).collect()
}

fn take((x, owner): State, takers: &str) -> Vec<State> {
    takers.chars().filter(|_| owner.is_none() && x < 5).map(|taker| (x, Some(taker))).collect()
}

const STEPS: [(&str, Action); 9] = [
    ("Inc", |state| add(state, &[1])),
    ("Jump", |state| add(state, &[1, 2])),
    ("Add(_) giving x' % 2 = 0", |state| add(state, &[2 - state.0 % 2])),
    ("Add(n) with n \\in 0..3 where n # x", |state| {
        add(state, &[1, 2].into_iter().filter(|&n| n != state.0).collect::<Vec<_>>())
    }),
    ("Take(_)", |state| take(state, "ab")),
    ("Take(a)", |state| take(state, "a")),
    ("Drop(_)", |(_, owner)| owner.map(|_| (0, None)).into_iter().collect()),
    ("Poke(b)", |state| add(state, &[1]).into_iter().filter(|_| state.1 == Some('b')).collect()),
    ("Next", |state| {
        [add(state, &[1, 2]), take(state, "ab"), state.1.map(|_| (0, None)).into_iter().collect()].concat()
    }),
];

/// A script's steps, and its outcome under the invariant `x # 4 \/ owner # a`.
fn random_script(rng: &mut ChaCha8Rng) -> (String, String) {
    let (mut states, mut lines, mut outcome) = (BTreeSet::from([(0, None)]), String::new(), None);
    let count = rng.random_range(1..8);
    for number in 1..=count {
        let (text, action) = STEPS[rng.random_range(0..STEPS.len())];
        lines += &format!("  {text}\n");
        states = states.into_iter().flat_map(action).collect();
        outcome = outcome.or(states.contains(&(4, Some('a'))).then(|| format!("violates Safe {number}")));
        outcome = outcome.or(states.is_empty().then(|| format!("blocks {number}")));
    }
    (lines, outcome.unwrap_or(format!("holds {count}")))
}

fn check(seed: u64, count: usize, engine: &str) {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let (scripts, expected): (Vec<_>, Vec<_>) = (0..count).map(|_| random_script(&mut rng)).unzip();
    let branches: String =
        scripts.iter().enumerate().map(|(number, lines)| format!("branch b{number}\n{lines}end\n")).collect();
    let script = toy(&format!("define Safe == x # 4 \\/ owner # a\ninvariant Safe\n{branches}"));
    let witness = Project::toy().run(&script, &format!("--engine {engine}"), 1);
    assert_eq!(outcomes(&witness), expected.join("; "), "{script}");
    for (run, expected) in items(&witness["runs"]).zip(&expected) {
        assert_eq!(run["ok"], expected.starts_with("holds"));
    }
}

#[test]
fn the_embedded_engine_gives_the_models_outcomes() {
    check(1, 300, "embedded");
}

#[test]
fn both_engines_give_the_models_outcomes() {
    check(2, 8, "both");
}
