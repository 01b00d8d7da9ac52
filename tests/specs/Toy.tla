---- MODULE Toy ----
\* A counter and a lock: enough for every statement of the language to pass or fail on.
EXTENDS Naturals
CONSTANTS Procs, Limit
VARIABLES x, owner, ticks
vars == <<x, owner, ticks>>

Nobody == CHOOSE p : p \notin Procs
Stride == 1

Init == x = 0 /\ owner = Nobody /\ ticks = 0

Inc == x < Limit /\ x' = x + Stride /\ UNCHANGED owner
Add(n) == x + n <= Limit /\ x' = x + n /\ UNCHANGED owner
Jump == \E n \in {1, 2} : x + n <= Limit /\ x' = x + n /\ UNCHANGED owner
Take(p) == owner = Nobody /\ x < Limit /\ owner' = p /\ UNCHANGED x
Drop(p) == owner = p /\ owner' = Nobody /\ x' = 0
Poke(p) == Inc
Forge == x' = 99 /\ UNCHANGED owner

Next ==
  /\ \/ Inc \/ Jump
     \/ \E n \in 1..2 : Add(n)
     \/ \E p \in Procs : Take(p) \/ Drop(p)
     \/ \E p \in Procs : p = owner /\ Poke(p)
  /\ ticks' = ticks + 1

Spec == Init /\ [][Next]_vars /\ WF_vars(Next)

Small == x < 3
Free == owner = Nobody
Typed == x \in Nat
Rises == [][x' >= x]_vars
Ends == <>(x = Limit)
====
