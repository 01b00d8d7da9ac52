----------------------------- MODULE WriteLock -----------------------------
\* The write side of aiorwlock, a lock for Python's asyncio. A release wakes the
\* first waiter, but that task runs only when the event loop resumes it.
EXTENDS FiniteSets, Integers, Sequences

CONSTANTS Tasks,
          CountsOnWaking   \* Whether a waiter counts as a writer as soon as it is woken.
VARIABLES pc, waiters, writers

Init == pc = [t \in Tasks |-> "idle"] /\ waiters = <<>> /\ writers = 0

Acquire(t) ==
    /\ pc[t] = "idle"
    /\ IF writers = 0
       THEN pc' = [pc EXCEPT ![t] = "holding"] /\ writers' = 1 /\ UNCHANGED waiters
       ELSE pc' = [pc EXCEPT ![t] = "waiting"] /\ waiters' = Append(waiters, t) /\ UNCHANGED writers

Release(t) ==
    /\ pc[t] = "holding"
    /\ IF writers = 1 /\ waiters # <<>>
       THEN /\ pc' = [pc EXCEPT ![t] = "idle", ![Head(waiters)] = "woken"]
            /\ waiters' = Tail(waiters)
            /\ writers' = IF CountsOnWaking THEN 1 ELSE 0
       ELSE pc' = [pc EXCEPT ![t] = "idle"] /\ writers' = writers - 1 /\ UNCHANGED waiters

Resume(t) ==
    /\ pc[t] = "woken"
    /\ pc' = [pc EXCEPT ![t] = "holding"]
    /\ writers' = IF CountsOnWaking THEN writers ELSE writers + 1
    /\ UNCHANGED waiters

Next == \E t \in Tasks : Acquire(t) \/ Release(t) \/ Resume(t)

Locked == writers > 0
OneWriter == Cardinality({t \in Tasks : pc[t] = "holding"}) <= 1
=============================================================================
