------------------------------ MODULE Counter ------------------------------
(* A counter that a guard may keep from overflowing, and a lamp that has nothing to do with it. *)
EXTENDS Naturals

CONSTANTS Guarded, Limit
VARIABLES count, lamp

ASSUME Limit \in Nat /\ Limit > 2

Init == count = 0 /\ lamp = "off"

Add(n) == (Guarded => count + n <= Limit) /\ count' = count + n /\ UNCHANGED lamp
Reset == count > 0 /\ lamp = "red" /\ count' = 0 /\ UNCHANGED lamp
Paint == lamp' \in {"off", "red", "green"} \ {lamp} /\ UNCHANGED count

Next == (\E n \in {1, 2} : Add(n)) \/ Reset \/ Paint

Bounded == count <= Limit
Ends == <>(count = Limit)
=============================================================================
