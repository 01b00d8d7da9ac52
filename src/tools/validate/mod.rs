//! Check that a spec allows a real system's log.
