---- MODULE Churn ----
(* Collections that grow, shrink and change in the middle, beside a table that changes in one place a step. *)
EXTENDS Naturals, Sequences, TLC
CONSTANT Size
VARIABLES n, table, log, queue, members, map

Init == n = 0 /\ table = [k \in 1..Size |-> 0] /\ log = <<>> /\ queue = <<>> /\ members = {} /\ map = <<>>
Key == (n * 7) % 11
Tick ==
    /\ n' = n + 1
    /\ table' = [table EXCEPT ![1 + (n % Size)] = n]
    /\ log' = Append(log, n % 5)
    /\ queue' = IF Len(queue) > n % 7 THEN Append(Tail(Tail(queue \o <<0>>)), n) ELSE queue \o <<n, n % 3>>
    /\ members' = {m \in members : (m + n) % 4 # 0} \cup {Key, 20 - Key}
    /\ map' = [k \in members' |-> IF k \in DOMAIN map /\ k # Key THEN map[k] ELSE [at |-> n, with |-> members]]
Next == Tick
Counts == n = Len(log)
====
