//! How near a state is to breaking a formula.
