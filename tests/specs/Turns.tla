---- MODULE Turns ----
\* Processes ask for a lock, enter and leave. Nothing says who enters next.
EXTENDS Naturals
CONSTANT Procs
VARIABLE pc

Init == pc = [p \in Procs |-> "idle"]
Move(p, from, to) == pc[p] = from /\ pc' = [pc EXCEPT ![p] = to]
Ask(p) == Move(p, "idle", "waiting")
Enter(p) == (\A q \in Procs : pc[q] # "inside") /\ Move(p, "waiting", "inside")
Leave(p) == Move(p, "inside", "idle")
Next == \E p \in Procs : Ask(p) \/ Enter(p) \/ Leave(p)

Safe == Init /\ [][Next]_pc
Spec == Safe /\ \A p \in Procs : WF_pc(Enter(p)) /\ WF_pc(Leave(p))
StrongSpec == Safe /\ \A p \in Procs : SF_pc(Enter(p)) /\ WF_pc(Leave(p))

NoStarvation == \A p \in Procs : pc[p] = "waiting" ~> pc[p] = "inside"
Leaves == \A p \in Procs : pc[p] = "inside" ~> pc[p] = "idle"
Busy == []<><<\E p \in Procs : Enter(p)>>_pc
====
