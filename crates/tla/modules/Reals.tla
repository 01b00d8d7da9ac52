---- MODULE Reals ----
\* Names that load and cannot be evaluated.
EXTENDS Integers

Real == CHOOSE native : FALSE
a / b == CHOOSE native : FALSE
Infinity == CHOOSE native : FALSE
====
