---- MODULE WellFoundedInduction ----
\* Stands in for the prover's module, with what a spec gets through it.
EXTENDS NaturalsInduction

IsTransitivelyClosedOn(R, S) == CHOOSE native : FALSE
IsWellFoundedOn(R, S) == CHOOSE native : FALSE
SetLessThan(x, R, S) == CHOOSE native : FALSE
OpToRel(Op(_, _), S) == CHOOSE native : FALSE
PreImage(F(_), S, R) == CHOOSE native : FALSE
LexPairOrdering(R1, R2, S1, S2) == CHOOSE native : FALSE
LexProductOrdering(R, S, n) == CHOOSE native : FALSE
====
