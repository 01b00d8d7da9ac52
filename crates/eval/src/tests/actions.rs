use value::State;

use super::{At, Fixture};

const DEFINITIONS: &str = r"VARIABLES x, y
vars == <<x, y>>
Set(v, e) == v' = e
Is(v, e) == v = e
Both(A, B) == A /\ B
Keep(v) == UNCHANGED v
Sum == x + y
After(e) == <<e, e'>>
Shifted[n \in Nat] == n + x
At1(f) == f[1]
Up == x' = x + 1 /\ y' = y
Fail(n) == n[1]";

pub fn listed(mut states: Vec<State>) -> String {
    states.dedup();
    let states: Vec<String> = states.iter().map(|state| state.as_value().to_string()).collect();
    if states.is_empty() { "none".into() } else { states.join(" ") }
}

#[test]
fn successors() {
    let spec = Fixture::new(DEFINITIONS, "");
    let start = spec.state("<<0, 5>>");
    spec.check_with(
        r"
        x' \in {2, 1} /\ y' = x' + y  ~>  <<1, 6>> <<2, 7>>
        (x' = 2 \/ x' = 1) /\ UNCHANGED y  ~>  <<2, 5>> <<1, 5>>
        x' = 1 /\ x' = 2 /\ y' = 0  ~>  none
        x' \in 0..1 /\ UNCHANGED vars  ~>  <<0, 5>>
        x' \subseteq {1} /\ Keep(<<y>>)  ~>  <<{}, 5>> <<{1}, 5>>
        Both(Set(x, 1), Is(y', 2))  ~>  <<1, 2>>
        LET next == x' IN x' \in 1..2 /\ y' = next  ~>  <<1, 1>> <<2, 2>>
        (\A i \in 1..2 : IF i = 1 THEN x' \in 1..2 ELSE y' = x')  ~>  <<1, 1>> <<2, 2>>
        (\A i \in 1..100000 : x' = 1) /\ y' = 1  ~>  <<1, 1>>
        (x = 0 => x' = 3) /\ (x = 1 => y' = 3) /\ CASE x = 0 -> y' = 4 [] TRUE -> y' = 9  ~>  <<3, 4>>
        Up /\ Sum' = Sum + 1 /\ After(Sum) = <<5, 6>>  ~>  <<1, 5>>
        x' \in 0..1 /\ y' \in 4..5 /\ UNCHANGED Sum  ~>  <<0, 5>> <<1, 4>>
        x' \in 1..2 /\ y' = <<Shifted[1], Shifted[1]', At1(Shifted), At1(Shifted)'>>  ~>  <<1, <<1, 2, 1, 2>>>> <<2, <<1, 3, 1, 3>>>>
        [Up]_vars  ~>  <<1, 5>> <<0, 5>>
        <<x' \in 0..1 /\ y' = y>>_vars  ~>  <<1, 5>>
        x' = 7 /\ y' = <<ENABLED (x' = 8), ENABLED (Up /\ x' = 8)>>  ~>  <<7, <<TRUE, FALSE>>>>
        Up \cdot (Up \cdot (x' = x * 10 /\ UNCHANGED y))  ~>  <<20, 5>>
        x' = 2 /\ (Up \cdot Up)  ~>  <<2, 5>>
        x' \in 1..3 /\ y' = 5 /\ (Up \cdot Up)  ~>  <<2, 5>>
        (Up \cdot UNCHANGED vars) /\ x = 0  ~>  <<1, 5>>
        x' = Nat /\ y' = 1  !>  infinite set Nat
        x' = 1  !>  gives no value to `y`
        1 = x' /\ y' = 1  !>  `x'` is read before it has a value
        (x = 0 \/ Fail(x)) /\ Up  !>  0 is not a function
        Up /\ (x = 0 \/ Fail(x))  ~>  <<1, 5>>
        ",
        |text| spec.successors(text, &start).map(listed),
    );
}

#[test]
fn initial_states() {
    let spec = Fixture::new(DEFINITIONS, "");
    spec.check_with(
        r"
        x \in 1..2 /\ Is(y, x + 1)  ~>  <<1, 2>> <<2, 3>>
        x \in 1..2 /\ y \in 1..2 /\ Sum = 3  ~>  <<1, 2>> <<2, 1>>
        LET twice == 2 * x IN x \in 1..2 /\ y = twice  ~>  <<1, 2>> <<2, 4>>
        x \in 1..2 /\ y = At1(Shifted)  ~>  <<1, 2>> <<2, 3>>
        y = x /\ x = 1  !>  `x` is read before it has a value
        x \in Nat /\ y = 1  !>  infinite set
        x = SUBSET (1..30) /\ y = 1  !>  limit
        x = SUBSET (1..40) /\ y = 1  !>  size overflows
        ",
        |text| spec.evaluator().initial_states(&spec.formula(text)).map(listed),
    );
}

#[test]
fn a_finished_call_is_not_on_the_stack_of_a_later_error() {
    let spec = Fixture::new(DEFINITIONS, "");
    let formula = spec.formula(r"Set(x, 1) /\ y' = Fail(x)");
    let error = spec.evaluator().successors(&formula, At::state(&spec.state("<<0, 0>>"))).unwrap_err();
    assert_eq!(error.labels().iter().map(|label| label.span.text()).collect::<Vec<_>>(), ["n[1]", "Fail(x)"]);
}

/// Long enough for results to be remembered. A fresh evaluator has nothing to remember.
#[test]
fn remembered_results_equal_fresh_ones() {
    let definitions = r"VARIABLES x, y, z
RECURSIVE Count(_), Never(_)
Count(S) == IF S = {} THEN z ELSE 1 + Count(S \ {CHOOSE m \in S : TRUE})
Never(n) == Never(n + 1)
Either(c, a, b) == \E i \in 1..9 : i = 9 /\ IF c THEN a > 0 ELSE b > 0
Grows(e) == \A i \in 1..9 : e' >= e
Step(v) == \E d \in 1..9 : d < 3 /\ v' = (v + d) % 4
Flip(i) == y' = (IF i \in y THEN y \ {i} ELSE y \cup {i}) /\ UNCHANGED <<x, z>>
Next == \/ \E i \in 1..4 : Flip(i)
        \/ Step(x) /\ Grows(x) /\ UNCHANGED <<y, z>>
        \/ (Step(z) /\ UNCHANGED <<x, y>>) \cdot Flip(1)
        \/ Either(x < 9, Count(y) - 2, Never(0)) /\ x' = 0 /\ y' = y /\ z' = z
        \/ ENABLED (Step(z) /\ z' = 0) /\ Step(x) /\ UNCHANGED <<y, z>>";
    let spec = Fixture::new(definitions, "");
    let states =
        spec.evaluator().initial_states(&spec.formula(r"x \in 0..3 /\ y \in SUBSET (1..4) /\ z \in 0..3")).unwrap();
    let (next, mut seasoned) = (spec.formula("Next"), spec.evaluator());
    super::with_stack(|| {
        for state in &states {
            let fresh = spec.evaluator().successors(&next, At::state(state)).unwrap();
            assert_eq!(seasoned.successors(&next, At::state(state)).unwrap(), fresh, "{state:?}");
        }
    });
}
