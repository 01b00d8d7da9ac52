//! Forms that a plain evaluation of their parts would refuse or get wrong.

use super::{At, Fixture};

#[test]
fn functions_that_cannot_be_built_can_be_applied() {
    let definitions = r"Zero == [i \in Nat |-> 0]
Grid[i, j \in Int] == [a |-> i, b |-> j]
Row[i \in 0..2] == [j \in 0..2 |-> IF j = 0 THEN i ELSE Row[i][j - 1] + 1]
Cube[i \in 0..1] == [j \in 0..1 |-> [k \in 0..2 |-> IF k = 0 THEN i + j ELSE Cube[i][j][k - 1] + 1]]
Loop[i \in 0..1] == [j \in 0..1 |-> Loop[i][j]]";
    Fixture::new(definitions, "").check(
        r"<<[Zero EXCEPT ![1] = 5][1], [Zero EXCEPT ![1] = 5][2], [Zero EXCEPT ![1] = 5, ![1] = @ + 1][1]>>  ~>  <<5, 0, 6>>
          LET g == [Grid EXCEPT ![1, 2].a = 22] IN <<g[1, 2], g[1, 2].a, g[1, 3].a>>  ~>  <<[a |-> 22, b |-> 2], 22, 1>>
          <<[f |-> Zero].f[7], <<Zero>>[1][7], (1 :> 2 @@ Zero)[1], (1 :> 2 @@ Zero)[2]>>  ~>  <<0, 0, 2, 0>>
          <<3 \in DOMAIN [Zero EXCEPT ![1] = 5], DOMAIN [Zero EXCEPT ![1] = 5]>>  ~>  <<TRUE, Nat>>
          [Zero EXCEPT ![1] = 5][-1]  !>  not in the domain
          Zero = Zero  !>  cannot build a function on Nat
          <<Row[1][2], Row[2]>>  ~>  <<3, (0 :> 2 @@ 1 :> 3 @@ 2 :> 4)>>
          Cube[1][1][2]  ~>  4
          Loop[0][0]  !>  limit",
    );
}

#[test]
fn a_member_of_one_part_is_in_a_union() {
    Fixture::new(r#"Mixed == {[id |-> 1]} \cup {"none"}"#, "").check(
        r#"<<"none" \in [id : 1..2] \cup {"none"}, [id |-> 1] \in {"none"} \cup [id : 1..2]>>  ~>  <<TRUE, TRUE>>
           <<"none" \in Mixed, "a" \in {1, "a"}, "a" \in UNION {Nat, {"a"}}, {1, 2} \subseteq {"a"} \cup Nat>>  ~>  <<TRUE, TRUE, TRUE, TRUE>>
           <<"none", [id |-> 2]>> \in [1..2 -> [id : 1..2] \cup {"none"}]  ~>  TRUE
           "some" \in [id : 1..2] \cup {"none"}  !>  cannot tell whether
           1 \in {1 \div 0} \cup {1}  !>  divides by zero"#,
    );
}

#[test]
fn large_sets_are_compared_by_their_rules() {
    Fixture::new("", "").check(
        r"<<SUBSET (0..29) \subseteq SUBSET (0..42), SUBSET (0..42) \subseteq SUBSET (1..42)>>  ~>  <<TRUE, FALSE>>
          <<Nat \subseteq Int, Int \subseteq Nat, Seq({1}) \subseteq Seq(Nat), SUBSET Nat \subseteq SUBSET Int>>  ~>  <<TRUE, FALSE, TRUE, TRUE>>
          <<[1..40 -> {1, 2}] \subseteq [1..40 -> Nat], [1..40 -> {-1, 2}] \subseteq [1..40 -> Nat]>>  ~>  <<TRUE, FALSE>>
          <<SUBSET {1} \subseteq {{}, {1}}, SUBSET {1} \subseteq {{1}}, [{} -> {1}] \subseteq [{} -> {2}]>>  ~>  <<TRUE, FALSE, TRUE>>",
    );
}

#[test]
fn parts_of_definitions_can_be_named() {
    let definitions = r"Both(a) == a > 0 /\ Last:: a + 1 > 5
All == \A n \in 1..3 : Inner(n):: LET twice(k) == 2 * k + n IN twice(1) > 0
Apply(F(_)) == F(10)";
    Fixture::new(definitions, "").check(
        r"<<Both(2)!1, Both(2)!2!<<, Both(7)!Last, All!1, All!(2)!1!1, All!Inner(3)!twice(4), Apply(All!@)>>  ~>  <<TRUE, 3, TRUE, {1, 2, 3}, 4, 11, TRUE>>
          All!Nowhere  !>  subexpression",
    );
}

