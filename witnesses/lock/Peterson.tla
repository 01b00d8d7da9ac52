------------------------------ MODULE Peterson ------------------------------
(***************************************************************************)
(* Peterson's lock for two processes.  Each raises its flag and then gives *)
(* the turn away.  The two writes look independent, so a programmer, a     *)
(* compiler or a processor may swap them.                                  *)
(***************************************************************************)
EXTENDS Naturals

CONSTANT FlagFirst    \* are the two writes in Peterson's order?

(* --algorithm Peterson {
    variables flag = [p \in {0, 1} |-> FALSE], turn = 0;

    process (proc \in {0, 1}) {
        first:  while (TRUE) {
                    if (FlagFirst) { flag[self] := TRUE } else { turn := 1 - self };
        second:     if (FlagFirst) { turn := 1 - self } else { flag[self] := TRUE };
        enter:      await ~flag[1 - self] \/ turn = self;
        leave:      flag[self] := FALSE
                }
    }
} *)
\* BEGIN TRANSLATION PCal-38aaceec00cb90fb7ca386a89fea5e5b
VARIABLES flag, turn, pc

vars == << flag, turn, pc >>

ProcSet == ({0, 1})

Init == (* Global variables *)
        /\ flag = [p \in {0, 1} |-> FALSE]
        /\ turn = 0
        /\ pc = [self \in ProcSet |-> "first"]

first(self) == /\ pc[self] = "first"
               /\ IF FlagFirst
                     THEN /\ flag' = [flag EXCEPT ![self] = TRUE]
                          /\ turn' = turn
                     ELSE /\ turn' = 1 - self
                          /\ flag' = flag
               /\ pc' = [pc EXCEPT ![self] = "second"]

second(self) == /\ pc[self] = "second"
                /\ IF FlagFirst
                      THEN /\ turn' = 1 - self
                           /\ flag' = flag
                      ELSE /\ flag' = [flag EXCEPT ![self] = TRUE]
                           /\ turn' = turn
                /\ pc' = [pc EXCEPT ![self] = "enter"]

enter(self) == /\ pc[self] = "enter"
               /\ ~flag[1 - self] \/ turn = self
               /\ pc' = [pc EXCEPT ![self] = "leave"]
               /\ UNCHANGED << flag, turn >>

leave(self) == /\ pc[self] = "leave"
               /\ flag' = [flag EXCEPT ![self] = FALSE]
               /\ pc' = [pc EXCEPT ![self] = "first"]
               /\ turn' = turn

proc(self) == first(self) \/ second(self) \/ enter(self) \/ leave(self)

Next == (\E self \in {0, 1}: proc(self))

Spec == Init /\ [][Next]_vars

\* END TRANSLATION TLA-ff7ddf3979a931bd0d892fdbaa68d734

Inside == {p \in {0, 1} : pc[p] = "leave"}

MutualExclusion == Inside # {0, 1}
=============================================================================
