---- MODULE Door ----
VARIABLES door, inside

Init == door = "shut" /\ inside = FALSE
Open == door = "shut" /\ door' = "open" /\ UNCHANGED inside
Shut == door = "open" /\ door' = "shut" /\ UNCHANGED inside
Enter == door = "open" /\ ~inside /\ inside' = TRUE /\ UNCHANGED door
Next == Open \/ Shut \/ Enter

vars == <<door, inside>>
Weak == WF_vars(Open) /\ WF_vars(Enter)
Strong == WF_vars(Open) /\ SF_vars(Enter)
GetsIn == <>inside
====
