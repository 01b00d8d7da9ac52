//! Decision trees, which must give in every state what the usual evaluation gives there.

use base::{Error, Result};
use indexmap::IndexSet;
use value::{State, Value};

use super::{At, Evaluator, Fixture, Formula, with_stack};

/// What a formula is asked for.
#[derive(Clone, Copy, Debug)]
pub(super) enum Asked {
    Successors,
    Enabled,
    Truth,
}

fn answer(evaluator: &mut Evaluator, formula: &Formula, asked: Asked, state: &State) -> Result<String> {
    let (at, mut listed) = (At::state(state), Vec::new());
    match asked {
        Asked::Truth => evaluator.truth(formula, at).map(|truth| truth.to_string()),
        Asked::Enabled => evaluator.enabled(formula, at).map(|truth| truth.to_string()),
        Asked::Successors => {
            evaluator.list_successors(formula, at, usize::MAX, &mut listed)?;
            Ok(Vec::from_iter(IndexSet::<State>::from_iter(listed).iter().map(|state| state.as_value().to_string()))
                .join(" "))
        }
    }
}

impl Fixture {
    /// Takes the states in turn on one evaluator that learns. Gives the answers, and how many of its walks missed.
    pub(super) fn learn(
        &self,
        text: &str,
        asked: Asked,
        states: &[State],
    ) -> (Vec<std::result::Result<String, String>>, u64) {
        let (formula, mut learning, mut usual) = (self.formula(text), self.specialising(), self.evaluator());
        usual.turn_memo_off();
        let answers = states.iter().map(|state| {
            let [learnt, wanted] = [&mut learning, &mut usual]
                .map(|evaluator| answer(evaluator, &formula, asked, state).map_err(|error| Error::render(&error)));
            assert_eq!(learnt, wanted, "{asked:?} of {text} in {}", state.as_value());
            learnt
        });
        (answers.collect(), learning.decisions.borrow().misses())
    }

    /// From a sequence of tuples.
    fn states(&self, text: &str) -> Vec<State> {
        let states = self.value(text).unwrap();
        states.as_tuple().unwrap().iter().map(|state| State::new(state.as_tuple().unwrap().to_vec())).collect()
    }
}

fn fixture() -> Fixture {
    let definitions = r"VARIABLES x, y
        Put(f, k, v) == [f EXCEPT ![k] = v]
        RECURSIVE Sum(_, _)
        Sum(f, S) == IF S = {} THEN 0 ELSE LET k == CHOOSE k \in S : TRUE IN f[k] + Sum(f, S \ {k})";
    Fixture::new(definitions, "")
}

