---- MODULE Post ----
EXTENDS Naturals, Sequences
CONSTANT Careful
VARIABLES letters, read

Init == letters = {} /\ read = [p \in {"ann", "bob"} |-> <<>>]
Send(p, q, text) == letters' = letters \cup {[from |-> p, to |-> q, type |-> text]} /\ UNCHANGED read
Read(p) == \E m \in letters :
    /\ m.to = p
    /\ Careful => Len(read[p]) = 0
    /\ letters' = letters \ {m}
    /\ read' = [read EXCEPT ![p] = Append(@, m.type)]
Texts == {"hello", "</script><img src=x>", "\\input{x} $(x) *) ==== `|`; %#&_^~"}
Next == \E p, q \in DOMAIN read : Read(p) \/ \E text \in Texts : Send(p, q, text)
ReadsOnce == \A p \in DOMAIN read : Len(read[p]) <= 1
====
