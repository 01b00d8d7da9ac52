---- MODULE TLC ----
\* TLC's own operators.

Print(out, val) == CHOOSE native : FALSE
PrintT(out) == CHOOSE native : FALSE
Assert(val, out) == CHOOSE native : FALSE
JavaTime == CHOOSE native : FALSE
TLCGet(i) == CHOOSE native : FALSE
TLCSet(i, v) == CHOOSE native : FALSE
d :> e == CHOOSE native : FALSE
f @@ g == CHOOSE native : FALSE
Permutations(S) == CHOOSE native : FALSE
SortSeq(s, Op(_, _)) == CHOOSE native : FALSE
RandomElement(s) == CHOOSE native : FALSE
Any == CHOOSE native : FALSE
ToString(v) == CHOOSE native : FALSE
TLCEval(v) == CHOOSE native : FALSE
====
