----------------------------- MODULE CompactCCF -----------------------------
(***************************************************************************)
(* CCF's variant of Raft, with fixed membership.  It differs from plain    *)
(* Raft in one way that matters here: only a signature entry can be the    *)
(* commit point, and elections compare logs by their last signature.       *)
(*                                                                         *)
(* Actions and variables are named as in CCF's own ccfraft.tla, so that    *)
(* one list of steps runs on both.                                         *)
(***************************************************************************)
EXTENDS Naturals, Sequences, FiniteSets

CONSTANTS Servers, Follower, Candidate, Leader, Nil

VARIABLES
    currentTerm,
    leadershipState,
    votedFor,
    votesGranted,
    log,
    commitIndex,
    sentIndex,   \* sentIndex[i][j]: the last entry that leader i has sent to j
    matchIndex,  \* matchIndex[i][j]: the last entry that j has confirmed to i
    inbox,       \* inbox[i][j]: messages on their way from j to i, oldest first
    committed    \* history: a certificate for each entry that a leader commits

electionVars == <<currentTerm, leadershipState, votedFor, votesGranted>>
leaderVars   == <<sentIndex, matchIndex>>
commitVars   == <<commitIndex, committed>>
vars         == <<electionVars, log, commitVars, leaderVars, inbox>>

-----------------------------------------------------------------------------
Highest(S) == IF S = {} THEN 0 ELSE CHOOSE x \in S : \A y \in S : y <= x
Lower(x, y) == IF x < y THEN x ELSE y

IsMajority(S) == 2 * Cardinality(S) > Cardinality(Servers)

Prefix(s, n) == SubSeq(s, 1, n)
StartsWith(s, p) == Len(p) <= Len(s) /\ Prefix(s, Len(p)) = p

Data(t)      == [term |-> t, kind |-> "data"]
Signature(t) == [term |-> t, kind |-> "signature"]

TermAt(s, k) == IF k \in DOMAIN s THEN s[k].term ELSE 0
Signatures(s) == {k \in DOMAIN s : s[k].kind = "signature"}
LastSignature(s) == Highest(Signatures(s))

Committed(i) == Prefix(log[i], commitIndex[i])

Send(i, j, m) == inbox' = [inbox EXCEPT ![j][i] = Append(@, m)]
Consume(i, j) == inbox' = [inbox EXCEPT ![i][j] = Tail(@)]
Answer(i, j, m) == inbox' = [inbox EXCEPT ![i][j] = Tail(@), ![j][i] = Append(@, m)]

-----------------------------------------------------------------------------
\* A running service: any one node leads term 2, and four entries are committed.
Init ==
    \E first \in Servers :
        /\ currentTerm = [i \in Servers |-> 2]
        /\ leadershipState = [i \in Servers |-> IF i = first THEN Leader ELSE Follower]
        /\ votedFor = [i \in Servers |-> Nil]
        /\ votesGranted = [i \in Servers |-> {}]
        /\ log = [i \in Servers |-> <<Data(2), Signature(2), Data(2), Signature(2)>>]
        /\ commitIndex = [i \in Servers |-> 4]
        /\ sentIndex = [i \in Servers |-> [j \in Servers |-> IF i = first THEN 4 ELSE 0]]
        /\ matchIndex = [i \in Servers |-> [j \in Servers |-> 0]]
        /\ inbox = [i \in Servers |-> [j \in Servers |-> <<>>]]
        /\ committed = {[index |-> k, entry |-> log[first][k], cleader |-> first, cterm |-> 2] : k \in 1..4}

Timeout(i) ==
    /\ leadershipState[i] \in {Follower, Candidate}
    /\ currentTerm' = [currentTerm EXCEPT ![i] = @ + 1]
    /\ leadershipState' = [leadershipState EXCEPT ![i] = Candidate]
    /\ votedFor' = [votedFor EXCEPT ![i] = i]
    /\ votesGranted' = [votesGranted EXCEPT ![i] = {i}]
    /\ UNCHANGED <<log, commitVars, leaderVars, inbox>>

RequestVote(i, j) ==
    /\ i # j
    /\ leadershipState[i] = Candidate
    /\ Send(i, j, [type        |-> "vote?",
                   term        |-> currentTerm[i],
                   signedIndex |-> LastSignature(log[i]),
                   signedTerm  |-> TermAt(log[i], LastSignature(log[i]))])
    /\ UNCHANGED <<electionVars, log, commitVars, leaderVars>>

\* A new leader drops its unsigned tail and takes every follower to be level with it.
BecomeLeader(i) ==
    /\ leadershipState[i] = Candidate
    /\ IsMajority(votesGranted[i])
    /\ leadershipState' = [leadershipState EXCEPT ![i] = Leader]
    /\ log' = [log EXCEPT ![i] = Prefix(@, LastSignature(@))]
    /\ sentIndex' = [sentIndex EXCEPT ![i] = [j \in Servers |-> LastSignature(log[i])]]
    /\ matchIndex' = [matchIndex EXCEPT ![i] = [j \in Servers |-> 0]]
    /\ UNCHANGED <<currentTerm, votedFor, votesGranted, commitVars, inbox>>

Write(i, entry) ==
    /\ leadershipState[i] = Leader
    /\ log' = [log EXCEPT ![i] = Append(@, entry)]
    /\ UNCHANGED <<electionVars, commitVars, leaderVars, inbox>>

ClientRequest(i) == Write(i, Data(currentTerm[i]))

SignCommittableMessages(i) == Write(i, Signature(currentTerm[i]))

\* Sends the next unsent entry, or a heartbeat if there is none.
AppendEntries(i, j) ==
    LET prev == sentIndex[i][j]
        last == Lower(prev + 1, Len(log[i]))
    IN  /\ i # j
        /\ leadershipState[i] = Leader
        /\ Send(i, j, [type      |-> "append?",
                       term      |-> currentTerm[i],
                       prevIndex |-> prev,
                       prevTerm  |-> TermAt(log[i], prev),
                       entries   |-> SubSeq(log[i], prev + 1, last),
                       commit    |-> commitIndex[i]])
        /\ sentIndex' = [sentIndex EXCEPT ![i][j] = last]
        /\ UNCHANGED <<electionVars, log, commitVars, matchIndex>>

\* Commits a signature of the leader's own term, and with it everything before.
AdvanceCommitIndex(i) ==
    LET Holders(k) == {i} \cup {j \in Servers : matchIndex[i][j] >= k}
        new == Highest({k \in Signatures(log[i]) :
                           log[i][k].term = currentTerm[i] /\ IsMajority(Holders(k))})
    IN  /\ leadershipState[i] = Leader
        /\ new > commitIndex[i]
        /\ commitIndex' = [commitIndex EXCEPT ![i] = new]
        /\ committed' = committed \cup
              {[index |-> k, entry |-> log[i][k], cleader |-> i, cterm |-> currentTerm[i]] :
                  k \in commitIndex[i] + 1 .. new}
        /\ UNCHANGED <<electionVars, log, leaderVars, inbox>>

-----------------------------------------------------------------------------
\* Node i handles m, the oldest message from j.

\* The message stays where it is, to be handled in the new term.
AdoptTerm(i, m) ==
    /\ currentTerm' = [currentTerm EXCEPT ![i] = m.term]
    /\ leadershipState' = [leadershipState EXCEPT ![i] = Follower]
    /\ votedFor' = [votedFor EXCEPT ![i] = Nil]
    /\ UNCHANGED <<votesGranted, log, commitVars, leaderVars, inbox>>

HandleVoteRequest(i, j, m) ==
    LET index == LastSignature(log[i])
        term  == TermAt(log[i], index)
        grant == /\ m.term = currentTerm[i]
                 /\ votedFor[i] \in {Nil, j}
                 /\ m.signedTerm > term \/ (m.signedTerm = term /\ m.signedIndex >= index)
    IN  /\ votedFor' = [votedFor EXCEPT ![i] = IF grant THEN j ELSE @]
        /\ Answer(i, j, [type |-> "vote", term |-> currentTerm[i], ok |-> grant])
        /\ UNCHANGED <<currentTerm, leadershipState, votesGranted, log, commitVars, leaderVars>>

HandleVote(i, j, m) ==
    LET counts == m.ok /\ m.term = currentTerm[i] /\ leadershipState[i] = Candidate
    IN  /\ votesGranted' = [votesGranted EXCEPT ![i] = IF counts THEN @ \cup {j} ELSE @]
        /\ Consume(i, j)
        /\ UNCHANGED <<currentTerm, leadershipState, votedFor, log, commitVars, leaderVars>>

Appended(i, ok, index) == [type |-> "append", term |-> currentTerm[i], ok |-> ok, index |-> index]

\* The refusal names the highest index at which the two logs could still match.
Refuse(i, j, m) ==
    LET candidates == {k \in DOMAIN log[i] : k <= m.prevIndex /\ log[i][k].term <= m.prevTerm}
    IN  /\ Answer(i, j, Appended(i, FALSE, Highest(candidates)))
        /\ UNCHANGED <<log, commitIndex>>

Accept(i, j, m) ==
    LET matched == Prefix(log[i], m.prevIndex) \o m.entries
        signed  == {k \in Signatures(matched) : k <= m.commit}
    IN  /\ log' = [log EXCEPT ![i] = IF StartsWith(@, matched) THEN @ ELSE matched]
        /\ commitIndex' = [commitIndex EXCEPT ![i] = Highest(signed \cup {@})]
        /\ Answer(i, j, Appended(i, TRUE, Len(matched)))

HandleAppendRequest(i, j, m) ==
    /\ leadershipState' = [leadershipState EXCEPT ![i] = IF m.term = currentTerm[i] THEN Follower ELSE @]
    /\ IF m.term = currentTerm[i] /\ TermAt(log[i], m.prevIndex) = m.prevTerm
       THEN Accept(i, j, m)
       ELSE Refuse(i, j, m)
    /\ UNCHANGED <<currentTerm, votedFor, votesGranted, committed, leaderVars>>

HandleAppended(i, j, m) ==
    /\ CASE m.term < currentTerm[i] \/ leadershipState[i] # Leader ->
              UNCHANGED leaderVars
         [] m.term = currentTerm[i] /\ leadershipState[i] = Leader /\ m.ok ->
              /\ matchIndex' = [matchIndex EXCEPT ![i][j] = Highest({@, m.index})]
              /\ UNCHANGED sentIndex
         [] OTHER ->
              /\ sentIndex' = [sentIndex EXCEPT ![i][j] = Highest({Lower(@, m.index), matchIndex[i][j]})]
              /\ UNCHANGED matchIndex
    /\ Consume(i, j)
    /\ UNCHANGED <<electionVars, log, commitVars>>

Receive(i, j) ==
    /\ inbox[i][j] # <<>>
    /\ LET m == Head(inbox[i][j])
       IN  IF m.term > currentTerm[i] THEN AdoptTerm(i, m)
           ELSE CASE m.type = "vote?"   -> HandleVoteRequest(i, j, m)
                  [] m.type = "vote"    -> HandleVote(i, j, m)
                  [] m.type = "append?" -> HandleAppendRequest(i, j, m)
                  [] m.type = "append"  -> HandleAppended(i, j, m)

Next ==
    \E i \in Servers :
        \/ Timeout(i)
        \/ BecomeLeader(i)
        \/ ClientRequest(i)
        \/ SignCommittableMessages(i)
        \/ AdvanceCommitIndex(i)
        \/ \E j \in Servers : RequestVote(i, j) \/ AppendEntries(i, j) \/ Receive(i, j)

Spec == Init /\ [][Next]_vars

-----------------------------------------------------------------------------
Leaders == {i \in Servers : leadershipState[i] = Leader}

TypeInv ==
    /\ currentTerm \in [Servers -> Nat]
    /\ leadershipState \in [Servers -> {Follower, Candidate, Leader}]
    /\ votedFor \in [Servers -> Servers \cup {Nil}]
    /\ votesGranted \in [Servers -> SUBSET Servers]
    /\ log \in [Servers -> Seq([term : Nat, kind : {"data", "signature"}])]
    /\ \A i \in Servers : commitIndex[i] \in 0..Len(log[i])

\* The commit point is always a signature.
SignatureInv == \A i \in Servers : commitIndex[i] \in Signatures(log[i])

\* Two logs with the same term at an index are equal up to there.
LogMatchingInv ==
    \A i, j \in Servers : \A k \in DOMAIN log[i] \cap DOMAIN log[j] :
        log[i][k].term = log[j][k].term => Prefix(log[i], k) = Prefix(log[j], k)

\* The safety that clients rely on: committed logs never disagree.
LogInv ==
    \A i, j \in Servers :
        commitIndex[i] <= commitIndex[j] => StartsWith(Committed(j), Committed(i))

\* The original, which asks too much: a leader holds every committed entry that was
\* WRITTEN in a term up to its own.
LeaderCompletenessInv ==
    \A i \in Leaders : \A j \in Servers \ {i} :
        LET Due(k) == SelectSeq(Committed(k), LAMBDA e : e.term <= currentTerm[i])
        IN  StartsWith(log[i], Due(j))

\* The fix, which is Raft's promise: a leader holds every entry that was COMMITTED in
\* a term before its own.
LeaderCompleteness ==
    \A i \in Leaders : \A c \in committed :
        c.cterm < currentTerm[i] => c.index \in DOMAIN log[i] /\ log[i][c.index] = c.entry
=============================================================================
