---- MODULE Sequences ----
\* Finite sequences.

Seq(S) == CHOOSE native : FALSE
Len(s) == CHOOSE native : FALSE
s \o t == CHOOSE native : FALSE
Append(s, e) == CHOOSE native : FALSE
Head(s) == CHOOSE native : FALSE
Tail(s) == CHOOSE native : FALSE
SubSeq(s, m, n) == CHOOSE native : FALSE
SelectSeq(s, Test(_)) == CHOOSE native : FALSE
====
