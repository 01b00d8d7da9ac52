//! Pinned git sources and the cache that holds them.
