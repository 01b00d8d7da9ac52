//! A hunt on the embedded engine.
