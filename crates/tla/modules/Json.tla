---- MODULE Json ----
\* Values to and from JSON.

ToJson(v) == CHOOSE native : FALSE
ToJsonArray(v) == CHOOSE native : FALSE
ToJsonObject(v) == CHOOSE native : FALSE
JsonSerialize(file, v) == CHOOSE native : FALSE
JsonDeserialize(file) == CHOOSE native : FALSE
ndJsonSerialize(file, v) == CHOOSE native : FALSE
ndJsonDeserialize(file) == CHOOSE native : FALSE
====
