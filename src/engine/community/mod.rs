//! The operators of the CommunityModules that TLC overrides in Java.

use super::Native;

/// The native version of a definition, if it has one.
pub fn find(_module: &str, _name: &str) -> Option<Native> {
    None
}
