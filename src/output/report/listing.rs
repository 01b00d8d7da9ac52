//! What scripts say of themselves, without running them.

use anstyle::Style;
use serde_json::{Value as Json, json};

use super::table::{printable, table};
use crate::witness::plan::Description;
use crate::witness::script::{Kind, Script};

pub fn text(scripts: &[Script]) -> String {
    let heading = ["witness", "tier", "tags", "variants", "title"].map(|name| (name.to_owned(), Style::new().bold()));
    let rows = scripts.iter().map(|script| {
        let Description { title, tags, tier, .. } = Description::of(script);
        let (path, tier) =
            (script.file().path.display().to_string(), tier.map_or(String::new(), |tier| tier.to_string()));
        let cells = [path, tier, tags.join(", "), variants(script).join(", "), title.unwrap_or_default()];
        cells.map(|cell| (printable(&cell).replace('\n', " "), Style::new())).to_vec()
    });
    if scripts.is_empty() {
        String::new()
    } else {
        table(&std::iter::once(heading.to_vec()).chain(rows).collect::<Vec<_>>())
    }
}

pub fn json(scripts: &[Script]) -> Json {
    let witnesses = scripts.iter().map(|script| {
        let Description { title, tags, tier, gaps, .. } = Description::of(script);
        let file = script.file().path.to_string_lossy();
        json!({"file": file, "title": title, "tags": tags, "tier": tier, "variants": variants(script), "gaps": gaps})
    });
    json!({"format": super::json::FORMAT, "witnesses": witnesses.collect::<Json>()})
}

fn variants(script: &Script) -> Vec<&str> {
    let named = script.statements.iter().filter_map(|statement| match &statement.kind {
        Kind::Variant(name) => Some(name.text()),
        _ => None,
    });
    Some(named.collect::<Vec<_>>()).filter(|named| !named.is_empty()).unwrap_or(vec!["main"])
}
