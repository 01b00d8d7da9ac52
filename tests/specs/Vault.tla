---- MODULE Vault ----
(* A lock that opens after Digits right turns in a row. The clocks only make the states too many to visit. *)
EXTENDS Naturals
CONSTANTS Digits, Clocks, Jammed
VARIABLES right, clock

Digit == 1 + ((right * right + right \div 2) % 4)

Init == right = 0 /\ clock = [c \in 1..Clocks |-> 0]
Turn(d) == /\ right < Digits
           /\ Jammed => right < Digits - 1
           /\ right' = IF d = Digit THEN right + 1 ELSE 0
           /\ UNCHANGED clock
Tick(c) == right < Digits /\ clock' = [clock EXCEPT ![c] = (@ + 1) % 10] /\ UNCHANGED right
Force == right > Digits /\ right' = 0 /\ UNCHANGED clock
Next == (\E d \in 1..4 : Turn(d)) \/ (\E c \in 1..Clocks : Tick(c)) \/ Force

Shut == right < Digits
Logged == right = Digits => clock[1] < 10
Divides == 100 \div (Digits - right) > 0
StaysShut == [][right' < Digits]_<<right, clock>>
Spec == Init /\ [][Next]_<<right, clock>> /\ WF_right(\E d \in 1..4 : Turn(d))
Opens == <>(right = Digits)
Ticks == []<>(right <= Digits)
====
