---- MODULE Counter ----
LOCAL INSTANCE Naturals
CONSTANT Limit
VARIABLE count

LOCAL Hidden == Limit + 1
Beyond == Hidden
Step == count < Limit /\ count' = count + 1
====
