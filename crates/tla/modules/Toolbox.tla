---- MODULE Toolbox ----
\* Names for the Toolbox's trace explorer.

_TETrace == CHOOSE native : FALSE
_TEPosition == CHOOSE native : FALSE
====