#[test]
fn one_record_serves_all_states_that_differ_only_in_what_it_copies() {
    let spec = fixture();
    let cases = [
        (r"x[1] = 0 /\ x' = [x EXCEPT ![1] = 1, ![2] = @ + 1] /\ UNCHANGED y", "<<0, n>>", "<<<<1, 51>>, 50>>"),
        (r"x' = Put(x, 1, 7) /\ x'[1] = 7 /\ y' = y", "<<n, n>>", "<<<<7, 50>>, 50>>"),
        (r"x' = [i \in 1..2 |-> IF i = 1 THEN 7 ELSE x[i]] /\ y' = 0", "<<n, n>>", "<<<<7, 50>>, 0>>"),
        (r"0 \in x /\ x' = (x \ {0}) \cup {-1} /\ y' = y - 1", "{0, n}", "<<{-1, 50}, 49>>"),
        (
            r"x # <<>> /\ Head(x).t = 1 /\ x' = Append(Tail(x), 9) /\ y' = y",
            "<<[t |-> 1, v |-> n], n>>",
            "<<<<50, 9>>, 50>>",
        ),
        (r#"\E m \in x : m.t = "a" /\ y' = m.v /\ x' = x"#, r#"{[t |-> "a", v |-> 0], [t |-> "b", v |-> n]}"#, "0>>"),
        (r"5 \notin DOMAIN x /\ x' = x @@ (5 :> 1) /\ y' = y", "<<n>>", "<<(1 :> 50 @@ 5 :> 1), 50>>"),
        (r"x' = Put(x, 1, 1) /\ y' = y /\ ~UNCHANGED <<y, x>>", "<<0, n>>", "<<<<1, 50>>, 50>>"),
    ];
    for (action, x, last) in cases {
        let (answers, misses) =
            spec.learn(action, Asked::Successors, &spec.states(&format!(r"[n \in 1..50 |-> <<{x}, n>>]")));
        assert!(answers[49].as_ref().unwrap().ends_with(last), "{action}: {:?}", answers[49]);
        assert_eq!(misses, 1, "{action}");
    }
}

#[test]
fn a_state_that_fits_a_record_still_has_its_own_errors() {
    let spec = fixture();
    let cases = [
        (r"x' = x + 1 /\ y' = y", "0", "2147483647", "overflows"),
        (r"x' = Tail(x) /\ y = 1 /\ y' = y", "<<1>>", "<<>>", "not empty"),
        (r"x' = x \cup {1} /\ y = 1 /\ y' = y", "{2}", r#"{"a"}"#, "cannot compare"),
        (r"x' = [x EXCEPT ![1] = 0] /\ y' = y", "<<1>>", "3", "a function"),
        (r"Head(x) = 1 /\ UNCHANGED <<x, y>>", "<<1>>", "(0 :> 1 @@ 1 :> 1)", "a sequence"),
        (r"ENABLED (x' = x + 1) /\ UNCHANGED <<x, y>>", "0", "{}", "an integer"),
        (r"x' = [i \in 1..2 |-> x[i]] /\ y' = y", "<<1, 2>>", "<<1>>", "domain"),
    ];
    for (action, good, bad, error) in cases {
        let (answers, _) =
            spec.learn(action, Asked::Successors, &spec.states(&format!("<<<<{good}, 0>>, <<{bad}, 0>>>>")));
        assert!(answers[0].is_ok() && answers[1].as_ref().unwrap_err().contains(error), "{action}: {answers:?}");
    }
}

#[test]
fn except_changes_nothing_outside_the_domain() {
    let (spec, action) = (fixture(), r"x' = [x EXCEPT ![2] = 0] /\ y' = y");
    for states in ["<<<<<<1, 2>>, 0>>, <<<<1>>, 0>>>>", "<<<<<<1>>, 0>>, <<<<1, 2>>, 0>>>>"] {
        let mut answers =
            Vec::from_iter(spec.learn(action, Asked::Successors, &spec.states(states)).0.into_iter().flatten());
        answers.sort();
        assert_eq!(answers, ["<<<<1, 0>>, 0>>", "<<<<1>>, 0>>"]);
    }
}

#[test]
fn a_formula_that_reads_everything_is_split_into_cases_that_read_little() {
    let spec = fixture();
    let states = spec.states(r"[n \in 1..4096 |-> <<[i \in 1..12 |-> ((n - 1) \div 2^(i - 1)) % 2], 1..12>>]");
    let cases = [
        (r"\E i \in 1..12 : x[i] = 0 /\ x' = Put(x, i, 1) /\ y' = y", Asked::Successors),
        (r"y # {} /\ (\E i \in y : x[i] = 0 /\ x' = Put(x, i, 1)) /\ y' = y", Asked::Successors),
        (r"y # {} => \A i \in y : x[i] < 2", Asked::Truth),
    ];
    for (formula, asked) in cases {
        assert!(spec.learn(formula, asked, &states).1 <= 25, "{formula}");
    }
}

#[test]
fn a_tree_all_but_stops_growing_where_values_never_recur() {
    let spec = fixture();
    let (formula, mut evaluator) = (spec.formula(r"x' = x + y /\ y' = y * x"), spec.specialising());
    let [early, late] = [0..800_000, 800_000..2_400_000].map(|numbers| {
        for number in numbers {
            let state = State::new(vec![Value::int(number), Value::int(1)]);
            evaluator.list_successors(&formula, At::state(&state), usize::MAX, &mut Vec::new()).unwrap();
        }
        evaluator.decisions.borrow().tree_bytes()
    });
    assert!(early < late && late < early * 3 / 2, "{early} bytes, then {late}");
}

#[test]
fn a_function_is_decided_point_by_point() {
    with_stack(|| {
        let spec = fixture();
        let states = spec.states(r"[n \in 1..512 |-> <<[i \in 0..8 |-> ((n - 1) \div 2^i) % 2], 0>>]");
        let action = r"x' = [i \in 0..8 |-> Sum(x, {i, (i + 1) % 9})] /\ y' = y";
        let (answers, _) = spec.learn(action, Asked::Successors, &states);
        assert!(answers[511].as_ref().unwrap().starts_with("<<(0 :> 2 @@ 1 :> 2"), "{:?}", answers[511]);
    });
}

#[test]
fn many_initial_states_are_listed_alike_in_both_ways() {
    let spec = Fixture::new("VARIABLES x, y\nType == x \\in [1..4 -> 0..2] /\\ y \\in 0..3", "");
    let quickly = |text: &str| {
        let mut states = Vec::new();
        let mut visit = |state| {
            states.push(state);
            std::ops::ControlFlow::Continue(())
        };
        spec.evaluator().quickly_list_initial_states(&spec.formula(text), &mut visit).then_some(states)
    };
    for text in [r"Type /\ (\A i \in 1..4 : x[i] <= y) /\ y \in {1, 2}", r"y = 1 /\ (Type \/ x = 0)"] {
        assert_eq!(quickly(text), Some(spec.evaluator().initial_states(&spec.formula(text)).unwrap()), "{text}");
    }
    assert_eq!(quickly(r"Type /\ 6 \div (3 - y) > 0"), None);
    assert_eq!(quickly(r"y \in 0..3"), None);
}
