//! Tests that need only this repository, Java and the pinned TLC.
