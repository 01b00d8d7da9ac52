---- MODULE Bags ----
\* Multisets, as functions from members to counts.
EXTENDS TLC

IsABag(B) == CHOOSE native : FALSE
BagToSet(B) == CHOOSE native : FALSE
SetToBag(S) == CHOOSE native : FALSE
BagIn(e, B) == CHOOSE native : FALSE
EmptyBag == CHOOSE native : FALSE
A (+) B == CHOOSE native : FALSE
A (-) B == CHOOSE native : FALSE
BagUnion(S) == CHOOSE native : FALSE
A \sqsubseteq B == CHOOSE native : FALSE
SubBag(B) == CHOOSE native : FALSE
BagOfAll(F(_), B) == CHOOSE native : FALSE
BagCardinality(B) == CHOOSE native : FALSE
CopiesIn(e, B) == CHOOSE native : FALSE
====
