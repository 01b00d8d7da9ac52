-------------------------------- MODULE Lease --------------------------------
(***************************************************************************)
(* A replicated log whose leader holds a lease from a control plane.  The  *)
(* leader copies each write to a majority and then commits it, which       *)
(* acknowledges it to the client.  Once the lease has run out, the control *)
(* plane promotes one of the nodes that it can reach.                      *)
(*                                                                         *)
(* Four safeguards keep this safe, and each has a constant to turn it off. *)
(***************************************************************************)
EXTENDS Naturals, Sequences, FiniteSets

CONSTANTS
    Nodes, FirstLeader,
    LeaseTicks,          \* the length of a lease, by the control plane's clock
    MaxDrift,            \* how many ticks a leader's clock may lose during one lease
    SafetyMargin,        \* a leader gives its lease up MaxDrift ticks early
    CheckLeaseAtCommit,  \* a leader looks at its lease again before it commits
    RecordBeforeCommit,  \* a commit waits until the control plane knows who holds the write
    PromoteByLog         \* promotion compares the logs themselves, not old reports of them

VARIABLES
    log,       \* log[n]: n's writes, each one given as the epoch that it was made in
    lease,     \* lease[n]: the ticks for which n will go on serving, by its own clock
    open,      \* open[n]: the write that n has copied and not yet committed, if any
    epoch,     \* control plane: how many leaders it has named
    granted,   \* control plane: the ticks left on the latest lease
    holders,   \* control plane: the nodes that it takes to hold every committed write
    reported,  \* control plane: the length of each node's log when it last reported
    drift,     \* the ticks lost so far during the latest lease
    committed  \* history: the writes acknowledged to clients

clockVars == <<lease, granted, drift>>
vars == <<log, open, epoch, holders, reported, committed, clockVars>>

Majorities == {S \in SUBSET Nodes : 2 * Cardinality(S) > Cardinality(Nodes)}
Minus(a, b) == IF a > b THEN a - b ELSE 0

Serving(n) == lease[n] > 0
FreshLease == IF SafetyMargin THEN LeaseTicks - MaxDrift ELSE LeaseTicks

Holds(n, w) == w.index \in DOMAIN log[n] /\ log[n][w.index] = w.epoch
LastEpoch(n) == IF log[n] = <<>> THEN 0 ELSE log[n][Len(log[n])]

AtLeastAsFar(n, m) ==
    IF PromoteByLog
    THEN LastEpoch(n) > LastEpoch(m) \/ (LastEpoch(n) = LastEpoch(m) /\ Len(log[n]) >= Len(log[m]))
    ELSE reported[n] >= reported[m]

-----------------------------------------------------------------------------
Init ==
    /\ log = [n \in Nodes |-> <<>>]
    /\ lease = [n \in Nodes |-> IF n = FirstLeader THEN FreshLease ELSE 0]
    /\ open = [n \in Nodes |-> {}]
    /\ epoch = 1
    /\ granted = LeaseTicks
    /\ holders = Nodes
    /\ reported = [n \in Nodes |-> 0]
    /\ drift = 0
    /\ committed = {}

\* Time passes, and the nodes' clocks miss `lost` of those ticks.
Elapse(ticks, lost) ==
    /\ ticks <= granted
    /\ lost <= ticks /\ drift + lost <= MaxDrift
    /\ granted' = granted - ticks
    /\ lease' = [n \in Nodes |-> Minus(lease[n], ticks - lost)]
    /\ drift' = IF granted' = 0 THEN 0 ELSE drift + lost
    /\ UNCHANGED <<log, open, epoch, holders, reported, committed>>

\* The leader appends a write and brings a majority level with its own log.
Write(n, copies) ==
    /\ Serving(n)
    /\ open[n] = {}
    /\ n \in copies
    /\ log' = [m \in Nodes |-> IF m \in copies THEN Append(log[n], epoch) ELSE log[m]]
    /\ open' = [open EXCEPT ![n] = {[index |-> Len(log[n]) + 1, epoch |-> epoch, recorded |-> FALSE]}]
    /\ UNCHANGED <<epoch, holders, reported, committed, clockVars>>

\* The control plane hears who holds the open write. It ignores a leader that it has replaced.
Record(n) ==
    \E w \in open[n] :
        /\ w.epoch = epoch /\ ~w.recorded
        /\ holders' = {m \in Nodes : Holds(m, w)}
        /\ open' = [open EXCEPT ![n] = {[w EXCEPT !.recorded = TRUE]}]
        /\ UNCHANGED <<log, epoch, reported, committed, clockVars>>

Commit(n) ==
    \E w \in open[n] :
        /\ CheckLeaseAtCommit => Serving(n)
        /\ RecordBeforeCommit => w.recorded
        /\ committed' = committed \cup {[index |-> w.index, epoch |-> w.epoch]}
        /\ open' = [open EXCEPT ![n] = {}]
        /\ UNCHANGED <<log, epoch, holders, reported, clockVars>>

\* A node's routine status report.
Report(n) ==
    /\ reported' = [reported EXCEPT ![n] = Len(log[n])]
    /\ UNCHANGED <<log, open, epoch, holders, committed, clockVars>>

\* The control plane must reach a recorded holder, and picks the furthest node that it reaches.
Promote(n, reached) ==
    /\ granted = 0
    /\ reached \cap holders # {}
    /\ n \in reached
    /\ \A m \in reached : AtLeastAsFar(n, m)
    /\ epoch' = epoch + 1
    /\ granted' = LeaseTicks
    /\ lease' = [lease EXCEPT ![n] = FreshLease]
    /\ open' = [open EXCEPT ![n] = {}]
    /\ UNCHANGED <<log, holders, reported, drift, committed>>

Next ==
    \/ \E ticks \in 1..LeaseTicks, lost \in 0..MaxDrift : Elapse(ticks, lost)
    \/ \E n \in Nodes :
        \/ \E copies \in Majorities : Write(n, copies)
        \/ Record(n)
        \/ Commit(n)
        \/ Report(n)
        \/ \E reached \in SUBSET Nodes : Promote(n, reached)

Spec == Init /\ [][Next]_vars

-----------------------------------------------------------------------------
OneServer == Cardinality({n \in Nodes : Serving(n)}) <= 1

NoLostWrite == \A n \in Nodes : Serving(n) => \A w \in committed : Holds(n, w)

\* A leader that has been replaced acknowledges nothing.
NoLateCommit == [][\A w \in committed' \ committed : w.epoch = epoch]_vars
=============================================================================
