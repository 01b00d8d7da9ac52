---- MODULE Seats ----
EXTENDS FiniteSets, Naturals, TLC
CONSTANT Guests
VARIABLE seated

Init == seated = {}
Sit(g) == g \notin seated /\ seated' = seated \cup {g}
Next == \E g \in Guests : Sit(g)

Fits == seated \subseteq Guests
Alike == Permutations(Guests)
====
