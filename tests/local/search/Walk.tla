---- MODULE Walk ----
\* Two counters, small enough that every count of states can be worked out by hand.
EXTENDS Naturals
VARIABLES x, y

Init == x = 0 /\ y = 0
Right == x < 3 /\ x' = x + 1 /\ y' = y
Up(n) == y + n <= 3 /\ y' = y + n /\ x' = x
Hop == x = 0 /\ x' = 1 /\ y' = y
Next == Right \/ Hop \/ \E n \in {1, 2} : Up(n)
Endless == (x' = x + 1 /\ y' = y) \/ (y' = y + 1 /\ x' = x)

Fine == x >= 0
AtLeft == x < 1
Near == x < 2
Nearish == x < 3
Low == y < 3
Moved == x + y > 0
Gentle == [][y' <= y + 1]_<<x, y>>
OnlyX == x
====
