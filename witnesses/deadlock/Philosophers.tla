---------------------------- MODULE Philosophers ----------------------------
(***************************************************************************)
(* Dijkstra's dining philosophers.  Philosopher p eats with fork p and the *)
(* next one round the table, and picks them up one at a time.              *)
(***************************************************************************)
EXTENDS Naturals

CONSTANTS
    Seats,
    LowerFirst   \* does everyone start with the lower-numbered fork, or with the left one?

VARIABLE held    \* held[p]: the forks in p's hands, in the order taken

Table == 1..Seats

Forks(p) == IF p < Seats THEN <<p, p + 1>> ELSE IF LowerFirst THEN <<1, p>> ELSE <<p, 1>>

IsFree(fork) == \A p \in Table : \A k \in DOMAIN held[p] : held[p][k] # fork

Init == held = [p \in Table |-> <<>>]

TakeFirst(p) ==
    /\ held[p] = <<>>
    /\ IsFree(Forks(p)[1])
    /\ held' = [held EXCEPT ![p] = <<Forks(p)[1]>>]

TakeSecond(p) ==
    /\ held[p] = <<Forks(p)[1]>>
    /\ IsFree(Forks(p)[2])
    /\ held' = [held EXCEPT ![p] = Forks(p)]

PutDown(p) ==
    /\ held[p] = Forks(p)
    /\ held' = [held EXCEPT ![p] = <<>>]

Next == \E p \in Table : TakeFirst(p) \/ TakeSecond(p) \/ PutDown(p)

Eating(p) == held[p] = Forks(p)

NeighboursTakeTurns == \A p \in Table : ~(Eating(p) /\ Eating((p % Seats) + 1))
=============================================================================
