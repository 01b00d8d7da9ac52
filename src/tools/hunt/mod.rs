//! Search for a violation without hints, and write it as a witness.
