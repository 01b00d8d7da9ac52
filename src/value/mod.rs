//! One canonical TLA+ value, its text and its diff.
