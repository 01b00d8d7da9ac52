---- MODULE RealTime ----
\* Temporal formulas over a real clock, which load and cannot be evaluated.
EXTENDS Reals

VARIABLE now
RTBound(A, v, D, E) == [](CHOOSE native : FALSE)
RTnow(v) == [](CHOOSE native : FALSE)
====
