---- MODULE FiniteSetTheorems ----
\* Stands in for the prover's module, with what a spec gets through it.
EXTENDS Integers, Sequences, FiniteSets, WellFoundedInduction
====
