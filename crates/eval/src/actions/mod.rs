//! Successors with the action and arguments that made them.
