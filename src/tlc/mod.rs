//! Finding, installing and running TLC, and reading what it prints.
