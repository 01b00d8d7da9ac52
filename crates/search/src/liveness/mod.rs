//! The search for a fair loop that breaks a temporal property.
