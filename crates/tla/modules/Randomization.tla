---- MODULE Randomization ----
\* Random subsets.

RandomSubset(k, S) == CHOOSE native : FALSE
RandomSetOfSubsets(k, n, S) == CHOOSE native : FALSE
TestRandomSetOfSubsets(k, n, S) == CHOOSE native : FALSE
====
