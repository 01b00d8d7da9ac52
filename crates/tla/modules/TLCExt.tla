---- MODULE TLCExt ----
\* More of TLC's own operators.

AssertError(err, exp) == CHOOSE native : FALSE
TLCGetOrDefault(key, default) == CHOOSE native : FALSE
TLCGetAndSet(key, Op(_, _), val, default) == CHOOSE native : FALSE
Trace == CHOOSE native : FALSE
CounterExample == CHOOSE native : FALSE
ToTrace(example) == CHOOSE native : FALSE
TLCModelValue(name) == CHOOSE native : FALSE
TLCDefer(e) == CHOOSE native : FALSE
PickSuccessor(e) == CHOOSE native : FALSE
TLCFP(v) == CHOOSE native : FALSE
TLCEvalDefinition(name) == CHOOSE native : FALSE

AssertEq(a, b) == a = b
TLCNoOp(v) == v
TLCCache(e, key) == e
====
