---- MODULE Jobs ----
\* A job is done before it can be late, so Retry never fires and nothing is ever in `retried`.
EXTENDS Naturals
CONSTANT Careful
VARIABLES phase, retried, clock

Init == phase = "new" /\ retried = {} /\ clock = 0
Start == phase = "new" /\ phase' = "running" /\ UNCHANGED <<retried, clock>>
Finish ==
    /\ phase = "running"
    /\ Careful => clock >= 1
    /\ clock < 100
    /\ phase' = "done"
    /\ UNCHANGED <<retried, clock>>
Tick == clock < 4 /\ (phase = "running" => clock < 1) /\ clock' = clock + 1 /\ UNCHANGED <<phase, retried>>
Retry == phase = "running" /\ clock > 4 /\ retried' = {clock} /\ UNCHANGED <<phase, clock>>
Next == Start \/ Finish \/ Tick \/ Retry

Timely == clock <= 4
RetriesAreLate == \A t \in retried : t > 4
NotHasty == phase = "done" => clock >= 1
====