#[test]
fn enabled_binds_the_variables_of_its_own_module() {
    let two = r"---- MODULE Two ----
EXTENDS Naturals
VARIABLES x, y
Split == x' = 1 /\ y' = 2
CanSplit == ENABLED Split
Can(A) == ENABLED A
CanRise == ENABLED (x' = x + 1 /\ UNCHANGED y /\ x' > y')
====";
    let body = "\nVARIABLE z\nSame == INSTANCE Two WITH x <- z, y <- z\nSum == INSTANCE Two WITH x <- z + 1, y <- 7";
    let spec = Fixture::load(body, two, "").unwrap();
    let state = spec.state("<<0>>");
    spec.check_with(
        "<<Same!CanSplit, ENABLED Same!Split, Same!CanRise>>  ~>  <<TRUE, FALSE, TRUE>>
         Same!Can(Same!Split)  ~>  FALSE
         <<Sum!CanSplit, Sum!CanRise>>  ~>  <<TRUE, FALSE>>",
        |text| spec.evaluator().value(&spec.formula(text), At::state(&state)).map(|value| value.to_string()),
    );
}

#[test]
fn a_variable_that_is_passed_on_can_be_read_and_then_assigned() {
    let channel = "---- MODULE Chan ----\nEXTENDS Naturals\nVARIABLE c\nSend == c < 2 /\\ c' = c + 1\nIdle == c < 2 /\\ UNCHANGED c\n====";
    let spec = Fixture::load("\nVARIABLE wire\nC(c) == INSTANCE Chan\nId(v) == v", channel, "").unwrap();
    let state = spec.state("<<0>>");
    spec.check_with(
        "C(wire)!Send  ~>  [State(<<1>>)]
         C(wire)!Idle  ~>  [State(<<0>>)]
         Id(wire)' = 5  ~>  [State(<<5>>)]",
        |text| spec.successors(text, &state).map(|states| format!("{states:?}")),
    );
}

#[test]
fn a_cached_expression_is_evaluated_once_for_each_key() {
    let body = ", TLCExt\nCounted(key) == TLCCache(CASE TLCSet(1, TLCGetOrDefault(1, 0) + 1) -> TLCGet(1), key)";
    Fixture::load(body, "", "").unwrap().check(r#"<<Counted("a"), Counted("b"), Counted("a")>>  ~>  <<1, 2, 1>>"#);
}

#[test]
fn a_step_is_tested_against_what_an_action_leaves_unchanged() {
    let definitions = r#"VARIABLES x, y
Rise(n) == x' = x + n /\ UNCHANGED y
Either == \/ \E n \in 1..2 : Rise(n)
          \/ IF x = 0 THEN y' = 1 /\ x' = x ELSE UNCHANGED <<x, y>>
Loud == Assert(x > 0, "loud") /\ UNCHANGED <<x, y>>"#;
    let spec = Fixture::new(definitions, "");
    let (from, to) = (spec.state("<<0, 0>>"), spec.state("<<0, 1>>"));
    spec.check_with(
        r"<<Rise(0), Either, [Rise(1)]_x, [Rise(1)]_y, ~Rise(0), \A n \in {} : Rise(n)>>  ~>  <<FALSE, TRUE, TRUE, FALSE, TRUE, TRUE>>
          Loud  !>  loud
          [Loud]_x  !>  loud",
        |text| spec.value_at(text, At::step(&from, &to)).map(|value| value.to_string()),
    );
}

#[test]
fn small_definitions_keep_their_arguments_lazy() {
    let definitions = "Pick(c, a, b) == IF c THEN a ELSE b\nFirst(s) == s[1]\nBoth(s, t) == <<First(t), First(s), t>>";
    Fixture::new(definitions, "").check(
        r"{Pick(n = 0, 0, 6 \div n) : n \in 0..2}  ~>  {0, 3, 6}
          {Both(<<n>>, s) : n \in {1}, s \in {<<2>>}}  ~>  {<<2, 1, <<2>>>>}
          {First(s) : s \in {<<>>}}  !>  M.tla:4: 1 is not in the domain",
    );
}
