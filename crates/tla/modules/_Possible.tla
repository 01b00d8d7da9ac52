---- MODULE _Possible ----
\* How often each predicate of a cfg's _POSSIBLE has been true.
LOCAL INSTANCE Naturals
LOCAL INSTANCE TLC
LOCAL INSTANCE TLCExt

_Counts == TLCGetOrDefault("s:_possible", <<>>)
LOCAL _CountOf(name) == IF name \in DOMAIN _Counts THEN _Counts[name] ELSE 0
_Track(isTrue, name) == TLCSet("s:_possible", name :> _CountOf(name) + (IF isTrue THEN 1 ELSE 0) @@ _Counts)
_CheckName(name) == _CountOf(name) > 0
_PrintCounts == TRUE
====
