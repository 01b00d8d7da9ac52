---- MODULE Integers ----
\* Negative numbers.
EXTENDS Naturals

Int == CHOOSE native : FALSE
-. a == CHOOSE native : FALSE
====
