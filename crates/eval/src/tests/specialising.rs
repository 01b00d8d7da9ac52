//! The fixture evaluates each line both as usual and specialised, and compares the two.

use super::actions::listed;
use super::{At, Fixture};
use crate::node::Op;

const DEFINITIONS: &str = r#"VARIABLES x, y
RECURSIVE Sum(_), Upward(_, _), Again(_)
Sum(S) == IF S = {} THEN x ELSE LET m == CHOOSE m \in S : TRUE IN m + Sum(S \ {m})
Upward(n, v) == IF n > v THEN n ELSE Upward(n + 1, v) + Upward(n + 2, 0)
Again(n) == x' = n \/ (x > 9 /\ Again(n))
Rise(n) == x' = x + n /\ UNCHANGED y
Either(n) == IF n = 1 THEN x ELSE y
Checked(n) == Assert(n > 1, "small") /\ UNCHANGED <<x, y>>
Apply(F(_), n) == F(n) + x"#;

#[test]
fn actions() {
    let spec = Fixture::new(DEFINITIONS, "");
    let start = spec.state("<<0, 5>>");
    spec.check_with(
        r"
        \E a, b \in 1..2 : x' = a /\ y' = b  ~>  <<1, 1>> <<1, 2>> <<2, 1>> <<2, 2>>
        \E <<a, b>> \in {<<1, 2>>, <<3, 4>>} : \E c \in {a, b} : Rise(c)  ~>  <<1, 5>> <<2, 5>> <<3, 5>> <<4, 5>>
        \E <<a, b>> \in {<<1, 2>>, <<1, 2, 3>>} : Rise(a)  !>  members that fit <<a, b>>
        \E a \in {} : Rise(a)  ~>  none
        \E a \in 1..200 : a > 199 /\ Rise(a)  ~>  <<200, 5>>
        \E a \in 1..2, b \in {x} : LET c == a * 2 IN LET d == c + b IN \E e \in {d} : Rise(e)  ~>  <<2, 5>> <<4, 5>>
        (\A a \in {1} : x = 0 \/ x' = 1) /\ (x' = 2 \/ x' = 1) /\ y' = y  ~>  <<1, 5>> <<2, 5>>
        x' = [a \in {2, 4} |-> a + y] /\ y' = [a \in 1..2 |-> a]  ~>  <<(2 :> 7 @@ 4 :> 9), <<1, 2>>>>
        x' = [<<a, b>> \in {<<1, 2>>} |-> a + b + x] /\ y' = [a \in {} |-> x]  ~>  <<(<<1, 2>> :> 3), <<>>>>
        \E a \in 0..1 : x' = (IF a = 0 THEN x ELSE 6 \div a) /\ y' = y  ~>  <<0, 5>> <<6, 5>>
        \E a \in 0..1 : x' = 6 \div a /\ y' = y  !>  divides by zero
        x = 1 /\ \E a \in {1 \div 0} : Rise(a)  ~>  none
        Again(3) /\ y' = y  ~>  <<3, 5>>
        Either(1)' = 1 /\ y' = y  !>  read before it has a value
        UNCHANGED (IF TRUE THEN <<x, y>> ELSE 0)  !>  read before it has a value
        ",
        |text| spec.successors(text, &start).map(listed),
    );
}

#[test]
fn values() {
    let spec = Fixture::new(DEFINITIONS, "");
    let (from, to) = (spec.state("<<3, 5>>"), spec.state("<<4, 5>>"));
    spec.check_with(
        r#"
        <<Sum(1..3), Sum(1..40), Sum(1..x)>>  ~>  <<9, 823, 9>>
        Upward(0, x)  ~>  18
        \E a \in 1..2 : Apply(LAMBDA n : n * a, 5) = 13  ~>  TRUE
        \A a \in 1..2 : [<<1, 2>> EXCEPT ![a] = LET b == a IN \E c \in {b} : @ = c /\ x = 3][a]  ~>  TRUE
        [\E a \in 1..2 : Rise(a)]_x  ~>  TRUE
        Checked(1)  !>  small
        \E m \in {[t |-> "a"], [t |-> "b", v |-> x]} : m.t = "b" /\ m.v = 3  ~>  TRUE
        \A m \in {[t |-> "a"], [t |-> "b", v |-> x]} : m.t = "b" => m.v = 4  ~>  FALSE
        {m \in {[t |-> "a", v |-> x], [t |-> "b", v |-> y]} : m.t = "b"}  ~>  {[t |-> "b", v |-> 5]}
        \E m \in {[t |-> x]} : m.t = "b"  !>  cannot compare
        \E m \in {[u |-> x]} : m.t = "b"  !>  field
        "#,
        |text| spec.value_at(text, At::step(&from, &to)).map(|value| value.to_string()),
    );
}

#[test]
fn a_formula_is_specialised_only_after_much_work() {
    let spec = Fixture::new(DEFINITIONS, "");
    let (formula, state) = (spec.formula(r"\E a \in 1..3 : Rise(a)"), spec.state("<<0, 5>>"));
    let (mut evaluator, mut successors) = (spec.evaluator(), Vec::new());
    let mut runs = 0;
    while formula.specialised().is_none() {
        evaluator.list_successors(&formula, At::state(&state), 9, &mut successors).unwrap();
        runs += 1;
        assert!(successors.len() == 3 && runs < 1_000_000);
    }
    let Op::Or(cases) = &formula.specialised().unwrap().op else { panic!("the quantifier is not unrolled") };
    assert!(runs > 1000 && cases.len() == 3 && cases.iter().all(|case| matches!(case.op, Op::And(_))));
}

#[test]
fn more_variables_than_fit_in_a_word() {
    let names = Vec::from_iter((0..70).map(|number| format!("v{number}")));
    let (all, middle) = (names.join(", "), names[1..69].join(", "));
    let next = format!(r"UNCHANGED <<{middle}>> /\ \E a \in 1..2 : v69' = a /\ v0' = v69' /\ UNCHANGED <<v1, v68>>");
    let spec = Fixture::new(&format!("VARIABLES {all}\nNext == {next}"), "");
    let state = |ends: i32| spec.state(&format!(r"[i \in 1..70 |-> IF i \in {{1, 70}} THEN {ends} ELSE i]"));
    assert_eq!(spec.successors("Next", &state(0)).unwrap(), [state(1), state(2)]);
}
