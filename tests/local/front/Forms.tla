Text before the header is not TLA+: " (* ---- ====
---------------- MODULE Forms ----------------
\* Each assumption is false, or cannot be evaluated, if its form is read wrongly.
EXTENDS Integers, Sequences, FiniteSets, TLC
VARIABLE x

ASSUME \b101 = 5 /\ \o17 = 15 /\ \hfF = 255 /\ 007 = 7
ASSUME Len("a\"\\\n") = 4 /\ Len("(* \\*") = 5
ASSUME 1 + 2 * 3 = 7 /\ 10 - 3 - 2 = 5 /\ 1 + 5 - 2 = 4 /\ -2 ^ 2 = -4 /\ -7 % 2 = 1 /\ -7 \div 2 = -3
ASSUME ~(1) = 2
ASSUME DOMAIN (<<<<7, 8>>>>)[1] = {1, 2}
ASSUME Cardinality(SUBSET {1, 2} \ {{}}) = 3
ASSUME {1} \X {2} \X {3} = {<<1, 2, 3>>} /\ ({1} \X {2}) \X {3} = {<<<<1, 2>>, 3>>}
ASSUME (IF FALSE THEN 1 ELSE 2 + 3) = 5 /\ (CASE FALSE -> 1 [] TRUE -> 2 [] OTHER -> 3) = 2
ASSUME {a + b : <<a, b>> \in {<<1, 2>>}} = {3} /\ {a \in 1..3 : a > 2} = {3} /\ {1 \in {1}} = {TRUE}
ASSUME [a, b \in 1..2 |-> a - b][2, 1] = 1
ASSUME [[a |-> <<[b |-> 1]>>] EXCEPT !.a[1] = [@ EXCEPT !.b = @ + 1]].a[1].b = 2
Labelled == \A a \in {1} : first(a):: a = 1
ASSUME Labelled

\* A list ends at a bullet of the other kind in its column, which then is an infix operator.
Mixed == \/ TRUE
         \/ TRUE
         /\ FALSE
ASSUME ~Mixed
Commented == (* é *) \/ /\ FALSE
                        /\ "(*" = "(*" \* /\ FALSE
                     \/ TRUE
ASSUME Commented
Tabbed ==
	/\ FALSE
	/\ TRUE
        /\ \/ TRUE
	   \/ TRUE
ASSUME ~Tabbed

a ++ b == a \o <<b>>
a ^+ == a + 1
Twice(Op(_, _), a) == Op(a, a)
ASSUME <<>> ++ 1 ++ 2 = <<1, 2>> /\ 2 ^+ = 3 /\ (<<1>> \circ <<2>>) = <<1, 2>>
ASSUME Twice(+, 2) = 4 /\ Twice(\cup, {1}) = {1} /\ Twice(LAMBDA a, b : a * b, 3) = 9

RECURSIVE Even(_), Odd(_)
Even(n) == n = 0 \/ Odd(n - 1)
Odd(n) == n # 0 /\ Even(n - 1)
factorial[n \in Nat] == IF n = 0 THEN 1 ELSE n * factorial[n - 1]
ASSUME Named == Even(4) /\ factorial[3] = 6
ASSUME LET RECURSIVE Sum(_)
           Sum(n) == IF n = 0 THEN 0 ELSE n + Sum(n - 1)
       IN Sum(3) = 6

Up(n) == INSTANCE Counter WITH Limit <- n, count <- x
ASSUME Up(3)!Beyond = 4 /\ LET Low == INSTANCE Counter WITH Limit <- 0, count <- x IN Low!Beyond = 1

Parts == /\ TRUE
         /\ 1 + 2 = 4
         /\ FALSE
THEOREM Proved == 2 > 1
ASSUME Parts!1 /\ ~Parts!3 /\ Parts!2!<<!>> = 2 /\ Proved /\ Proved!:

ASSUME [Int |-> 1].Int = 1 /\ (CASE FALSE -> /\ FALSE [] OTHER -> /\ TRUE)

Outer == 10
  ---- MODULE Inner ----
  CONSTANT Extra
  Total == Outer + Extra
  ====
In == INSTANCE Inner WITH Extra <- 1
ASSUME In!Total = 11

Init == x = 0
Next == Up(2)!Step

THEOREM Kept == ASSUME NEW n \in Nat PROVE n + 0 = n
<1>1. n + 0 = n
  <2> QED OBVIOUS
<1> QED BY <1>1 DEF Init
==============================================
Nor is text after the end: " (*
