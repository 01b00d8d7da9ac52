//! From a name or a path in a script to where it is defined.

use base::Limits;
use lsp_types::{Location, Range};

use super::analysis::is_in;
use super::{Buffer, places};
use crate::tools::author::outline::Outline;
use crate::tools::author::paths::named_by;
use crate::witness::script::Kind;

pub fn at(buffer: &Buffer, offset: usize) -> Option<Location> {
    file(buffer, offset).or_else(|| name(buffer, places::name_at(&buffer.file.text, offset)))
}

fn file(buffer: &Buffer, offset: usize) -> Option<Location> {
    let outline = Outline::of(&buffer.file, &Limits::DEFAULT).ok()?;
    let (_, target) = named_by(outline.around(offset).0?).filter(|(word, _)| word.range().contains(&offset))?;
    Some(Location::new(places::uri(&target)?, Range::default()))
}

fn name(buffer: &Buffer, name: &str) -> Option<Location> {
    let witness = buffer.analysis.witness.as_ref()?;
    let of_script = witness.script.statements.iter().find_map(|statement| match &statement.kind {
        Kind::Macro { name: own, .. } | Kind::Variant(own) => (own.text() == name).then(|| own.clone()),
        _ => None,
    });
    let mut of_specs = witness.variants.iter().filter_map(|variant| match variant.spec.lookup(name) {
        Some(found) => Some(found.symbol.span.written()),
        None => Some(variant.spec.module(name)?.file.span(0..0)),
    });
    let span = of_script.or_else(|| of_specs.next())?;
    if is_in(&span, &buffer.file) {
        Some(Location::new(buffer.uri.clone(), places::range(&span)))
    } else {
        places::location(&span)
    }
}
