//! The paths in a script's statements, for a copy of it that stands elsewhere.

use std::path::Path;

use base::Span;

use super::{Declaration, Evidence, Location};

impl Declaration {
    pub fn location(&self) -> Option<&Location> {
        match self {
            Self::Spec(location) | Self::Library(location) | Self::Config(location) => Some(location),
            Self::Evidence(Evidence::Test { file, .. }) => Some(file),
            _ => None,
        }
    }
}

/// A statement's text, with this path in place of its location and that location's source.
pub fn relocated(statement: &Span, location: &Location, path: &Path) -> String {
    let (text, whole) = (&statement.file.text, statement.range());
    let old = location.source.as_ref().map_or(location.span.range(), |source| location.span.to(source).range());
    format!("{}{}{}", &text[whole.start..old.start], quoted(path), &text[old.end..whole.end])
}

pub fn quoted(path: &Path) -> String {
    quoted_text(&path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"))
}

/// As a string of the script's own, such as a title.
pub fn quoted_text(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', r"\\").replace('"', "\\\""))
}
