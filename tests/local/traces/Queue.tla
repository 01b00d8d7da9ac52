------------------------------- MODULE Queue -------------------------------
\* Has what makes a trace hard to read back: several initial states, a choice inside an action, a step with no name,
\* sets, sequences and functions, model values beside strings, and values so long that TLC wraps them.
EXTENDS FiniteSets, Integers, Sequences

CONSTANTS Nodes, Limit
VARIABLES queue, seen, level

vars == <<queue, seen, level>>

Init == queue = <<>> /\ seen = [n \in Nodes |-> {}] /\ level \in {-1, 0}

Send(from, to) ==
    /\ from # to /\ Len(queue) < 2
    /\ \E body \in {"a rather long greeting, to fill the line", "n1"} :
          queue' = Append(queue, [src |-> from, dst |-> to, body |-> body])
    /\ UNCHANGED <<seen, level>>

Take(n) ==
    /\ queue # <<>>
    /\ Head(queue).dst = n
    /\ seen' = [seen EXCEPT ![n] = @ \cup {Head(queue).body}]
    /\ queue' = Tail(queue)
    /\ UNCHANGED level

Next ==
    \/ \E n \in Nodes : Take(n) \/ \E m \in Nodes : Send(n, m)
    \/ level = 0 /\ level' = 1 /\ UNCHANGED <<queue, seen>>

Spec == Init /\ [][Next]_vars /\ WF_vars(Next)

Few == level = 1 /\ Len(queue) = 2 => \A n \in Nodes : Cardinality(seen[n]) < 2
Low == level < Limit
Rises == <>(level = 1)
=============================================================================
