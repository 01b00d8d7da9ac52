//! Lassos, fairness and the search for them.
