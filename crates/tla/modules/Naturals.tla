---- MODULE Naturals ----
\* Arithmetic. Here and in the other built-in modules, `CHOOSE native : FALSE` marks what the engine supplies.

Nat == CHOOSE native : FALSE
a + b == CHOOSE native : FALSE
a - b == CHOOSE native : FALSE
a * b == CHOOSE native : FALSE
a ^ b == CHOOSE native : FALSE
a < b == CHOOSE native : FALSE
a > b == CHOOSE native : FALSE
a <= b == CHOOSE native : FALSE
a >= b == CHOOSE native : FALSE
a % b == CHOOSE native : FALSE
a \div b == CHOOSE native : FALSE
a .. b == CHOOSE native : FALSE
====
