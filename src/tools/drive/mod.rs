//! Run a witness against real code.
