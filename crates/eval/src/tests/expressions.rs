use super::Fixture;

#[test]
fn numbers_and_logic() {
    Fixture::new("", "").check(
        r#"
        <<7 \div 2, (-7) \div 2, 7 \div (-2), (-7) % 2, 2 ^ 10, -(1 - 3)>>  ~>  <<3, -4, -4, 1, 1024, 2>>
        2147483647 + 1  !>  overflows
        -(-2147483647 - 1)  !>  overflows
        2147483648  !>  overflows
        IF TRUE THEN 1 ELSE 2147483648  ~>  1
        1 \div 0  !>  divides by zero
        1 % (-2)  !>  positive divisor
        0 ^ 0  !>  not defined
        1 + "a"  !>  expected an integer
        <<FALSE /\ 1, TRUE \/ 1, FALSE => 1, TRUE <=> FALSE>>  ~>  <<FALSE, TRUE, TRUE, FALSE>>
        TRUE /\ 1  !>  expected TRUE or FALSE
        CASE 1 > 2 -> "a" [] 2 > 1 -> "b" [] TRUE -> "c"  ~>  "b"
        CASE FALSE -> 1  !>  no condition
        \E x : x  !>  ranges over no set
        \A x, y \in 1..3, <<a, b>> \in {<<1, 2>>} : x + y + a + b > 4  ~>  TRUE
        \E <<a, b>> \in {1} : TRUE  !>  fit <<a, b>>
        \E n \in Nat : TRUE  !>  infinite set Nat
        "#,
    );
}

