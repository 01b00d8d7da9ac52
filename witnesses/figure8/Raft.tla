-------------------------------- MODULE Raft --------------------------------
(***************************************************************************)
(* Raft at the grain of the paper's Figure 8: an election is one step, and *)
(* so is copying one entry.  An entry is just the term that it was written *)
(* in, since a leader writes at most one entry at each index.              *)
(***************************************************************************)
EXTENDS Naturals, Sequences, FiniteSets

CONSTANTS
    Server,
    OwnTermRule  \* may a leader count copies only of entries from its own term?

VARIABLES
    role,        \* "follower", "leader" or "down"
    term,
    log,
    committed    \* history: every entry that a leader has declared committed

vars == <<role, term, log, committed>>

Highest(S) == IF S = {} THEN 0 ELSE CHOOSE x \in S : \A y \in S : y <= x
Majorities == {S \in SUBSET Server : 2 * Cardinality(S) > Cardinality(Server)}

LastTerm(i) == IF log[i] = <<>> THEN 0 ELSE log[i][Len(log[i])]
Holds(i, index, t) == index \in DOMAIN log[i] /\ log[i][index] = t

\* The election restriction: a voter refuses a candidate whose log is behind its own.
WouldVoteFor(voter, i) ==
    \/ LastTerm(i) > LastTerm(voter)
    \/ LastTerm(i) = LastTerm(voter) /\ Len(log[i]) >= Len(log[voter])

-----------------------------------------------------------------------------
Init ==
    /\ role = [i \in Server |-> "follower"]
    /\ term = [i \in Server |-> 0]
    /\ log = [i \in Server |-> <<>>]
    /\ committed = {}

\* i stands in the first term in which none of the voters has voted, and wins.
Elect(i, voters) ==
    LET new == Highest({term[v] : v \in voters}) + 1
    IN  /\ i \in voters
        /\ role[i] = "follower"
        /\ \A v \in voters : role[v] # "down" /\ WouldVoteFor(v, i)
        /\ role' = [j \in Server |-> IF j = i THEN "leader"
                                     ELSE IF j \in voters THEN "follower" ELSE role[j]]
        /\ term' = [j \in Server |-> IF j \in voters THEN new ELSE term[j]]
        /\ UNCHANGED <<log, committed>>

Write(i) ==
    /\ role[i] = "leader"
    /\ log' = [log EXCEPT ![i] = Append(@, term[i])]
    /\ UNCHANGED <<role, term, committed>>

\* j takes the first entry of i that it lacks, and drops whatever conflicts with it.
Replicate(i, j) ==
    LET shared == Highest({k \in DOMAIN log[i] : Holds(j, k, log[i][k])})
    IN  /\ role[i] = "leader"
        /\ role[j] # "down"
        /\ term[j] <= term[i]
        /\ shared < Len(log[i])
        /\ log' = [log EXCEPT ![j] = SubSeq(log[i], 1, shared + 1)]
        /\ role' = [role EXCEPT ![j] = "follower"]
        /\ term' = [term EXCEPT ![j] = term[i]]
        /\ UNCHANGED committed

\* The leader commits as far as its rule allows, which may be no further than before.
Commit(i) ==
    LET Copies(k) == {j \in Server : term[j] = term[i] /\ Holds(j, k, log[i][k])}
        safe == {k \in DOMAIN log[i] : /\ Copies(k) \in Majorities
                                       /\ OwnTermRule => log[i][k] = term[i]}
        new == {k \in 1..Highest(safe) : ~\E c \in committed : c.index = k /\ c.term = log[i][k]}
    IN  /\ role[i] = "leader"
        /\ committed' = committed \cup {[index |-> k, term |-> log[i][k], during |-> term[i]] : k \in new}
        /\ UNCHANGED <<role, term, log>>

Crash(i) ==
    /\ role[i] # "down"
    /\ role' = [role EXCEPT ![i] = "down"]
    /\ UNCHANGED <<term, log, committed>>

Restart(i) ==
    /\ role[i] = "down"
    /\ role' = [role EXCEPT ![i] = "follower"]
    /\ UNCHANGED <<term, log, committed>>

Next ==
    \E i \in Server :
        \/ \E voters \in Majorities : Elect(i, voters)
        \/ Write(i)
        \/ \E j \in Server : Replicate(i, j)
        \/ Commit(i)
        \/ Crash(i)
        \/ Restart(i)

Spec == Init /\ [][Next]_vars

-----------------------------------------------------------------------------
\* How much of i's log has been declared committed, whether or not i knows it.
CommittedLength(i) == Highest({c.index : c \in {d \in committed : Holds(i, d.index, d.term)}})

OneLeaderPerTerm ==
    \A i, j \in Server : role[i] = "leader" /\ role[j] = "leader" /\ term[i] = term[j] => i = j

\* The least that "committed" can mean: some server still has the entry.
CommittedSurvives == \A c \in committed : \E i \in Server : Holds(i, c.index, c.term)

\* What Raft promises: every later leader has it.
LeaderCompleteness ==
    \A c \in committed : \A i \in Server :
        role[i] = "leader" /\ term[i] > c.during => Holds(i, c.index, c.term)
=============================================================================
