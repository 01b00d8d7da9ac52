---- MODULE FiniteSets ----
\* Sizes of sets.

IsFiniteSet(S) == CHOOSE native : FALSE
Cardinality(S) == CHOOSE native : FALSE
====