#[test]
fn unlike_values_are_refused() {
    Fixture::new("CONSTANTS m, p_1, p_2, q_1", "CONSTANTS m = m p_1 = p_1 p_2 = p_2 q_1 = q_1").check(
        r#"
        1 = "a"  !>  cannot compare 1 with "a"
        1 = TRUE  !>  cannot compare
        "a" \in {1}  !>  cannot compare
        "a" \in Nat  !>  set of integers
        {1, "a"}  !>  cannot compare
        {1} \cup {"a"}  !>  cannot compare
        <<>> = {}  !>  cannot compare
        [a |-> 1] = <<1>>  !>  cannot compare
        <<1>> = <<"a">>  !>  cannot compare 1 with "a", in <<1>> and <<"a">>
        <<m = 1, m = {}, m \in Nat, m \in [a : Nat], m = p_1, p_1 = m, p_1 = p_2>>  ~>  <<FALSE, FALSE, FALSE, FALSE, FALSE, FALSE, FALSE>>
        <<<<1>> = <<1, "a">>, [a |-> 1] = [b |-> "x"], [a |-> 1] = <<>>, (2 :> 1) = <<1>>>>  ~>  <<FALSE, FALSE, FALSE, FALSE>>
        p_1 = q_1  !>  cannot compare
        p_1 = 1  !>  cannot compare
        {m, 1}  ~>  {m, 1}
        "#,
    );
    // `type` is met first, so TLC never gets to the unlike fields.
    Fixture::new(r#"S == {[type |-> 1, data |-> 1], [type |-> 2, data |-> "a"]}"#, "").check("Cardinality(S)  ~>  2");
}

#[test]
fn sets() {
    Fixture::new("", "").check(
        r#"
        {3, 1, 3} \cup {2, 4}  ~>  {1, 2, 3, 4}
        <<{1, 3} \cup {2}, (1..4) \ {2}, (1..4) \cap {0, 2}, Nat \cap {-1, 1}, {-1, 1} \ Nat>>  ~>  <<{1, 2, 3}, {1, 3, 4}, {2}, {1}, {-1}>>
        SUBSET {1, 2}  ~>  {{}, {1}, {2}, {1, 2}}
        UNION {{1}, {2, 1}}  ~>  {1, 2}
        {x * y : x, y \in 1..2}  ~>  {1, 2, 4}
        {<<a, b>> \in (1..2) \X (1..2) : a < b}  ~>  {<<1, 2>>}
        [{1} -> BOOLEAN]  ~>  {<<FALSE>>, <<TRUE>>}
        [b : {1}, a : {2, 3}]  ~>  {[a |-> 2, b |-> 1], [a |-> 3, b |-> 1]}
        <<Cardinality(SUBSET (1..25)), IsFiniteSet(Nat), IsFiniteSet(1..2000000)>>  ~>  <<33554432, FALSE, TRUE>>
        <<[1..30 -> 1..3] = {}, 3..2 = {}>>  ~>  <<FALSE, TRUE>>
        {x : x \in 1..3000000}  !>  limit reached
        "#,
    );
}

#[test]
fn membership_lists_nothing() {
    let definitions = r"Even == {n \in Nat : n % 2 = 0}
Maybe(S) == S \cup {-1}
Bounded(S, n) == UNION {[1..k -> S] : k \in 0..n}";
    Fixture::new(definitions, "").check(
        r#"
        <<4 \in Even, 3 \in Even, -1 \in Maybe(Even), {2, -1} \subseteq Maybe(Even)>>  ~>  <<TRUE, FALSE, TRUE, TRUE>>
        <<<<2, 4>> \in Seq(Even), <<2, 3>> \in Seq(Even), {1} \in SUBSET (1..99)>>  ~>  <<TRUE, FALSE, TRUE>>
        [i \in 1..50 |-> {i}] \in [1..50 -> SUBSET Nat]  ~>  TRUE
        <<1>> \in [1..2 -> Nat]  ~>  FALSE
        <<[a |-> 2, b |-> "x"] \in [a : Even, b : STRING], [a |-> 2] \in [a : Even, b : STRING]>>  ~>  <<TRUE, FALSE>>
        <<1, <<>>>> \in Int \X Seq(Int)  ~>  TRUE
        <<2, 2, 8>> \in Bounded(Even, 40)  ~>  TRUE
        <<0 \in Nat \ {0}, 1 \in [s |-> Nat \ {0}].s>>  ~>  <<FALSE, TRUE>>
        "#,
    );
}

#[test]
fn functions() {
    let definitions = r"fib[n \in Nat] == IF n < 2 THEN n ELSE fib[n - 1] + fib[n - 2]
small[n \in 0..3] == IF n = 0 THEN 1 ELSE Cardinality(DOMAIN small) * small[n - 1]
At(f, k) == f[k]";
    Fixture::new(definitions, "").check(
        r#"
        [x \in 1..2 |-> x * x]  ~>  <<1, 4>>
        [x \in {1}, y \in {2, 3} |-> x + y][1, 3]  ~>  4
        [<<x, y>> \in {<<1, 2>>} |-> x + y]  ~>  (<<1, 2>> :> 3)
        [<<[a |-> 1], 5>> EXCEPT ![1].a = @ + 1, ![2] = [<<@>> EXCEPT ![1] = @ * 2], ![9] = 0]  ~>  <<[a |-> 2], <<10>>>>
        <<fib[40], At(fib, 10), At([n \in Int |-> -n], 3)>>  ~>  <<102334155, 55, -3>>
        small  ~>  (0 :> 1 @@ 1 :> 4 @@ 2 :> 16 @@ 3 :> 64)
        LET sum[S \in SUBSET (1..40)] == IF S = {} THEN 0 ELSE LET x == CHOOSE x \in S : TRUE IN x + sum[S \ {x}] IN sum[1..40]  ~>  820
        fib[-1]  !>  -1 is not in the domain
        <<1>>[2]  !>  2 is not in the domain of <<1>>
        [a |-> 1].b  !>  has no field "b"
        DOMAIN 3  !>  expected a function
        (1 :> "a" @@ 3 :> "c") @@ <<"x", "b">>  ~>  <<"a", "b", "c">>
        "#,
    );
}

#[test]
fn operators() {
    let definitions = r"RECURSIVE Down(_), Even(_), Odd(_), Loop(_)
Down(n) == IF n = 0 THEN 0 ELSE 1 + Down(n - 1)
Even(n) == n = 0 \/ Odd(n - 1)
Odd(n) == n # 0 /\ Even(n - 1)
Loop(n) == Loop(n + 1)
Twice(F(_), x) == F(F(x))
Pass(F(_), x) == Twice(F, x)
Both(F(_, _)) == F(1, 2)
First(a, b) == a
a ++ b == a * 10 + b";
    Fixture::new(definitions, "").check(
        r#"
        <<Down(10000), Even(10), Odd(10)>>  ~>  <<10000, TRUE, FALSE>>
        Loop(0)  !>  limit reached
        {Pass(LAMBDA x : x + k, 0) : k \in 1..2}  ~>  {2, 4}
        <<Both(<), Both(++), Both(First), Both(=)>>  ~>  <<TRUE, 12, 1, FALSE>>
        First(1, 1 \div 0)  ~>  1
        {LET add(x) == x + k  two == add(1) IN Twice(add, two) : k \in {1}}  ~>  {4}
        LET RECURSIVE f(_)  f(n) == IF n = 0 THEN 1 ELSE n * f(n - 1) IN f(5)  ~>  120
        "#,
    );
}

#[test]
fn standard_modules() {
    Fixture::new("", "").check(
        r#"
        <<Len(<<1>>), Head(<<1, 2>>), Tail(<<1, 2>>), Append(<<1>>, 2), <<1>> \o <<2>>>>  ~>  <<1, 1, <<2>>, <<1, 2>>, <<1, 2>>>>
        <<Len("abc"), "a" \o "b", SubSeq("abc", 2, 3), SubSeq(<<1>>, 5, 4)>>  ~>  <<3, "ab", "bc", <<>>>>
        SelectSeq(<<1, 2, 3>>, LAMBDA x : x # 2)  ~>  <<1, 3>>
        Head(<<>>)  !>  `Head` needs a sequence that is not empty
        SubSeq(<<1>>, 1, 2)  !>  lies outside
        SortSeq(<<2, 3, 1>>, >)  ~>  <<3, 2, 1>>
        Permutations({1, 2})  ~>  {<<1, 2>>, <<2, 1>>}
        <<Print("x", 1), PrintT(2), ToString(<<1, "a">>)>>  ~>  <<1, TRUE, "<<1, \"a\">>">>
        Assert(FALSE, "why")  !>  assertion failed: "why"
        TLCSet(1, 5) /\ TLCGet(1) = 5  ~>  TRUE
        TLCGet("spec")  !>  does not have `TLCGet("spec")`
        JavaTime  !>  does not have `JavaTime`
        RandomElement({7})  ~>  7
        (SetToBag({"a"}) (+) SetToBag({"a", "b"})) (-) SetToBag({"b"})  ~>  [a |-> 2]
        <<BagCardinality(<<2, 3>>), CopiesIn(2, <<2, 3>>), BagIn(3, <<2, 3>>), <<1>> \sqsubseteq <<2>>>>  ~>  <<5, 3, FALSE, TRUE>>
        <<SubBag(<<2>>), BagOfAll(LAMBDA x : 1, <<2, 3>>), BagUnion({<<1>>, <<2>>})>>  ~>  <<{<<>>, <<1>>, <<2>>}, <<5>>, <<3>>>>
        "#,
    );
}

#[test]
fn choose_follows_the_order_in_which_tlc_meets_text() {
    let definitions = r#"CONSTANT S
Words == {"zebra", "mole", "ant", "field"}
Records == {[zz |-> 2, aa |-> 1], [zz |-> 1, aa |-> 2]}
Later == [field |-> 1]"#;
    Fixture::new(definitions, "CONSTANT S = {n3, n1, n2}").check(
        r#"
        CHOOSE x \in S : TRUE  ~>  n3
        CHOOSE x \in SUBSET S : Cardinality(x) = 2  ~>  {n1, n3}
        CHOOSE x \in Words : TRUE  ~>  "field"
        CHOOSE x \in Words : x # "field"  ~>  "zebra"
        CHOOSE x \in Records : TRUE  ~>  [aa |-> 2, zz |-> 1]
        ToString(S)  ~>  "{n3, n1, n2}"
        CHOOSE x \in 1..3 : x > 3  !>  no member of {1, 2, 3}
        "#,
    );
}

#[test]
fn an_error_has_its_line_and_the_calls_that_led_there() {
    let error = Fixture::new("Inner(s) == s[2]\nOuter(x) == Inner(<<x>>)", "").value("Outer(1)").unwrap_err();
    let places: Vec<_> = error.labels().iter().map(|label| (label.span.line(), label.span.text())).collect();
    assert_eq!(places, [(3, "s[2]"), (4, "Inner(<<x>>)"), (1, "Outer(1)")]);
}
