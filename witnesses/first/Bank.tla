-------------------------------- MODULE Bank --------------------------------
EXTENDS Integers

CONSTANT Recheck    \* does a payment look at the balance again?
VARIABLES balance, approved

Init == balance = 100 /\ approved = {}

Approve(c) ==
    /\ balance >= 70
    /\ approved' = approved \cup {c}
    /\ UNCHANGED balance

Pay(c) ==
    /\ c \in approved
    /\ Recheck => balance >= 70
    /\ balance' = balance - 70
    /\ approved' = approved \ {c}

Next == \E c \in {"atm", "web"} : Approve(c) \/ Pay(c)

NoOverdraft == balance >= 0
=============================================================================
