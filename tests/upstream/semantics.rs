//! The embedded engine against plain TLC on a user's own spec and cfg.
